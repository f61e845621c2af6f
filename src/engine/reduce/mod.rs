//! Reduction passes.

mod layout;

use std::ops::Range;
use std::sync::atomic::{AtomicUsize, Ordering::Relaxed};

use arrayvec::ArrayVec;

pub use self::layout::is_hindered_by;
use self::layout::{Direction, LARGE_TILE, Layout};
use super::block::{self, Cascade};
use super::chain::{self, Chain, Operand, Stage, TILE, Tiles};
use super::nest::{self, Walk, Window};
use super::pool;
use crate::array::{Address, Arena, Axes, View};
use crate::error::Result;
use crate::kernels::Params;
use crate::kernels::fold::{Block, Reducer, Source, States};
use crate::kernels::line::LINE;
use crate::ops::Absorb;

/// Few outputs are split into parts, to make up to this many tasks.
const MAX_PARTS: usize = 256;
/// The least work in a part.
const PART_BYTES: usize = 128 << 10;
/// Few, as the cascade needs stack too.
const OPERAND_TILES: usize = 2;
const UNSETTLED: usize = usize::MAX;

/// The reduction of a program, and the stages that follow it.
#[derive(Clone, Copy)]
pub struct Reduction<'a> {
    pub reducer: &'static Reducer,
    pub y: Option<&'a Operand<'a>>,
    pub params: Params,
    pub axes: Axes,
    /// Elements that go into each result.
    pub count: usize,
    pub after: &'a [Stage<'a>],
    pub absorb: Option<Absorb>,
}

impl<'a> Reduction<'a> {
    /// The reduction that also does all the stages before it, and so needs no tile, if there is one.
    /// Not for short runs with a broadcast operand, which would have to be transposed with them.
    fn absorbing(self, x: &View, before: &[Stage<'a>]) -> Option<Self> {
        let (first @ Stage { operand: y, .. }, 1..=2) = (before.first()?, before.len()) else { return None };
        let steps: ArrayVec<_, 2> = before.iter().map(|stage| stage.mapper.basic).collect::<Option<_>>()?;
        let has_short_runs = self.count < 64 && self.axes.contains(x.rank().checked_sub(1)?);
        let suits = !has_short_runs || y.is_none_or(|y| y.view.len == x.len);
        let reducer = self.absorb?(&steps, first.mapper.input).filter(|_| suits)?;
        Some(Self { reducer, y: *y, ..self })
    }
}

/// `z = after(reduce(before(x)))`. z has the rank of x, with the reduced axes as units.
///
/// The outputs are cut into *panels*, and the elements that reduce into a panel into *blocks*. If there are few
/// panels, the blocks of each are grouped into *parts*. All of that depends on the shapes alone, so the order of
/// every addition does too, and threads only decide who does which task.
pub struct Reduce<'a> {
    x: Folded<'a>,
    before: Chain<'a>,
    y: Option<Folded<'a>>,
    reduction: Reduction<'a>,
    after: Chain<'a>,
    z: Walk<'a>,
    layout: Layout<'a>,
    blocks: usize,
    parts: usize,
    /// The states of every part of every panel.
    partials: States,
    /// Whether a state can be known to be final. Positions allow that only if the blocks come in their order.
    settles: bool,
    /// For each panel that has parts, the first whose state was final, or else `UNSETTLED`.
    settled: &'a [AtomicUsize],
    pub work: usize,
}

/// An operand of the fold.
struct Folded<'a> {
    walk: Walk<'a>,
    /// The end of its span, if it may be read in place.
    end: Option<Address>,
}

