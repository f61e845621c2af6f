//! Ids, indices and lengths, which may have any integer dtype and layout.

use std::fmt::Display;
use std::ops::Range;
use std::sync::atomic::{AtomicI64, AtomicUsize, Ordering::Relaxed};

use crate::array::{Arena, DType, Element, View};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile, pool};
use crate::error::{Error, Result, error};
use crate::kernels::scan;

/// Values that are read at once.
pub const BATCH: usize = TILE / 8;

#[derive(Clone, Copy)]
pub struct Integers<'a> {
    pub view: View<'a>,
    linear: Linear<'a>,
}

impl<'a> Integers<'a> {
    pub fn new(view: &View<'a>, arena: &'a Arena) -> Result<Self> {
        view.expect_integers()?;
        Ok(Self { view: *view, linear: Linear::new(view, arena)? })
    }

    /// Values that we worked out ourselves.
    pub fn of(name: &'static str, values: &'a [i64], arena: &'a Arena) -> Result<Self> {
        Self::new(&View::of_slice(name, values, arena)?, arena)
    }

    pub fn len(&self) -> usize {
        self.view.len
    }

    pub fn batch(&self, index: usize) -> Range<usize> {
        index * BATCH..self.len().min((index + 1) * BATCH)
    }

    /// Whether an i32 holds any value of the dtype. Reading them as such is twice as fast.
    pub fn is_narrow(&self) -> bool {
        self.view.dtype.fits_i32()
    }

    /// Lends up to `BATCH` values as `T`, wrapped if they do not fit.
    #[inline]
    pub fn with<T: Element, R>(&self, range: Range<usize>, visit: impl FnOnce(&[T]) -> R) -> R {
        assert!(range.end <= self.len() && range.len() <= BATCH);
        let mut tile = Tile::EMPTY;
        if range.is_empty() {
            return visit(&[]);
        }
        // SAFETY: the elements exist and fit a tile, and `read_as` returns that many aligned values.
        visit(unsafe {
            let start = self.linear.read_as(T::DTYPE, range.start, range.len(), Tile::address(&mut tile));
            std::slice::from_raw_parts(start.cast(), range.len())
        })
    }

    /// Lends a range in batches, each with its first index.
    #[inline]
    pub fn for_each_batch<T: Element>(&self, range: Range<usize>, mut visit: impl FnMut(usize, &[T])) {
        for start in range.clone().step_by(BATCH) {
            self.with(start..range.end.min(start + BATCH), |values| visit(start, values));
        }
    }

    #[inline(never)]
    pub fn get(&self, index: usize) -> i128 {
        if self.view.dtype == DType::I32 {
            return self.with(index..index + 1, |values: &[i32]| values[0].into());
        }
        let value: i64 = self.with(index..index + 1, |values| values[0]);
        if self.view.dtype == DType::U64 { (value as u64).into() } else { value.into() }
    }

    /// The least and greatest of a batch. A u64 beyond i64 counts as `i64::MAX`.
    pub fn bounds(&self, batch: Range<usize>) -> (i64, i64) {
        fn widen<T: Into<i128>>((least, greatest): (T, T)) -> (i64, i64) {
            [least, greatest].map(|value| value.into().min(i64::MAX.into()) as i64).into()
        }
        match self.view.dtype {
            DType::U64 => widen(self.with::<u64, _>(batch, scan::bounds)),
            _ if self.is_narrow() => widen(self.with::<i32, _>(batch, scan::bounds)),
            _ => self.with::<i64, _>(batch, scan::bounds),
        }
    }

    /// The first batch that `is_bad`, looked for by all threads.
    pub fn find_batch(&self, is_bad: impl Fn(Range<usize>) -> bool + Sync) -> Option<Range<usize>> {
        let first = AtomicUsize::new(usize::MAX);
        pool::for_each(self.len().div_ceil(BATCH), self.len().saturating_mul(2 * self.view.dtype.size()), |index| {
            if index < first.load(Relaxed) && is_bad(self.batch(index)) {
                first.fetch_min(index, Relaxed);
            }
        });
        Some(first.into_inner()).filter(|&index| index != usize::MAX).map(|index| self.batch(index))
    }

    /// Checks that every value is in `allowed`, and returns the greatest, or -1 if that is greater.
    pub fn check_within(&self, allowed: Range<i64>) -> Result<i64> {
        let overall = AtomicI64::new(-1);
        let bad = self.find_batch(|batch| {
            let (least, greatest) = self.bounds(batch);
            if greatest > overall.load(Relaxed) {
                overall.fetch_max(greatest, Relaxed);
            }
            least < allowed.start || greatest >= allowed.end
        });
        bad.map_or(Ok(overall.into_inner()), |batch| Err(self.outside(batch, allowed)))
    }

    /// Checks that every value is the number of one of `rows` rows.
    pub fn check_indices(&self, rows: usize) -> Result {
        let allowed = 0..rows as i64;
        if self.is_narrow() {
            return self.check_within(allowed).map(drop);
        }
        self.find_batch(|batch| !self.are_below(batch, rows)).map_or(Ok(()), |batch| Err(self.outside(batch, allowed)))
    }

    /// Whether a batch has only values from 0 up to `end`.
    pub fn are_below(&self, batch: Range<usize>, end: usize) -> bool {
        self.with(batch, |values| scan::all_within(values, 0, end as i64 - 1))
    }

    /// The error for the first value of a batch that is not in `allowed`.
    pub fn outside(&self, mut batch: Range<usize>, Range { start, end }: Range<i64>) -> Error {
        let first = batch.start;
        let index = batch.find(|&index| !(start.into()..end.into()).contains(&self.get(index))).unwrap_or(first);
        match (start, end) {
            (i64::MIN, _) => self.fault(index, format_args!("is not below {end}")),
            (0, i64::MAX) if self.get(index) < 0 => self.fault(index, "is negative"),
            _ => self.fault(index, format_args!("is not in [{start}, {end})")),
        }
    }

    /// An error such as `ids[1,0] = 9 is not in [0, 2)`.
    #[cold]
    pub fn fault(&self, index: usize, complaint: impl Display) -> Error {
        let place = std::fmt::from_fn(|out| {
            let mut inner = self.len();
            for (axis, extent) in self.view.extents.iter().enumerate() {
                inner /= extent;
                write!(out, "{}{}", if axis == 0 { '[' } else { ',' }, index / inner % extent)?;
            }
            out.write_str(if self.view.rank() == 0 { "" } else { "]" })
        });
        error!(NDX_STATUS_BAD_INPUT, "{}{place} = {} {complaint}", self.view.name, self.get(index))
    }
}
