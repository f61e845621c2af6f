//! Extents and strides, checked once so that no later offset can overflow.

use super::{Arena, Axes, DType};
use crate::error::{Result, ensure, error};

pub const MAX_RANK: usize = 32;

/// The layout of an array.
///
/// Invariants, established by [`Shape::new`]:
/// 1. The product of the non-zero extents fits an `isize`.
/// 2. Every element lies in `low..high`, in bytes from element zero, and `high - low` fits an `isize`.
#[derive(Clone, Copy)]
pub struct Shape<'a> {
    /// The argument that this describes, for messages.
    pub name: &'static str,
    pub extents: &'a [usize],
    /// In elements.
    pub strides: &'a [isize],
    pub len: usize,
    pub(super) low: isize,
    pub(super) high: isize,
    pub dtype: DType,
    /// Whether the elements follow each other in memory, in logical (c) order.
    pub dense: bool,
}

impl<'a> Shape<'a> {
    #[inline(always)]
    pub fn new(name: &'static str, dtype: DType, extents: &'a [usize], strides: &'a [isize]) -> Result<Self> {
        let mut shape = Self { name, extents, strides, len: 1, low: 0, high: 0, dtype, dense: true };
        match shape.measure() {
            Some(()) => Ok(shape),
            None => Err(too_large(name, extents, strides)),
        }
    }

    #[inline(always)]
    fn measure(&mut self) -> Option<()> {
        let (mut len, mut empty) = (1isize, false);
        for (&extent, &stride) in self.extents.iter().zip(self.strides).rev() {
            self.dense &= stride == len || extent == 1;
            empty |= extent == 0;
            len = len.checked_mul(isize::try_from(extent.max(1)).ok()?)?;
        }
        let size = self.dtype.size() as isize;
        if empty {
            (self.len, self.dense) = (0, true);
            return Some(());
        }
        self.len = len as usize;
        if self.dense {
            self.high = len.checked_mul(size)?;
            return Some(());
        }
        self.high = size;
        for (&extent, &stride) in self.extents.iter().zip(self.strides) {
            let reach = stride.checked_mul(extent as isize - 1)?.checked_mul(size)?;
            let end = if reach < 0 { &mut self.low } else { &mut self.high };
            *end = end.checked_add(reach)?;
        }
        self.high.checked_sub(self.low).map(drop)
    }

    /// A dense shape with these extents.
    pub fn c_order(name: &'static str, dtype: DType, extents: &'a [usize], arena: &'a Arena) -> Result<Self> {
        let strides = arena.slice(extents.len(), |_| 1isize)?;
        for axis in (1..extents.len()).rev() {
            // `new` refuses the extents if this wraps.
            strides[axis - 1] = strides[axis].wrapping_mul(extents[axis].max(1) as isize);
        }
        Self::new(name, dtype, extents, strides)
    }

    /// A dense shape of `count` rows with the extents `row`.
    pub fn of_rows(name: &'static str, dtype: DType, count: usize, row: &[usize], arena: &'a Arena) -> Result<Self> {
        let extents = arena.slice(row.len() + 1, |axis| if axis == 0 { count } else { row[axis - 1] })?;
        Self::c_order(name, dtype, extents, arena)
    }

    pub fn named(self, name: &'static str) -> Self {
        Self { name, ..self }
    }

