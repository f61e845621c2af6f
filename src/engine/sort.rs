//! Sorting in place, NaN last. Elements become unsigned keys of their width, which the standard library sorts fastest.

use num_traits::{AsPrimitive, PrimInt};

use super::linear::Linear;
use super::pool;
use crate::array::{Address, Arena, Axes, DType, View};
use crate::error::Result;

/// Sorting an element takes about as long as streaming this many bytes.
const WORK_PER_ELEMENT: usize = 256;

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
    let sort_run = [sort_run::<u8>, sort_run::<u16>, sort_run::<u32>, sort_run::<u64>][x.dtype.size().ilog2() as usize];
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

unsafe fn sort_run<K: PrimInt + Send + 'static>(run: Address, len: usize, dtype: DType, descending: bool, work: usize)
where
    u64: AsPrimitive<K>,
{
    // SAFETY: the caller lends `len` elements of this width.
    let mut keys = unsafe { std::slice::from_raw_parts_mut(run.cast::<K>(), len) };
    let (none, all) = (K::zero(), K::max_value());
    let (magnitude, sign) = (all >> 1, !(all >> 1));
    if let Some(infinity) = dtype.infinity_bits().map(AsPrimitive::as_) {
        let mut numbers = len;
        if keys.iter().fold(false, |found, &bits| found | (bits & magnitude > infinity)) {
            for index in (0..len).rev() {
                if keys[index] & magnitude > infinity {
                    numbers -= 1;
                    keys.swap(index, numbers);
                }
            }
        }
        keys = &mut keys[..numbers];
    }
    // Negative floats order backwards, and anything signed needs its sign flipped.
    let if_negative = if dtype.is_float() { magnitude } else { none };
    let always =
        if dtype.is_float() || dtype.is_signed_integer() { sign } else { none } ^ if descending { all } else { none };
    let unfold = |bits: K| bits ^ if bits & sign == none { none } else { if_negative };
    keys.iter_mut().for_each(|key| *key = unfold(*key) ^ always);
    sort_between(pool::threads_for(work), keys);
    keys.iter_mut().for_each(|key| *key = unfold(*key ^ always));
}

/// Splits the keys at their median, so that both halves can be sorted at once.
fn sort_between<K: Ord + Send>(threads: usize, keys: &mut [K]) {
    if threads < 2 || keys.len() < 1 << 13 {
        return keys.sort_unstable();
    }
    let work = keys.len().saturating_mul(WORK_PER_ELEMENT);
    let (low, _, high) = keys.select_nth_unstable(keys.len() / 2);
    pool::for_each_mut(&mut [low, high], work, |half| sort_between(threads / 2, half));
}
