//! Sorting in place, NaN last. Elements become signed keys of their width, and turn back afterwards.

use std::ops::Range;

use super::linear::Linear;
use super::{TILE, Tile, pool};
use crate::array::{Address, Arena, Axes, DType, View};
use crate::error::Result;
use crate::kernels::copy::{self, Axis};
use crate::kernels::exchange::{self, Exchanges};
use crate::kernels::line::LINE;
use crate::kernels::simd::dispatch;
use crate::kernels::sort::{self, Key};

/// Sorting an element takes about as long as streaming this many bytes, alone and abreast of others.
const WORK_PER_ELEMENT: usize = 128;
const WORK_ABREAST: usize = 16;
/// The fewest short TADs that repay sorting them abreast.
const LEAST_ABREAST: usize = 32;

/// Sorts each TAD of x along `axes`, in logical order.
pub fn sort(x: &View, axes: Axes, descending: bool, arena: &Arena) -> Result {
    if x.len == 0 {
        return Ok(());
    }
    let tads = Linear::new(&x.with_axes_last(axes, arena)?, arena)?;
    let sort = [sort_as::<i8>, sort_as::<i16>, sort_as::<i32>, sort_as::<i64>][x.dtype.size().ilog2() as usize];
    sort(&tads, axes.len_in(x.extents), descending, arena)
}

fn sort_as<K: Key>(tads: &Linear, len: usize, descending: bool, arena: &Arena) -> Result {
    let (code, count) = (Code::<K>::new(tads.dtype, descending), tads.len / len);
    if exchange::suits::<K>(len) && count >= LEAST_ABREAST {
        let (exchanges, work) = (Exchanges::new(len), tads.len.saturating_mul(WORK_ABREAST));
        // SAFETY: each range of TADs falls to one task.
        pool::for_each_range(count, work, |range| unsafe { sort_abreast(tads, len, range, code, &exchanges) });
        return Ok(());
    }
    let work = tads.len.saturating_mul(WORK_PER_ELEMENT);
    let (share, threads) =
        (count.div_ceil(pool::threads_for(work)), if count == 1 { pool::threads_for(work) } else { 1 });
    let buffer_bytes = if tads.dense_at(0).is_some() { 0 } else { len * size_of::<K>() };
    let buffers = arena.try_slice(count.div_ceil(share), |_| arena.bytes(buffer_bytes))?;
    pool::for_each(buffers.len(), work, |task| {
        for tad in task * share..count.min((task + 1) * share) {
            // SAFETY: the TAD belongs to this task, and so does the buffer.
            unsafe {
                code.with_keys(tads, tad * len..(tad + 1) * len, buffers[task], |keys| sort_between(threads, keys))
            };
        }
    });
    Ok(())
}

/// Sorts a range of short TADs, a tile at a time, as the columns of that.
unsafe fn sort_abreast<K: Key>(tads: &Linear, len: usize, range: Range<usize>, code: Code<K>, exchanges: &Exchanges) {
    const { assert!(exchange::MAX_LEN * LINE <= TILE) };
    let mut tiles = [Tile::EMPTY; 2];
    let ([buffer, columns], size) = (tiles.each_mut().map(Tile::address), size_of::<K>());
    // SAFETY: this is the tile. Lanes beyond the last TAD are sorted too.
    unsafe { columns.cast::<u8>().write_bytes(0, TILE) };
    let most = TILE / LINE / len * K::LANES;
    for first in range.clone().step_by(most) {
        let count = most.min(range.end - first);
        let lines = count.div_ceil(K::LANES);
        let place = Axis { count: len, from: size as isize, to: (lines * LINE) as isize };
        let tad = Axis { count, from: (len * size) as isize, to: size as isize };
        let back = |axis: Axis| Axis { from: axis.to, to: axis.from, ..axis };
        // SAFETY: the caller lends these TADs, which fit either tile.
        unsafe {
            code.with_keys(tads, first * len..(first + count) * len, buffer, |keys| {
                let keys = Address::of(keys.as_mut_ptr());
                copy::transposed(size, place, tad, keys, columns, false);
                exchanges.sort_columns::<K>(columns, lines);
                copy::transposed(size, back(tad), back(place), columns, keys, false);
            });
        }
    }
}

/// How the bits of a dtype map, one to one, to keys that rise in the wanted order.
#[derive(Clone, Copy)]
struct Code<K> {
    /// The bits to flip. Negative floats order backwards, and anything unsigned needs its top bit flipped.
    if_negative: K,
    always: K,
    /// How many NaNs have each sign. Subtracting that wraps those that would come first around to the end.
    nans: K,
}

impl<K: Key> Code<K> {
    fn new(dtype: DType, descending: bool) -> Self {
        let only_if = |holds: bool, bits: K| if holds { bits } else { K::zero() };
        let is_unsigned = !dtype.is_float() && !dtype.is_signed_integer();
        Self {
            if_negative: only_if(dtype.is_float(), K::HIGHEST),
            always: only_if(is_unsigned, K::LOWEST) ^ only_if(descending, !K::zero()),
            nans: dtype.infinity_bits().map_or(K::zero(), |bits| K::HIGHEST - K::from_i64(bits as i64)),
        }
    }

    /// Lends a range of elements as keys, in place or in the `buffer`, and turns them back.
    ///
    /// # Safety
    /// The elements are the caller's to write. Unless they are dense, the buffer holds them.
    unsafe fn with_keys(self, x: &Linear, range: Range<usize>, buffer: Address, sort: impl FnOnce(&mut [K])) {
        // SAFETY: passed on from the caller.
        unsafe {
            let run = x.read(range.start, range.len(), x.dense_at(range.start).unwrap_or(buffer));
            let keys = std::slice::from_raw_parts_mut(run.cast::<K>(), range.len());
            self.recode(keys, |bits| (self.mirrored(bits) ^ self.always).wrapping_sub(&self.nans));
            sort(keys);
            self.recode(keys, |key| self.mirrored(key.wrapping_add(&self.nans) ^ self.always));
            x.write(range.start, range.len(), run);
        }
    }

    #[inline(always)]
    fn mirrored(self, bits: K) -> K {
        bits ^ if bits < K::zero() { self.if_negative } else { K::zero() }
    }

    fn recode(self, keys: &mut [K], recoded: impl Fn(K) -> K) {
        if self.if_negative | self.always != K::zero() {
            dispatch!(|_| keys.iter_mut().for_each(|key| *key = recoded(*key)));
        }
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
