//! Offers small dense calls to the engine's shortcuts, before any of the checks that can explain a fault.

use super::args::{Dims, Host, NO_TADS, Raw, RawTads};
use super::reduce::Op;
use crate::array::{Address, Axes, Dense, shape_info};
use crate::engine::small;
use crate::ops::Entry;

impl<'a> Host<'a> {
    #[inline(always)]
    fn dense(self, (data, words): Raw) -> Option<Dense<'a>> {
        // SAFETY: the exports' contract.
        unsafe { shape_info::read_dense(Address::of(data), words) }
    }

    #[inline(always)]
    fn values<T>(self, start: *const T, len: usize) -> Option<&'a [T]> {
        // SAFETY: the exports' contract.
        (!start.is_null() && start.is_aligned()).then(|| unsafe { std::slice::from_raw_parts(start, len) })
    }

    /// Whether the host's TADs are the usual ones of a dense array, split at `axes`.
    #[inline(always)]
    fn are_usual(
        self,
        x: *const i64,
        axes: Axes,
        [groups, rows, lanes]: [usize; 3],
        (words, offsets): RawTads,
    ) -> Option<bool> {
        let (rank, tad_rank) = (self.values(x, 1)?[0] as usize, self.values(words, 1)?[0] as usize);
        if !(1..=rank).contains(&tad_rank) {
            return None;
        }
        let (x, tad) = (self.values(x, 2 * rank + 2)?, self.values(words, 2 * tad_rank + 2)?);
        let (mut difference, mut at) = (x[2 * rank + 1] ^ tad[2 * tad_rank + 1], 0);
        for axis in axes.iter() {
            at += 1;
            difference |= (x[1 + axis] ^ tad.get(at)?) | (x[1 + rank + axis] ^ tad.get(tad_rank + at)?);
        }
        if difference != 0 || at != tad_rank {
            return None;
        }
        let mut offsets = self.values(offsets, groups * lanes)?.iter();
        // With one lane the offsets are one even run, and otherwise one for each group.
        let (runs, len, step) = if lanes == 1 { (1, groups, rows) } else { (groups, lanes, 1) };
        for run in 0..runs {
            let mut expected = run * rows * lanes;
            for &offset in offsets.by_ref().take(len) {
                (difference, expected) = (difference | (offset ^ expected as i64), expected + step);
            }
        }
        Some(difference == 0)
    }
}

#[inline(always)]
pub fn reduce(
    host: Host,
    (family, number, _): Op,
    uncorrected: bool,
    [x, z]: [Raw; 2],
    y: Option<Raw>,
    dims: Dims,
    tads: RawTads,
) -> Option<()> {
    let (words, x, z) = (x.1, host.dense(x)?, host.dense(z)?);
    let y = match y {
        Some(y) => Some(host.dense(y).filter(|y| y.dtype == x.dtype && y.extents.iter().eq(x.extents))?),
        None => None,
    };
    let axes = match dims.1 {
        0 => None,
        len => Some(Axes::of_plain(host.values(dims.0, usize::try_from(len).ok()?)?, x.extents.len())?),
    };
    let extents = small::split_at_axes(&x, axes)?;
    if tads != NO_TADS && !host.are_usual(words, axes?, extents, tads)? {
        return None;
    }
    small::reduce(Entry::get(family, number)?, uncorrected, &x, y.as_ref(), &z, extents)
}

#[inline(always)]
pub fn map(host: Host, (family, number, _): Op, x: Raw, y: Option<Raw>, z: Raw) -> Option<()> {
    let (x, z) = (host.dense(x)?, host.dense(z)?);
    let y = match y {
        Some(y) => Some(host.dense(y).filter(|y| y.len == 1 || !family.is_scalar())?),
        None => None,
    };
    small::map(Entry::get(family, number)?, &x, y.as_ref(), &z)
}
