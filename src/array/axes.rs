//! Sets of axes.

use crate::error::{Result, ensure};

/// A set of axes, one bit each.
#[derive(Clone, Copy, PartialEq, Eq)]
pub struct Axes(u64);

impl Axes {
    pub const NONE: Self = Self(0);

    /// libnd4j's axis for "the whole array".
    const WHOLE: i64 = i32::MAX as i64;

    #[inline(always)]
    pub fn all(rank: usize) -> Self {
        Self((1 << rank) - 1)
    }

    /// Every axis but the first.
    pub fn after_first(rank: usize) -> Self {
        Self::all(1).complement(rank)
    }

    /// The axes of a list that has only valid ones, and so nothing to explain.
    #[inline(always)]
    pub fn of_plain(list: &[i32], rank: usize) -> Option<Self> {
        list.iter().try_fold(Self::NONE, |axes, &axis| {
            let axis = axis as usize;
            let axis = axis.min(axis.wrapping_add(rank));
            (axis < rank).then(|| Self(axes.0 | 1 << axis))
        })
    }

    /// Normalises a host's list, which may be negative, unsorted or repeated. No axes means all of them.
    /// `list` starts at place `first` of the whole list, and `alone` says whether that has just one value.
    #[inline(always)]
    pub fn parse<T: Copy + Into<i128>>(name: &str, list: &[T], first: usize, alone: bool, rank: usize) -> Result<Self> {
        if list.is_empty() || (alone && list[0].into() == Self::WHOLE.into()) {
            return Ok(Self::all(rank));
        }
        let mut axes = Self::NONE;
        for (index, &axis) in list.iter().enumerate() {
            let (axis, bound): (i128, _) = (axis.into(), rank as i128);
            ensure!(
                (-bound..bound).contains(&axis),
                NDX_STATUS_BAD_DIMENSIONS,
                "{}[{}] = {} is not an axis of an array of rank {}",
                { name },
                first + index,
                { axis },
                { rank }
            );
            axes.0 |= 1 << if axis < 0 { axis + bound } else { axis };
        }
        Ok(axes)
    }

    #[inline(always)]
    pub fn complement(self, rank: usize) -> Self {
        Self(!self.0 & Self::all(rank).0)
    }

    pub fn union(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }

    #[inline(always)]
    pub fn contains(self, axis: usize) -> bool {
        self.0 >> axis & 1 == 1
    }

    pub fn count(self) -> usize {
        self.0.count_ones() as usize
    }

    /// In ascending order.
    #[inline(always)]
    pub fn iter(self) -> impl Iterator<Item = usize> {
        let mut rest = self.0;
        std::iter::from_fn(move || {
            let axis = (rest != 0).then(|| rest.trailing_zeros() as usize);
            rest &= rest.wrapping_sub(1);
            axis
        })
    }

    /// The number of elements that these axes of `extents` span.
    #[inline(always)]
    pub fn len_in(self, extents: &[usize]) -> usize {
        self.iter().map(|axis| extents[axis]).product()
    }
}
