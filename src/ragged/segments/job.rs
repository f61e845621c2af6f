//! Reduces segments of rows.
//!
//! The rows are cut into *parts* and the columns into *panels*, by shape alone, so results do not depend on the
//! threads. A task folds the short segments of one part many at a time, and long ones piece by piece. Segments that
//! cross parts leave partial states, which are merged at the end.

use std::ops::Range;

use super::Source;
use crate::array::{Address, Arena, Axes, Offsets, View};
use crate::engine::block::{self, CACHED_BYTES, Cascade, MAX_ROWS};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile, pool};
use crate::error::Result;
use crate::kernels::fold::{self, Block, Gather, LOOKAHEAD, Picks, Reducer, States};
use crate::kernels::line::LINE;
use crate::kernels::{Params, cast, copy};
use crate::ops::SegmentReducer;
use crate::ragged::integers::{BATCH, Integers};
use crate::ragged::rows::Rows;

const MAX_TASKS: usize = 64;
const PART_BYTES: usize = 128 << 10;
/// The most segments that are folded in one call.
const MAX_GROUPS: usize = 256;

/// What an empty segment gives.
#[derive(Clone, Copy)]
pub enum Empty {
    Identity,
    /// The first parameter, as the reducer's one plane.
    State(Params),
}

impl Empty {
    pub fn zero() -> Self {
        Self::State(Params::default())
    }
}

/// The rows to be reduced, and the kernels that suit them.
pub struct Table<'a> {
    x: Linear<'a>,
    width: usize,
    /// Where the kernels can read the rows in place.
    in_place: Option<fold::Source>,
    weights: Option<Linear<'a>>,
    reducer: &'static Reducer,
    gather: Gather,
}

impl<'a> Table<'a> {
    pub fn new(
        x: &View<'a>,
        rows: Rows,
        reducer: SegmentReducer,
        weights: Option<&View>,
        arena: &'a Arena,
    ) -> Result<Self> {
        let (reducer, gather) = reducer.kernels(x.dtype, weights.is_some())?;
        let leading = Axes::all(x.rank().saturating_sub(rows.extents.len()));
        let pitch = Offsets::new(x, leading, arena)?.spacing();
        let usable = x.select(leading.complement(x.rank()), arena)?.dense && x.dtype.signed() == reducer.input.signed();
        let in_place = pitch.filter(|_| usable).map(|pitch| fold::Source {
            start: x.data,
            end: x.span().end,
            group: 0,
            row: pitch.wrapping_mul(x.dtype.size() as isize),
        });
        let weights = weights.map(|weights| Linear::new(weights, arena)).transpose()?;
        Ok(Self { x: Linear::new(x, arena)?, width: rows.width, in_place, weights, reducer, gather })
    }
}

/// What one task leaves for the end.
struct Task {
    rows: Range<usize>,
    columns: Range<usize>,
    /// The first segment, if it began in an earlier part and ends in this one.
    head: Option<usize>,
    /// Whether the last rows belong to a segment that goes on.
    has_tail: bool,
    /// The states of the head, then of the tail.
    partials: [States; 2],
}

pub struct Job<'a> {
    table: Table<'a>,
    indices: Option<Integers<'a>>,
    source: Source<'a>,
    empty: Empty,
    z: Linear<'a>,
    /// By panel, then by part.
    tasks: &'a mut [Task],
    /// The most rows in one call of a kernel, and in one segment that shares the call with others.
    block_rows: usize,
    short_rows: usize,
    /// The rows of a long segment that are folded at once.
    piece_rows: usize,
    work: usize,
}

impl<'a> Job<'a> {
    pub fn new(
        table: Table<'a>,
        indices: Option<Integers<'a>>,
        source: Source<'a>,
        empty: Empty,
        z: &View,
        arena: &'a Arena,
    ) -> Result<Self> {
        let (reducer, rows) = (table.reducer, source.rows());
        let most_lanes = if table.in_place.is_some() { block::capacity(reducer).min(TILE / 8) } else { TILE / 8 / 8 };
        let (lanes, panels) =
            (table.width.clamp(1, most_lanes), if z.len == 0 { 0 } else { table.width.div_ceil(most_lanes) });
        let row_bytes = lanes * reducer.lane_size;
        let block_rows = match (table.in_place, indices) {
            (None, _) => (TILE / 8 / lanes).min(BATCH - LOOKAHEAD),
            (Some(_), Some(_)) => BATCH - LOOKAHEAD,
            (Some(_), None) => usize::MAX,
        };
        let packed =
            indices.is_none() && table.in_place.is_none_or(|x| x.row == (lanes * reducer.input.size()) as isize);
        let most_rows = if packed { block::max_packed_rows(reducer, lanes) } else { MAX_ROWS };
        let piece_rows = (2 * CACHED_BYTES / row_bytes).clamp(16, most_rows).min(block_rows);
        // Narrow rows fill a vector only side by side, which is done for one segment at a time.
        let short_rows = if packed && lanes > 1 {
            piece_rows.min(if 2 * row_bytes <= LINE { 96 } else { MAX_ROWS })
        } else {
            piece_rows
        };

        let row_work = (row_bytes + 16) * reducer.planes;
        let parts = (MAX_TASKS / panels.max(1)).min(rows / (PART_BYTES / row_work).max(32)).max(1);
        let pitch = if parts > 1 { row_bytes.next_multiple_of(LINE) } else { 0 };
        let tasks = arena.try_slice(panels * parts, |index| {
            let (first, length, column) = (index % parts, rows.div_ceil(parts), index / parts * lanes);
            let partials = States { start: arena.bytes(2 * pitch * reducer.planes)?, pitch };
            Ok(Task {
                rows: (first * length).min(rows)..((first + 1) * length).min(rows),
                columns: column..table.width.min(column + lanes),
                head: None,
                has_tail: false,
                partials: [partials, partials.skip(pitch * reducer.planes)],
            })
        })?;
        let work = rows.saturating_add(source.count()).saturating_mul(row_work * panels);
        Ok(Self {
            table,
            indices,
            source,
            empty,
            z: Linear::new(z, arena)?,
            tasks,
            block_rows,
            short_rows,
            piece_rows,
            work,
        })
    }

