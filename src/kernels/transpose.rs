//! Transposition, in squares of 16-byte vectors.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u8x32, u16x8, u32x4, u64x2};

use super::copy::{Axis, elements};
use super::line::{LINE, Lane};
use super::simd::{Level, dispatch, prefetch, prefetch_for_later};
use crate::array::Address;

/// Each step along the columns returns to the same lines, so rows are taken in bands that stay cached.
const BAND: usize = 64;
/// The greatest pitch of rows that are read as one stream. A band has more of those that are narrower still.
const NARROW: usize = 4 * LINE;
/// How far ahead narrow rows are prefetched.
const AHEAD: usize = 8 << 10;

/// Copies a plane whose `columns` axis is contiguous in the source and whose `rows` axis is contiguous in the
/// destination. The source `is_far` if it comes from memory.
///
/// # Safety
/// As [`super::copy::strided`].
pub unsafe fn transpose<T: Lane>(columns: Axis, rows: Axis, from: Address, to: Address, is_far: bool) {
    let size = size_of::<T>() as isize;
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe {
        let packed_source = (simd.is_tuned() && rows.from == columns.count as isize * size).then_some(columns.count);
        let packed_destination = (simd.is_tuned() && columns.to == rows.count as isize * size).then_some(rows.count);
        match (packed_source, packed_destination, size) {
            (Some(2), ..) => split::<T, 2>(rows.count, from, to, columns.to),
            (Some(3), ..) => split::<T, 3>(rows.count, from, to, columns.to),
            (Some(4), _, ..4) => split::<T, 4>(rows.count, from, to, columns.to),
            (_, Some(2), _) => join::<T, 2>(columns.count, from, rows.from, to),
            (_, Some(3), _) => join::<T, 3>(columns.count, from, rows.from, to),
            (.., 1) => squares::<_, T, 16>(simd, columns, rows, from, to, is_far),
            (.., 2) => squares::<_, T, 8>(simd, columns, rows, from, to, is_far),
            (.., 4) => squares::<_, T, 4>(simd, columns, rows, from, to, is_far),
            _ => squares::<_, T, 2>(simd, columns, rows, from, to, is_far),
        }
    })
}

/// Deals `count` packed rows of `N` out to `N` runs. The compiler knows good shuffles for these.
#[inline(always)]
unsafe fn split<T: Copy, const N: usize>(count: usize, from: Address, to: Address, pitch: isize) {
    for row in 0..count {
        for column in 0..N {
            // SAFETY: both elements belong to the plane.
            unsafe { to.step(column, pitch).cast::<T>().add(row).write(from.cast::<T>().add(row * N + column).read()) };
        }
    }
}

/// The inverse of [`split`].
#[inline(always)]
unsafe fn join<T: Copy, const N: usize>(count: usize, from: Address, pitch: isize, to: Address) {
    for column in 0..count {
        for row in 0..N {
            // SAFETY: both elements belong to the plane.
            unsafe { to.cast::<T>().add(column * N + row).write(from.step(row, pitch).cast::<T>().add(column).read()) };
        }
    }
}

/// Covers the plane with pairs of `N` by `N` squares; the last in each direction overlaps its neighbour.
/// Source rows shorter than `N` are read on into the next row, and the excess is dropped. Packed destination rows
/// shorter than a pair are written on into the next, which then overwrites the excess.
#[inline(always)]
unsafe fn squares<S: Level, T: Lane, const N: usize>(
    simd: S,
    columns: Axis,
    rows: Axis,
    from: Address,
    to: Address,
    is_far: bool,
) {
    let (size, stored) = (size_of::<T>(), N.min(columns.count));
    if S::TUNED && (1..2 * N).contains(&rows.count) && columns.to == (rows.count * size) as isize {
        // Writing on must stay inside the plane, which rules out its last columns.
        let covered = columns.count.saturating_sub((2 * N - 1) / rows.count) / N * N;
        let row = std::convert::identity(
            #[inline(always)]
            |index: usize| from.step(index.min(rows.count - 1), rows.from),
        );
        // SAFETY: the squares lie in the plane, and the other columns are the rest of it.
        unsafe {
            for column in (0..covered).step_by(N) {
                let from = std::convert::identity(
                    #[inline(always)]
                    |index| row(index) + column * size,
                );
                square_pair::<S, T, N>(simd, N, from, spaced(to.step(column, columns.to), columns.to));
            }
            let rest = Axis { count: columns.count - covered, ..columns };
            return elements::<T>(rest, rows, from + covered * size, to.step(covered, columns.to));
        }
    }
    // Reading on must stay inside the plane's span, which rules out its last rows.
    let covered = match rows.from {
        _ if stored == N => rows.count,
        1.. => rows.count.saturating_sub(((N - stored) * size).div_ceil(rows.from as usize)),
        _ => 0,
    };
    let covered = if covered < 2 * N { 0 } else { covered };
    let is_narrow = (0..=NARROW as isize).contains(&rows.from);
    let band = if is_narrow { (BAND * NARROW) >> (rows.from as usize).next_power_of_two().ilog2() } else { BAND };
    // Narrow rows are read in a burst, too short for the hardware to get ahead. So each pair of squares asks for an
    // equal share of what follows.
    let (mut later, share) =
        (from + AHEAD, (rows.from as usize).wrapping_mul(2).div_ceil(columns.count.div_ceil(N).max(1)));
    for first in (0..covered).step_by(band) {
        let (mut next_column, end) = (0, covered.min(first + band));
        while next_column < columns.count {
            let (column, mut next_row) = (next_column.min(columns.count - stored), first);
            while next_row < end {
                let row = next_row.min(covered - 2 * N);
                let (from, to) = (from.step(row, rows.from) + column * size, to.step(column, columns.to) + row * size);
                let (from, to) = (spaced(from, rows.from), spaced(to, columns.to));
                if is_far && is_narrow {
                    (0..N).for_each(|part| prefetch(later + part * share));
                    later = later + N * share;
                } else if is_far && (next_column * size).is_multiple_of(LINE) {
                    // Hardware cannot follow so many rows, each of which is read a line or two at a time.
                    (0..2 * N).for_each(|index| prefetch_for_later(from(index) + 2 * LINE));
                }
                // SAFETY: both squares lie in the plane's span, and the stored columns belong to the destination.
                unsafe {
                    match S::TUNED && stored == N {
                        true => square_pair::<S, T, N>(simd, N, from, to),
                        false => square_pair::<S, T, N>(simd, stored, from, to),
                    }
                }
                next_row += 2 * N;
            }
            next_column += N;
        }
    }
    if covered < rows.count {
        let rest = Axis { count: rows.count - covered, ..rows };
        // SAFETY: these rows belong to the plane.
        unsafe { elements::<T>(columns, rest, from.step(covered, rows.from), to + covered * size) };
    }
}

