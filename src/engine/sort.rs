//! Sorting in place, NaN last. Elements become signed keys of their width, and turn back afterwards.

use super::linear::Linear;
use super::pool;
use crate::array::{Address, Arena, Axes, DType, View};
use crate::error::Result;
use crate::kernels::simd::dispatch;
use crate::kernels::sort::{self, Key};

/// Sorting an element takes about as long as streaming this many bytes.
const WORK_PER_ELEMENT: usize = 128;

/// Sorts each TAD of x along `axes`, in logical order.
pub fn sort(x: &View, axes: Axes, descending: bool, arena: &Arena) -> Result {
    if x.len == 0 {
        return Ok(());
    }
    let (tads, len) = (Linear::new(&x.with_axes_last(axes, arena)?, arena)?, axes.len_in(x.extents));
    let (count, work) = (x.len / len, x.len.saturating_mul(WORK_PER_ELEMENT));
    let share = count.div_ceil(pool::threads_for(work));
    let buffer_bytes = if tads.dense_at(0).is_some() { 0 } else { len * x.dtype.size() };
    let buffers = arena.try_slice(count.div_ceil(share), |_| arena.bytes(buffer_bytes))?;
    let sort_run = [sort_run::<i8>, sort_run::<i16>, sort_run::<i32>, sort_run::<i64>][x.dtype.size().ilog2() as usize];
    pool::for_each(buffers.len(), work, |task| {
        for start in (task * share..count.min((task + 1) * share)).map(|tad| tad * len) {
            // SAFETY: the TAD belongs to this task, and is sorted in place or in the task's buffer.
            unsafe {
                let run = tads.read(start, len, tads.dense_at(start).unwrap_or(buffers[task]));
                sort_run(run, len, x.dtype, descending, if count == 1 { work } else { 0 });
                tads.write(start, len, run);
            }
        }
    });
    Ok(())
}

unsafe fn sort_run<K: Key>(run: Address, len: usize, dtype: DType, descending: bool, work: usize) {
    // SAFETY: the caller lends `len` elements of this width.
    let mut keys = unsafe { std::slice::from_raw_parts_mut(run.cast::<K>(), len) };
    let (none, sign, magnitude) = (K::zero(), K::LOWEST, K::HIGHEST);
    if let Some(infinity) = dtype.infinity_bits().map(|bits| K::from_i64(bits as i64)) {
        let (mut numbers, all) = (len, &*keys);
        if dispatch!(|_| all.iter().fold(false, |found, &bits| found | (bits & magnitude > infinity))) {
            for index in (0..len).rev() {
                if keys[index] & magnitude > infinity {
                    numbers -= 1;
                    keys.swap(index, numbers);
                }
            }
        }
        keys = &mut keys[..numbers];
    }
    // Negative floats order backwards, and anything unsigned needs its top bit flipped.
    let if_negative = if dtype.is_float() { magnitude } else { none };
    let always =
        if dtype.is_float() || dtype.is_signed_integer() { none } else { sign } ^ if descending { !none } else { none };
    recode(keys, [none, if_negative, always]);
    sort_between(pool::threads_for(work), keys);
    recode(keys, [always, if_negative, none]);
}

/// Flips three sets of bits in turn.
fn recode<K: Key>(keys: &mut [K], flips @ [first, if_negative, last]: [K; 3]) {
    if flips != [K::zero(); 3] {
        dispatch!(|_| for key in keys {
            let bits = *key ^ first;
            *key = bits ^ if bits < K::zero() { if_negative } else { K::zero() } ^ last;
        });
    }
}

/// Splits the keys near their median, so that both sides can be sorted at once.
fn sort_between<K: Key>(threads: usize, mut keys: &mut [K]) {
    // A second try is for keys that are mostly the least one, as in sparse data.
    for _ in 0..2 {
        if threads < 2 || keys.len() < 1 << 13 {
            break;
        }
        let (pivot, work) = (rough_median(keys), keys.len().saturating_mul(WORK_PER_ELEMENT));
        match sort::split(keys, pivot) {
            0 => keys = sort::after_least(keys, pivot),
            below => {
                let (low, high) = keys.split_at_mut(below);
                return pool::for_each_mut(&mut [low, high], work, |side| sort_between(threads.div_ceil(2), side));
            }
        }
    }
    sort::sort(keys);
}

/// Never inlined, so that the samples take no stack while the sides are sorted.
#[inline(never)]
fn rough_median<K: Key>(keys: &[K]) -> K {
    const SAMPLES: usize = 255;
    let mut samples: [K; SAMPLES] = std::array::from_fn(|index| keys[keys.len() / SAMPLES * index]);
    sort::sort(&mut samples);
    samples[SAMPLES / 2]
}