    pub fn run(mut self) {
        let (tasks, reducer) = (std::mem::take(&mut self.tasks), self.table.reducer);
        pool::for_each_mut(tasks, self.work, |task| {
            Cascade::with(reducer, |cascade| Worker::run(&self, task, cascade))
        });
        Cascade::with(reducer, |cascade| {
            for task in tasks {
                if let Some(segment) = task.head {
                    // SAFETY: the task left a state for each column there.
                    unsafe { cascade.push_copy(task.partials[0], task.columns.len()) };
                    self.write(cascade.total(), segment..segment + 1, &task.columns);
                    cascade.restart();
                }
                if task.has_tail {
                    // SAFETY: as above.
                    unsafe { cascade.push_copy(task.partials[1], task.columns.len()) };
                }
            }
        });
    }

    /// Folds the groups that `bounds` delimit, over at most `block_rows` rows.
    #[inline(never)]
    fn fold(&self, bounds: &mut [usize], columns: &Range<usize>, states: States) {
        let (table, groups, lanes) = (&self.table, bounds.len() - 1, columns.len());
        let (rows, size) = (bounds[0]..bounds[groups], table.reducer.input.size());
        bounds.iter_mut().for_each(|bound| *bound -= rows.start);
        let (mut packed, mut picks, mut weights) = (Tile::EMPTY, Tile::EMPTY, Tile::EMPTY);
        let [packed, picks, weights] = [&mut packed, &mut picks, &mut weights].map(Tile::address);
        let params = &Params::default();
        let (bounds, none) = (if groups == 1 { &[][..] } else { &*bounds }, fold::Source::NONE);
        let mut block = Block {
            x: none,
            y: none,
            groups,
            rows: rows.len(),
            lanes,
            position: 0,
            position_step: 0,
            ahead: 0,
            bounds,
            params,
        };
        // SAFETY: the source covers the rows and the indices were checked. `block_rows` keeps the picks, the weights
        // and any packed rows within a tile, and the caller keeps the states within one.
        unsafe {
            let picks = self.indices.map(|indices| indices.load_picks(rows.clone(), picks));
            block.x = match table.in_place {
                Some(x) => fold::Source {
                    start: (x.start + columns.start * size).step(if picks.is_some() { 0 } else { rows.start }, x.row),
                    ..x
                },
                None => self.pack(rows.clone(), picks, columns, packed),
            };
            block.ahead = block::prefetch_distance(&block.x, rows.len().div_ceil(groups));
            if let Some(all) = &table.weights {
                block.y.start = all.read_as(table.reducer.output, rows.start, rows.len(), weights);
            }
            match picks {
                Some(picks) => (table.gather)(&block, Picks(picks), states),
                None => block::fold(table.reducer, &block, states),
            }
        }
    }

    /// Copies rows into a tile as the kernels' dtype, and points any picks at the copies.
    unsafe fn pack(
        &self,
        rows: Range<usize>,
        picks: Option<*mut usize>,
        columns: &Range<usize>,
        tile: Address,
    ) -> fold::Source {
        let Table { x, width, reducer, .. } = self.table;
        let pitch = columns.len() * reducer.input.size();
        let run = if picks.is_none() && columns.len() == width { rows.len().max(1) } else { 1 };
        for (index, row) in rows.clone().enumerate().step_by(run) {
            // SAFETY: passed on from the caller.
            unsafe {
                let (row, to) = (picks.map_or(row, |picks| picks.add(index).replace(index)), tile + index * pitch);
                let from = x.read_as(reducer.input, row * width + columns.start, run * columns.len(), to);
                if from != to {
                    copy::bytes(from, to, run * pitch);
                }
            }
        }
        fold::Source { start: tile, end: tile + TILE + LINE, group: 0, row: pitch as isize }
    }

