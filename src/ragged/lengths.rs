//! Checked lengths, with enough running totals for a thread to start at any row.

use std::ops::Range;

use super::integers::{BATCH, Integers};
use crate::array::{Arena, View};
use crate::engine::pool;
use crate::error::{Result, ensure};
use crate::kernels::scan;

/// Sequences from each checkpoint to the next.
const SPACING: usize = 256;

/// The start of a sequence.
#[derive(Clone, Copy, Default)]
pub struct Place {
    pub sequence: usize,
    pub row: usize,
    /// Empty sequences before this one.
    pub empties: usize,
}

impl Place {
    #[inline(always)]
    pub fn after(self, length: usize) -> Self {
        Self { sequence: self.sequence + 1, row: self.row + length, empties: self.empties + usize::from(length == 0) }
    }

    pub fn after_all(self, lengths: &[i64]) -> Self {
        let (rows, _, empties) = scan::totals(lengths);
        Self { sequence: self.sequence + lengths.len(), row: self.row + rows as usize, empties: self.empties + empties }
    }
}

#[derive(Clone, Copy)]
pub struct Lengths<'a> {
    pub values: Integers<'a>,
    /// Evenly spaced, from the first sequence to the end.
    checkpoints: &'a [Place],
}

impl<'a> Lengths<'a> {
    /// Checks that each length is at least `least`, and that they add up to the `rows` of `source`.
    /// No lengths means one sequence.
    pub fn new(lengths: Option<&View<'a>>, least: usize, rows: usize, source: &str, arena: &'a Arena) -> Result<Self> {
        let values = match lengths {
            Some(lengths) => Integers::new(lengths, arena)?,
            None => {
                ensure!(
                    rows >= least,
                    NDX_STATUS_BAD_INPUT,
                    "{source} has {rows} rows, fewer than the {least} of its padding"
                );
                Integers::of("lengths", arena.slice(1, |_| rows as i64)?, arena)?
            }
        };
        let stretch = |first: usize| first..values.len().min(first + SPACING);
        let checkpoints = arena.slice(values.len().div_ceil(SPACING) + 1, |index| Place {
            sequence: values.len().min(index * SPACING),
            ..Place::default()
        })?;
        // Each holds the totals of its own stretch at first, and then those of the stretches before.
        pool::for_each_mut(checkpoints, values.len().saturating_mul(16), |own| {
            (own.row, own.empties) = add_up(&values, stretch(own.sequence), least);
        });
        let mut place = Place::default();
        for checkpoint in &mut *checkpoints {
            let own = std::mem::replace(checkpoint, place);
            if own.row > rows - place.row {
                return Err(first_fault(&values, stretch(own.sequence), place.row, least, rows, source));
            }
            let sequence = stretch(own.sequence).end;
            place = Place { sequence, row: place.row + own.row, empties: place.empties + own.empties };
        }
        ensure!(
            place.row == rows,
            NDX_STATUS_BAD_INPUT,
            "lengths add up to {}, but {source} has {rows} rows",
            place.row
        );
        Ok(Self { values, checkpoints })
    }

    /// Just past the last sequence.
    pub fn end(&self) -> Place {
        self.checkpoints[self.checkpoints.len() - 1]
    }

    /// Where a sequence starts.
    pub fn row_of(&self, sequence: usize) -> usize {
        let before = self.checkpoints[sequence / SPACING];
        self.values.with(before.sequence..sequence, |lengths| before.after_all(lengths)).row
    }

    /// The start of the first sequence that reaches beyond `target`, by a measure that never falls.
    #[inline(never)]
    pub fn seek(&self, target: usize, measure: impl Fn(Place) -> usize) -> Place {
        let mut place = self.checkpoints[self.checkpoints.partition_point(|&place| measure(place) <= target) - 1];
        self.values.with(place.sequence..self.values.len().min(place.sequence + SPACING), |mut lengths: &[i64]| {
            while let Some((many, rest)) = lengths.split_at_checked(SPACING / 8)
                && let next = place.after_all(many)
                && measure(next) <= target
            {
                (place, lengths) = (next, rest);
            }
            for &length in lengths {
                let next = place.after(length as usize);
                if measure(next) > target {
                    break;
                }
                place = next;
            }
        });
        place
    }

    /// Lends the lengths from a sequence on, in batches, for as long as `visit` returns true.
    #[inline]
    pub fn walk(&self, first: usize, mut visit: impl FnMut(&[i64]) -> bool) {
        let len = self.values.len();
        (first..len).step_by(BATCH).all(|start| self.values.with(start..len.min(start + BATCH), &mut visit));
    }
}

/// The sum, which is `usize::MAX` if it overflows or a length is below `least`, and the number of zeros.
fn add_up(values: &Integers, range: Range<usize>, least: usize) -> (usize, usize) {
    values.with(range, |lengths: &[i64]| {
        let (sum, bits, zeros) = scan::totals(lengths);
        let sum = match bits {
            _ if bits < 0 || (least > 0 && !scan::all_within(lengths, least as i64, i64::MAX)) => usize::MAX,
            _ if bits < i64::MAX / SPACING as i64 => sum as usize,
            _ => lengths.iter().fold(0, |sum: usize, &length| sum.saturating_add(length as usize)),
        };
        (sum, zeros)
    })
}

#[cold]
fn first_fault(
    values: &Integers,
    range: Range<usize>,
    before: usize,
    least: usize,
    rows: usize,
    source: &str,
) -> crate::error::Error {
    let mut total = before as i128;
    for index in range.clone() {
        let length = values.get(index);
        total += length;
        match length {
            ..0 => return values.fault(index, "is negative"),
            _ if length < least as i128 => {
                return values.fault(index, format_args!("is shorter than its padding of {least} rows"));
            }
            _ if total > rows as i128 => {
                return values.fault(index, format_args!("takes the sum to {total}, past the {rows} rows of {source}"));
            }
            _ => {}
        }
    }
    values.fault(range.start, "changed during the call")
}
