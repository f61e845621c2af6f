//! Folds down the columns of evenly spaced rows.

use std::ops::Range;

use super::cursor::{Cursor, Lines, Positions, combine};
use super::single::Single;
use super::{Block, Fold, Item, Monoid, Run, Source, States};
use crate::array::Address;
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch, unrolled};
use crate::kernels::widening;

pub unsafe fn across<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { columns::<_, F, X, N>(simd, block, states) })
}

#[inline(always)]
unsafe fn columns<S: Level, F: Fold<X::Lane, N>, X: Stored, const N: usize>(simd: S, block: &Block, states: States) {
    widening::expect_loaded::<S, X>();
    // Copies, so that storing a state does not make the compiler load them again.
    let block = &Block { params: &{ *block.params }, ..*block };
    for group in 0..block.groups {
        let cursor = Cursor::<_, X>::new::<F, N>(simd, block, group, block.rows_of(group));
        let (mut lane, states) = (0, states.skip(group * block.lanes * size_of::<X::Lane>()));
        while N == 1 && lane + X::Lane::LANES < block.lanes && cursor.len() > 0 {
            let (run, to) = (Across { cursor: &cursor, lane }, states.skip(lane * size_of::<X::Lane>()));
            // Four lines would take all of the baseline's registers.
            // SAFETY: as below.
            lane += unsafe {
                if S::LONG && lane + 3 * X::Lane::LANES < block.lanes {
                    run.abreast::<F, N, 4>(to)
                } else {
                    run.abreast::<F, N, 2>(to)
                }
            };
        }
        while lane < block.lanes {
            let state = F::fold(&Across { cursor: &cursor, lane }, block.params);
            // SAFETY: there are `lanes` states for each group. The next group overwrites the excess of a last line.
            unsafe { states.skip(lane * size_of::<X::Lane>()).store(state) };
            lane += X::Lane::LANES;
        }
    }
}

/// One line of columns, each lane a run of its own. Lanes past the block's width hold junk that nobody reads.
struct Across<'a, S, X> {
    cursor: &'a Cursor<'a, S, X>,
    lane: usize,
}

/// Where a row is read in each operand, and how many bytes further on to prefetch.
#[derive(Clone, Copy)]
struct Place {
    x: Address,
    y: Address,
    ahead: isize,
}

impl<S: Level, X: Stored> Across<'_, S, X> {
    /// Where a row's line starts in an operand.
    #[inline(always)]
    fn address(&self, start: Address, source: &Source, row: usize) -> Address {
        (start + self.lane * size_of::<X>()).step(row, source.row)
    }

    /// Whether whole lines can be read from all rows.
    #[inline(always)]
    fn has_room(&self) -> bool {
        let (cursor, block) = (self.cursor, self.cursor.block);
        let fits = std::convert::identity(
            #[inline(always)]
            |start: Address, source: &Source| {
                let last =
                    self.address(start, source, if source.row < 0 { cursor.rows.start } else { cursor.rows.end - 1 });
                last + Cursor::<S, X>::STRIDE <= source.end
            },
        );
        fits(cursor.x, &block.x) && (!cursor.paired || fits(cursor.y, &block.y))
    }

    /// Where a pass that reads this many `lines` of each row is at one of them.
    #[inline(always)]
    fn locate(&self, row: usize, lines: usize) -> Place {
        let (cursor, block, first) = (self.cursor, self.cursor.block, self.cursor.rows.start);
        // Other passes over one operand gain nothing by the order, and are often too short to repay the choice.
        let (skipped, pitch) = match block.prefetches_in_order && (lines > 1 || cursor.paired) {
            true => (self.lane * cursor.len(), (lines * Cursor::<S, X>::STRIDE) as isize),
            false => (self.lane, block.x.row),
        };
        let later = (cursor.x.step(first, block.x.row) + skipped * size_of::<X>()).step(row - first, pitch);
        let (x, y) = (self.address(cursor.x, &block.x, row), self.address(cursor.y, &block.y, row));
        Place { x, y, ahead: x.distance_to(later.offset(block.ahead)) }
    }

    /// The `line`th line from a located row.
    #[inline(always)]
    fn item_at(
        &self,
        Place { x, y, ahead }: Place,
        line: usize,
        has_room: bool,
        position: Positions<S, X>,
    ) -> Item<S, X::Lane> {
        let (cursor, block, offset) = (self.cursor, self.cursor.block, line * Cursor::<S, X>::STRIDE);
        let load = std::convert::identity(
            #[inline(always)]
            |from: Address, source: &Source| {
                if offset.is_multiple_of(LINE) {
                    prefetch(from.offset(ahead));
                }
                // SAFETY: `has_room` says that the line lies within the operand's span.
                if has_room { unsafe { X::load(cursor.simd, from) } } else { cursor.load_within(from, source.end) }
            },
        );
        let x = load(x + offset, &block.x);
        let y = if cursor.paired { load(y + offset, &block.y) } else { x };
        Item { x, y, position }
    }

    #[inline(always)]
    fn item(&self, row: usize, has_room: bool, position: Positions<S, X>) -> Item<S, X::Lane> {
        self.item_at(self.locate(row, 1), 0, has_room, position)
    }

    /// Folds `LINES` lines in one pass over the rows, of which there is at least one, and returns the lanes done.
    /// Only the last line may be partial.
    #[inline(always)]
    unsafe fn abreast<F: Fold<X::Lane, N>, const N: usize, const LINES: usize>(&self, to: States) -> usize {
        let (zero, params, Range { start, end }) =
            (self.cursor.position(0), self.cursor.block.params, self.cursor.rows.clone());
        let fold = std::convert::identity(
            #[inline(always)]
            |row: Place, line: usize| {
                F::fold(&Single { item: self.item_at(row, line, line + 1 < LINES, zero), absent: None }, params)
            },
        );
        // The last line goes first, so that its guard comes before any vector is loaded and would have to be saved.
        let first = self.locate(start, LINES);
        let mut states = [fold(first, LINES - 1); LINES];
        for (line, state) in states[..LINES - 1].iter_mut().enumerate() {
            *state = fold(first, line);
        }
        for row in start + 1..end {
            let row = self.locate(row, LINES);
            states[LINES - 1] = F::merge(states[LINES - 1], fold(row, LINES - 1), zero);
            for (line, state) in states[..LINES - 1].iter_mut().enumerate() {
                *state = F::merge(*state, fold(row, line), zero);
            }
        }
        for (line, state) in states.iter().enumerate() {
            // SAFETY: the caller has room for these lines.
            unsafe { to.skip(line * LINE).store(*state) };
        }
        LINES * X::Lane::LANES
    }
}

