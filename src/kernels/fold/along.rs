//! Folds along contiguous runs.

use std::ops::Range;

use super::cursor::{Cursor, Lines, Positions, combine};
use super::{Block, Fold, Item, Monoid, Run, States};
use crate::array::Address;
use crate::kernels::line::{Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch, unrolled};
use crate::kernels::{spread, widening};

pub unsafe fn along<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { runs::<_, F, X, N>(simd, block, states) })
}

#[inline(always)]
unsafe fn runs<S: Level, F: Fold<X::Lane, N>, X: Stored, const N: usize>(simd: S, block: &Block, states: States) {
    widening::expect_loaded::<S, X>();
    let mut group = 0;
    // SAFETY: there is a state for each group, and a line to spare, which is filled for merges to read.
    unsafe {
        states.skip(block.groups * size_of::<X::Lane>()).store([Line::splat(simd, X::Lane::default()); N]);
        while group < block.groups {
            let rows = block.rows_of(group);
            if S::TUNED && (1..=X::Lane::LANES).contains(&(rows.end - rows.start)) && !block.has_gaps {
                // Short groups of one length share a loop, out of which the compiler takes their mask. It gets copies,
                // so that storing a state does not make the compiler load them again.
                let block = &Block { params: &{ *block.params }, ..*block };
                let end = if block.bounds.is_empty() { block.groups } else { group + 1 };
                while group < end {
                    Along::<_, X, true>::fold::<F, N>(simd, block, group, rows.clone(), states);
                    group += 1;
                }
            } else {
                Along::<_, X, false>::fold::<F, N>(simd, block, group, rows, states);
                group += 1;
            }
        }
    }
}

/// One contiguous run, dealt out to the lanes. Its result comes back in every lane. A `SHORT` one is in one line.
struct Along<'a, S, X, const SHORT: bool>(Cursor<'a, S, X>);

impl<'a, S: Level, X: Stored, const SHORT: bool> Along<'a, S, X, SHORT> {
    /// Folds these rows of a group into its state.
    #[inline(always)]
    unsafe fn fold<F: Fold<X::Lane, N>, const N: usize>(
        simd: S,
        block: &'a Block,
        group: usize,
        rows: Range<usize>,
        states: States,
    ) {
        let state = F::fold(&Self(Cursor::new::<F, N>(simd, block, group, rows)), block.params);
        // SAFETY: passed on from the caller.
        unsafe { states.skip(group * size_of::<X::Lane>()).store_first(state) };
    }

    /// Prefetches what is due at `index` of a stream, and returns where the next is due.
    #[inline(always)]
    fn prefetch_piece(&self, index: usize) -> usize {
        let (Self(cursor), offset) = (self, (self.0.rows.start + index) * size_of::<X>());
        spread::prefetch(cursor.x + offset);
        if cursor.paired {
            spread::prefetch(cursor.y + offset);
        }
        index + spread::PIECE / size_of::<X>()
    }

    /// The line at `index`, which is `whole` or else holds the last elements of the run.
    #[inline(always)]
    fn item(&self, index: usize, whole: bool, position: Positions<S, X>) -> Item<S, X::Lane> {
        let Self(cursor) = self;
        let offset = (cursor.rows.start + index) * size_of::<X>();
        let load = std::convert::identity(
            #[inline(always)]
            |start: Address, end| match whole {
                true => {
                    prefetch((start + offset).offset(cursor.block.ahead));
                    // SAFETY: the whole line belongs to the run.
                    unsafe { X::load(cursor.simd, start + offset) }
                }
                false => cursor.load_within(start + offset, end),
            },
        );
        let x = load(cursor.x, cursor.block.x.end);
        Item { x, y: if cursor.paired { load(cursor.y, cursor.block.y.end) } else { x }, position }
    }
}

