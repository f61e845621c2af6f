//! Where segments begin and end.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::error::Result;
use crate::kernels::line::Lane;
use crate::kernels::scan;
use crate::ragged::integers::{BATCH, Integers};
use crate::ragged::lengths::Lengths;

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
            true => ids.with(range, |ids| scan::rises(ids, max_step.min(i32::MAX.into()) as i32)),
            false => ids.with(range, |ids| scan::rises(ids, max_step)),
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

    /// The first segment that belongs to `row` or later rows, and where it starts. If that is before `row`, sorted
    /// ids give the row just before.
    pub fn first_at(&self, row: usize) -> (usize, usize) {
        match self {
            _ if row == 0 => (0, 0),
            Self::Lengths(lengths) => {
                let place = lengths.seek(row, |place| place.row);
                (place.sequence, place.row)
            }
            Self::Sorted(ids, _) => (ids.get(row) as usize, row - usize::from(ids.get(row - 1) == ids.get(row))),
        }
    }

    /// Lends the segments that belong to `rows`, from the one that [`Source::first_at`] gives, in batches. Each batch
    /// is the row at which it starts and then the end of each segment. Returns where the last one ends.
    pub fn for_each_bounds(&self, rows: Range<usize>, first: (usize, usize), mut take: impl FnMut(&[usize])) -> usize {
        let mut list = [const { MaybeUninit::uninit() }; Bounds::CAPACITY];
        list[0].write(rows.start);
        let mut bounds = Bounds { list: &mut list, len: 1, take: &mut take };
        match self {
            Self::Lengths(lengths) => bounds.add_lengths(lengths, first, rows.end),
            Self::Sorted(ids, count) if ids.is_narrow() => bounds.add_ids::<i32>(ids, first.0..*count, rows),
            Self::Sorted(ids, count) => bounds.add_ids::<i64>(ids, first.0..*count, rows),
        }
        bounds.flush()
    }
}

/// Bounds that wait to be taken.
struct Bounds<'a> {
    list: &'a mut [MaybeUninit<usize>; Bounds::CAPACITY],
    len: usize,
    take: &'a mut dyn FnMut(&[usize]),
}

impl Bounds<'_> {
    const CAPACITY: usize = BATCH + 1;

    /// Hands the bounds over, and keeps the last.
    fn flush(&mut self) -> usize {
        // SAFETY: this many were written.
        let list = unsafe { self.list[..self.len].assume_init_mut() };
        (self.take)(list);
        (list[0], self.len) = (list[list.len() - 1], 1);
        list[0]
    }

    /// Appends up to `BATCH` ends.
    #[inline(always)]
    fn extend(&mut self, ends: impl ExactSizeIterator<Item = usize>) {
        if self.len + ends.len() > Self::CAPACITY {
            self.flush();
        }
        let start = self.len;
        self.len += ends.len();
        self.list[start..self.len].iter_mut().zip(ends).for_each(|(slot, end)| _ = slot.write(end));
    }

    fn repeat(&mut self, end: usize, count: usize) {
        (0..count).step_by(BATCH).for_each(|done| self.extend(std::iter::repeat_n(end, BATCH.min(count - done))));
    }

    fn add_lengths(&mut self, lengths: &Lengths, (first, mut end): (usize, usize), last_row: usize) {
        let sequences = first..lengths.seek(last_row, |place| place.row).sequence;
        lengths.values.for_each_batch(sequences, |_, batch: &[i64]| {
            let mut sum = end;
            self.extend(batch.iter().map(|&length| {
                sum += length as usize;
                sum
            }));
            end = sum;
        });
    }

    /// `segments` run from the first that is still open to the last of all.
    fn add_ids<T: Lane>(&mut self, ids: &Integers, segments: Range<usize>, rows: Range<usize>) {
        let id_at = |row: usize| if row < ids.len() { ids.get(row) as usize } else { segments.end };
        self.repeat(rows.start, id_at(rows.start) - segments.start);
        let mut changes = [0; BATCH + scan::COMPARED];
        // Each batch ends with the first id of the next, so that no change falls between them.
        const STEP: usize = BATCH - scan::COMPARED;
        for start in rows.clone().step_by(STEP) {
            ids.with(start..(rows.end + 1).min(ids.len()).min(start + STEP + 1), |batch: &[T]| {
                let found = scan::changes(batch, &mut changes);
                let (changes, id) = (changes[..found].iter().map(|&at| usize::from(at)), |at: usize| batch[at].as_());
                if id(batch.len() - 1) - id(0) == found as i64 {
                    self.extend(changes.map(|at| start + at));
                } else {
                    changes.for_each(|at| self.repeat(start + at, (id(at) - id(at - 1)) as usize));
                }
            });
        }
        if rows.end == ids.len() && !rows.is_empty() {
            self.repeat(rows.end, segments.end - id_at(rows.end - 1));
        }
    }
}
