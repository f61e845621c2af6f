//! The segment reductions. Each is a source of row ranges ([`Source`]), a way to reach rows (directly or through
//! indices), and a reducer; [`Job`] runs any combination.

mod job;
mod scatter;
mod source;
mod table;
mod unsorted;

pub use source::Source;
pub use table::Picks;

use self::job::{Empty, Job};
use self::table::Table;
use super::Call;
use super::integers::Integers;
use super::lengths::Lengths;
use super::rows::{Rows, expect_list};
use crate::array::{Arena, DType, Shape, View};
use crate::error::{Result, ensure};
use crate::ops::SegmentReducer;

pub use unsorted::{shape as unsorted_shape, unsorted};

/// The rows of x, checked against a list with one id for each.
pub(super) fn rows_with_ids<'a>(x: &Shape<'a>, ids: &Shape) -> Result<Rows<'a>> {
    let rows = Rows::of(x)?;
    expect_list(ids).and(ids.expect_len(rows.count))?;
    Ok(rows)
}

pub fn sorted_shape<'a>(x: &Shape<'a>, ids: &View<'a>, arena: &'a Arena) -> Result<Shape<'a>> {
    rows_with_ids(x, ids)?.with_count(Source::sorted(Integers::new(ids, arena)?, true)?.count()).shape(arena)
}

pub fn sorted_range(call: &Call) -> Result {
    by_sorted_ids(call, false)
}

pub fn sorted(call: &Call) -> Result {
    by_sorted_ids(call, true)
}

fn by_sorted_ids(call: &Call, allow_gaps: bool) -> Result {
    let (x, ids, z, reducer) =
        (call.input(0), call.input(1), call.output(0), SegmentReducer::from_number(call.args[0])?);
    let rows = rows_with_ids(x, ids)?;
    let table = Table::new(x, rows, reducer, None, call.arena)?;
    rows.count_in(z)?;
    if call.check_only {
        return Ok(());
    }
    let source = Source::sorted(Integers::new(ids, call.arena)?, allow_gaps)?;
    rows.with_count(source.count()).expect(z)?;
    let empty =
        if matches!(reducer, SegmentReducer::Max | SegmentReducer::Min) { Empty::zero() } else { Empty::Identity };
    Job::new(table, source, empty, z, call.arena).map(|job| job.run())
}

pub fn lengths_shape<'a>(x: &Shape<'a>, lengths: &Shape, arena: &'a Arena) -> Result<Shape<'a>> {
    expect_list(lengths)?;
    Rows::of(x)?.with_count(lengths.len).shape(arena)
}

/// Half-precision tables give f32 results.
pub fn sparse_lengths_shape<'a>(x: &Shape<'a>, lengths: &Shape, arena: &'a Arena) -> Result<Shape<'a>> {
    let shape = lengths_shape(x, lengths, arena)?;
    Shape::c_order("z", if x.dtype.is_float() { x.dtype.compute() } else { x.dtype }, shape.extents, arena)
}

pub fn lengths(call: &Call) -> Result {
    let (x, lengths, z, reducer) =
        (call.input(0), call.input(1), call.output(0), SegmentReducer::from_number(call.args[0])?);
    let rows = Rows::of(x)?;
    let table = Table::new(x, rows, reducer, None, call.arena)?;
    expect_list(lengths).and(rows.with_count(lengths.len).expect(z))?;
    if call.check_only {
        return Ok(());
    }
    let source = Source::Lengths(Lengths::new(Some(lengths), 0, rows.count, "x", call.arena)?);
    let empty = if reducer == SegmentReducer::Max { Empty::zero() } else { Empty::Identity };
    Job::new(table, source, empty, z, call.arena).map(|job| job.run())
}

pub fn sparse_lengths(call: &Call) -> Result {
    let (x, indices, lengths, weights) = (call.input(0), call.input(1), call.input(2), call.inputs[3].as_ref());
    let (rows, z, arena) = (Rows::of(x)?, call.output(0), call.arena);
    let table = Table::new(x, rows, SegmentReducer::from_number(call.args[0])?, weights, arena)?;
    expect_list(indices).and(expect_list(lengths))?;
    let widened = matches!(x.dtype, DType::F16 | DType::BF16) && z.dtype == DType::F32;
    Rows { count: lengths.len, dtype: if widened { z.dtype } else { x.dtype }, ..rows }.expect(z)?;
    if let Some(weights) = weights {
        weights.expect_dtype(z.dtype).and(weights.expect_len(indices.len))?;
        ensure!(weights.rank() == 1, NDX_STATUS_BAD_RANK, "weights has rank {}, not 1", weights.rank());
    }
    if call.check_only {
        return Ok(());
    }
    let source = Source::Lengths(Lengths::new(Some(lengths), 0, indices.len, "indices", arena)?);
    let indices = Integers::new(indices, arena)?;
    indices.check_indices(rows.count)?;
    Job::new(table.picking(Picks::Indices(indices)), source, Empty::Identity, z, arena).map(|job| job.run())
}

/// Plans the sum of some rows of x into a z of one row.
pub(super) fn sum_rows<'a>(x: &View<'a>, picks: Picks<'a>, z: &View<'a>, arena: &'a Arena) -> Result<Job<'a>> {
    let table = Table::new(x, Rows::of(x)?, SegmentReducer::Sum, None, arena)?;
    let source = Source::Lengths(Lengths::new(None, 0, picks.len(), "indices", arena)?);
    Job::new(table.picking(picks), source, Empty::Identity, z, arena)
}
