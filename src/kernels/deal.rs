//! Counts the rows of each partition, and deals them out in order.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use fearless_simd::{i8x64, i32x16, i64x8};

use super::copy::{self, with_mover};
use super::line::{HALF, LINE};
use super::outlet::Outlet;
use super::scatter::{GROUP, for_each_id};
use super::simd::{dispatch, is_tuned, prefetch};
use crate::array::Address;

/// Adds each id's occurrences to `counts`, and returns whether that has a place for every one of them.
pub fn count(ids: &[i32], counts: &mut [usize]) -> bool {
    const LINES: usize = 16;
    // Up to here, comparing a line of ids with every possible value beats incrementing as many counters.
    let are_few = counts.len() <= 64;
    let (blocks, rest) = if are_few { ids.as_chunks::<{ LINES * LINE }>() } else { (&[][..], ids) };
    let few = &mut *counts;
    let mut are_placed = dispatch!(|simd| {
        let mut placed = 0;
        for block in blocks {
            let mut lines = [MaybeUninit::uninit(); LINES];
            for (line, ids) in lines.iter_mut().zip(block.as_chunks().0) {
                line.write(saturated(simd, ids));
            }
            // SAFETY: a block has ids for each line.
            let lines = unsafe { lines.assume_init_ref() };
            for (id, count) in few.iter_mut().enumerate() {
                let mut hits = i8x64::splat(simd, 0);
                for line in lines {
                    hits -= line.simd_eq(id as i8).to_vector();
                }
                let found = hits.as_slice().iter().map(|&hits| u32::from(hits as u8)).sum::<u32>() as usize;
                (*count, placed) = (*count + found, placed + found);
            }
        }
        placed == blocks.as_flattened().len()
    });
    for_each_id(rest, |_, id| match counts.get_mut(id as usize) {
        Some(count) => *count += 1,
        None => are_placed = false,
    });
    are_placed
}

/// The nearest byte to each id, so that none out of range can pass for one within.
#[inline(always)]
fn saturated<S: Simd>(simd: S, ids: &[i32; LINE]) -> i8x64<S> {
    let quarter = std::convert::identity(
        #[inline(always)]
        |index: usize| i32x16::load_array_ref(simd, &ids.as_chunks().0[index]),
    );
    quarter(0).saturating_narrow(quarter(1)).saturating_narrow(quarter(2).saturating_narrow(quarter(3)))
}

/// Appends each row of `size` bytes at `rows` to the cursor that its id picks.
///
/// # Safety
/// There is a row and a cursor for each id, and each cursor has room for its rows before its entry in `ends`.
pub unsafe fn deal(ids: &[i32], rows: Address, size: usize, cursors: &mut [Address], ends: &[Address]) {
    if size > 4 * LINE {
        // SAFETY: passed on from the caller.
        return unsafe { deal_long(ids, rows, size, cursors) };
    }
    // A vector store may run over, so it needs room for a line more than all the rows.
    let roomy = || cursors.iter().zip(ends).all(|(&cursor, &end)| cursor + ids.len() * size + 64 <= end);
    // SSE2 has no variable shuffle to compress with.
    let vectors = matches!(size, 4 | 8) && cursors.len() * size <= 24 && is_tuned() && roomy();
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe {
        let mut done = 0;
        if vectors {
            done = ids.len() / 16 * 16;
            for (id, cursor) in cursors.iter_mut().enumerate() {
                *cursor = compress(simd, &ids[..done], id as i32, rows, size, *cursor);
            }
        }
        let (ids, rows) = (&ids[done..], rows + done * size);
        with_mover!(size, |mover| match cursors {
            [first, second] => deal_in_two(ids, rows, size, [first, second], mover),
            _ => deal_in_groups(ids, rows, size, cursors, mover),
        })
    })
}

/// Keeps the cursors in registers. In memory, each of so few would keep waiting for its last store.
#[inline(always)]
fn deal_in_two(ids: &[i32], rows: Address, size: usize, cursors: [&mut Address; 2], mover: impl Fn(Address, Address)) {
    let (mut first, mut second) = (*cursors[0], *cursors[1]);
    for (row, &id) in ids.iter().enumerate() {
        let (to, step) = (std::hint::select_unpredictable(id == 0, first, second), id as usize * size);
        prefetch(to + 4 * size.max(LINE));
        mover(rows + row * size, to);
        (first, second) = (first + (size - step), second + step);
    }
    (*cursors[0], *cursors[1]) = (first, second);
}

#[inline(always)]
unsafe fn deal_in_groups(
    ids: &[i32],
    mut from: Address,
    size: usize,
    cursors: &mut [Address],
    mover: impl Fn(Address, Address),
) {
    let mut claim = |id: i32| {
        // SAFETY: passed on from the caller.
        let cursor = unsafe { cursors.get_unchecked_mut(id as usize) };
        std::mem::replace(cursor, *cursor + size)
    };
    let (groups, rest) = ids.as_chunks::<GROUP>();
    for &group in groups {
        let mut targets = [Address::NULL; GROUP];
        for at in 0..GROUP {
            targets[at] = claim(group[at]);
        }
        for (at, to) in targets.into_iter().enumerate() {
            // Too many streams for the hardware to follow. A line has many tiny rows, of which a few can ask.
            if size > 8 || 2 * at < size {
                prefetch(to + 2 * size.max(LINE));
            }
            mover(from, to);
            from = from + size;
        }
    }
    for (index, &id) in rest.iter().enumerate() {
        mover(from + index * size, claim(id));
    }
}

/// Prefetches the whole place of each cursor's next row.
unsafe fn deal_long(ids: &[i32], rows: Address, size: usize, cursors: &mut [Address]) {
    dispatch!(|_| for (row, &id) in ids.iter().enumerate() {
        let cursor = &mut cursors[id as usize];
        let to = std::mem::replace(cursor, *cursor + size);
        // SAFETY: passed on from the caller.
        unsafe { copy::prefetching(rows + row * size, to, size, *cursor + LINE) };
    })
}

/// Bytes that an outlet collects before it is drained.
const OUTLET_LEVEL: usize = 512;

/// The bytes that each outlet of [`deal_uncached`] needs for rows of `size`, if that pays. Shorter rows keep the CPU
/// busier than memory, and the outlets of all `partitions` must stay cached.
pub fn outlet_bytes(size: usize, partitions: usize) -> Option<usize> {
    // An odd number of lines spreads them over the cache's sets.
    let bytes = ((OUTLET_LEVEL + size).div_ceil(LINE) | 1) * LINE;
    (size > HALF && bytes * partitions <= 1 << 20).then_some(bytes)
}

/// As [`deal`], into outlets.
///
/// # Safety
/// There is a row and an outlet for each id, whose buffer has [`outlet_bytes`] and whose output has room for its rows.
pub unsafe fn deal_uncached(ids: &[i32], mut from: Address, size: usize, outlets: &mut [Outlet]) {
    // SAFETY: passed on from the caller.
    dispatch!(|_| unsafe {
        with_mover!(size, |mover| for &id in ids {
            let outlet = &mut outlets[id as usize];
            copy::prefetch_after(from, size);
            mover(from, outlet.next);
            (from, outlet.next) = (from + size, outlet.next + size);
            if outlet.level() >= OUTLET_LEVEL {
                outlet.drain();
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