impl<S: Level, X: Stored, const SHORT: bool> Run<S, X::Lane> for Along<'_, S, X, SHORT> {
    #[inline(always)]
    fn simd(&self) -> S {
        self.0.simd
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.0.len()
    }

    #[inline(always)]
    fn head(&self) -> Lines<S, X> {
        match self.len() {
            0 => Line::splat(self.simd(), Default::default()),
            _ => Line::splat(self.simd(), self.item(0, false, self.0.position(0)).x.first_lane()),
        }
    }

    #[inline(always)]
    fn any(&self, comparison: Lines<S, X>) -> bool {
        comparison.any()
    }

    /// Stops at the first hit. Short runs are left to `reduce`, which has no branch to mispredict.
    #[inline(always)]
    fn first(&self, test: impl Fn(Item<S, X::Lane>) -> Lines<S, X>) -> Option<Positions<S, X>> {
        let (Self(cursor), lanes) = (self, X::Lane::LANES);
        let (mut index, last) = (0, self.len().checked_sub(16 * lanes)? + 14 * lanes);
        let hits = std::convert::identity(
            #[inline(always)]
            |index: usize| {
                // SAFETY: the whole line belongs to the run.
                let x = unsafe { X::load(cursor.simd, cursor.x + (cursor.rows.start + index) * size_of::<X>()) };
                test(Item { x, y: x, position: cursor.position(0) })
            },
        );
        while index < last && !(hits(index) | hits(index + lanes)).any() {
            index += 2 * lanes;
        }
        let index = index.min(last);
        let found = match hits(index).first() {
            Some(lane) => index + lane,
            None => index + lanes + hits(index + lanes).first()?,
        };
        Some(cursor.position(cursor.block.position + found * cursor.block.position_step))
    }

    #[inline(always)]
    fn reduce<M: Monoid, U: Lane, const N: usize>(
        &self,
        terms: impl Fn(Item<S, X::Lane>) -> [Line<S, U>; N],
    ) -> [Line<S, U>; N] {
        let (Self(cursor), lanes, len) = (self, X::Lane::LANES, self.len());
        let identity = Line::splat(cursor.simd, M::identity::<U>());
        let stride = cursor.position(cursor.block.position_step.wrapping_mul(lanes));
        let ramp = Line::ramp(cursor.simd) * cursor.position(cursor.block.position_step);
        let mut position = cursor.position(cursor.block.position) + ramp;
        let masked = std::convert::identity(
            #[inline(always)]
            |index: usize, position| {
                let present = Line::<S, U>::first_lanes(cursor.simd, len - index);
                let mut last = terms(self.item(index, false, position));
                for term in &mut last {
                    *term = present.select(*term, identity);
                }
                last
            },
        );
        if SHORT {
            return combine_lanes::<M, _, _, N>(masked(0, position));
        }
        let (mut totals, mut index, paired) = ([identity; N], 0, len - len % (2 * lanes));
        while index < paired {
            // Two accumulators hide the latency of `combine`. Starting afresh now and then keeps sums accurate.
            let (mut even, mut odd, end) = ([identity; N], [identity; N], paired.min(index + 128 * lanes));
            loop {
                let pause = if cursor.block.is_streamed { end.min(self.prefetch_piece(index)) } else { end };
                loop {
                    for _ in 0..unrolled::<S>(2) {
                        combine::<M, _, _, N>(&mut even, terms(self.item(index, true, position)));
                        (even, odd, index, position) = (odd, even, index + lanes, position + stride);
                    }
                    if index >= pause {
                        break;
                    }
                }
                if index >= end {
                    break;
                }
            }
            combine::<M, _, _, N>(&mut even, odd);
            combine::<M, _, _, N>(&mut totals, even);
        }
        while index < len {
            combine::<M, _, _, N>(&mut totals, masked(index, position));
            (index, position) = (index + lanes, position + stride);
        }
        if cursor.skips_gaps && cursor.block.has_gaps {
            std::hint::cold_path();
            let odd = Line::ramp(cursor.simd) & cursor.position(1);
            for total in &mut totals {
                *total = odd.equals(cursor.position(0)).select(*total, identity);
            }
        }
        combine_lanes::<M, _, _, N>(totals)
    }
}

#[inline(always)]
fn combine_lanes<M: Monoid, S: Level, U: Lane, const N: usize>(mut totals: [Line<S, U>; N]) -> [Line<S, U>; N] {
    for total in &mut totals {
        *total = total.combine_lanes(
            #[inline(always)]
            |a, b| M::combine(a, b),
        );
    }
    totals
}
