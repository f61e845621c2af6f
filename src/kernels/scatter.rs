//! Loops over ids: range checks, counts, run boundaries, and dealing rows out by id.

use fearless_simd::prelude::*;
use fearless_simd::{i32x16, i64x8, u8x64};

use super::copy::with_mover;
use super::simd::{dispatch, prefetch};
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

/// Whether no id is negative, and each is from 0 to `max_step` above the one before.
pub fn rises<T: num_traits::PrimInt + num_traits::WrappingSub>(ids: &[T], max_step: T) -> bool {
    dispatch!(|_| {
        let mut signs = ids.first().copied().unwrap_or(T::zero());
        for (before, &id) in ids.iter().zip(ids.get(1..).unwrap_or(&[])) {
            let step = id.wrapping_sub(before);
            signs = signs | id | step | max_step.wrapping_sub(&step);
        }
        signs >= T::zero()
    })
}

/// Writes the indices at which an id differs from the one before, and returns how many there are.
pub fn changes<T: Copy + PartialEq>(ids: &[T], found: &mut [u16]) -> usize {
    dispatch!(|simd| {
        let (mut count, mut start) = (0, 1);
        while start < ids.len() {
            let len = (ids.len() - start).min(64);
            let mut differs = [0u8; 64];
            match (ids[start - 1..].first_chunk::<64>(), ids[start..].first_chunk::<64>()) {
                (Some(before), Some(after)) => (0..64).for_each(
                    #[inline(always)]
                    |at| differs[at] = (before[at] != after[at]).into(),
                ),
                _ => (0..len).for_each(|at| differs[at] = (ids[start + at - 1] != ids[start + at]).into()),
            }
            let mut bits = u8x64::load_array(simd, differs).simd_eq(1).to_bitmask();
            while bits != 0 {
                found[count] = (start as u32 + bits.trailing_zeros()) as u16;
                (count, bits) = (count + 1, bits & (bits - 1));
            }
            start += len;
        }
        count
    })
}

/// Adds each id's occurrences to `counts`, which has a place for every one of them.
pub fn count(ids: &[i32], counts: &mut [usize]) {
    /// Up to here, comparing 64 ids with every possible value beats incrementing 64 counters.
    const FEW: usize = 24;
    let (lines, rest) = if counts.len() <= FEW { ids.as_chunks::<64>() } else { (&[][..], ids) };
    let few = &mut *counts;
    dispatch!(|simd| {
        for line in lines {
            let bytes = u8x64::from_fn(
                simd,
                #[inline(always)]
                |lane| line[lane] as u8,
            );
            let mut id = u8x64::splat(simd, 0);
            for count in few.iter_mut() {
                *count += bytes.simd_eq(id).to_bitmask().count_ones() as usize;
                id += 1;
            }
        }
    });
    for &id in rest {
        counts[id as usize] += 1;
    }
}

/// Appends each row of `size` bytes at `rows` to the cursor that its id picks.
///
/// # Safety
/// There is a row and a cursor for each id, and each cursor has room for its rows before its entry in `ends`.
pub unsafe fn deal(ids: &[i32], rows: Address, size: usize, cursors: &mut [Address], ends: &[Address]) {
    // A vector store may run over, so it needs room for a line more than all the rows.
    let roomy = || cursors.iter().zip(ends).all(|(&cursor, &end)| cursor + ids.len() * size + 64 <= end);
    let vectors = matches!(size, 4 | 8) && cursors.len() * size <= 24 && super::simd::can_compress() && roomy();
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe {
        let mut done = 0;
        if vectors {
            done = ids.len() / 16 * 16;
            for (id, cursor) in cursors.iter_mut().enumerate() {
                *cursor = compress(simd, &ids[..done], id as i32, rows, size, *cursor);
            }
        }
        with_mover!(size, |mover| {
            for (index, &id) in ids.iter().enumerate().skip(done) {
                let cursor = cursors.get_unchecked_mut(id as usize);
                let to = std::mem::replace(cursor, *cursor + size);
                // Too many streams for the hardware to follow.
                prefetch(to + 2 * size.max(64));
                mover(rows + index * size, to);
            }
        })
    })
}

