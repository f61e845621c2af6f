//! Reduces segments of rows.
//!
//! The rows are cut into *parts* and the columns into *panels*, by shape alone, so results do not depend on the
//! threads. A task folds the short segments of one part many at a time, and long ones piece by piece. Segments that
//! cross parts leave partial states, which are merged at the end.

use std::ops::Range;

use super::Source;
use super::table::{Limits, Table};
use crate::array::{Address, Arena, View};
use crate::engine::block::{self, Cascade};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile, pool};
use crate::error::Result;
use crate::kernels::fold::States;
use crate::kernels::line::LINE;
use crate::kernels::{Params, cast, copy};

const MAX_TASKS: usize = 64;
const PART_BYTES: usize = 192 << 10;

/// What an empty segment gives.
#[derive(Clone, Copy)]
pub enum Empty {
    Identity,
    /// The first parameter, as the reducer's one plane.
    State(Params),
}

impl Empty {
    pub fn zero() -> Self {
        Self::State(Params::NONE)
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
    source: Source<'a>,
    empty: Empty,
    z: Linear<'a>,
    /// By panel, then by part.
    tasks: &'a mut [Task],
    work: usize,
}

impl<'a> Job<'a> {
    pub fn new(table: Table<'a>, source: Source<'a>, empty: Empty, z: &View, arena: &'a Arena) -> Result<Self> {
        let (reducer, rows) = (table.reducer, source.rows());
        let lanes = table.width.clamp(1, table.most_lanes());
        let (panels, row_bytes) = (if z.len == 0 { 0 } else { table.width.div_ceil(lanes) }, lanes * reducer.lane_size);
        let row_work = (row_bytes + 16) * reducer.planes;
        let parts = pool::even_parts((MAX_TASKS / panels.max(1)).min(rows / (PART_BYTES / row_work).max(32)));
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
        Ok(Self { table, source, empty, z: Linear::new(z, arena)?, tasks, work })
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
                    self.finish(cascade.total(), segment..segment + 1, &task.columns);
                    cascade.restart();
                }
                if task.has_tail {
                    // SAFETY: as above.
                    unsafe { cascade.push_copy(task.partials[1], task.columns.len()) };
                }
            }
        });
    }

    /// Finishes the states of consecutive segments into z.
    #[inline(never)]
    fn finish(&self, states: States, segments: Range<usize>, columns: &Range<usize>) {
        let (reducer, len, mut tile) = (self.table.reducer, segments.len() * columns.len(), Tile::EMPTY);
        let is_run = reducer.output.has_bits_of(self.z.dtype) && len == segments.len() * self.table.width;
        let direct = self.z.dense_at(segments.start * self.table.width).filter(|_| is_run);
        let results = direct.unwrap_or(Tile::address(&mut tile));
        // SAFETY: the results fit a tile, and each segment's columns are written by one task.
        unsafe { (reducer.finish)(states, len, 0, &Params::NONE, results) };
        self.write(results, segments, columns);
    }

    /// Converts the packed results of consecutive segments into z, unless they are there already.
    #[inline(never)]
    fn write(&self, results: Address, segments: Range<usize>, columns: &Range<usize>) {
        let (Table { reducer, width, .. }, z, lanes, mut tile) = (&self.table, &self.z, columns.len(), Tile::EMPTY);
        let run = if lanes == *width { segments.len() } else { 1 };
        for (index, segment) in segments.enumerate().step_by(run) {
            let (start, len) = (segment * width + columns.start, run * lanes);
            let mut from = results + index * lanes * reducer.output.size();
            // SAFETY: as in `finish`.
            unsafe {
                if !reducer.output.has_bits_of(z.dtype) {
                    let to = z.dense_at(start).unwrap_or(Tile::address(&mut tile));
                    cast::run(&cast::mapper(reducer.output, z.dtype), std::mem::replace(&mut from, to), to, len);
                }
                z.write(start, len, from);
            }
        }
    }
}