impl<'a> Reduce<'a> {
    pub fn new(
        x: View<'a>,
        before: &'a [Stage<'a>],
        reduction: Reduction<'a>,
        z: View<'a>,
        arena: &'a Arena,
    ) -> Result<Self> {
        let (before, reduction) = reduction.absorbing(&x, before).map_or((before, reduction), |whole| (&[][..], whole));
        let layout = Layout::new(&x, before, &reduction, &z, arena)?;
        let (kept, reduced) = layout.loops.split_at(layout.kept);
        let (panels, blocks, reducer) = (nest::window_count(kept), nest::window_count(reduced), reduction.reducer);
        let operands = 1 + usize::from(reduction.y.is_some());
        let read = if reduction.count == 0 { z.len } else { x.len / layout.repeats };
        let work = read.saturating_mul(reducer.lane_size * reducer.planes.min(3) * operands + chain::cost(before));
        let lanes: usize = kept.iter().map(|each| each.block).product();
        let (pitch, panel_work) = (lanes * reducer.lane_size, work / z.len * lanes);
        let part_work = PART_BYTES.max(64 * pitch * reducer.planes);
        let parts = pool::even_parts(
            (MAX_PARTS / panels).min(panel_work.saturating_add(part_work / 2) / part_work).min(blocks),
        );
        let split_panels = if parts > 1 { panels } else { 0 };
        // A line of its own for each part, so that threads do not share any.
        let pitch = pitch.next_multiple_of(LINE);
        let partials = States { start: arena.bytes(split_panels * parts * pitch * reducer.planes)?, pitch };
        let settles = !reducer.ordered || reduced.is_sorted_by(|outer, inner| outer.continues(inner));
        let settled = arena.slice(split_panels, |_| AtomicUsize::new(UNSETTLED))?;
        let (all, slots) = (layout.loops, layout.slots);
        let folded = |view: &View, as_is: bool| {
            Walk::new(view, all, slots, arena).map(|walk| {
                // A packed operand is never copied to a tile, so it must keep its own end.
                let in_place = as_is && (walk.packed || !(layout.packs || layout::is_short_and_repeated(view, &x)));
                Folded { walk, end: in_place.then(|| view.span().end) }
            })
        };
        let (x, y) =
            (folded(&x, before.is_empty())?, reduction.y.map(|y| folded(&y.view, y.cast.is_none())).transpose()?);
        let (before, after) = (
            Chain::new(Some(&x.walk), before, all, slots, OPERAND_TILES, arena)?,
            Chain::new(None, reduction.after, kept, slots, OPERAND_TILES, arena)?,
        );
        let z = Walk::new(&z, kept, slots, arena)?;
        Ok(Self { x, before, y, reduction, after, z, layout, blocks, parts, partials, settles, settled, work })
    }

    pub fn run(&self) {
        let panels = nest::window_count(&self.layout.loops[..self.layout.kept]);
        pool::share(panels * self.parts, self.work, |claims| {
            self.with_worker(|worker| claims.for_each(|task| worker.run_task(task)))
        });
        if self.parts > 1 {
            self.with_worker(|worker| (0..panels).for_each(|panel| worker.merge_parts(panel)));
        }
    }

    fn with_worker(&self, run: impl FnOnce(&mut Worker)) {
        let work = |tiles: &mut Tiles| {
            Cascade::with(self.reduction.reducer, |cascade| {
                let inputs = Window::new(self.layout.loops, self.layout.slots);
                let outputs = Window::new(&self.layout.loops[..self.layout.kept], self.layout.slots);
                run(&mut Worker { pass: self, tiles, cascade, inputs, outputs });
            });
        };
        match self.layout.tile {
            LARGE_TILE => Tiles::with::<0, LARGE_TILE>(work),
            _ => Tiles::with::<OPERAND_TILES, TILE>(work),
        }
    }

    fn partial(&self, task: usize) -> States {
        self.partials.skip(task * self.partials.pitch * self.reduction.reducer.planes)
    }
}

struct Worker<'a, 't> {
    pass: &'a Reduce<'a>,
    tiles: &'a mut Tiles<'t>,
    cascade: &'a mut Cascade,
    /// The current block.
    inputs: Window<'a>,
    /// The current panel.
    outputs: Window<'a>,
}

