//! Dynamic stitch. Each thread owns a range of z's rows and reads all the indices in order, so the last duplicate
//! wins whatever the thread count.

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

/// Checks the indices, and returns one more than the largest.
fn row_count(pairs: &[(View, Shape)], limit: i64, arena: &Arena) -> Result<usize> {
    pairs.iter().enumerate().try_fold(0, |count, (index, (indices, _))| {
        Ok(count.max((Integers::new(indices, arena)?.check_within(0..limit).map_err(in_pair(index))? + 1) as usize))
    })
}

pub fn shape<'a>(pairs: &[(View<'a>, Shape<'a>)], arena: &'a Arena) -> Result<Shape<'a>> {
    common_rows(pairs)?.with_count(row_count(pairs, i64::MAX, arena)?).shape(arena)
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
    rows.with_count(row_count(pairs, capacity as i64, arena)?).expect(z)?;
    if z.len == 0 {
        return Ok(());
    }
    let sources = &*arena.try_slice(pairs.len(), |index| {
        Ok((Integers::new(&pairs[index].0, arena)?, Linear::new(call.input(2 * index + 1), arena)?))
    })?;
    let (z, work) = (Linear::new(z, arena)?, rows.count.max(capacity).saturating_mul(2 * rows.bytes()));
    let share = capacity.div_ceil(pool::threads_for(work));
    pool::for_each(capacity.div_ceil(share), work, |index| {
        let own = index * share..capacity.min((index + 1) * share);
        // SAFETY: these rows exist, and belong to this task.
        unsafe { z.write_zeros(own.start * rows.width, own.len() * rows.width) };
        for (indices, x) in sources {
            let place = if indices.is_narrow() { place::<i32> } else { place::<i64> };
            place(indices, x, &rows, &z, own.clone());
        }
    });
    Ok(())
}

fn place<I: Lane + Ord + AsPrimitive<usize>>(
    indices: &Integers,
    x: &Linear,
    rows: &Rows,
    z: &Linear,
    own: Range<usize>,
) {
    let (mut tile, width) = (Tile::EMPTY, rows.width);
    let batch = if x.plain_at(0).is_some() { BATCH } else { (TILE / rows.bytes()).clamp(1, BATCH) };
    let table = z.dense_at(0).filter(|_| rows.bytes() <= TILE / 4);
    for start in (0..indices.len()).step_by(batch) {
        // SAFETY: there is a row of x for each index, a tile holds a batch that is not dense, and only this task's
        // rows of z are written.
        indices.with(start..indices.len().min(start + batch), |indices: &[I]| unsafe {
            let [least, greatest]: [usize; 2] = <[I; 2]>::from(scatter::bounds(indices)).map(I::as_);
            if greatest < own.start || least >= own.end {
                return;
            }
            if let Some(table) = table {
                let run = x.read(start * width, indices.len() * width, Tile::address(&mut tile));
                return scatter::place(indices, run, rows.bytes(), table, own.clone());
            }
            for (row, index) in
                (start..).zip(indices.iter().map(|&index| index.as_())).filter(|(_, index)| own.contains(index))
            {
                x.copy_to(row * width, width, z, index * width);
            }
        });
    }
}
