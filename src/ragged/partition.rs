//! Dynamic partition: count each chunk of rows, then let each chunk write where its rows belong.

use std::ops::Range;

use super::Call;
use super::integers::{BATCH, Integers};
use super::rows::Rows;
use crate::array::{Address, Arena, Shape, View};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile, pool};
use crate::error::{Result, ensure};
use crate::kernels::outlet::Outlet;
use crate::kernels::{bypass, deal};

const MAX_PARTITIONS: usize = 1 << 24;

pub fn check_count(partitions: i64) -> Result<usize> {
    let allowed = (1..=MAX_PARTITIONS as i64).contains(&partitions);
    ensure!(allowed, NDX_STATUS_BAD_PARAMS, "numPartitions = {partitions} is not in [1, {MAX_PARTITIONS}]");
    Ok(partitions as usize)
}

/// The shape of a partition that gets `count` rows.
pub fn shape<'a>(x: &Shape<'a>, ids: &Shape, count: i64, arena: &'a Arena) -> Result<Shape<'a>> {
    let rows = Rows::under(x, ids)?;
    ensure!(
        (0..=rows.count as i64).contains(&count),
        NDX_STATUS_BAD_PARAMS,
        "count = {count} is not in [0, {}]",
        rows.count
    );
    rows.with_count(count as usize).shape(arena)
}

/// Consecutive ids that one task handles.
#[derive(Default)]
struct Chunk<'a> {
    rows: Range<usize>,
    /// For each partition, how many of the rows go there, and later where the first of them goes.
    counts: &'a mut [usize],
    /// For each dense partition, where the next row goes, and where the next chunk's rows begin.
    cursors: &'a mut [Address],
    ends: &'a [Address],
    /// What takes the place of those where the output is too large for the caches.
    outlets: &'a mut [Outlet],
    bad_batch: Option<Range<usize>>,
}

/// Checks and counts the ids, in as many chunks as `work` bytes call for.
fn count_chunks<'a>(ids: &Integers, partitions: usize, work: usize, arena: &'a Arena) -> Result<&'a mut [Chunk<'a>]> {
    let threads = pool::threads_for(work);
    let chunks = if threads == 1 { 1 } else { (2 * threads).min(ids.len() / partitions / 4).max(1) };
    let length = ids.len().div_ceil(chunks);
    let chunks = arena.try_slice(chunks, |index| {
        let rows = (index * length).min(ids.len())..((index + 1) * length).min(ids.len());
        Ok(Chunk { rows, counts: arena.unshared_slice(partitions, |_| 0)?, ..Chunk::default() })
    })?;
    pool::for_each_mut(chunks, ids.len().saturating_mul(16), |chunk| {
        let mut batches = chunk.rows.clone().step_by(BATCH).map(|start| start..chunk.rows.end.min(start + BATCH));
        chunk.bad_batch = batches.find(|batch| {
            // Counting checks the ids, but only after wide ones have wrapped.
            let wraps = !ids.is_narrow() && !ids.are_below(batch.clone(), partitions);
            wraps || !ids.with(batch.clone(), |batch| deal::count(batch, chunk.counts))
        });
    });
    match chunks.iter().find_map(|chunk| chunk.bad_batch.clone()) {
        Some(batch) => Err(ids.outside(batch, 0..partitions as i64)),
        None => Ok(chunks),
    }
}

/// How many rows each partition gets.
pub fn counts<'a>(ids: &View<'a>, partitions: usize, arena: &'a Arena) -> Result<&'a [usize]> {
    let chunks = count_chunks(&Integers::new(ids, arena)?, partitions, ids.len.saturating_mul(16), arena)?;
    let (first, others) = chunks.split_first_mut().expect("there is a chunk");
    for chunk in others {
        first.counts.iter_mut().zip(&*chunk.counts).for_each(|(total, count)| *total += count);
    }
    Ok(first.counts)
}