/// Appends the 4-byte or 8-byte rows that have this id, and returns the new end.
#[inline(always)]
unsafe fn compress<S: Simd>(simd: S, ids: &[i32], id: i32, mut rows: Address, size: usize, mut to: Address) -> Address {
    for line in ids.as_chunks::<16>().0 {
        let (low, high) = i32x16::load_array_ref(simd, line).split();
        for half in [low, high] {
            let wanted = half.simd_eq(id);
            // SAFETY: eight rows can be read, and the caller left room for a whole vector.
            unsafe {
                if size == 4 {
                    fearless_simd::i32x8::load_array_ref(simd, &*rows.cast())
                        .compress(wanted)
                        .store_array(&mut *to.cast());
                } else {
                    let (low, high) = half.widen();
                    let wanted = low.combine(high).simd_eq(i64::from(id));
                    let values = i64x8::load_array(simd, rows.cast::<[i64; 8]>().read_unaligned());
                    to.cast::<[i64; 8]>().write_unaligned(values.compress(wanted).to_array());
                }
            }
            (rows, to) = (rows + 8 * size, to + wanted.to_bitmask().count_ones() as usize * size);
        }
    }
    to
}

/// Copies each row of `size` bytes to row `index` of `table`, if that is among `wanted`. Later rows win.
///
/// # Safety
/// There is a row for each index, and the wanted rows of the table can be written.
pub unsafe fn place(indices: &[i64], rows: Address, size: usize, table: Address, wanted: std::ops::Range<usize>) {
    let mut sink = [0u8; 32];
    let sink = Address::of(sink.as_mut_ptr());
    // SAFETY: passed on from the caller, and the sink holds the short rows that go there.
    dispatch!(|_| unsafe {
        with_mover!(size, |mover| {
            for (row, &index) in indices.iter().enumerate() {
                let (hit, to) =
                    ((index as usize).wrapping_sub(wanted.start) < wanted.len(), table + index as usize * size);
                // Copying a short row to nowhere is cheaper than a branch that cannot be predicted.
                if size <= 32 || hit {
                    mover(rows + row * size, std::hint::select_unpredictable(hit, to, sink));
                }
            }
        })
    })
}

/// Copies row `indices[i]` of `table` to row `i` of `rows`.
///
/// # Safety
/// All those rows exist, and do not overlap.
pub unsafe fn pick(indices: &[i64], table: Address, pitch: usize, size: usize, rows: Address) {
    // SAFETY: passed on from the caller.
    dispatch!(|_| unsafe {
        with_mover!(size, |mover| {
            for (row, &index) in indices.iter().enumerate() {
                mover(table + index as usize * pitch, rows + row * size);
            }
        })
    })
}

/// Combines each row of `width` values into the row of `table` that its id names, or into the last if that is negative.
#[inline]
pub fn accumulate<T: Copy>(ids: &[i64], rows: &[T], width: usize, table: &mut [T], combine: impl Fn(T, T) -> T) {
    #[inline(always)]
    fn run<T: Copy>(ids: &[i64], rows: &[T], width: usize, table: &mut [T], combine: impl Fn(T, T) -> T) {
        let last = table.len() / width - 1;
        for (&id, row) in ids.iter().zip(rows.chunks_exact(width)) {
            let totals = &mut table[(id as usize).min(last) * width..][..width];
            totals.iter_mut().zip(row).for_each(|(total, &value)| *total = combine(*total, value));
        }
    }
    // A constant width leaves no inner loop.
    match width {
        1 => run(ids, rows, 1, table, combine),
        2 => run(ids, rows, 2, table, combine),
        3 => run(ids, rows, 3, table, combine),
        _ => run(ids, rows, width, table, combine),
    }
}