    /// Finishes the states of consecutive segments into z.
    #[inline(never)]
    fn write(&self, states: States, segments: Range<usize>, columns: &Range<usize>) {
        let (Table { reducer, width, .. }, z, lanes) = (&self.table, &self.z, columns.len());
        let (mut results, mut narrowed) = (Tile::EMPTY, Tile::EMPTY);
        let run = if lanes == *width { segments.len() } else { 1 };
        for (index, segment) in segments.enumerate().step_by(run) {
            let (start, len) = (segment * width + columns.start, run * lanes);
            let (states, target) = (
                states.skip(index * lanes * reducer.lane_size),
                z.dense_at(start).unwrap_or(Tile::address(&mut narrowed)),
            );
            // SAFETY: the results fit a tile, and each segment's columns are written by one task.
            unsafe {
                if reducer.output.signed() == z.dtype.signed() {
                    (reducer.finish)(states, len, 0, &Params::default(), target);
                } else {
                    let results = Tile::address(&mut results);
                    (reducer.finish)(states, len, 0, &Params::default(), results);
                    cast::run(&cast::mapper(reducer.output, z.dtype), results, target, len);
                }
                z.write(start, len, target);
            }
        }
    }
}

/// Collects the segments of one task as they close.
struct Worker<'a> {
    job: &'a Job<'a>,
    task: &'a mut Task,
    cascade: &'a mut Cascade,
    /// Of the short segments that are waiting, starting with segment `first`.
    bounds: [usize; MAX_GROUPS + 1],
    waiting: usize,
    first: usize,
}

impl Worker<'_> {
    fn run(job: &Job, task: &mut Task, cascade: &mut Cascade) {
        let rows = task.rows.clone();
        if rows.is_empty() && rows.start > 0 {
            return;
        }
        let (first, mut continued) = job.source.first_at(rows.start);
        let most = (block::capacity(job.table.reducer).min(TILE / 8) / task.columns.len()).min(MAX_GROUPS);
        let mut worker = Worker { job, task, cascade, bounds: [rows.start; MAX_GROUPS + 1], waiting: 0, first };
        job.source.for_each_end(
            rows.clone(),
            #[inline(always)]
            |end| {
                if end - worker.bounds[worker.waiting] > job.short_rows || continued {
                    return worker.close_alone(end, std::mem::take(&mut continued));
                }
                if worker.waiting == most || end - worker.bounds[0] > job.block_rows {
                    worker.flush();
                }
                worker.waiting += 1;
                worker.bounds[worker.waiting] = end;
            },
        );
        worker.flush();
        if worker.bounds[0] < rows.end {
            let states = worker.fold_long(rows.end);
            worker.task.has_tail = true;
            worker.keep(states, 1);
        }
    }

    #[inline(never)]
    fn flush(&mut self) {
        let (count, lanes, size) =
            (std::mem::take(&mut self.waiting), self.task.columns.len(), self.job.table.reducer.lane_size);
        if count == 0 {
            return;
        }
        let (end, states) = (self.bounds[count], self.cascade.fresh());
        self.job.fold(&mut self.bounds[..=count], &self.task.columns, states);
        if let Empty::State(state) = &self.job.empty {
            for group in (0..count).filter(|&group| self.bounds[group] == self.bounds[group + 1]) {
                for lane in group * lanes..(group + 1) * lanes {
                    // SAFETY: this state was just written, and the parameters start with one of its size.
                    unsafe { copy::bytes(Address::of(state), states.start + lane * size, size) };
                }
            }
        }
        self.job.write(states, self.first..self.first + count, &self.task.columns);
        (self.first, self.bounds[0]) = (self.first + count, end);
    }

    #[inline(never)]
    fn close_alone(&mut self, end: usize, continued: bool) {
        self.flush();
        let states = self.fold_long(end);
        if continued {
            self.task.head = Some(self.first);
            self.keep(states, 0);
        } else {
            self.job.write(states, self.first..self.first + 1, &self.task.columns);
        }
        (self.first, self.bounds[0]) = (self.first + 1, end);
    }

    fn fold_long(&mut self, end: usize) -> States {
        self.cascade.restart();
        for start in (self.bounds[0]..end).step_by(self.job.piece_rows) {
            self.job.fold(&mut [start, end.min(start + self.job.piece_rows)], &self.task.columns, self.cascade.fresh());
            // SAFETY: a state for each column was just written there.
            unsafe { self.cascade.push(self.task.columns.len()) };
        }
        self.cascade.total()
    }

    fn keep(&self, states: States, which: usize) {
        // SAFETY: segments cross parts only where there are several, and then the partials have room for a panel.
        unsafe {
            block::copy_states(self.job.table.reducer, states, self.task.partials[which], self.task.columns.len())
        }
    }
}