pub fn partition(call: &Call) -> Result {
    let (x, arena, partitions) = (call.input(0), call.arena, check_count(call.outputs.len() as i64)?);
    let rows = Rows::under(x, call.input(1))?;
    let capacities = arena.try_slice(partitions, |index| {
        rows.count_in(call.output(index)).map_err(|fault| fault.within(format_args!("z[{index}]")))
    })?;
    if call.check_only {
        return Ok(());
    }
    let (ids, work) =
        (Integers::new(call.input(1), arena)?, rows.count.saturating_mul(rows.bytes().saturating_add(16)));
    let chunks = count_chunks(&ids, partitions, work, arena)?;
    for (index, &capacity) in capacities.iter().enumerate() {
        let count =
            chunks.iter_mut().fold(0, |before, chunk| before + std::mem::replace(&mut chunk.counts[index], before));
        ensure!(count == capacity, NDX_STATUS_BAD_SHAPE, "z[{index}] has {capacity} rows, but {count} ids are {index}");
    }
    if x.len == 0 {
        return Ok(());
    }
    let source = Linear::new(x, arena)?;
    let targets = &*arena.try_slice(partitions, |index| Linear::new(call.output(index), arena))?;
    if rows.bytes() > TILE / 4 || targets.iter().any(|z| z.dense_at(0).is_none()) {
        pool::for_each_mut(chunks, work, |chunk| chunk.copy_row_by_row(&ids, &source, rows.width, targets));
        return Ok(());
    }
    let address = |index: usize, row: usize| targets[index].data + row * rows.bytes();
    let outlet_bytes = deal::outlet_bytes(rows.bytes(), partitions).filter(|_| bypass::pays(x.len * x.dtype.size()));
    for at in 0..chunks.len() {
        let first = |index: usize| address(index, chunks[at].counts[index]);
        if let Some(bytes) = outlet_bytes {
            let buffers = arena.lines(partitions * bytes)?;
            chunks[at].outlets =
                arena.unshared_slice(partitions, |index| Outlet::new(first(index), buffers + index * bytes))?;
            continue;
        }
        chunks[at].cursors = arena.unshared_slice(partitions, first)?;
        let ends = chunks.get(at + 1).map_or(&*capacities, |next| next.counts);
        chunks[at].ends = arena.slice(partitions, |index| address(index, ends[index]))?;
    }
    pool::for_each_mut(chunks, work, |chunk| chunk.deal(&ids, &source, &rows));
    Ok(())
}

impl Chunk<'_> {
    /// For short rows and dense outputs.
    fn deal(&mut self, ids: &Integers, x: &Linear, rows: &Rows) {
        let mut tile = Tile::EMPTY;
        let batch = if x.plain_at(0).is_some() { BATCH } else { BATCH.min(TILE / rows.bytes()) };
        for start in self.rows.clone().step_by(batch) {
            // SAFETY: the ids were checked and counted, so the cursors have room, and no other chunk writes there.
            ids.with(start..self.rows.end.min(start + batch), |ids| unsafe {
                let run = x.read(start * rows.width, ids.len() * rows.width, Tile::address(&mut tile));
                match self.outlets {
                    [] => deal::deal(ids, run, rows.bytes(), self.cursors, self.ends),
                    _ => deal::deal_uncached(ids, run, rows.bytes(), self.outlets),
                }
            });
        }
        if !self.outlets.is_empty() {
            // SAFETY: as above, and the fence follows.
            self.outlets.iter().for_each(|outlet| unsafe { outlet.close() });
            bypass::fence();
        }
    }

    fn copy_row_by_row(&mut self, ids: &Integers, x: &Linear, width: usize, targets: &[Linear]) {
        ids.for_each_batch(self.rows.clone(), |start, ids: &[i32]| {
            for (row, &id) in (start..).zip(ids) {
                let next = &mut self.counts[id as usize];
                // SAFETY: as in `deal`.
                unsafe { x.copy_to(row * width, width, &targets[id as usize], *next * width) };
                *next += 1;
            }
        });
    }
}
