//! Combines segments of rows, which may lie anywhere, a whole row at a time.
//!
//! Such rows are short more often than not, so they are read in half lines, of which the last overlaps the one before.
//! A row of at least that width then touches no memory but its own.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::cursor::copy_tail;
use super::{Monoid, Source};
use crate::array::Address;
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, prefetch};

/// Bytes of lanes in a half line. The results of narrower rows are written up to this far.
pub const HALF: usize = LINE / 2;
/// The furthest that picked rows are prefetched, in rows.
pub const MAX_AHEAD: usize = 48;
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
    /// Segment `s` is rows `bounds[s]..bounds[s + 1]`. The rows, picks and weights begin at `bounds[0]`.
    pub bounds: &'a [usize],
    pub x: Source,
    /// Which rows of x those are, if not the first in order. Any more than the segments have are only prefetched.
    pub picks: Option<&'a [i64]>,
    /// Whether to prefetch, and without picks, how many bytes ahead.
    pub ahead: Option<isize>,
    pub weights: Address,
    pub lanes: usize,
    /// Where the first segment's results go, and the bytes from there to the next one's.
    pub to: Address,
    pub pitch: usize,
}

/// The most half lines that are combined in one pass over the rows: their totals must fit in registers.
#[inline(always)]
fn abreast<S: Level>(_: S) -> usize {
    if size_of::<S::u8s>() < HALF { 4 } else { 8 }
}

/// # Safety
/// The rows exist and hold `X`, and the results can be written.
pub unsafe fn accumulate<A: Accumulate<X::Lane>, X: Stored>(listing: &Listing) {
    let halves = listing.lanes.div_ceil(X::Lane::LANES / 2);
    // SAFETY: passed on from the caller. Passes of equal width share one kernel, and overlap as little as they can.
    dispatch!(|simd| unsafe {
        let kernel = Kernel::<_, A, X> { simd, listing: *listing, types: std::marker::PhantomData };
        let doubt = match halves.div_ceil(halves.div_ceil(abreast(simd))) {
            1 => kernel.segments::<1>(),
            2 => kernel.segments::<2>(),
            3 => kernel.segments::<3>(),
            halves if halves == 4 || abreast(simd) == 4 => kernel.segments::<4>(),
            5 => kernel.segments::<5>(),
            6 => kernel.segments::<6>(),
            7 => kernel.segments::<7>(),
            _ => kernel.segments::<8>(),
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

    /// Takes `N` half lines in each pass over a segment. Returns a NaN if an average may not be finite.
    #[inline(always)]
    unsafe fn segments<const N: usize>(&self) -> Line<S, X::Lane> {
        let (Listing { bounds, lanes, mut to, pitch, .. }, half) = (self.listing, X::Lane::LANES / 2);
        let ahead = (PREFETCH_BYTES / (lanes * size_of::<X>() + LINE)).clamp(2, MAX_AHEAD);
        let mut doubt = Line::splat(self.simd, X::Lane::default());
        for bounds in bounds.windows(2) {
            let rows = self.rows_of(bounds);
            let mut pass = Pass { column: 0, last: ((N - 1) * half).min(lanes.max(half) - half) };
            loop {
                let mut totals = [Line::splat(self.simd, A::Monoid::identity()); N];
                // SAFETY: passed on from the caller.
                unsafe {
                    for row in rows.clone() {
                        let start = self.locate(row);
                        match (self.listing.ahead, self.listing.picks) {
                            (Some(bytes), None) if N > 2 => self.prefetch::<N>(start.offset(bytes), pass),
                            (Some(_), Some(picks)) if row + ahead < picks.len() => {
                                self.prefetch::<N>(self.locate(row + ahead), pass)
                            }
                            _ => {}
                        }
                        let mut copy = MaybeUninit::uninit();
                        let start = if N == 1 { self.within(start, &mut copy) } else { start };
                        for (index, total) in totals.iter_mut().enumerate() {
                            *total =
                                A::Monoid::combine(*total, self.term(row, start, pass.column::<X::Lane, N>(index)));
                        }
                    }
                    for (index, total) in totals.into_iter().enumerate() {
                        let result = A::share(total, self.count(&rows));
                        if A::AVERAGES {
                            doubt = doubt | (result * result.like(X::Lane::default()));
                        }
                        result.store_half(to + pass.column::<X::Lane, N>(index) * size_of::<X::Lane>());
                    }
                }
                // Only rows of more half lines than go abreast take several passes, and those are all wide.
                if N <= abreast(self.simd) / 2 || pass.column + N * half >= lanes {
                    break;
                }
                pass.column = (pass.column + N * half).min(lanes - N * half);
            }
            to = to + pitch;
        }
        doubt
    }

    /// Asks for what a pass will read of a row.
    #[inline(always)]
    fn prefetch<const N: usize>(&self, row: Address, pass: Pass) {
        let (start, lanes) = (row + pass.column::<X::Lane, N>(0) * size_of::<X>(), N * X::Lane::LANES / 2);
        for line in 0..(lanes * size_of::<X>()).div_ceil(LINE) {
            prefetch(start + line * LINE);
        }
        prefetch(start + (lanes.min(self.listing.lanes) * size_of::<X>() - 1));
    }

    #[inline(always)]
    unsafe fn locate(&self, row: usize) -> Address {
        // SAFETY: the caller vouches for the row.
        let row = self.listing.picks.map_or(row, |picks| unsafe { *picks.get_unchecked(row) } as usize);
        self.listing.x.start.step(row, self.listing.x.row)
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
        // SAFETY: the caller vouches for the row's weight, and for half a line from the column.
        unsafe {
            let values = X::load_half(self.simd, start + column * size_of::<X>());
            if A::WEIGHTED { values * values.like(*self.listing.weights.cast::<X::Lane>().add(row)) } else { values }
        }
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
                            let mut copy = MaybeUninit::uninit();
                            let start = self.within(self.locate(row), &mut copy);
                            sum = sum + A::share(self.term(row, start, column), count);
                        }
                        mend.select(sum, average).store_half(result);
                    }
                }
            }
        }
    }
}
