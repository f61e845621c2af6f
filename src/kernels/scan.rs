//! Passes over ids and lengths: range checks, totals and run boundaries.

use fearless_simd::prelude::*;
use fearless_simd::{mask16x32, u16x8, u16x32};

use super::line::Lane;
use super::simd::{Level, dispatch, prefetch};
use crate::array::Address;

/// The least and greatest value, or `(MAX, MIN)` of none.
pub fn bounds<T: Ord + Copy + num_traits::Bounded>(values: &[T]) -> (T, T) {
    dispatch!(|_| {
        let (mut least, mut greatest) = (T::max_value(), T::min_value());
        for &value in values {
            (least, greatest) = (least.min(value), greatest.max(value));
        }
        (least, greatest)
    })
}

/// Whether every value is from `first` to `last`, where `first` is at least 0 and `last` at least -1.
/// This is faster than [`bounds`], as few CPUs have a 64-bit min and max.
pub fn all_within(values: &[i64], first: i64, last: i64) -> bool {
    let signs = dispatch!(|_| values
        .iter()
        .fold(0, |signs, &value| signs | value.wrapping_sub(first) | last.wrapping_sub(value)));
    signs >= 0
}

/// The wrapping sum, the bitwise or, and the number of zeros.
pub fn totals(values: &[i64]) -> (i64, i64, usize) {
    dispatch!(|_| {
        let (mut sum, mut bits, mut zeros) = (0i64, 0, 0);
        for &value in values {
            (sum, bits, zeros) = (sum.wrapping_add(value), bits | value, zeros + usize::from(value == 0));
        }
        (sum, bits, zeros)
    })
}

/// Whether no id is negative, and each is from 0 to `max_step` above the one before. That is 1, or the largest `T`.
pub fn rises<T: num_traits::PrimInt + num_traits::WrappingSub>(ids: &[T], max_step: T) -> bool {
    dispatch!(|_| {
        let (mut signs, mut steps) = (ids.first().copied().unwrap_or(T::zero()), T::zero());
        for (before, &id) in ids.iter().zip(ids.get(1..).unwrap_or(&[])) {
            (signs, steps) = (signs | id, steps | id.wrapping_sub(before));
        }
        signs >= T::zero() && steps & !max_step == T::zero()
    })
}

/// Ids that [`changes`] compares at once with those after them. It needs this many more places than there are ids.
pub const COMPARED: usize = 64;

/// For each byte, the positions of its set bits.
static SET_BITS: [[u16; 8]; 256] = {
    let (mut table, mut byte) = ([[0; 8]; 256], 0usize);
    while byte < 256 {
        let (mut bits, mut found) = (byte, 0);
        while bits != 0 {
            table[byte][found] = bits.trailing_zeros() as u16;
            (bits, found) = (bits & (bits - 1), found + 1);
        }
        byte += 1;
    }
    table
};

/// Writes the indices at which an id differs from the one before, and returns how many there are.
/// The ids never fall.
pub fn changes<T: Lane>(ids: &[T], found: &mut [u16]) -> usize {
    dispatch!(|simd| {
        let (mut count, mut start) = (0, 1);
        while let Some(window) = ids.get(start - 1..).and_then(<[T]>::first_chunk::<{ COMPARED + 1 }>) {
            (0..COMPARED).step_by(T::LANES).for_each(|at| prefetch(Address::of(&window[at]) + (8 << 10)));
            if window[0] != window[COMPARED] {
                let (mut differing, places) = (u64::MAX, &mut found[count..count + COMPARED]);
                for at in (0..COMPARED).step_by(T::LANES) {
                    let load = std::convert::identity(
                        #[inline(always)]
                        |at: usize| T::Vector::from_slice(simd, &window[at..at + T::LANES]),
                    );
                    differing ^= load(at).simd_eq(load(at + 1)).to_bitmask() << at;
                }
                count += list_bits(simd, differing, start as u16, places);
            }
            start += COMPARED;
        }
        for at in start..ids.len() {
            found[count] = at as u16;
            count += usize::from(ids[at] != ids[at - 1]);
        }
        count
    })
}

/// Writes the positions of the set bits, counted from `first`, and returns how many there are. Writing whole vectors of
/// them costs less than a loop whose length cannot be predicted.
#[inline(always)]
fn list_bits<S: Level>(simd: S, bits: u64, first: u16, places: &mut [u16]) -> usize {
    let mut written = 0;
    if S::WIDE {
        let ramp = u16x32::from_fn(
            simd,
            #[inline(always)]
            |lane| lane as u16,
        );
        for (half, first) in [(bits as u32, first), ((bits >> 32) as u32, first + 32)] {
            (ramp + first)
                .compress(mask16x32::from_bitmask(simd, half.into()))
                .store_slice(&mut places[written..][..32]);
            written += half.count_ones() as usize;
        }
        return written;
    }
    let mut first = u16x8::splat(simd, first);
    for byte in bits.to_le_bytes() {
        (u16x8::load_array_ref(simd, &SET_BITS[usize::from(byte)]) + first).store_slice(&mut places[written..][..8]);
        (first, written) = (first + 8, written + byte.count_ones() as usize);
    }
    written
}
