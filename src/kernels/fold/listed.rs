//! Combines segments of rows, which may lie anywhere, a whole row at a time.
//!
//! A row is read in *pieces*, of which the last overlaps the one before. They are half lines, or whole ones if the row
//! and the CPU's registers are that wide. The results of rows narrower than a half line are written as half lines too.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::cursor::copy_tail;
use super::reach::{Reach, Rows};
use super::{Monoid, Source};
use crate::array::Address;
use crate::kernels::line::{HALF, LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch};
use crate::kernels::widening;

/// Rows that are combined at once, if they are in order and each takes one half line.
const GROUP: usize = 8;

/// A reduction whose result is its running total, or a share of that.
pub trait Accumulate<T: Lane> {
    type Monoid: Monoid;
    const WEIGHTED: bool = false;
    const AVERAGES: bool = false;

    /// One of `count` equal parts, if this averages.
    #[inline(always)]
    fn share<S: Level>(total: Line<S, T>, _count: Line<S, T>) -> Line<S, T> {
        total
    }
}

#[derive(Clone, Copy)]
pub struct Listing<'a> {
    /// Segment `s` is rows `bounds[s]..bounds[s + 1]`. The rows, picks and weights begin at `bounds[0]`.
    pub bounds: &'a [usize],
    pub x: Source,
    pub rows: Rows<'a>,
    pub weights: Address,
    pub lanes: usize,
    /// Where the first segment's results go, and the bytes from there to the next one's.
    pub to: Address,
    pub pitch: usize,
}

/// The kernel for rows of the dtype that [`super::Reducer::of`] takes for `X`.
pub fn kernel<A: Accumulate<X::Lane>, X: Stored>() -> unsafe fn(&Listing) {
    if widening::is_loaded::<X>() { accumulate::<A, X> } else { accumulate::<A, X::Lane> }
}

/// # Safety
/// The rows exist and hold `X`, and the results can be written.
unsafe fn accumulate<A: Accumulate<X::Lane>, X: Stored>(listing: &Listing) {
    // SAFETY: passed on from the caller.
    unsafe {
        match listing.rows {
            Rows::InOrder(reach) => accumulate_by::<A, X, _>(listing, reach),
            Rows::Picked(reach) => accumulate_by::<A, X, _>(listing, reach),
        }
    }
}

unsafe fn accumulate_by<A: Accumulate<X::Lane>, X: Stored, R: Reach>(listing: &Listing, reach: R) {
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { accumulate_at::<_, A, X, R>(simd, listing, reach) })
}

#[inline(always)]
unsafe fn accumulate_at<S: Level, A: Accumulate<X::Lane>, X: Stored, R: Reach>(simd: S, listing: &Listing, reach: R) {
    widening::expect_loaded::<S, X>();
    let (listing, types) = (*listing, std::marker::PhantomData);
    let halves = Kernel::<S, A, X, R, false> { simd, listing, reach, types };
    // SAFETY: passed on from the caller.
    let doubt = unsafe {
        match S::WIDE {
            false => halves.in_passes(),
            true if listing.lanes <= X::Lane::LANES / 2 => halves.segments::<1>(),
            true if listing.lanes < X::Lane::LANES => halves.segments::<2>(),
            true => Kernel::<S, A, X, R, true> { simd, listing, reach, types }.in_passes(),
        }
    };
    if A::AVERAGES && doubt.nan().any() {
        // SAFETY: as above.
        unsafe { halves.mend_averages() };
    }
}

/// Its pieces are `WHOLE` lines, or half ones.
struct Kernel<'a, S, A, X, R, const WHOLE: bool> {
    simd: S,
    listing: Listing<'a>,
    reach: R,
    types: std::marker::PhantomData<(A, X)>,
}

/// The first column of a pass, and how far beyond that its last piece begins.
#[derive(Clone, Copy)]
struct Pass {
    column: usize,
    last: usize,
}

