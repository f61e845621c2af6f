//! Combines segments of rows that are listed by address, and so may lie anywhere.
//!
//! Such rows are short more often than not, so they are read in half lines, of which the last overlaps the one before.
//! Nothing then touches a cache line that the row does not.

use std::ops::Range;

use super::Monoid;
use crate::array::Address;
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch};

/// Bytes of lanes in a half line. Narrower rows are read, and their results written, up to this far.
pub const HALF: usize = LINE / 2;
/// How many rows and weights a listing has beyond those of its segments.
pub const MARGIN: usize = 48;
/// The most half lines that are combined in one pass over the rows.
const ABREAST: usize = 8;
/// About how far ahead scattered rows are prefetched.
const PREFETCH_BYTES: usize = 4 << 10;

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
    /// Segment `s` is rows `bounds[s]..bounds[s + 1]`. The lists of rows and weights begin at `bounds[0]`.
    pub bounds: &'a [usize],
    pub rows: *const Address,
    pub weights: Address,
    pub lanes: usize,
    /// Whether hardware cannot foresee the rows.
    pub scattered: bool,
    /// Where the first segment's results go, and the bytes from there to the next one's.
    pub to: Address,
    pub pitch: usize,
}

/// # Safety
/// The listed rows, those of the margin too, can be read as `X`, and the results can be written.
pub unsafe fn accumulate<A: Accumulate<X::Lane>, X: Stored>(listing: &Listing) {
    let halves = listing.lanes.div_ceil(X::Lane::LANES / 2);
    // SAFETY: passed on from the caller. Passes of equal width share one kernel, and overlap as little as they can.
    dispatch!(|simd| unsafe {
        let kernel = Kernel::<_, A, X> { simd, listing: *listing, types: std::marker::PhantomData };
        let doubt = match halves.div_ceil(halves.div_ceil(ABREAST)) {
            1 => kernel.segments::<1, 8>(),
            2 => kernel.segments::<2, 4>(),
            3 => kernel.segments::<3, 1>(),
            4 => kernel.segments::<4, 1>(),
            5 => kernel.segments::<5, 1>(),
            6 => kernel.segments::<6, 1>(),
            7 => kernel.segments::<7, 1>(),
            _ => kernel.segments::<ABREAST, 1>(),
        };
        if A::AVERAGES && doubt.low_half().nan().any() {
            kernel.mend_averages();
        }
    })
}

struct Kernel<'a, S, A, X> {
    simd: S,
    listing: Listing<'a>,
    types: std::marker::PhantomData<(A, X)>,
}

type Halves<S, X, const N: usize> = [Line<S, <X as Stored>::Lane>; N];

/// The first column of a pass, and how far beyond that its last half line begins.
#[derive(Clone, Copy)]
struct Pass {
    column: usize,
    last: usize,
}

impl Pass {
    /// The column of one of `N` half lines of `T`.
    #[inline(always)]
    fn column<T: Lane, const N: usize>(self, half: usize) -> usize {
        if N == 1 { 0 } else { self.column + if half + 1 < N { half * T::LANES / 2 } else { self.last } }
    }
}

