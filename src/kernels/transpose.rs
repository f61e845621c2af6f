//! Transposition, in squares of 16-byte vectors.

use fearless_simd::prelude::*;
use fearless_simd::{u8x16, u16x8, u32x4, u64x2};

use super::copy::{Axis, elements};
use super::simd::dispatch;
use crate::array::Address;

/// Copies a plane whose `columns` axis is contiguous in the source and whose `rows` axis is contiguous in the
/// destination.
///
/// # Safety
/// As [`super::copy::strided`].
pub unsafe fn transpose<T: Copy>(columns: Axis, rows: Axis, from: Address, to: Address) {
    let size = size_of::<T>() as isize;
    let packed_source = (rows.from == columns.count as isize * size).then_some(columns.count);
    let packed_destination = (columns.to == rows.count as isize * size).then_some(rows.count);
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe {
        match (packed_source, packed_destination, size) {
            (Some(2), ..) => split::<T, 2>(rows.count, from, to, columns.to),
            (Some(3), ..) => split::<T, 3>(rows.count, from, to, columns.to),
            (Some(4), _, ..4) => split::<T, 4>(rows.count, from, to, columns.to),
            (_, Some(2), _) => join::<T, 2>(columns.count, from, rows.from, to),
            (_, Some(3), _) => join::<T, 3>(columns.count, from, rows.from, to),
            (.., 1) => squares::<_, T, u8x16<_>, 16>(simd, columns, rows, from, to),
            (.., 2) => squares::<_, T, u16x8<_>, 8>(simd, columns, rows, from, to),
            (.., 4) => squares::<_, T, u32x4<_>, 4>(simd, columns, rows, from, to),
            _ => squares::<_, T, u64x2<_>, 2>(simd, columns, rows, from, to),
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

/// Covers the plane with `N` by `N` squares; the last in each direction overlaps its neighbour.
/// Source rows shorter than `N` are read on into the next row, and the excess is dropped.
#[inline(always)]
unsafe fn squares<S: Simd, T: Copy, V, const N: usize>(simd: S, columns: Axis, rows: Axis, from: Address, to: Address)
where
    V: SimdBase<S, ByteVector = u8x16<S>>,
{
    let excess = N.saturating_sub(columns.count) * size_of::<T>();
    // Reading on must stay inside the plane's span, which rules out its last rows.
    let covered = match rows.from {
        _ if excess == 0 => rows.count,
        1.. => rows.count.saturating_sub(excess.div_ceil(rows.from as usize)),
        _ => 0,
    };
    let covered = if covered < N { 0 } else { covered };
    let stored = N.min(columns.count);
    for column in (0..columns.count).step_by(N).map(
        #[inline(always)]
        |column| column.min(columns.count - stored),
    ) {
        for row in (0..covered).step_by(N).map(
            #[inline(always)]
            |row| row.min(covered - N),
        ) {
            let (from, to) = (
                from.step(row, rows.from) + column * size_of::<T>(),
                to.step(column, columns.to) + row * size_of::<T>(),
            );
            let mut square = [V::from_bytes(u8x16::splat(simd, 0)); N];
            for (index, vector) in square.iter_mut().enumerate() {
                // SAFETY: the 16 bytes lie in the plane's span.
                *vector = V::from_bytes(u8x16::load_array_ref(simd, unsafe { &*from.step(index, rows.from).cast() }));
            }
            // Each perfect shuffle moves one bit of the row number into the column number.
            for round in 0..4 {
                let before = square;
                for index in (0..N / 2).filter(|_| 1 << round < N) {
                    (square[2 * index], square[2 * index + 1]) = before[index].interleave(before[index + N / 2]);
                }
            }
            for (index, vector) in square.iter().enumerate() {
                if index < stored {
                    // SAFETY: these `N` elements belong to the destination.
                    vector.to_bytes().store_array(unsafe { &mut *to.step(index, columns.to).cast() });
                }
            }
        }
    }
    if covered < rows.count {
        let rest = Axis { count: rows.count - covered, ..rows };
        // SAFETY: these rows belong to the plane.
        unsafe { elements::<T>(columns, rest, from.step(covered, rows.from), to + covered * size_of::<T>()) };
    }
}
