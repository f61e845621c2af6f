//! The two ways in which a run can lie in memory.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Block, Fold, Item, LOOKAHEAD, Monoid, Picks, Run, Source, States};
use crate::array::Address;
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch};

type Lines<S, X> = Line<S, <X as Stored>::Lane>;
type Positions<S, X> = Line<S, <<X as Stored>::Lane as Lane>::Int>;

pub unsafe fn along<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, states: States) {
    dispatch!(|simd| {
        let block = &{ *block };
        for group in 0..block.groups {
            let run = Along(Cursor::<_, X>::new(simd, block, group, F::PAIRED));
            // SAFETY: there is a state for each group, and a line to spare.
            unsafe { states.skip(group * size_of::<X::Lane>()).store(F::fold(&run, block.params)) };
        }
    })
}

pub unsafe fn across<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { columns::<_, F, X, N>(simd, block, None, states) })
}

pub unsafe fn gather<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, picks: Picks, states: States) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { columns::<_, F, X, N>(simd, block, Some(picks), states) })
}

#[inline(always)]
unsafe fn columns<S: Level, F: Fold<X::Lane, N>, X: Stored, const N: usize>(
    simd: S,
    block: &Block,
    picks: Option<Picks>,
    states: States,
) {
    let block = &{ *block };
    for group in 0..block.groups {
        let cursor = Cursor::<_, X>::new(simd, block, group, F::PAIRED);
        let mut lane = 0;
        while lane < block.lanes {
            let state = F::fold(&Across { cursor: &cursor, picks, lane }, block.params);
            // SAFETY: there are `lanes` states for each group. The next group overwrites the excess of a last line.
            unsafe { states.skip((group * block.lanes + lane) * size_of::<X::Lane>()).store(state) };
            lane += X::Lane::LANES;
        }
    }
}

/// One group of a block.
struct Cursor<'a, S, X> {
    simd: S,
    block: &'a Block<'a>,
    x: Address,
    y: Address,
    rows: Range<usize>,
    paired: bool,
    element: PhantomData<X>,
}

impl<'a, S: Level, X: Stored> Cursor<'a, S, X> {
    /// Bytes that one line is loaded from.
    const STRIDE: usize = X::Lane::LANES * size_of::<X>();

    #[inline(always)]
    fn new(simd: S, block: &'a Block, group: usize, paired: bool) -> Self {
        let rows =
            if group + 1 < block.bounds.len() { block.bounds[group]..block.bounds[group + 1] } else { 0..block.rows };
        let (x, y) = (block.x.start.step(group, block.x.group), block.y.start.step(group, block.y.group));
        Self { simd, block, x, y, rows, paired, element: PhantomData }
    }

    #[inline(always)]
    fn len(&self) -> usize {
        self.rows.end - self.rows.start
    }

    /// Loads a line whose first element belongs to the block, reading nothing at or past `end`.
    #[inline(always)]
    fn load_within(&self, from: Address, end: Address) -> Lines<S, X> {
        let mut copy = std::mem::MaybeUninit::uninit();
        let from = if from + Self::STRIDE <= end { from } else { copy_tail(from, end, &mut copy) };
        // SAFETY: the line lies between an element of the block and `end`, or in `copy`.
        unsafe { X::load(self.simd, from) }
    }

    #[inline(always)]
    fn position(&self, value: usize) -> Positions<S, X> {
        Line::splat(self.simd, Lane::from_i64(value as i64))
    }
}

#[cold]
#[inline(never)]
fn copy_tail(from: Address, end: Address, copy: &mut std::mem::MaybeUninit<[u64; LINE / 8]>) -> Address {
    let copy = Address::of(copy.write([0; LINE / 8]).as_mut_ptr());
    // SAFETY: `from..end` can be read, and is shorter than a line.
    unsafe { copy.cast::<u8>().copy_from_nonoverlapping(from.cast(), end.value() - from.value()) };
    copy
}

#[inline(always)]
fn combine<M: Monoid, S: Level, U: Lane, const N: usize>(totals: &mut [Line<S, U>; N], terms: [Line<S, U>; N]) {
    for plane in 0..N {
        totals[plane] = M::combine(totals[plane], terms[plane]);
    }
}

/// One contiguous run, dealt out to the lanes. Its result comes back in every lane.
struct Along<'a, S, X>(Cursor<'a, S, X>);

impl<S: Level, X: Stored> Along<'_, S, X> {
    /// The line at `index`, which is `whole` or else holds the last elements of the run.
    #[inline(always)]
    fn item(&self, index: usize, whole: bool, position: Positions<S, X>) -> Item<S, X::Lane> {
        let Self(cursor) = self;
        let offset = (cursor.rows.start + index) * size_of::<X>();
        let load = std::convert::identity(
            #[inline(always)]
            |start: Address, end| match whole {
                // SAFETY: the whole line belongs to the run.
                true => unsafe { X::load(cursor.simd, start + offset) },
                false => cursor.load_within(start + offset, end),
            },
        );
        let x = load(cursor.x, cursor.block.x.end);
        Item { x, y: if cursor.paired { load(cursor.y, cursor.block.y.end) } else { x }, position }
    }
}