impl Worker<'_, '_> {
    fn run_task(&mut self, task: usize) {
        let Reduce { parts, blocks, .. } = *self.pass;
        let (panel, part) = if parts == 1 { (task, 0) } else { (task / parts, task % parts) };
        let settled = self.pass.settled.get(panel);
        let first_block =
            |part| if parts == 1 { part * blocks } else { (blocks as u128 * part as u128 / parts as u128) as usize };
        // A final state makes later parts needless, and earlier ones too unless positions matter.
        let needless_below = if self.pass.reduction.reducer.ordered { part } else { UNSETTLED };
        let is_needless = || settled.is_some_and(|first| first.load(Relaxed) < needless_below);
        let Some((states, is_final)) = self.fold_blocks(panel, first_block(part)..first_block(part + 1), is_needless)
        else {
            return;
        };
        let Some(first) = settled else { return self.finish(states) };
        // SAFETY: each task has a partial of its own, with room for a panel.
        unsafe { block::copy_states(self.pass.reduction.reducer, states, self.pass.partial(task), self.outputs.len()) };
        if is_final {
            first.fetch_min(part, Relaxed);
        }
    }

    /// The states of some blocks and whether they are final, or `None` once they are needless.
    fn fold_blocks(
        &mut self,
        panel: usize,
        blocks: Range<usize>,
        is_needless: impl Fn() -> bool,
    ) -> Option<(States, bool)> {
        let (layout, reduction) = (&self.pass.layout, &self.pass.reduction);
        self.inputs.seek(0..layout.kept, panel);
        self.outputs.seek(0..layout.kept, panel);
        self.cascade.restart();
        let (lanes, last) = (self.outputs.len(), self.pass.blocks - 1);
        let test = reduction.reducer.settled.filter(|_| self.pass.settles);
        for index in blocks {
            if is_needless() {
                return None;
            }
            self.inputs.seek(layout.kept..layout.loops.len(), index);
            // SAFETY: the layout keeps a panel's states within a tile.
            unsafe {
                self.fold_block();
                let latest = self.cascade.push(lanes);
                if index < last && test.is_some_and(|test| test(latest, lanes, &reduction.params)) {
                    return Some((self.cascade.total(), true));
                }
            }
        }
        Some((self.cascade.total(), false))
    }

    /// Folds the current block into the cascade's fresh states.
    #[inline]
    unsafe fn fold_block(&mut self) {
        let (mut block, mut states) = (self.load_block(), self.cascade.fresh());
        let Reduce { x, y, layout, reduction: Reduction { reducer, .. }, .. } = self.pass;
        let is_far = x.walk.is_far && block.x.start == self.inputs.start_of(&x.walk);
        let slabs = if layout.direction == Direction::Slabs { self.inputs.counts[0] } else { 1 };
        // SAFETY: passed on from the caller, and the slabs, which have one lane, together are the window.
        unsafe {
            for _ in 0..slabs {
                block::fold(reducer, &block, states, is_far);
                block.x.start = block.x.start.offset(x.walk.strides[0]);
                block.y.start = block.y.start.offset(y.as_ref().map_or(0, |y| y.walk.strides[0]));
                states = states.skip(block.groups * reducer.lane_size);
            }
            if layout.direction == Direction::Sheet {
                let lane_step = layout.loops[layout.slots[3]].position_step;
                block::merge_lanes(reducer, self.cascade.fresh(), block.lanes, lane_step);
            }
        }
    }

