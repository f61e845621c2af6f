//! Unsorted segments of narrow rows, which cost less to combine into a table than to sort.
//!
//! Each part of the rows has a table of 64-bit values to itself, so sums stay accurate and independent of the threads.

use crate::array::{Address, Arena, DType, Shape, View};
use crate::engine::linear::Linear;
use crate::engine::{self, TILE, Tile, pool};
use crate::error::Result;
use crate::kernels::number::Number;
use crate::kernels::{copy, scatter};
use crate::ops::SegmentReducer;
use crate::ragged::integers::Integers;
use crate::ragged::rows::Rows;

/// Wider rows come this way only if the table is far smaller than x.
const NARROW: usize = 8;
const MAX_WIDTH: usize = 16;
const MAX_PARTS: usize = 16;
const PART_ELEMENTS: usize = 32 << 10;

pub struct Scatter<'a> {
    pub x: &'a View<'a>,
    pub rows: Rows<'a>,
    /// All below `segments`.
    pub ids: Integers<'a>,
    pub segments: usize,
    pub reducer: SegmentReducer,
    pub arena: &'a Arena,
}

impl Scatter<'_> {
    /// Writes z and returns true, unless the rows or the reducer do not suit this way.
    pub fn run(&self, z: &View) -> Result<bool> {
        let Rows { count, width, .. } = self.rows;
        match self.x.dtype {
            _ if width > MAX_WIDTH || self.segments > if width <= NARROW { 2 * count } else { count / 8 } => Ok(false),
            dtype if dtype.is_float() => self.run_as::<f64>(z),
            DType::U64 => self.run_as::<u64>(z),
            _ => self.run_as::<i64>(z),
        }
    }

    fn run_as<T: Number>(&self, z: &View) -> Result<bool> {
        let is_nan = |value: T| value.partial_cmp(&value).is_none();
        match self.reducer {
            SegmentReducer::Sum => self.combine(T::from(false), T::plus, z),
            SegmentReducer::Prod => self.combine(T::from(true), T::times, z),
            SegmentReducer::Max => self.combine(T::LOWEST, |a, b| if (a < b) | is_nan(b) { b } else { a }, z),
            SegmentReducer::Min => self.combine(T::HIGHEST, |a, b| if (a > b) | is_nan(b) { b } else { a }, z),
            _ => return Ok(false),
        }?;
        Ok(true)
    }

    fn combine<T: Number>(&self, identity: T, combine: impl Fn(T, T) -> T + Sync + Copy, z: &View) -> Result {
        let (Rows { count, width, .. }, arena, x) = (self.rows, self.arena, Linear::new(self.x, self.arena)?);
        let (ids, pitch) = (self.ids, if width <= 2 { width } else { width.next_multiple_of(scatter::ABREAST) });
        let parts = pool::even_parts((count / (PART_ELEMENTS / width).max(16 * self.segments)).min(MAX_PARTS));
        let length = count.div_ceil(parts);
        // One more row takes in the rows that are dropped.
        let tables = arena.try_slice(count.div_ceil(length), |part| {
            Ok((
                part * length..count.min((part + 1) * length),
                arena.unshared_slice((self.segments + 1) * pitch, |_| identity)?,
            ))
        })?;
        pool::for_each_mut(tables, count.saturating_mul(32 * width), |(rows, table)| {
            let (mut tile, batch) = (Tile::EMPTY, TILE / 8 / width);
            let tile = Tile::address(&mut tile);
            for start in rows.clone().step_by(batch) {
                let batch = start..rows.end.min(start + batch);
                let len = batch.len() * width;
                // SAFETY: there is a row for each id, and a tile holds a batch of them with a line to spare.
                let values = unsafe {
                    let mut run = x.read_as(T::DTYPE, start * width, len, tile);
                    if pitch > width {
                        if run != tile {
                            copy::bytes(std::mem::replace(&mut run, tile), tile, len * size_of::<T>());
                        }
                        tile.cast::<T>().add(len).cast::<[T; scatter::ABREAST]>().write([identity; _]);
                    }
                    std::slice::from_raw_parts(run.cast(), len + pitch - width)
                };
                match ids.is_narrow() {
                    true => {
                        ids.with(batch, |ids: &[i32]| scatter::accumulate(ids, values, [width, pitch], table, combine))
                    }
                    false => {
                        ids.with(batch, |ids: &[i64]| scatter::accumulate(ids, values, [width, pitch], table, combine))
                    }
                }
            }
        });
        let ((_, total), others) = tables.split_first_mut().expect("there are rows");
        for (_, table) in others {
            total.iter_mut().zip(&**table).for_each(|(total, &value)| *total = combine(*total, value));
        }
        for segment in (1..self.segments).filter(|_| pitch > width) {
            total.copy_within(segment * pitch..segment * pitch + width, segment * width);
        }
        let total = &mut total[..z.len];
        if let Some(fill) = self.reducer.finite_identity(self.x.dtype).filter(|_| total.contains(&identity)) {
            let seen = arena.slice(self.segments, |_| false)?;
            ids.for_each_batch(0..count, |_, ids: &[i64]| {
                ids.iter().filter(|&&id| id >= 0).for_each(|&id| seen[id as usize] = true);
            });
            total.chunks_mut(width).zip(&*seen).filter(|(_, seen)| !**seen).for_each(|(row, _)| row.fill(fill));
        }
        let results =
            View { shape: Shape::c_order("z", T::DTYPE, z.extents, arena)?, data: Address::of(total.as_ptr()) };
        engine::assign(&results, z, arena)
    }
}
