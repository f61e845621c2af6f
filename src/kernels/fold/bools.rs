//! Folds along long runs of bools, which are taken a whole line at a time and never widened.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::along::along;
use super::{Block, Fold, Source, States};
use crate::array::{Address, Bool};
use crate::kernels::line::{LINE, Line, Stored};
use crate::kernels::simd::{dispatch, prefetch};

/// Shorter runs are quicker widened.
const LEAST_ROWS: usize = 4 * LINE;

/// [`along`] for a fold that counts the true ones. The block has no bounds.
pub unsafe fn counting<F: Fold<i32, N>, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller. The line to spare is filled for merges to read.
    unsafe {
        if block.rows < LEAST_ROWS {
            return along::<F, Bool, N>(block, states);
        }
        let counts = states.start.cast::<i32>();
        counts.add(block.groups).write_bytes(0, LINE / size_of::<i32>());
        for group in 0..block.groups {
            let run = std::slice::from_raw_parts(block.x.start.step(group, block.x.group).cast(), block.rows);
            counts.add(group).write((run.len() - count_zeros(run, block.ahead)) as i32);
        }
    }
}

/// Among at least a line of bytes. The last line overlaps the one before.
fn count_zeros(bytes: &[u8], ahead: isize) -> usize {
    dispatch!(|simd| {
        let zeros = std::convert::identity(
            #[inline(always)]
            |line: &[u8]| u8x64::from_slice(simd, line).simd_eq(0).to_bitmask(),
        );
        let (lines, rest) = bytes.as_chunks::<LINE>();
        let mut count = zeros(&bytes[bytes.len() - LINE..]).unbounded_shr((LINE - rest.len()) as u32).count_ones();
        for line in lines {
            prefetch(Address::of(line).offset(ahead));
            count += zeros(line).count_ones();
        }
        count as usize
    })
}

/// [`along`] for a fold of bools that the first `SOUGHT` one decides, or else the first of all. Finding that a whole
/// line at a time leaves one element to fold.
pub unsafe fn deciding<F: Fold<i32, N>, const N: usize, const SOUGHT: bool>(block: &Block, states: States) {
    // SAFETY: passed on from the caller, and the element belongs to the group.
    unsafe {
        if block.rows < LEAST_ROWS {
            return along::<F, Bool, N>(block, states);
        }
        for group in 0..block.groups {
            let start = block.x.start.step(group, block.x.group);
            let row = first_bool(start, block.rows, SOUGHT, block.ahead).unwrap_or(0);
            let (x, position) = (Source { start: start + row, ..block.x }, block.position + row * block.position_step);
            let element = Block { x, groups: 1, rows: 1, position, ..*block };
            along::<F, Bool, N>(&element, states.skip(group * size_of::<i32>()));
        }
    }
}

/// Searches at least a line of bools. The last line overlaps the one before.
unsafe fn first_bool(start: Address, len: usize, sought: bool, ahead: isize) -> Option<usize> {
    dispatch!(|simd| {
        let flip = Line::splat(simd, if sought { u8::MAX } else { 0 });
        let hits = std::convert::identity(
            #[inline(always)]
            |row: usize| {
                prefetch((start + row).offset(ahead));
                // SAFETY: the line lies within the `len` bytes that the caller vouches for.
                unsafe { u8::load(simd, start + row) }.equals(flip.like(0)) ^ flip
            },
        );
        let mut row = 0;
        while row + 4 * LINE <= len
            && !(hits(row) | hits(row + LINE) | hits(row + 2 * LINE) | hits(row + 3 * LINE)).any()
        {
            row += 4 * LINE;
        }
        for row in (row..len).step_by(LINE).map(|row| row.min(len - LINE)) {
            if let Some(lane) = hits(row).first() {
                return Some(row + lane);
            }
        }
        None
    })
}
