//! Index searches along long runs of narrow elements. The element that decides one is found a whole line at a time,
//! with no widening, which leaves only that to fold.

use super::along::along;
use super::{Block, Fold, Source, States};
use crate::array::{Address, Bool};
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::dispatch;
use crate::kernels::widening::Unsigned;

/// Shorter runs are quicker widened.
const LEAST_ROWS: usize = 2 * LINE;

pub trait Searched: Stored<Lane = i32> {
    /// The first of `len` elements that is highest once the bits of `flip` are inverted in it.
    ///
    /// # Safety
    /// They can be read, and are at least two lines.
    unsafe fn first_highest(start: Address, len: usize, flip: i32, block: &Block) -> usize;
}

impl Searched for Bool {
    unsafe fn first_highest(start: Address, len: usize, flip: i32, block: &Block) -> usize {
        // SAFETY: passed on from the caller.
        unsafe { first::<u8>(start, len, 0, flip != 0, Some(block)) }.unwrap_or(0)
    }
}

impl<T: Lane> Searched for Unsigned<T>
where
    Self: Stored<Lane = i32>,
{
    unsafe fn first_highest(start: Address, len: usize, flip: i32, block: &Block) -> usize {
        // SAFETY: passed on from the caller.
        unsafe { first(start, len, highest(start, len, T::from_i64(flip.into()), block), true, None) }.unwrap_or(0)
    }
}

/// [`along`] for a fold that finds the [`Searched::first_highest`], with its first parameter to flip.
pub unsafe fn deciding<F: Fold<i32, N>, X: Searched, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller, and the element belongs to the group.
    unsafe {
        if block.rows < LEAST_ROWS {
            return along::<F, X, N>(block, states);
        }
        for group in 0..block.groups {
            let start = block.x.start.step(group, block.x.group);
            let row = X::first_highest(start, block.rows, block.params.get(0), block);
            let x = Source { start: start + row * size_of::<X>(), ..block.x };
            let position = block.position + row * block.position_step;
            let element = Block { x, groups: 1, rows: 1, position, ..*block };
            along::<F, X, N>(&element, states.skip(group * size_of::<i32>()));
        }
    }
}

/// The element that is highest with `flip` inverted, among at least two lines. The last two overlap those before.
unsafe fn highest<T: Lane>(start: Address, len: usize, flip: T, block: &Block) -> T {
    dispatch!(|simd| {
        let (flip, last) = (Line::splat(simd, flip), len * size_of::<T>() - 2 * LINE);
        let key = std::convert::identity(
            #[inline(always)]
            |offset: usize| {
                block.prefetch_after(start + offset);
                // SAFETY: the line lies within the elements that the caller vouches for.
                flip ^ unsafe { T::load(simd, start + offset) }
            },
        );
        let mut best = key(last).max(key(last + LINE));
        for offset in (0..last).step_by(2 * LINE) {
            best = best.max(key(offset).max(key(offset + LINE)));
        }
        (best.combine_lanes(
            #[inline(always)]
            |a, b| a.max(b),
        ) ^ flip)
            .first_lane()
    })
}

/// The first element that is `value`, or else that is not, among at least a line. The last overlaps the one before.
/// A first pass has the `block` to prefetch for.
unsafe fn first<T: Lane>(start: Address, len: usize, value: T, is_equal: bool, block: Option<&Block>) -> Option<usize> {
    dispatch!(|simd| {
        let (value, flip) = (Line::splat(simd, value), Line::splat(simd, T::from_i64(i64::from(is_equal) - 1)));
        let hits = std::convert::identity(
            #[inline(always)]
            |row: usize| {
                let line = start + row * size_of::<T>();
                if let Some(block) = block {
                    block.prefetch_after(line);
                }
                // SAFETY: the line lies within the elements that the caller vouches for.
                unsafe { T::load(simd, line) }.equals(value) ^ flip
            },
        );
        let (mut row, lanes) = (0, T::LANES);
        while row + 4 * lanes <= len
            && !(hits(row) | hits(row + lanes) | hits(row + 2 * lanes) | hits(row + 3 * lanes)).any()
        {
            row += 4 * lanes;
        }
        for row in (row..len).step_by(lanes).map(|row| row.min(len - lanes)) {
            if let Some(lane) = hits(row).first() {
                return Some(row + lane);
            }
        }
        None
    })
}