impl<S: Level, A: Accumulate<X::Lane>, X: Stored, R: Reach, const WHOLE: bool> Kernel<'_, S, A, X, R, WHOLE> {
    /// Columns in a piece.
    const PIECE: usize = if WHOLE { X::Lane::LANES } else { X::Lane::LANES / 2 };
    /// The most pieces that are combined in one pass over the rows: their totals must fit in registers. Wide rows of
    /// integers are too rare to repay the code for as many.
    const ABREAST: usize = if S::LONG { 4 } else { 2 } * if S::TUNED && X::DTYPE.is_float() { 2 } else { 1 };

    /// The column of one of the `N` pieces of a pass.
    #[inline(always)]
    fn column<const N: usize>(pass: Pass, piece: usize) -> usize {
        if N == 1 { 0 } else { pass.column + if piece + 1 < N { piece * Self::PIECE } else { pass.last } }
    }

    /// Passes of equal width share one loop, and overlap as little as they can.
    #[inline(always)]
    unsafe fn in_passes(&self) -> Line<S, X::Lane> {
        let pieces = self.listing.lanes.div_ceil(Self::PIECE);
        // SAFETY: passed on from the caller.
        unsafe {
            match pieces.div_ceil(pieces.div_ceil(Self::ABREAST)) {
                1 => self.segments::<1>(),
                pieces if pieces == 2 || Self::ABREAST == 2 => self.segments::<2>(),
                3 => self.segments::<3>(),
                pieces if pieces == 4 || Self::ABREAST == 4 => self.segments::<4>(),
                5 => self.segments::<5>(),
                6 => self.segments::<6>(),
                7 => self.segments::<7>(),
                _ => self.segments::<8>(),
            }
        }
    }

    /// The rows of each segment.
    #[inline(always)]
    fn each_segment(&self) -> impl Iterator<Item = Range<usize>> {
        let (bounds, mut start) = (self.listing.bounds, 0);
        let first = bounds[0];
        bounds[1..].iter().map(move |end| std::mem::replace(&mut start, end - first)..end - first)
    }

    #[inline(always)]
    fn count(&self, rows: &Range<usize>) -> Line<S, X::Lane> {
        Line::splat(self.simd, Lane::from_i64((rows.end - rows.start).max(1) as i64))
    }

    /// Takes `N` pieces in each pass over a segment. Returns a NaN if an average may not be finite.
    #[inline(always)]
    unsafe fn segments<const N: usize>(&self) -> Line<S, X::Lane> {
        let (Listing { lanes, mut to, pitch, .. }, piece) = (self.listing, Self::PIECE);
        let (mut doubt, readable) = (Line::splat(self.simd, X::Lane::default()), self.reach.readable(&self.listing.x));
        for rows in self.each_segment() {
            let mut pass = Pass { column: 0, last: ((N - 1) * piece).min(lanes.max(piece) - piece) };
            loop {
                // SAFETY: passed on from the caller.
                unsafe {
                    let totals = match readable {
                        Some(readable) if N == 1 && !WHOLE && !A::WEIGHTED => {
                            [self.by_groups(rows.clone(), readable); N]
                        }
                        _ => self.row_by_row::<N>(rows.clone(), pass),
                    };
                    for (index, total) in totals.into_iter().enumerate() {
                        let result = A::share(total, self.count(&rows));
                        if A::AVERAGES {
                            doubt = doubt | (result * result.like(X::Lane::default()));
                        }
                        let to = to + Self::column::<N>(pass, index) * size_of::<X::Lane>();
                        if WHOLE { result.store(to) } else { result.store_half(to) }
                    }
                }
                // Only rows of more pieces than go abreast take several passes, and those are all wide.
                if N <= Self::ABREAST / 2 || pass.column + N * piece >= lanes {
                    break;
                }
                pass.column = (pass.column + N * piece).min(lanes - N * piece);
            }
            to = to + pitch;
        }
        if WHOLE { doubt } else { doubt.low_half() }
    }

    #[inline(always)]
    unsafe fn row_by_row<const N: usize>(&self, rows: Range<usize>, pass: Pass) -> [Line<S, X::Lane>; N] {
        let mut totals = [Line::splat(self.simd, A::Monoid::identity()); N];
        // The compiler unrolls only a loop that counts from zero.
        for row in (0..rows.end - rows.start).map(|done| rows.start + done) {
            let mut copy = MaybeUninit::uninit();
            // SAFETY: passed on from the caller.
            unsafe {
                self.prefetch::<N>(row, pass);
                let start = self.reach.locate(&self.listing.x, row, 0);
                let start = if N == 1 && !WHOLE { self.within(start, &mut copy) } else { start };
                for (index, total) in totals.iter_mut().enumerate() {
                    *total = A::Monoid::combine(*total, self.term(row, start, Self::column::<N>(pass, index)));
                }
            }
        }
        totals
    }

    /// For rows so short that the loop around them would take most of the time, in latency and in a branch that cannot
    /// be predicted.
    #[inline(always)]
    unsafe fn by_groups(&self, mut rows: Range<usize>, readable: usize) -> Line<S, X::Lane> {
        let mut total = Line::splat(self.simd, A::Monoid::identity());
        // SAFETY: the segment has the rows that are counted, and the others are read only if they are readable.
        unsafe {
            if S::TUNED && rows.end.saturating_add(GROUP) <= readable {
                while rows.end - rows.start > GROUP {
                    total = A::Monoid::combine(total, self.masked_group(rows.start, GROUP)).low_half();
                    rows.start += GROUP;
                }
                return A::Monoid::combine(total, self.masked_group(rows.start, rows.end - rows.start)).low_half();
            }
            for first in rows.clone().step_by(GROUP) {
                total = A::Monoid::combine(total, self.checked_group(first, GROUP.min(rows.end - first)));
            }
        }
        total
    }

    /// Combines `count` rows by reading a whole group, and masking the others.
    #[inline(always)]
    unsafe fn masked_group(&self, first: usize, count: usize) -> Line<S, X::Lane> {
        const MASKS: [[i64; GROUP]; 2] = [[-1; GROUP], [0; GROUP]];
        // SAFETY: passed on from the caller.
        if let Some([later, _]) = unsafe { self.reach.upcoming(&self.listing.x, first, HALF) } {
            [0, GROUP / 2].into_iter().for_each(|more| prefetch(later.step(more, self.listing.x.row)));
        }
        let identity = Line::splat(self.simd, A::Monoid::identity());
        let (mut terms, masks) = ([identity; GROUP], &MASKS.as_flattened()[GROUP - count..][..GROUP]);
        for (more, term) in terms.iter_mut().enumerate() {
            // SAFETY: passed on from the caller.
            let values = unsafe { X::load_half(self.simd, self.reach.locate(&self.listing.x, first, more)) };
            *term = Line::splat(self.simd, masks[more]).select(values, identity);
        }
        Self::combine_all(terms)
    }

    /// The same bits, for rows near the end of x.
    #[inline(always)]
    unsafe fn checked_group(&self, first: usize, count: usize) -> Line<S, X::Lane> {
        let mut terms = [Line::splat(self.simd, A::Monoid::identity()); GROUP];
        for (more, term) in terms[..count].iter_mut().enumerate() {
            let mut copy = MaybeUninit::uninit();
            // SAFETY: passed on from the caller.
            *term = unsafe {
                X::load_half(self.simd, self.within(self.reach.locate(&self.listing.x, first, more), &mut copy))
            };
        }
        Self::combine_all(terms)
    }

    #[inline(always)]
    fn combine_all([a, b, c, d, e, f, g, h]: [Line<S, X::Lane>; GROUP]) -> Line<S, X::Lane> {
        let both = std::convert::identity(
            #[inline(always)]
            |a, b| A::Monoid::combine(a, b),
        );
        both(both(both(a, e), both(c, g)), both(both(b, f), both(d, h)))
    }

    /// Asks for what the pass will read of a later row. One byte too few would stall the load for a whole miss.
    #[inline(always)]
    unsafe fn prefetch<const N: usize>(&self, row: usize, pass: Pass) {
        let piece_bytes = Self::PIECE * size_of::<X>();
        // SAFETY: passed on from the caller.
        let Some([first, others]) = (unsafe { self.reach.upcoming(&self.listing.x, row, N * piece_bytes) }) else {
            return;
        };
        let offset = |piece: usize| Self::column::<N>(pass, piece) * size_of::<X>();
        prefetch(first + offset(0));
        for line in 1..(N * piece_bytes).div_ceil(LINE) {
            prefetch(others + offset(0) + line * LINE);
        }
        prefetch(others + offset(N - 1) + (piece_bytes - 1));
    }

    /// A row of which half a line can be read: itself, or a padded copy if it is narrow and at the very end of x.
    #[inline(always)]
    fn within(&self, row: Address, copy: &mut MaybeUninit<[u64; LINE / 8]>) -> Address {
        let end = self.listing.x.end;
        if row <= end.offset(-((X::Lane::LANES / 2 * size_of::<X>()) as isize)) {
            row
        } else {
            copy_tail(row, end, copy)
        }
    }

    #[inline(always)]
    unsafe fn term(&self, row: usize, start: Address, column: usize) -> Line<S, X::Lane> {
        // SAFETY: the caller vouches for the row's weight, and for a piece from the column.
        unsafe {
            let from = start + column * size_of::<X>();
            let values = if WHOLE { X::load(self.simd, from) } else { X::load_half(self.simd, from) };
            if A::WEIGHTED { values * values.like(*self.listing.weights.cast::<X::Lane>().add(row)) } else { values }
        }
    }

    /// Where a sum has overflowed, adds up the shares of its terms instead.
    #[inline(always)]
    unsafe fn mend_averages(&self) {
        let (Listing { lanes, to, pitch, .. }, half) = (self.listing, X::Lane::LANES / 2);
        for (segment, rows) in self.each_segment().enumerate() {
            for column in (0..lanes).step_by(half) {
                let (rows, column) = (rows.clone(), column.min(lanes.max(half) - half));
                let result = to + segment * pitch + column * size_of::<X::Lane>();
                // SAFETY: `segments` read and wrote the same.
                unsafe {
                    let (average, count) = (X::Lane::load_half(self.simd, result), self.count(&rows));
                    let finite = average.abs().below(average.like(X::Lane::HIGHEST));
                    let mend = !finite & Line::first_lanes(self.simd, lanes.min(half));
                    if mend.any() {
                        let mut sum = average.like(X::Lane::default());
                        for row in rows {
                            let mut copy = MaybeUninit::uninit();
                            let start = self.within(self.reach.locate(&self.listing.x, row, 0), &mut copy);
                            sum = sum + A::share(self.term(row, start, column), count);
                        }
                        mend.select(sum, average).store_half(result);
                    }
                }
            }
        }
    }
}