    /// Points a block at the arrays themselves where it can, and at tiles where it must.
    #[inline]
    fn load_block<'p>(&mut self) -> Block<'p>
    where
        Self: 'p,
    {
        let (pass, window) = (self.pass, &self.inputs);
        let (layout, size) = (&pass.layout, pass.reduction.reducer.input.size());
        let [groups, rows, lanes] = layout.roles().map(|slots| window.counts[slots].iter().product::<usize>());
        let params = &pass.reduction.params;
        if pass.reduction.count == 0 {
            return Block::new(Source::NONE, Source::NONE, [1, 0, groups * lanes], params);
        }
        let in_tile = |start: Address| Source {
            start,
            end: start + groups * rows * lanes * size + LINE,
            group: (rows * lanes * size) as isize,
            row: (lanes * size) as isize,
        };
        let in_place = |operand: &Folded| {
            let ([groups, rows, lanes], end, patch) = (layout.roles(), operand.end?, window.locate(&operand.walk));
            let (group, row) = (patch.stride_of(groups, 0)?, patch.stride_of(rows, size as isize)?);
            if layout.has_gaps {
                return Some(Source { start: patch.start, end, group, row: size as isize });
            }
            let contiguous = if lanes.is_empty() { row } else { patch.stride_of(lanes, size as isize)? };
            (contiguous == size as isize).then_some(Source { start: patch.start, end, group, row })
        };
        // SAFETY: the nest was planned for these operands, with blocks that fit a tile unless all are read in place.
        let (x, y) = unsafe {
            let x = in_place(&pass.x).unwrap_or_else(|| {
                assert!(window.len() * size <= layout.tile);
                let value = self.tiles.load(&pass.x.walk, window);
                in_tile(self.tiles.apply(&pass.before, window, value, None))
            });
            let y = pass.reduction.y.zip(pass.y.as_ref()).map_or(Source::NONE, |(operand, y)| {
                in_place(y)
                    .unwrap_or_else(|| in_tile(self.tiles.load_operand(operand.cast.as_ref(), &y.walk, window, 0)))
            });
            (x, y)
        };
        let rows = if layout.has_gaps { 2 * rows - 1 } else { rows };
        let (walk, position, position_step) = (&pass.x.walk, window.position(layout.kept), layout.position_step);
        let ahead = match walk.advance.filter(|_| walk.is_far && x.start != window.start_of(walk)) {
            // While a tile is folded, memory fetches what the next will be made of.
            Some(advance) => x.start.distance_to(window.start_of(walk).offset(advance)),
            None if layout.is_streamed => 0,
            None => block::prefetch_distance(pass.reduction.reducer, &x, rows, walk.is_far),
        };
        let Layout { is_streamed, has_gaps, .. } = *layout;
        let block = Block::new(x, y, [groups, rows, lanes], params);
        Block { position, position_step, ahead, is_streamed, has_gaps, ..block }
    }

    fn merge_parts(&mut self, panel: usize) {
        let parts = match self.pass.settled[panel].swap(UNSETTLED, Relaxed) {
            UNSETTLED => 0..self.pass.parts,
            first if self.pass.reduction.reducer.ordered => 0..first + 1,
            first => first..first + 1,
        };
        self.outputs.seek(0..self.pass.layout.kept, panel);
        self.cascade.restart();
        for part in parts {
            // SAFETY: the part left the panel's states there.
            unsafe { self.cascade.push_copy(self.pass.partial(panel * self.pass.parts + part), self.outputs.len()) };
        }
        let total = self.cascade.total();
        self.finish(total);
    }

    /// Writes the current panel.
    fn finish(&mut self, mut states: States) {
        let (Reduction { reducer, count, params, .. }, Reduce { after, z, .. }) = (&self.pass.reduction, self.pass);
        let results = if after.stages.is_empty() && z.packed { self.outputs.start_of(z) } else { self.tiles.value() };
        // SAFETY: a panel's results fit a tile, z overlaps no input, and each panel is written once.
        unsafe {
            if self.pass.layout.repeats > 1 {
                let once = std::mem::replace(&mut states, self.cascade.fresh());
                block::repeat_states(reducer, once, states, self.outputs.len(), self.pass.layout.repeats);
            }
            (reducer.finish)(states, self.outputs.len(), *count, params, results);
            self.tiles.apply_into(after, &self.outputs, results, z, None);
        }
    }
}
