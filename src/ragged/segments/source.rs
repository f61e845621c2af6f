//! Where segments begin and end.

use std::ops::Range;

use crate::error::Result;
use crate::kernels::line::Lane;
use crate::kernels::scatter;
use crate::ragged::integers::{BATCH, Integers};
use crate::ragged::lengths::{Lengths, Place};

/// Consecutive segments that cover all rows. A segment belongs to the range of rows in which its last row lies,
/// and an empty one to that of the row before it.
#[derive(Clone, Copy)]
pub enum Source<'a> {
    Lengths(Lengths<'a>),
    /// Ids that never fall, and the number of segments.
    Sorted(Integers<'a>, usize),
}

impl<'a> Source<'a> {
    /// Checks that the ids rise. Without gaps, they must start at 0 and rise by at most 1.
    pub fn sorted(ids: Integers<'a>, allow_gaps: bool) -> Result<Self> {
        let Some(last) = ids.len().checked_sub(1) else { return Ok(Self::Sorted(ids, 0)) };
        let max_step = if allow_gaps { i64::MAX } else { 1 };
        let rises = |range: Range<usize>| match ids.is_narrow() {
            true => ids.with(range, |ids| scatter::rises(ids, max_step.min(i32::MAX.into()) as i32)),
            false => ids.with(range, |ids| scatter::rises(ids, max_step)),
        };
        if !allow_gaps && ids.get(0) != 0 {
            return Err(ids.fault(0, "is not 0, which the first id must be"));
        }
        let seam = |index: usize| index.saturating_sub(1)..index + 1;
        if let Some(mut batch) = ids.find_batch(|batch| !(rises(seam(batch.start)) && rises(batch))) {
            let index = batch.find(|&index| !rises(seam(index))).unwrap_or(0);
            let (id, before) = (ids.get(index), ids.get(index.saturating_sub(1)));
            return Err(match id {
                ..0 => ids.fault(index, "is negative"),
                _ if id < before => ids.fault(index, format_args!("is below the {before} before it")),
                _ if allow_gaps => ids.fault(index, "is too large"),
                _ => ids.fault(index, format_args!("skips an id after {before}")),
            });
        }
        match ids.get(last) {
            id if id >= i64::MAX.into() => Err(ids.fault(last, "is too large")),
            id => Ok(Self::Sorted(ids, id as usize + 1)),
        }
    }

    pub fn count(&self) -> usize {
        match self {
            Self::Lengths(lengths) => lengths.values.len(),
            Self::Sorted(_, count) => *count,
        }
    }

    pub fn rows(&self) -> usize {
        match self {
            Self::Lengths(lengths) => lengths.end().row,
            Self::Sorted(ids, _) => ids.len(),
        }
    }

    /// The first segment that belongs to `row` or later rows, and whether it began before that row.
    pub fn first_at(&self, row: usize) -> (usize, bool) {
        match self {
            _ if row == 0 => (0, false),
            Self::Lengths(lengths) => {
                let Place { sequence, row: start, .. } = lengths.seek(row, |place| place.row);
                (sequence, start < row)
            }
            Self::Sorted(ids, _) => (ids.get(row) as usize, ids.get(row - 1) == ids.get(row)),
        }
    }

    /// Calls `close` with the end of each segment that belongs to `rows`, in order.
    #[inline(always)]
    pub fn for_each_end(&self, rows: Range<usize>, mut close: impl FnMut(usize)) {
        match self {
            Self::Lengths(lengths) => {
                let start =
                    if rows.start == 0 { Place::default() } else { lengths.seek(rows.start, |place| place.row) };
                let mut end = start.row;
                lengths.walk(start.sequence, |lengths| {
                    lengths.iter().all(|&length| {
                        end += length as usize;
                        (end <= rows.end).then(|| close(end)).is_some()
                    })
                });
            }
            Self::Sorted(ids, count) if ids.is_narrow() => sorted_ends::<i32>(ids, *count, rows, close),
            Self::Sorted(ids, count) => sorted_ends::<i64>(ids, *count, rows, close),
        }
    }
}

#[inline(always)]
fn sorted_ends<T: Lane + Into<i64>>(ids: &Integers, count: usize, rows: Range<usize>, mut close: impl FnMut(usize)) {
    let id_at = |row: usize| if row < ids.len() { ids.get(row) as usize } else { count };
    let mut segment = if rows.start == 0 { 0 } else { id_at(rows.start) };
    let mut reach = |id: usize, row: usize| {
        while segment < id {
            close(row);
            segment += 1;
        }
    };
    let mut changes = [0; BATCH];
    ids.for_each_batch(rows.clone(), |start, batch: &[T]| {
        // The first of each batch may differ from the last of the one before.
        let found = scatter::changes(batch, &mut changes[1..]);
        for at in changes[..=found].iter().map(|&at| usize::from(at)) {
            reach(batch[at].into() as usize, start + at);
        }
    });
    reach(id_at(rows.end), rows.end);
}