impl<S: Level, X: Stored> Run<S, X::Lane> for Along<'_, S, X> {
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
            _ => self.item(0, false, self.0.position(0)).x.first_lane(),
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
        let last = self.len().checked_sub(16 * lanes)? + 15 * lanes;
        let mut index = 0;
        loop {
            let hits = test(self.item(index, true, cursor.position(0)));
            if hits.any() || index == last {
                return Some(
                    cursor.position(cursor.block.position + (index + hits.first()?) * cursor.block.position_step),
                );
            }
            index = last.min(index + lanes);
        }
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
        let (mut totals, mut index) = ([identity; N], 0);
        while index + 2 * lanes <= len {
            // Two accumulators hide the latency of `combine`. Starting afresh now and then keeps sums accurate.
            let (mut even, mut odd, end) = ([identity; N], [identity; N], len.min(index + 128 * lanes));
            while index + 2 * lanes <= end {
                combine::<M, _, _, N>(&mut even, terms(self.item(index, true, position)));
                combine::<M, _, _, N>(&mut odd, terms(self.item(index + lanes, true, position + stride)));
                (index, position) = (index + 2 * lanes, position + stride + stride);
            }
            combine::<M, _, _, N>(&mut even, odd);
            combine::<M, _, _, N>(&mut totals, even);
        }
        while index < len {
            let present = Line::<S, U>::first_lanes(cursor.simd, lanes.min(len - index));
            let mut last = terms(self.item(index, false, position));
            for term in &mut last {
                *term = present.select(*term, identity);
            }
            combine::<M, _, _, N>(&mut totals, last);
            (index, position) = (index + lanes, position + stride);
        }
        for total in &mut totals {
            *total = total.combine_lanes(
                #[inline(always)]
                |a, b| M::combine(a, b),
            );
        }
        totals
    }
}

/// One line of columns, each lane a run of its own. Lanes past the block's width hold junk that nobody reads.
struct Across<'a, S, X> {
    cursor: &'a Cursor<'a, S, X>,
    picks: Option<Picks>,
    lane: usize,
}

impl<S: Level, X: Stored> Across<'_, S, X> {
    /// Where a row's line starts in an operand.
    #[inline(always)]
    fn address(&self, start: Address, source: &Source, row: usize) -> Address {
        (start + self.lane * size_of::<X>()).step(row, source.row)
    }

    /// Whether whole lines can be read from all rows. Of gathered rows, any may be the last in memory.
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
        self.picks.is_none() && fits(cursor.x, &block.x) && (!cursor.paired || fits(cursor.y, &block.y))
    }

    #[inline(always)]
    fn item(&self, row: usize, has_room: bool, position: Positions<S, X>) -> Item<S, X::Lane> {
        let (cursor, block) = (self.cursor, self.cursor.block);
        let load = std::convert::identity(
            #[inline(always)]
            |start: Address, source: &Source, row: usize, ahead: usize| {
                let from = self.address(start, source, row);
                // The end of the line, as a row that is not aligned has one cache line more than it has vectors.
                prefetch(self.address(start, source, ahead) + (Cursor::<S, X>::STRIDE - 1));
                // SAFETY: `has_room` says that the line lies within the operand's span.
                if has_room { unsafe { X::load(cursor.simd, from) } } else { cursor.load_within(from, source.end) }
            },
        );
        let Some(Picks(indices)) = self.picks else {
            let x = load(cursor.x, &block.x, row, row + cursor.len());
            return Item {
                x,
                y: if cursor.paired { load(cursor.y, &block.y, row, row + cursor.len()) } else { x },
                position,
            };
        };
        // SAFETY: there is an index for each row and `LOOKAHEAD` more, and if paired a weight for each row.
        unsafe {
            let ahead = *indices.add(row + LOOKAHEAD);
            prefetch(cursor.x.step(ahead, block.x.row));
            let x = load(cursor.x, &block.x, *indices.add(row), ahead);
            Item { x, y: if cursor.paired { x.like(cursor.y.cast::<X::Lane>().add(row).read()) } else { x }, position }
        }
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
        let present = X::Lane::LANES.min(self.cursor.block.lanes - self.lane);
        (comparison & Line::first_lanes(self.simd(), present)).any()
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
                combine::<M, _, _, N>(&mut even, terms(self.item(row, true, position)));
                combine::<M, _, _, N>(&mut odd, terms(self.item(row + 1, true, position + stride)));
                (row, position) = (row + 2, position + stride + stride);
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
