//! How an element-wise pass's axes are ordered and cut into windows, and which way its elements go.

use crate::array::{Arena, Axes, View};
use crate::engine::chain::{self, Stage, TILE};
use crate::engine::nest::{self, Loop, NO_LOOP, Slots};
use crate::error::Result;
use crate::kernels::line::LINE;
use crate::kernels::{bypass, cast, strided};

/// Bytes in a window when nothing passes through a tile.
const UNTILED_BYTES: usize = 32 << 10;
/// The fewest elements that repay the start of a plane.
const LEAST_PLANE: usize = 128;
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
    /// One basic stage reads and writes them where they are.
    Strided(strided::Kernel),
    /// One stage takes them where they are, a row at a time.
    Rows,
    /// One stage computes on the gaps too, so that only its results need packing.
    Gaps,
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
        let transposed = inputs().find_map(|view| transposed_loop(view, loops));
        let has_runs =
            |view: &View| loops.last().is_some_and(|inner| view.step(inner.axis) == view.dtype.size() as isize);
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
        let rows = if may_bypass { None } else { Rows::of(x, stages, z, loops) };
        // Some routes take a window plane by plane.
        let has_planes =
            !matches!(loops, [.., _, outer, inner] if outer.extent.saturating_mul(inner.extent) < LEAST_PLANE);
        let (route, slots) =
            if let Some(kernel) = strided_kernel(x, stages, z, loops, may_bypass, rows).filter(|_| has_planes) {
                (Route::Strided(kernel), cut_planes(loops, UNTILED_BYTES / size))
            } else if has_planes && rows.is_some_and(Rows::repay_a_call_each) {
                (Route::Rows, cut_planes(loops, UNTILED_BYTES / size))
            } else if let Some(index) = transposed {
                // Whole rows are worth narrower slices of each line if they spare another input its copy, or give memory
                // longer runs of z.
                let (is_far, inner) = (inputs().any(nest::is_far), loops[loops.len() - 1].extent);
                let has_rows = inputs().any(|view| view.len > 1 && transposed_loop(view, loops).is_none());
                let fits = |width: &usize| inner <= bytes(TRANSPOSING_TILE) / width;
                let width = match !stages.is_empty() && (has_rows || is_far || size < 4) {
                    true => [LINE, LINE / 2, LINE / 4].into_iter().find(fits).unwrap_or(LINE),
                    false => 2 * LINE,
                };
                let slots = cut(loops, bytes(TRANSPOSING_TILE) / size, Some((index, width / size)));
                (Route::Transposing, if is_far { move_innermost(loops, index, slots) } else { slots })
            } else if !may_bypass && has_planes && shares_small_gaps(x, stages, loops) {
                (Route::Gaps, cut_planes(loops, TILE / 2 / z.dtype.size()))
            } else {
                (Route::Tiles, cut(loops, bytes(TILE) / size, None))
            };
        let bypasses = may_bypass && !stages.is_empty() && !matches!(route, Route::Strided(_));
        Ok(Self { loops, slots, stages, route, bypasses })
    }
}

/// Whether there is one cheap stage, whose two operands have the same gaps, of no more elements than they have.
fn shares_small_gaps(x: &View, stages: &[Stage], loops: &[Loop]) -> bool {
    let ([Stage { mapper, operand: Some(y), .. }], [.., inner]) = (stages, loops) else { return false };
    let (size, step) = (x.dtype.size() as isize, x.step(inner.axis));
    let row = (inner.extent as isize).saturating_mul(size);
    let are_small = match loops {
        [.., outer, _] => {
            (step == size || step == 2 * size) && row <= 512 && (row + 1..=2 * row).contains(&x.step(outer.axis))
        }
        _ => step == 2 * size,
    };
    are_small
        && mapper.cost <= 2
        && y.cast.is_none()
        && loops.iter().all(|each| y.view.step(each.axis) == x.step(each.axis))
}

/// The contiguous rows that all arrays of a lone stage have, but for an operand of one element.
#[derive(Clone, Copy)]
struct Rows {
    len: usize,
    /// Whether tiles would have to copy each. Otherwise, there is only a row that repeats, which they copy once.
    have_gaps: bool,
}