impl<S: Level, A: Accumulate<X::Lane>, X: Stored> Kernel<'_, S, A, X> {
    #[inline(always)]
    fn rows_of(&self, bounds: &[usize]) -> Range<usize> {
        bounds[0] - self.listing.bounds[0]..bounds[1] - self.listing.bounds[0]
    }

    #[inline(always)]
    fn count(&self, rows: &Range<usize>) -> Line<S, X::Lane> {
        Line::splat(self.simd, Lane::from_i64((rows.end - rows.start).max(1) as i64))
    }

    /// Takes `N` half lines of `GROUP` rows at a time. Returns a NaN if an average may not be finite.
    #[inline(always)]
    unsafe fn segments<const N: usize, const GROUP: usize>(&self) -> Line<S, X::Lane> {
        let (Listing { bounds, lanes, mut to, pitch, .. }, half) = (self.listing, X::Lane::LANES / 2);
        let ahead = (PREFETCH_BYTES / (lanes * size_of::<X>() + LINE)).clamp(2, MARGIN - GROUP);
        let mut doubt = Line::splat(self.simd, X::Lane::default());
        for bounds in bounds.windows(2) {
            let (rows, mut pass) =
                (self.rows_of(bounds), Pass { column: 0, last: ((N - 1) * half).min(lanes.max(half) - half) });
            loop {
                // SAFETY: passed on from the caller.
                unsafe {
                    for (index, total) in self.totals::<N, GROUP>(rows.clone(), pass, ahead).into_iter().enumerate() {
                        let result = A::share(total, self.count(&rows));
                        #[allow(clippy::eq_op)]
                        if A::AVERAGES {
                            doubt = doubt | (result - result);
                        }
                        result.store_half(to + pass.column::<X::Lane, N>(index) * size_of::<X::Lane>());
                    }
                }
                // Only rows of more than `ABREAST` half lines take several passes, and those are all wide.
                if N <= ABREAST / 2 || pass.column + N * half >= lanes {
                    break;
                }
                pass.column = (pass.column + N * half).min(lanes - N * half);
            }
            to = to + pitch;
        }
        doubt
    }

    #[inline(always)]
    unsafe fn totals<const N: usize, const GROUP: usize>(
        &self,
        Range { start: mut row, end }: Range<usize>,
        pass: Pass,
        ahead: usize,
    ) -> Halves<S, X, N> {
        let mut totals = [Line::splat(self.simd, A::Monoid::identity()); N];
        // SAFETY: a group that starts in the segment ends within the margin, as do the rows ahead of it.
        unsafe {
            while row + GROUP < end + usize::from(GROUP == 1) {
                totals = Self::combine(totals, self.group::<N, GROUP>(row, None, pass, ahead));
                row += GROUP;
            }
            // Masking the excess rows of a whole group costs less than a branch that cannot be predicted.
            if GROUP > 1 {
                Self::combine(totals, self.group::<N, GROUP>(row, Some(end - row), pass, ahead))
            } else {
                totals
            }
        }
    }

    /// The total of a group of rows, or of its first `present`.
    #[inline(always)]
    unsafe fn group<const N: usize, const GROUP: usize>(
        &self,
        first: usize,
        present: Option<usize>,
        pass: Pass,
        ahead: usize,
    ) -> Halves<S, X, N> {
        let identity = Line::splat(self.simd, A::Monoid::identity::<X::Lane>());
        let number = Line::<S, <X::Lane as Lane>::Int>::splat(self.simd, Lane::from_i64(present.unwrap_or(0) as i64));
        if GROUP == 1 || self.listing.scattered {
            for row in first + ahead..first + ahead + GROUP {
                // SAFETY: the caller vouches for the list up to here.
                let start = unsafe { *self.listing.rows.add(row) } + pass.column::<X::Lane, N>(0) * size_of::<X>();
                for line in 0..(N * HALF * size_of::<X>() / size_of::<X::Lane>()).div_ceil(LINE) {
                    prefetch(start + line * LINE);
                }
                prefetch(start + ((N * X::Lane::LANES / 2).min(self.listing.lanes) * size_of::<X>() - 1));
            }
        }
        let mut terms = [[identity; N]; GROUP];
        for (index, halves) in terms.iter_mut().enumerate() {
            for (half, term) in halves.iter_mut().enumerate() {
                // SAFETY: passed on from the caller.
                *term = unsafe { self.term(first + index, pass.column::<X::Lane, N>(half)) };
                if present.is_some() {
                    *term = number.like(Lane::from_i64(index as i64)).below(number).select(*term, identity);
                }
            }
        }
        for round in 1..=GROUP.ilog2() {
            for index in 0..GROUP >> round {
                terms[index] = Self::combine(terms[2 * index], terms[2 * index + 1]);
            }
        }
        terms[0]
    }

    #[inline(always)]
    unsafe fn term(&self, row: usize, column: usize) -> Line<S, X::Lane> {
        // SAFETY: the caller vouches for the row, its weight and half a line from the column.
        unsafe {
            let values = X::load_half(self.simd, *self.listing.rows.add(row) + column * size_of::<X>());
            if A::WEIGHTED { values * values.like(*self.listing.weights.cast::<X::Lane>().add(row)) } else { values }
        }
    }

    #[inline(always)]
    fn combine<const N: usize>(mut totals: Halves<S, X, N>, terms: Halves<S, X, N>) -> Halves<S, X, N> {
        super::cursor::combine::<A::Monoid, _, _, N>(&mut totals, terms);
        totals
    }

    /// Where a sum has overflowed, adds up the shares of its terms instead.
    #[inline(always)]
    unsafe fn mend_averages(&self) {
        let (Listing { bounds, lanes, to, pitch, .. }, half) = (self.listing, X::Lane::LANES / 2);
        for (segment, bounds) in bounds.windows(2).enumerate() {
            for column in (0..lanes).step_by(half) {
                let (rows, column) = (self.rows_of(bounds), column.min(lanes.max(half) - half));
                let result = to + segment * pitch + column * size_of::<X::Lane>();
                // SAFETY: `segments` read and wrote the same.
                unsafe {
                    let (average, count) = (X::Lane::load_half(self.simd, result), self.count(&rows));
                    let finite = average.abs().below(average.like(X::Lane::HIGHEST));
                    let mend = !finite & Line::first_lanes(self.simd, lanes.min(half));
                    if mend.any() {
                        let mut sum = average.like(X::Lane::default());
                        for row in rows {
                            sum = sum + A::share(self.term(row, column), count);
                        }
                        mend.select(sum, average).store_half(result);
                    }
                }
            }
        }
    }
}
