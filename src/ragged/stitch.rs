//! Dynamic stitch. Each task owns a band of z's rows and takes the indices in order, so the last duplicate wins
//! whatever the thread count.

use std::ops::Range;

use num_traits::AsPrimitive;

use super::Call;
use super::integers::{BATCH, Integers};
use super::rows::Rows;
use crate::array::{Arena, Shape, View};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile, pool};
use crate::error::{Error, Result, ensure};
use crate::kernels::line::Lane;
use crate::kernels::scatter;

/// The least size of a band. One that stays in a cache is fetched once, however many inputs have rows in it.
const BAND_BYTES: usize = 256 << 10;
/// Each band looks at the reach of every batch.
const MAX_BANDS: usize = 256;

pub fn check_count(count: i64) -> Result<usize> {
    ensure!(count >= 1, NDX_STATUS_BAD_PARAMS, "count = {count} is below 1");
    Ok(count as usize)
}

fn in_pair(index: usize) -> impl Fn(Error) -> Error {
    move |fault| fault.within(format_args!("indices[{index}] and x[{index}]"))
}

/// The rows that all `(indices, x)` pairs share, with the count of all their indices.
fn common_rows<'a>(pairs: &[(View<'a>, Shape<'a>)]) -> Result<Rows<'a>> {
    let first = Rows::under(&pairs[0].1, &pairs[0].0).map_err(in_pair(0))?;
    pairs.iter().enumerate().try_fold(first.with_count(0), |all, (index, (indices, x))| {
        let rows = Rows::under(x, indices)
            .and_then(|rows| x.expect_dtype(first.dtype).map(|()| rows))
            .map_err(in_pair(index))?;
        ensure!(
            rows.extents == first.extents,
            NDX_STATUS_BAD_SHAPE,
            "x[{index}] has rows of shape {:?}, not {:?}",
            rows.extents,
            first.extents
        );
        Ok(all.with_count(all.count.saturating_add(rows.count)))
    })
}

pub fn shape<'a>(pairs: &[(View<'a>, Shape<'a>)], arena: &'a Arena) -> Result<Shape<'a>> {
    let rows = common_rows(pairs)?;
    let greatest = pairs.iter().enumerate().try_fold(-1, |greatest, (index, (indices, _))| -> Result<i64> {
        Ok(Integers::new(indices, arena)?.check_within(0..i64::MAX).map_err(in_pair(index))?.max(greatest))
    })?;
    rows.with_count((greatest + 1) as usize).shape(arena)
}

pub fn stitch(call: &Call) -> Result {
    let (z, arena) = (call.output(0), call.arena);
    let pairs =
        arena.slice(call.inputs.len() / 2, |index| (*call.input(2 * index), call.input(2 * index + 1).shape))?;
    let rows = common_rows(pairs)?;
    let capacity = rows.count_in(z)?;
    if call.check_only {
        return Ok(());
    }
    let inputs = &*arena.try_slice(pairs.len(), |index| {
        Input::new(&pairs[index].0, call.input(2 * index + 1), capacity, arena).map_err(in_pair(index))
    })?;
    let reaches = || inputs.iter().flat_map(|input| input.reaches);
    rows.with_count(reaches().map(|reach| reach.end).max().unwrap_or(0)).expect(z)?;
    if z.len == 0 {
        return Ok(());
    }
    let (z, work) = (Linear::new(z, arena)?, rows.count.max(capacity).saturating_mul(2 * rows.bytes()));
    // A batch is gone through by each band that it reaches, so bands are much taller than most batches.
    let usual_reach = reaches().fold(0usize, |sum, reach| sum.saturating_add(reach.len())) / reaches().count();
    let least_height = usual_reach.saturating_mul(8).max(BAND_BYTES.div_ceil(rows.bytes()));
    let bands = (capacity / least_height).clamp(1, MAX_BANDS).next_multiple_of(pool::threads_for(work));
    let height = capacity.div_ceil(bands);
    pool::for_each(capacity.div_ceil(height), work, |index| {
        let band = index * height..capacity.min((index + 1) * height);
        // SAFETY: these rows exist, and belong to this task.
        unsafe { z.write_zeros(band.start * rows.width, band.len() * rows.width) };
        for input in inputs {
            let place = if input.indices.is_narrow() { Input::place::<i32> } else { Input::place::<i64> };
            for (batch, reach) in input.reaches.iter().enumerate() {
                if reach.start < band.end && band.start < reach.end {
                    place(input, input.indices.batch(batch), &rows, &z, &band);
                }
            }
        }
    });
    Ok(())
}

struct Input<'a> {
    indices: Integers<'a>,
    x: Linear<'a>,
    /// The rows of z among which each batch of indices lies.
    reaches: &'a [Range<usize>],
}

impl<'a> Input<'a> {
    /// Checks that the indices are below `capacity`.
    fn new(indices: &View<'a>, x: &View, capacity: usize, arena: &'a Arena) -> Result<Self> {
        let indices = Integers::new(indices, arena)?;
        // Each holds its own batch at first. A negative index wraps, and so lies beyond the capacity.
        let reaches = arena.slice(indices.len().div_ceil(BATCH), |index| indices.batch(index))?;
        pool::for_each_mut(reaches, indices.len().saturating_mul(indices.view.dtype.size()), |reach| {
            let (least, greatest) = indices.bounds(reach.clone());
            *reach = least as usize..(greatest as usize).wrapping_add(1);
        });
        match reaches.iter().position(|reach| reach.start >= capacity || reach.end > capacity) {
            Some(bad) => Err(indices.outside(indices.batch(bad), 0..capacity as i64)),
            None => Ok(Self { indices, x: Linear::new(x, arena)?, reaches }),
        }
    }

    /// Copies those rows of a batch that belong in the band.
    fn place<I: Lane + AsPrimitive<usize>>(&self, batch: Range<usize>, rows: &Rows, z: &Linear, band: &Range<usize>) {
        let (mut tile, x, width) = (Tile::EMPTY, &self.x, rows.width);
        let at_once = if x.plain_at(0).is_some() { BATCH } else { (TILE / rows.bytes()).max(1) };
        let table = z.dense_at(0).filter(|_| rows.bytes() <= TILE / 4);
        for start in batch.clone().step_by(at_once) {
            // SAFETY: there is a row of x for each index, a tile holds those that are not dense, and only this task's
            // rows of z are written.
            self.indices.with(start..batch.end.min(start + at_once), |indices: &[I]| unsafe {
                if let Some(table) = table {
                    let run = x.read(start * width, indices.len() * width, Tile::address(&mut tile));
                    return scatter::place(indices, run, rows.bytes(), table, band.clone());
                }
                for (row, index) in
                    (start..).zip(indices.iter().map(|&index| index.as_())).filter(|(_, index)| band.contains(index))
                {
                    x.copy_to(row * width, width, z, index * width);
                }
            });
        }
    }
}