impl<S: Level, X: Stored> Run<S, X::Lane> for Across<'_, S, X> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.cursor.simd
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.cursor.len()
    }

    #[inline(always)]
    fn head(&self) -> Lines<S, X> {
        match self.len() {
            0 => Line::splat(self.simd(), Default::default()),
            _ => self.item(self.cursor.rows.start, false, self.cursor.position(0)).x,
        }
    }

    #[inline(always)]
    fn any(&self, comparison: Lines<S, X>) -> bool {
        let present = self.cursor.block.lanes - self.lane;
        (comparison & Line::first_lanes(self.simd(), present)).any()
    }

    #[inline(always)]
    fn scan<A>(&self, mut state: A, step: impl Fn(A, Item<S, X::Lane>) -> A) -> Option<A> {
        let (Range { start: mut row, end }, block) = (self.cursor.rows.clone(), self.cursor.block);
        let (mut position, stride) = (self.cursor.position(block.position), self.cursor.position(block.position_step));
        if S::TUNED && row < end && self.has_room() {
            while row < end {
                (state, row, position) = (step(state, self.item(row, true, position)), row + 1, position + stride);
            }
        }
        while row < end {
            (state, row, position) = (step(state, self.item(row, false, position)), row + 1, position + stride);
        }
        Some(state)
    }

    #[inline(always)]
    fn reduce<M: Monoid, U: Lane, const N: usize>(
        &self,
        terms: impl Fn(Item<S, X::Lane>) -> [Line<S, U>; N],
    ) -> [Line<S, U>; N] {
        let Range { start: mut row, end } = self.cursor.rows;
        let stride = self.cursor.position(self.cursor.block.position_step);
        let mut position = self.cursor.position(self.cursor.block.position);
        let mut even = [Line::splat(self.simd(), M::identity::<U>()); N];
        // A second accumulator hides latency, but costs few rows more than it saves them.
        if end - row >= 12 && self.has_room() {
            let mut odd = even;
            while row + 2 <= end {
                for _ in 0..unrolled::<S>(2) {
                    combine::<M, _, _, N>(&mut even, terms(self.item(row, true, position)));
                    (even, odd, row, position) = (odd, even, row + 1, position + stride);
                }
            }
            combine::<M, _, _, N>(&mut even, odd);
        }
        while row < end {
            combine::<M, _, _, N>(&mut even, terms(self.item(row, false, position)));
            (row, position) = (row + 1, position + stride);
        }
        even
    }
}
