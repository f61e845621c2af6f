//! Moves and combines rows by their ids.

use std::mem::MaybeUninit;

use num_traits::AsPrimitive;

use super::copy::with_mover;
use super::line::{HALF, LINE, Lane};
use super::simd::{dispatch, prefetch};
use crate::array::Address;

/// Ids that are read before any of their stores is made. A load that follows a store whose address is still unknown
/// must wait or risk a replay, so alternating the two is several times slower.
pub(super) const GROUP: usize = 8;

/// Visits ids with their indices, a group at a time.
#[inline(always)]
pub(super) fn for_each_id<T: Copy>(ids: &[T], mut visit: impl FnMut(usize, T)) {
    let (groups, rest) = ids.as_chunks::<GROUP>();
    for (group, &ids) in groups.iter().enumerate() {
        for (index, id) in ids.into_iter().enumerate() {
            visit(group * GROUP + index, id);
        }
    }
    for (index, &id) in rest.iter().enumerate() {
        visit(groups.len() * GROUP + index, id);
    }
}

/// Copies each row of `size` bytes to row `index` of `table`, if that is among `wanted`. Later rows win.
///
/// # Safety
/// There is a row for each index, and the wanted rows of the table can be written.
pub unsafe fn place<I: AsPrimitive<usize>>(
    indices: &[I],
    rows: Address,
    size: usize,
    table: Address,
    wanted: std::ops::Range<usize>,
) {
    const AHEAD: usize = 2 << 10;
    let (mut sink, mut targets) = ([0u8; HALF], [MaybeUninit::uninit(); 256]);
    let (sink, count) = (Address::of(sink.as_mut_ptr()), wanted.len());
    for (first, indices) in (0..).step_by(targets.len()).zip(indices.chunks(targets.len())) {
        let targets = &mut targets[..indices.len()];
        // The two loops take turns, which leaves the hardware too little time to get ahead of either.
        for (start, bytes) in
            [(Address::of(indices.as_ptr()), size_of_val(indices)), (rows + first * size, indices.len() * size)]
        {
            (0..bytes.min(AHEAD)).step_by(LINE).for_each(|offset| prefetch(start + AHEAD + offset));
        }
        let listed = &mut *targets;
        dispatch!(|_| for (target, index) in listed.iter_mut().zip(indices) {
            let is_wanted = index.as_().wrapping_sub(wanted.start) < count;
            target.write(if is_wanted { table + index.as_().wrapping_mul(size) } else { sink });
        });
        // SAFETY: the targets were just written, and the rest is passed on from the caller.
        unsafe { send(rows + first * size, size, targets.assume_init_ref(), sink) };
    }
}

/// Copies each row to its target. That may be the `sink`, which holds half a line.
unsafe fn send(rows: Address, size: usize, targets: &[Address], sink: Address) {
    // SAFETY: passed on from the caller.
    dispatch!(|_| unsafe {
        with_mover!(size, |mover| {
            for_each_id(
                targets,
                #[inline(always)]
                |row, to| {
                    // Copying a short row to nowhere is cheaper than a branch that cannot be predicted.
                    if size <= HALF || to != sink {
                        mover(rows + row * size, to);
                    }
                },
            );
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

/// Values that [`accumulate`] combines at once, in rows of more than two.
pub const ABREAST: usize = 4;

/// Combines each row of `width` values into the row of `table` that its id names, or into the last if that is negative.
/// The table's rows are `pitch` apart: `width` if that is 1 or 2, or else the next multiple of `ABREAST`. Values go on
/// to fill the last such row, and what lands between the rows of the table is junk.
#[inline]
pub fn accumulate<T: Lane, I: AsPrimitive<usize>>(
    ids: &[I],
    values: &[T],
    [width, pitch]: [usize; 2],
    table: &mut [T],
    combine: impl Fn(T, T) -> T + Copy,
) {
    assert!(
        size_of::<T>() * ABREAST == LINE / 2
            && table.len() >= pitch
            && values.len() + width >= ids.len() * width + pitch
    );
    let (last, values, table) = (table.len() / pitch - 1, values.as_ptr(), table.as_mut_ptr());
    // Seeing that a choice is stored where it was loaded from, the compiler would use masked stores, which can be slow.
    let written = std::hint::black_box(table);
    // SAFETY: each row is at most the table's last, and the values were just counted.
    dispatch!(|simd| unsafe {
        let narrow = std::convert::identity(
            #[inline(always)]
            |width: usize| {
                for_each_id(
                    ids,
                    #[inline(always)]
                    |row, id| {
                        for column in 0..width {
                            let total = id.as_().min(last) * width + column;
                            *written.add(total) = combine(*table.add(total), *values.add(row * width + column));
                        }
                    },
                )
            },
        );
        match pitch {
            1 => narrow(1),
            2 => narrow(2),
            _ => {
                for (row, id) in ids.iter().enumerate() {
                    let (start, terms) = (id.as_().min(last) * pitch, values.add(row * width));
                    for column in (0..pitch / ABREAST).map(|index| index * ABREAST) {
                        let totals = T::load_half(simd, Address::of(table.add(start + column)));
                        let combined = totals.zip(T::load_half(simd, Address::of(terms.add(column))), combine);
                        combined.store_half(Address::of(written.add(start + column)));
                    }
                }
            }
        }
    })
}
