//! How an element-wise pass's axes are ordered and cut into windows, and which way its elements go.

use arrayvec::ArrayVec;

use super::direct::Direct;
use crate::array::{Arena, Axes, View};
use crate::engine::chain::{self, Stage, TILE};
use crate::engine::nest::{self, Loop, NO_LOOP, Slots};
use crate::error::Result;
use crate::kernels::line::LINE;
use crate::kernels::{bypass, cast, permute};

/// Bytes in a window when nothing passes through a tile.
const UNTILED_BYTES: usize = 32 << 10;
/// Transposing goes through larger tiles, which give the other arrays longer runs.
pub const TRANSPOSING_TILE: usize = 20 << 10;
/// Costlier stages hide the reading of z behind their arithmetic, so they gain nothing by avoiding it.
pub const MAX_BYPASSING_COST: usize = 4;

/// How a window's elements reach the kernels.
#[derive(Clone, Copy)]
pub enum Route {
    /// Those that are not one run are packed into a tile first.
    Tiles,
    /// The same, with larger tiles.
    Transposing,
    /// One stage takes them where they are.
    Direct(Direct),
}

#[derive(Clone, Copy)]
pub struct Layout<'a> {
    pub loops: &'a [Loop],
    pub slots: Slots,
    /// Those that were asked for, or one that copies.
    pub stages: &'a [Stage<'a>],
    pub route: Route,
    /// Whether z is written past the caches.
    pub bypasses: bool,
}

