//! TADs that a host passes: its own copy of the usual ones, which is ignored, or a custom set, which is honoured.

use std::ops::Range;
use std::sync::atomic::{AtomicBool, Ordering::Relaxed};

use super::{copy, pool};
use crate::array::{Address, Arena, Axes, Offsets, Shape, View};
use crate::error::{Result, ensure, error};
use crate::kernels::simd::dispatch;

/// Offsets that one task compares.
const BATCH: usize = 4096;

/// Equally shaped sub-arrays of one array.
#[derive(Clone, Copy)]
pub struct Tads<'a> {
    pub shape: Shape<'a>,
    /// Element zero of the array.
    data: Address,
    starts: Starts<'a>,
}

#[derive(Clone, Copy)]
enum Starts<'a> {
    Usual(Offsets<'a>),
    Given(&'a [i64]),
}

impl<'a> Tads<'a> {
    /// The TADs of an array along `axes`.
    pub fn along(view: &View<'a>, axes: Axes, arena: &'a Arena) -> Result<Self> {
        let starts = Starts::Usual(Offsets::new(view, axes.complement(view.rank()), arena)?);
        Ok(Self { shape: view.select(axes, arena)?, data: view.data, starts })
    }

    /// Checks a host's TADs of `view`. `None` if they are the usual ones along `axes`.
    ///
    /// # Safety
    /// `offsets` is aligned, and points to `view.len / shape.len` values.
    #[inline(always)]
    pub unsafe fn custom(
        view: &View<'a>,
        axes: Axes,
        shape: Shape<'a>,
        offsets: *const i64,
        arena: &'a Arena,
    ) -> Result<Option<Self>> {
        shape.expect_dtype(view.dtype)?;
        if view.len == 0 {
            return Ok(None);
        }
        let own_axes =
            axes.iter().map(|axis| (view.extents[axis], view.strides[axis])).filter(|&(extent, _)| extent != 1);
        if shape.len != 0 && shape.long_axes().eq(own_axes) {
            let usual = Offsets::new(view, axes.complement(view.rank()), arena)?;
            // SAFETY: these TADs have the usual length, so there are as many as usual.
            if are_usual(unsafe { std::slice::from_raw_parts(offsets, usual.count) }, &usual) {
                return Ok(None);
            }
        }
        // SAFETY: passed on from the caller.
        unsafe { Self::given(*view, shape, offsets).map(Some) }
    }

    #[cold]
    unsafe fn given(view: View<'a>, shape: Shape<'a>, offsets: *const i64) -> Result<Self> {
        let (name, len, tad_len) = (view.name, view.len, shape.len);
        ensure!(
            len.is_multiple_of(tad_len),
            NDX_STATUS_BAD_LENGTH,
            "TADs of {tad_len} elements do not divide the {len} of {name}"
        );
        // SAFETY: passed on from the caller.
        let offsets = unsafe { std::slice::from_raw_parts(offsets, len / tad_len) };
        let (inside, tad) = (view.reach(), shape.reach());
        let allowed = i128::from(inside.start) - i128::from(tad.start)..=i128::from(inside.end) - i128::from(tad.end);
        match offsets.iter().position(|&offset| !allowed.contains(&offset.into())) {
            Some(at) => {
                Err(error!(NDX_STATUS_BAD_INPUT, "tadOffsets[{at}] = {} puts a TAD outside {name}", offsets[at]))
            }
            None => Ok(Self { shape: shape.named(name), data: view.data, starts: Starts::Given(offsets) }),
        }
    }

    pub fn count(&self) -> usize {
        match self.starts {
            Starts::Usual(offsets) => offsets.count,
            Starts::Given(offsets) => offsets.len(),
        }
    }

    fn start(&self, index: usize) -> isize {
        match self.starts {
            Starts::Usual(offsets) => offsets.get(index),
            Starts::Given(offsets) => offsets[index] as isize,
        }
    }

    /// From the TAD before this one to it.
    fn spacing(&self, index: usize) -> isize {
        self.start(index).wrapping_sub(self.start(index - 1))
    }

    /// Evenly spaced TADs as one array, whose first axis counts them.
    pub fn stack<'b>(&self, run: Range<usize>, arena: &'b Arena) -> Result<View<'b>> {
        let (first, tad) = (self.start(run.start), &self.shape);
        let spacing = if run.len() > 1 { self.spacing(run.start + 1) } else { 0 };
        let extents = arena.slice(tad.rank() + 1, |axis| if axis == 0 { run.len() } else { tad.extents[axis - 1] })?;
        let strides = arena.slice(tad.rank() + 1, |axis| if axis == 0 { spacing } else { tad.strides[axis - 1] })?;
        let shape = Shape::new(tad.name, tad.dtype, extents, strides)?;
        Ok(View { shape, data: self.data.offset(first * tad.dtype.size() as isize) })
    }

    /// Cuts equally many TADs of several arrays into runs that are evenly spaced in all, so that the ordinary
    /// passes can handle each run.
    pub fn for_each_run<const N: usize>(
        all: [&Self; N],
        mut visit: impl for<'b> FnMut(&'b [View<'b>], &'b Arena) -> Result,
    ) -> Result {
        let (count, mut first) = (all[0].count(), 0);
        while first < count {
            let breaks = |index: usize| all.iter().any(|tads| tads.spacing(index) != tads.spacing(first + 1));
            let end = (first + 2..count).find(|&index| breaks(index)).unwrap_or(count);
            Arena::scoped(|arena| visit(arena.try_slice(N, |index| all[index].stack(first..end, arena))?, arena))?;
            first = end;
        }
        Ok(())
    }

    /// The extents of all the TADs as one array.
    pub fn stacked_extents(&self, arena: &'a Arena) -> Result<&'a [usize]> {
        Ok(Shape::of_rows(self.shape.name, self.shape.dtype, self.count(), self.shape.extents, arena)?.extents)
    }

    /// These TADs of `array`, or a copy of them if writing z could change them. They may lie in the array's gaps.
    pub fn apart_from(&self, array: &View, z: &View, arena: &'a Arena) -> Result<Self> {
        if array.span().end <= z.span().start || z.span().end <= array.span().start {
            return Ok(*self);
        }
        let dense = self.gather(arena)?;
        Self::along(&dense, Axes::after_first(dense.rank()), arena)
    }

    /// A dense copy, whose first axis counts the TADs.
    pub fn gather(&self, arena: &'a Arena) -> Result<View<'a>> {
        let dense = View::temporary(self.shape.name, self.shape.dtype, self.stacked_extents(arena)?, arena)?;
        let rows = Self::along(&dense, Axes::after_first(dense.rank()), arena)?;
        Self::for_each_run([self, &rows], |views, arena| copy(&views[0], &views[1], arena))?;
        Ok(dense)
    }
}

/// For narrow rows the offsets outweigh the array, so they too are compared with vectors and threads.
#[inline(always)]
fn are_usual(given: &[i64], usual: &Offsets) -> bool {
    let differs = AtomicBool::new(false);
    pool::for_each(given.len().div_ceil(BATCH), size_of_val(given), |batch| {
        let difference = dispatch!(|_| {
            let mut difference = 0;
            usual.for_each_run(
                batch * BATCH..given.len().min((batch + 1) * BATCH),
                #[inline(always)]
                |run, mut expected, step| {
                    for &offset in &given[run] {
                        difference |= offset ^ expected as i64;
                        expected = expected.wrapping_add(step);
                    }
                },
            );
            difference
        });
        if difference != 0 {
            differs.store(true, Relaxed);
        }
    });
    !differs.into_inner()
}