/// How many of the first segments have at most `short` rows each.
fn leading_short(bounds: &[usize], short: usize) -> usize {
    let mut count = 0;
    // Sixteen that are short together are short one by one.
    while let Some(step) =
        [16, 1].into_iter().find(|step| bounds.get(count + step).is_some_and(|end| end - bounds[count] <= short))
    {
        count += step;
    }
    count
}

/// Runs one task.
struct Worker<'a> {
    job: &'a Job<'a>,
    task: &'a mut Task,
    cascade: &'a mut Cascade,
    limits: Limits,
    /// The next segment.
    segment: usize,
}

impl Worker<'_> {
    fn run(job: &Job, task: &mut Task, cascade: &mut Cascade) {
        let (rows, lanes) = (task.rows.clone(), task.columns.len());
        if rows.is_empty() && rows.start > 0 {
            return;
        }
        let ((segment, start), limits) = (job.source.first_at(rows.start), job.table.limits(lanes));
        let direct = job.z.dense_at(0).is_some() && job.table.writes_results(lanes, job.z.dtype);
        let most = if direct { usize::MAX } else { block::capacity(job.table.reducer).min(TILE / 8) / lanes };
        let (mut worker, mut continued) = (Worker { job, task, cascade, limits, segment }, start < rows.start);
        let closed = job.source.for_each_bounds(rows.clone(), (segment, start), |mut bounds| {
            while let [start, end, ..] = *bounds {
                let fitting = bounds.partition_point(|&bound| bound - start <= limits.together) - 1;
                match if continued { 0 } else { leading_short(&bounds[..=fitting.min(most)], limits.short) } {
                    0 => worker.close_alone(start..end, std::mem::take(&mut continued)),
                    count => {
                        worker.close_together(&bounds[..=count], direct);
                        bounds = &bounds[count - 1..];
                    }
                }
                bounds = &bounds[1..];
            }
        });
        if closed < rows.end {
            let states = worker.fold_long(closed..rows.end);
            worker.task.has_tail = true;
            worker.keep(states, 1);
        }
    }

    /// Folds short segments, which have their results written by the kernel if they are `direct`.
    fn close_together(&mut self, bounds: &[usize], direct: bool) {
        let (Job { table, z, empty, .. }, columns, fresh) = (self.job, &self.task.columns, self.cascade.fresh());
        let (segments, size) = (self.segment..self.segment + bounds.len() - 1, table.reducer.lane_size);
        let (states, pitch) = match z.dense_at(segments.start * table.width + columns.start) {
            Some(start) if direct => (States { start, ..fresh }, table.width),
            _ => (fresh, columns.len()),
        };
        // SAFETY: the source covers the rows, the caller kept to the limits, and these results fall to this task.
        unsafe { table.fold(bounds, columns, states, pitch) };
        if let Empty::State(state) = empty {
            for (group, _) in bounds.array_windows().enumerate().filter(|(_, [start, end])| start == end) {
                for lane in group * pitch..group * pitch + columns.len() {
                    // SAFETY: this state was just written, and the parameters start with one of its size.
                    unsafe { copy::bytes(Address::of(state), states.start + lane * size, size) };
                }
            }
        }
        self.segment = segments.end;
        match table.gives_results(columns.len()) {
            true if direct => {}
            true => self.job.write(states.start, segments, columns),
            false => self.job.finish(states, segments, columns),
        }
    }

    fn close_alone(&mut self, rows: Range<usize>, continued: bool) {
        let states = self.fold_long(rows);
        if continued {
            self.task.head = Some(self.segment);
            self.keep(states, 0);
        } else {
            self.job.finish(states, self.segment..self.segment + 1, &self.task.columns);
        }
        self.segment += 1;
    }

    fn fold_long(&mut self, rows: Range<usize>) -> States {
        self.cascade.restart();
        for start in rows.clone().step_by(self.limits.piece) {
            let piece = start..rows.end.min(start + self.limits.piece);
            // SAFETY: the source covers the rows, and a state for each column is written before it is pushed.
            unsafe {
                self.job.table.fold_piece(piece, &self.task.columns, self.cascade.fresh());
                self.cascade.push(self.task.columns.len());
            }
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