impl<'a> Layout<'a> {
    pub fn new(x: &View<'a>, stages: &'a [Stage<'a>], z: &View<'a>, arena: &'a Arena) -> Result<Self> {
        let inputs = || std::iter::once(x).chain(chain::operands(stages));
        let mut loops = arena.list(x.rank())?;
        // z sets the order, as scattered writes cost more than scattered reads.
        nest::push_loops(
            &mut loops,
            x.extents,
            Axes::all(x.rank()),
            |axis| z.step(axis).unsigned_abs(),
            |outer, inner| inputs().chain([z]).all(|view| nest::walks_evenly(view, outer, inner)),
        );
        let loops = loops.into_slice();
        let has_runs = |view: &View| loops.last().is_some_and(|inner| nest::is_contiguous(view, inner));
        let streams = loops.len() == 1 && has_runs(x) && has_runs(z);
        let may_bypass = bypass::pays(z.len.saturating_mul(z.dtype.size()))
            && stages.iter().map(|stage| usize::from(stage.mapper.cost)).sum::<usize>() <= MAX_BYPASSING_COST
            && has_runs(z)
            && !inputs().any(|input| input.overlaps(z));
        // Only kernels can pass the caches by.
        let needs_kernel = may_bypass && streams && stages.is_empty();
        let stages = if needs_kernel { arena.slice(1, |_| Stage::cast(cast::copier(z.dtype)))? } else { stages };
        let is_one_kernel = streams
            && stages.len() <= chain::leading_sequence(stages, |_| true).max(1)
            && stages
                .iter()
                .filter_map(|stage| stage.operand)
                .all(|y| y.view.len == 1 || (y.cast.is_none() && has_runs(&y.view)));

        let size = chain::widest(stages).max(x.dtype.size());
        let bytes = |tile: usize| if is_one_kernel || stages.is_empty() { UNTILED_BYTES } else { tile };
        let (route, slots) = if let Some(direct) = Direct::choose(x, stages, z, loops, may_bypass) {
            let room = if let Direct::Gaps = direct { TILE / 2 / z.dtype.size() } else { UNTILED_BYTES / size };
            (Route::Direct(direct), cut_planes(loops, room))
        } else if let Some((view, index)) = inputs().find_map(|view| Some((view, nest::transposed_loop(view, loops)?)))
        {
            // Whole rows are worth narrower slices of each line if they spare another input its copy, or give memory
            // longer runs of z.
            let (is_far, inner) = (inputs().any(nest::is_far), loops[loops.len() - 1].extent);
            let has_rows = inputs().any(|view| view.len > 1 && nest::transposed_loop(view, loops).is_none());
            let fits = |width: &usize| inner <= bytes(TRANSPOSING_TILE) / width;
            let width = match !stages.is_empty() && (has_rows || is_far || size < 4) {
                true => [LINE, LINE / 2, LINE / 4].into_iter().find(fits).unwrap_or(LINE),
                false => 2 * LINE,
            };
            // Elements with gaps go one by one, in several passes over lines that must stay cached.
            let has_gaps = !has_runs(z) || !nest::is_contiguous(view, &loops[index]);
            let bytes = if has_gaps && stages.is_empty() { UNTILED_BYTES / 2 } else { bytes(TRANSPOSING_TILE) };
            let slots = cut_transposed(loops, bytes / size, view, index, width / size);
            (Route::Transposing, if is_far { move_innermost(loops, index, slots) } else { slots })
        } else {
            (Route::Tiles, cut(loops, bytes(TILE) / size, (0..loops.len()).rev(), |_| 1))
        };
        let bypasses = may_bypass && !stages.is_empty() && !matches!(route, Route::Direct(_));
        Ok(Self { loops, slots, stages, route, bypasses })
    }
}

/// Fills a window of `room` elements from the first loops of an `order`. The loop in each place of that leaves a factor
/// of the room `reserved`.
fn cut(
    loops: &mut [Loop],
    mut room: usize,
    order: impl Iterator<Item = usize>,
    reserved: impl Fn(usize) -> usize,
) -> Slots {
    let mut slots = [NO_LOOP; 4];
    for (place, index) in order.take(slots.len()).enumerate() {
        room /= loops[index].cut(room / reserved(place));
        slots[place] = index;
    }
    slots.sort_unstable();
    slots
}

/// A window with runs of z, and runs of a view that is tightest along loop `across`. The latter are sure of `width`
/// elements. If the first loops of the two make a poor plane, each run takes the loops that continue it.
fn cut_transposed(loops: &mut [Loop], room: usize, view: &View, across: usize, width: usize) -> Slots {
    let size = view.dtype.size();
    let is_poor = permute::is_poor(size, loops[loops.len() - 1].extent, loops[across].extent);
    let (mut order, mut run, short) =
        (ArrayVec::<usize, 4>::new(), 1, if is_poor { permute::short_run(size) } else { 2 });
    while order.len() < 3 && run < short && across + order.len() + 1 < loops.len() {
        order.push(loops.len() - 1 - order.len());
        run = run.saturating_mul(loops[order[order.len() - 1]].extent);
    }
    let (of_z, mut run) = (order.len(), loops[across].extent);
    let goes_on = |index: &usize| nest::walks_evenly(view, &loops[*index], &loops[across]) && !order.contains(index);
    let second = (0..loops.len()).find(goes_on).filter(|_| run < short && of_z < 3);
    run = run.saturating_mul(second.map_or(1, |index| loops[index].extent));
    order.extend([across].into_iter().chain(second));
    let others = (0..loops.len()).rev().filter(|index| !order.contains(index));
    cut(loops, room, order.iter().copied().chain(others), |place| if place < of_z { run.min(width) } else { 1 })
}

/// From memory, each window should go on with the lines of a transposed array that the one before has prefetched.
fn move_innermost(loops: &mut [Loop], index: usize, slots: Slots) -> Slots {
    let inner = loops.len() - 1;
    loops.swap(index, inner);
    slots.map(|slot| {
        if slot == index {
            inner
        } else if slot == inner {
            index
        } else {
            slot
        }
    })
}

/// A window of `room` elements whose slots are the rows of a plane, their elements, and its planes.
fn cut_planes(loops: &mut [Loop], mut room: usize) -> Slots {
    let [inner, rows, planes] = [1, 2, 3].map(|depth| loops.len().checked_sub(depth).unwrap_or(NO_LOOP));
    for each in loops.iter_mut().rev().take(3) {
        room /= each.cut(room);
    }
    [rows, inner, planes, NO_LOOP]
}
