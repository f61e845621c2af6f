//! Offers small dense calls to the engine's shortcuts, before any of the checks that can explain a fault.

use super::args::{Dims, Export, NO_TADS, Op, Raw, RawTads};
use super::guard::protect;
use crate::array::{Address, Axes, Dense, shape_info};
use crate::engine::forms::Spread;
use crate::engine::small;
use crate::ops::Entry;

impl Export {
    /// Whether a shortcut did the whole call.
    #[inline(always)]
    pub fn takes(self, shortcut: impl FnOnce() -> Option<()>) -> bool {
        matches!(protect(shortcut), Ok(Some(())))
    }

    #[inline(always)]
    fn dense<'a>(self, (data, words): Raw) -> Option<Dense<'a>> {
        // SAFETY: the exports' contract.
        unsafe { shape_info::read_dense(Address::of(data), words) }
    }

    #[inline(always)]
    fn values<'a, T>(self, start: *const T, len: usize) -> Option<&'a [T]> {
        // SAFETY: the exports' contract.
        (!start.is_null() && start.is_aligned()).then(|| unsafe { std::slice::from_raw_parts(start, len) })
    }

    /// For a list that is not empty.
    #[inline(always)]
    fn axes(self, (list, len): Dims, x: &Dense) -> Option<Axes> {
        Axes::of_plain(self.values(list, usize::try_from(len).ok()?)?, x.extents.len())
    }

    /// Whether the host's TADs are the usual ones of a dense array that its axes split into these extents, as runs of
    /// rank 1.
    #[inline(always)]
    fn are_usual(self, x: &Dense, [groups, rows, lanes]: [usize; 3], (words, offsets): RawTads) -> Option<bool> {
        if self.values(words, 1)? != [1] {
            return None;
        }
        let same_shape = self.values(words, 4)? == [1, rows as i64, lanes as i64, shape_info::type_bits(x.dtype)];
        // Only TADs of the usual length are sure to have the usual number of offsets.
        let offsets = self.values(offsets, if same_shape { groups * lanes } else { return None })?;
        Some(if lanes == 1 { differences(offsets, 0, rows) } else { grouped_differences(offsets, rows, lanes) } == 0)
    }
}

/// Zero if the offsets go up by `step` from `first`.
#[inline(never)]
fn differences(offsets: &[i64], first: usize, step: usize) -> usize {
    offsets
        .iter()
        .fold((0, first), |(bits, expected), &offset| (bits | (offset as usize ^ expected), expected + step))
        .0
}

fn grouped_differences(offsets: &[i64], rows: usize, lanes: usize) -> usize {
    offsets
        .chunks(lanes)
        .enumerate()
        .fold(0, |bits, (group, offsets)| bits | differences(offsets, group * rows * lanes, 1))
}

#[inline(always)]
pub fn reduce(
    export: Export,
    (family, number, _): Op,
    uncorrected: bool,
    [x, z]: [Raw; 2],
    y: Option<Raw>,
    dims: Dims,
    tads: RawTads,
) -> Option<()> {
    let (x, z) = (export.dense(x)?, export.dense(z)?);
    let y = match y {
        Some(y) => Some(export.dense(y).filter(|y| y.dtype == x.dtype && y.extents.iter().eq(x.extents))?),
        None => None,
    };
    let axes = if dims.1 == 0 { None } else { Some(export.axes(dims, &x)?) };
    let extents = small::split_at_axes(&x, axes)?;
    if tads != NO_TADS && !export.are_usual(&x, extents, tads)? {
        return None;
    }
    small::reduce(Entry::get(family, number)?, uncorrected, &x, y.as_ref(), &z, extents)
}

#[inline(always)]
pub fn map(export: Export, (family, number, _): Op, x: Raw, y: Option<Raw>, z: Raw) -> Option<()> {
    let (x, z) = (export.dense(x)?, export.dense(z)?);
    let y = match y {
        Some(y) => Some(export.dense(y).filter(|y| y.len == 1 || !family.is_scalar())?),
        None => None,
    };
    small::map(Entry::get(family, number)?, &x, y.as_ref(), &z)
}

/// For an op along axes, whose first array is the large one.
#[inline(always)]
pub fn along(
    export: Export,
    (family, number, _): Op,
    (spread, reversed): (Spread, bool),
    [x, y, z]: [Raw; 3],
    dims: Dims,
    [x_tads, z_tads]: [RawTads; 2],
) -> Option<()> {
    let (x, y, z) = (export.dense(x)?, export.dense(y)?, export.dense(z)?);
    let axes = export.axes(dims, &x).filter(|&axes| axes != Axes::NONE)?;
    for (array, tads) in [(&x, x_tads), (&z, z_tads)] {
        if tads != NO_TADS && !export.are_usual(array, small::split_at_axes(array, Some(axes))?, tads)? {
            return None;
        }
    }
    let covers = |axis| axes.contains(axis) == matches!(spread, Spread::WithinTads);
    small::broadcast(Entry::get(family, number)?, [&x, &y, &z], covers, reversed)
}

/// For NumPy's broadcasting, where one operand has the shape of the result.
#[inline(always)]
pub fn broadcast(export: Export, (family, number, _): Op, [x, y, z]: [Raw; 3]) -> Option<()> {
    let (x, y, z) = (export.dense(x)?, export.dense(y)?, export.dense(z)?);
    let (large, small) = if x.len >= y.len { (&x, &y) } else { (&y, &x) };
    let missing = large.extents.len().checked_sub(small.extents.len())?;
    let covers = |axis: usize| axis >= missing && small.extents[axis - missing] == large.extents[axis];
    // The lengths then agree only if every other extent of the small one is 1.
    small::broadcast(Entry::get(family, number)?, [large, small, &z], covers, x.len < y.len)
}