#[inline(always)]
fn spaced(first: Address, pitch: isize) -> impl Fn(usize) -> Address {
    #[inline(always)]
    move |index| first.step(index, pitch)
}

/// Reads 16 bytes `from` each of `2 * N` rows, and writes each of their first `stored` columns `to` its place.
#[inline(always)]
pub(super) unsafe fn square_pair<S: Simd, T, const N: usize>(
    simd: S,
    stored: usize,
    from: impl Fn(usize) -> Address,
    to: impl Fn(usize) -> Address,
) {
    let mut pairs = [u8x32::splat(simd, 0); N];
    for (index, pair) in pairs.iter_mut().enumerate() {
        let (upper, lower) = (from(index), from(N + index));
        // SAFETY: passed on from the caller.
        *pair =
            unsafe { u8x16::load_array_ref(simd, &*upper.cast()).combine(u8x16::load_array_ref(simd, &*lower.cast())) };
    }
    // Each perfect shuffle moves one bit of the row number into the column number.
    for round in 0..4 {
        let before = pairs;
        for index in 0..if 1 << round < N { N / 2 } else { 0 } {
            (pairs[2 * index], pairs[2 * index + 1]) = interleave::<S, T>(before[index], before[index + N / 2]);
        }
    }
    for (index, pair) in pairs.iter().enumerate() {
        if index < stored {
            // SAFETY: passed on from the caller.
            pair.store_array(unsafe { &mut *to(index).cast() });
        }
    }
}

/// Interleaves elements within each 16-byte half, which AVX2 does for both halves in one instruction.
#[inline(always)]
fn interleave<S: Simd, T>(a: u8x32<S>, b: u8x32<S>) -> (u8x32<S>, u8x32<S>) {
    #[cfg(target_arch = "x86_64")]
    if a.simd.level().as_avx2().is_some() {
        use std::arch::x86_64::*;
        let (x, y): (__m256i, __m256i) = (a.into(), b.into());
        // SAFETY: the CPU has AVX2.
        let (low, high) = unsafe {
            match size_of::<T>() {
                1 => (_mm256_unpacklo_epi8(x, y), _mm256_unpackhi_epi8(x, y)),
                2 => (_mm256_unpacklo_epi16(x, y), _mm256_unpackhi_epi16(x, y)),
                4 => (_mm256_unpacklo_epi32(x, y), _mm256_unpackhi_epi32(x, y)),
                _ => (_mm256_unpacklo_epi64(x, y), _mm256_unpackhi_epi64(x, y)),
            }
        };
        return (low.simd_into(a.simd), high.simd_into(a.simd));
    }
    #[inline(always)]
    fn halves<S: Simd, V: SimdBase<S, ByteVector = u8x16<S>>>(a: u8x32<S>, b: u8x32<S>) -> (u8x32<S>, u8x32<S>) {
        let first = V::from_bytes(a.split().0).interleave(V::from_bytes(b.split().0));
        let second = V::from_bytes(a.split().1).interleave(V::from_bytes(b.split().1));
        (first.0.to_bytes().combine(second.0.to_bytes()), first.1.to_bytes().combine(second.1.to_bytes()))
    }
    match size_of::<T>() {
        1 => halves::<S, u8x16<S>>(a, b),
        2 => halves::<S, u16x8<S>>(a, b),
        4 => halves::<S, u32x4<S>>(a, b),
        _ => halves::<S, u64x2<S>>(a, b),
    }
}