    /// A copy that outlives the host's shape info.
    pub fn to_arena<'b>(self, arena: &'b Arena) -> Result<Shape<'b>> {
        let extents = arena.copy(self.extents)?;
        let strides = arena.copy(self.strides)?;
        Ok(Shape { extents, strides, ..self })
    }

    /// Spells a rank-0 empty array as `[0]`, so that the extents alone give the length.
    #[inline(always)]
    pub fn explicit(self) -> Self {
        if self.len == 0 && self.rank() == 0 { Self { extents: &[0], strides: &[0], ..self } } else { self }
    }

    #[inline(always)]
    pub fn rank(&self) -> usize {
        self.extents.len()
    }

    /// The stride in bytes of an axis counted from the last, as broadcasting aligns them: 0 on unit and missing axes.
    #[inline(always)]
    pub fn step(&self, axis_from_end: usize) -> isize {
        let axis = self.rank().wrapping_sub(axis_from_end + 1);
        match (self.extents.get(axis), self.strides.get(axis)) {
            (Some(&extent), Some(&stride)) if extent != 1 => stride.wrapping_mul(self.dtype.size() as isize),
            _ => 0,
        }
    }

    /// The element offsets that the array spans.
    pub fn reach(&self) -> std::ops::Range<i64> {
        let size = self.dtype.size() as i64;
        self.low as i64 / size..self.high as i64 / size
    }

    /// The (extent, stride) of each axis that is not a unit.
    pub fn long_axes(&self) -> impl DoubleEndedIterator<Item = (usize, isize)> + use<'a> {
        self.extents.iter().copied().zip(self.strides.iter().copied()).filter(|&(extent, _)| extent != 1)
    }

    pub fn long_extents(&self) -> impl Iterator<Item = usize> + use<'a> {
        self.long_axes().map(|(extent, _)| extent)
    }

    #[inline(always)]
    pub fn has_extents(&self, extents: &[usize]) -> bool {
        // A loop, as `==` would call `memcmp` for two or three words.
        self.rank() == extents.len() && self.extents.iter().zip(extents).all(|(ours, theirs)| ours == theirs)
    }

    /// The shape that `axes` span by themselves.
    pub fn select(&self, axes: Axes, arena: &'a Arena) -> Result<Self> {
        self.permute(axes.iter(), arena)
    }

    pub(super) fn permute(&self, axes: impl Iterator<Item = usize>, arena: &'a Arena) -> Result<Self> {
        let (mut extents, mut strides) = (arena.list(self.rank())?, arena.list(self.rank())?);
        for axis in axes {
            extents.push(self.extents[axis]);
            strides.push(self.strides[axis]);
        }
        Self::new(self.name, self.dtype, extents.into_slice(), strides.into_slice())
    }

    /// Lays the elements, in logical order, over the `axes` of `extents`, and repeats them along the other axes.
    /// Those axes must hold `self.len` elements. `None` if no strides can say that.
    pub fn spread(&self, extents: &[usize], axes: Axes, arena: &'a Arena) -> Result<Option<Self>> {
        let extents = arena.slice(extents.len(), |axis| if axes.contains(axis) { extents[axis] } else { 1 })?;
        let strides = arena.slice(extents.len(), |_| 0isize)?;
        let mut sources = self.long_axes().rev();
        // The evenly spaced elements that are still to be handed out, innermost first.
        let (mut available, mut stride) = (1, 0isize);
        for axis in (0..extents.len()).rev().filter(|&axis| extents[axis] != 1 && self.len != 0) {
            while available % extents[axis] != 0 {
                match sources.next() {
                    Some(first) if available == 1 => (available, stride) = first,
                    Some((more, next)) if next == stride.wrapping_mul(available as isize) => available *= more,
                    _ => return Ok(None),
                }
            }
            strides[axis] = stride;
            available /= extents[axis];
            stride = stride.wrapping_mul(extents[axis] as isize);
        }
        Ok(Some(Self { extents, strides, ..*self }))
    }

    /// Whether NumPy would broadcast this shape to `extents` without enlarging them.
    pub fn broadcasts_to(&self, extents: &[usize]) -> bool {
        let targets = extents.iter().rev().chain(std::iter::repeat(&1));
        self.explicit().extents.iter().rev().zip(targets).all(|(&ours, &theirs)| ours == theirs || ours == 1)
    }

    /// The dense shape that NumPy broadcasts two shapes to.
    pub fn broadcast(&self, other: &Self, dtype: DType, arena: &'a Arena) -> Result<Self> {
        let (ours, theirs) = (self.explicit().extents, other.explicit().extents);
        let rank = ours.len().max(theirs.len());
        let at = |extents: &[usize], axis: usize| (axis + extents.len()).checked_sub(rank).map_or(1, |at| extents[at]);
        let extents = arena.slice(rank, |axis| if at(ours, axis) == 1 { at(theirs, axis) } else { at(ours, axis) })?;
        ensure!(other.broadcasts_to(extents), NDX_STATUS_BAD_SHAPE, "{self} and {other} do not broadcast");
        Self::c_order("z", dtype, extents, arena)
    }

    #[inline(always)]
    pub fn expect_dtype(&self, dtype: DType) -> Result {
        ensure!(self.dtype == dtype, NDX_STATUS_BAD_ARGUMENTS, "{} has dtype {}, not {dtype}", self.name, self.dtype);
        Ok(())
    }

    #[inline(always)]
    pub fn expect_len(&self, len: usize) -> Result {
        ensure!(self.len == len, NDX_STATUS_BAD_LENGTH, "{} has {} elements, not {}", self.name, self.len, { len });
        Ok(())
    }

    pub fn expect_integers(&self) -> Result {
        let (name, dtype) = (self.name, self.dtype);
        ensure!(dtype.is_integer(), NDX_STATUS_BAD_ARGUMENTS, "{name} has dtype {dtype}, not an integer dtype");
        Ok(())
    }
}

#[cold]
fn too_large(name: &str, extents: &[usize], strides: &[isize]) -> crate::error::Error {
    let extents: arrayvec::ArrayVec<_, { MAX_RANK + 1 }> = extents.iter().map(|&extent| extent as isize).collect();
    let fault = if extents.iter().any(|&extent| extent < 0) { "has a negative extent" } else { "overflows 64 bits" };
    error!(NDX_STATUS_BAD_SHAPE, "{name} with extents {extents:?} and strides {strides:?} {fault}")
}

impl std::fmt::Display for Shape<'_> {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} of shape {:?}", self.name, self.explicit().extents)
    }
}