impl Rows {
    fn of(x: &View, stages: &[Stage], z: &View, loops: &[Loop]) -> Option<Self> {
        let ([stage], [.., outer, inner]) = (stages, loops) else { return None };
        let arrays = || [x, z].into_iter().chain(chain::operands(stages).filter(|y| y.len > 1));
        let are_plain = arrays().all(|view| view.step(inner.axis) == view.dtype.size() as isize)
            && stage.operand.is_none_or(|y| y.cast.is_none());
        let have_gaps = arrays().any(|view| view.step(outer.axis) != 0 && !nest::walks_evenly(view, outer, inner));
        are_plain.then_some(Self { len: inner.extent, have_gaps })
    }

    fn repay_a_loop_each(self, size: usize) -> bool {
        self.len >= LINE / size * if self.have_gaps { 1 } else { 2 }
    }

    fn repay_a_call_each(self) -> bool {
        self.len >= if self.have_gaps { 192 } else { 768 }
    }
}

/// For one basic stage with long runs, in the layouts that [`strided`] is for. It cannot pass the caches by.
fn strided_kernel(
    x: &View,
    stages: &[Stage],
    z: &View,
    loops: &[Loop],
    may_bypass: bool,
    rows: Option<Rows>,
) -> Option<strided::Kernel> {
    let ([stage], [.., inner]) = (stages, loops) else { return None };
    let (basic, size, y) = (stage.mapper.basic?, x.dtype.size(), stage.operand.map_or(x, |y| &y.view));
    let has_gaps = |view: &View| view.step(inner.axis).unsigned_abs() > size;
    let is_float = x.dtype.is_float();
    // Packing prefetches, which gathering does not.
    let gathers = size == 8 && !nest::is_far(x) && (has_gaps(x) || (is_float && has_gaps(y)));
    let steps = [x, y].map(|view| view.step(inner.axis));
    let by_row = !may_bypass && y.len > 1 && steps.contains(&0) && steps.contains(&(size as isize)) && !has_gaps(z);
    let transposed = |view: &View| transposed_loop(view, loops).is_some();
    let transposed_rows = usize::from(transposed(x)) + usize::from(stage.operand.is_some() && transposed(y));
    // The lines that one row touches must stay cached for the next, so be few, and spread over the cache's sets.
    let reads_well = |view: &View| {
        let spread = !(8..64).contains(&view.step(inner.axis).trailing_zeros());
        !transposed(view) || (gathers && is_float && spread && transposed_rows * inner.extent <= 512)
    };
    let by_lane = (has_gaps(z) || gathers) && !basic.may_branch();
    let suits = rows.is_some_and(|rows| rows.repay_a_loop_each(size))
        || (inner.extent >= 16 && (by_lane || by_row) && reads_well(x) && reads_well(y));
    let is_plain = stage.operand.is_none_or(|y| y.cast.is_none());
    strided::kernel(stage.mapper.input).filter(|_| suits && is_plain)
}

/// The loop along which a view is tightest, if the innermost loop jumps further in it.
fn transposed_loop(view: &View, loops: &[Loop]) -> Option<usize> {
    let step = |index: usize| view.step(loops[index].axis).unsigned_abs();
    let inner = loops.len().checked_sub(1)?;
    (0..inner).filter(|&index| (1..step(inner)).contains(&step(index))).min_by_key(|&index| step(index))
}

/// Fills a window of `room` elements from the innermost loops. Any `reserved` loop comes second, and is sure of that
/// many indices.
fn cut(loops: &mut [Loop], mut room: usize, reserved: Option<(usize, usize)>) -> Slots {
    let (mut slots, second) = ([NO_LOOP; 4], reserved.map(|(index, _)| index));
    let mut others = (0..loops.len()).rev().filter(|&index| Some(index) != second);
    let reserved = reserved.map_or(1, |(index, count)| loops[index].extent.min(count));
    for (taken, index) in others.next().into_iter().chain(second).chain(others).take(4).enumerate() {
        room /= loops[index].cut(if taken == 0 { room / reserved } else { room });
        slots[taken] = index;
    }
    slots.sort_unstable();
    slots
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
