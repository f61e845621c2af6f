//! Folds of bools that one element decides.

use super::along::along;
use super::{Block, Fold, Source, States};
use crate::array::{Address, Bool};
use crate::kernels::line::{LINE, Line, Stored};
use crate::kernels::simd::{dispatch, prefetch};

/// [`along`] for a fold of bools that the first `SOUGHT` one decides, or else the first of all. Finding that a whole
/// line at a time leaves one element to fold.
pub unsafe fn deciding<F: Fold<i32, N>, const N: usize, const SOUGHT: bool>(block: &Block, states: States) {
    // SAFETY: passed on from the caller, and the element belongs to the group.
    unsafe {
        if block.rows < 4 * LINE {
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
