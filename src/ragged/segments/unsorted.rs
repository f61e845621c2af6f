//! Segments by ids in any order: sort the row numbers by id, and gather.

use super::Source;
use super::job::{Empty, Job};
use super::scatter::Scatter;
use super::table::{Picks, Table};
use crate::array::{Arena, Shape, View, by_dtype};
use crate::error::{Result, ensure};
use crate::kernels::Params;
use crate::ops::SegmentReducer;
use crate::ragged::Call;
use crate::ragged::integers::Integers;
use crate::ragged::lengths::Lengths;
use crate::ragged::rows::Rows;

pub fn shape<'a>(x: &Shape<'a>, ids: &Shape, segments: i64, arena: &'a Arena) -> Result<Shape<'a>> {
    ensure!(segments >= 0, NDX_STATUS_BAD_PARAMS, "numSegments = {segments} is negative");
    Rows::under(x, ids)?.with_count(segments as usize).shape(arena)
}

pub fn unsorted(call: &Call) -> Result {
    let (x, z, arena, reducer) =
        (call.input(0), call.output(0), call.arena, SegmentReducer::from_number(call.args[0])?);
    let rows = Rows::under(x, call.input(1))?;
    let table = Table::new(x, rows, reducer, None, arena)?;
    let segments = rows.count_in(z)?;
    if call.check_only {
        return Ok(());
    }
    let ids = Integers::new(call.input(1), arena)?;
    ids.check_within(i64::MIN..segments as i64)?;
    if z.len == 0 || (Scatter { x, rows, ids, segments, reducer, arena }).run(z)? {
        return Ok(());
    }
    // A counter for each segment would let memory grow with the ids, so that is only for when they are few.
    let (order, source) = if segments <= 2 * ids.len() {
        by_counting(&ids, segments, arena)?
    } else {
        by_comparing(&ids, segments, arena)?
    };
    // The identities of integers are finite as they are.
    let state = by_dtype!(x.dtype.compute(), T: floats => {
        reducer.finite_identity::<T>(x.dtype).map(|value| Params::NONE.with(0, value))
    }, None);
    let table = table.picking(Picks::Indices(Integers::of("ids", order, arena)?));
    Job::new(table, source, state.map_or(Empty::Identity, Empty::State), z, arena).map(|job| job.run())
}

/// Calls `visit(row, id)` for each id that is not negative.
fn for_each_id(ids: &Integers, mut visit: impl FnMut(i64, usize)) {
    ids.for_each_batch(0..ids.len(), |start, batch: &[i64]| {
        (start as i64..).zip(batch).filter(|&(_, &id)| id >= 0).for_each(|(row, &id)| visit(row, id as usize));
    });
}

fn by_counting<'a>(ids: &Integers, segments: usize, arena: &'a Arena) -> Result<(&'a [i64], Source<'a>)> {
    let counts = arena.slice(segments, |_| 0i64)?;
    for_each_id(ids, |_, id| counts[id] += 1);
    let mut total = 0;
    let cursors = arena.slice(segments, |id| {
        total += counts[id] as usize;
        total - counts[id] as usize
    })?;
    let order = arena.slice(total, |_| 0)?;
    for_each_id(ids, |row, id| {
        order[cursors[id]] = row;
        cursors[id] += 1;
    });
    let lengths = View::of_slice("lengths", counts, arena)?;
    Ok((order, Source::Lengths(Lengths::new(Some(&lengths), 0, total, "x", arena)?)))
}

fn by_comparing<'a>(ids: &Integers, segments: usize, arena: &'a Arena) -> Result<(&'a [i64], Source<'a>)> {
    let mut pairs = arena.list(ids.len())?;
    for_each_id(ids, |row, id| pairs.push((id as i64, row)));
    let pairs = pairs.into_slice();
    pairs.sort_unstable();
    let sorted = Integers::of("ids", arena.slice(pairs.len(), |index| pairs[index].0)?, arena)?;
    Ok((arena.slice(pairs.len(), |index| pairs[index].1)?, Source::Sorted(sorted, segments)))
}
