//! Element-wise passes.

use arrayvec::ArrayVec;

use super::chain::{self, Chain, Stage, TILE, Tiles};
use super::nest::{self, Loop, NO_LOOP, Patch, Slots, Walk, Window};
use super::pool::{self, Claims};
use crate::array::{Address, Arena, Axes, View};
use crate::error::Result;
use crate::kernels::bypass::{self, Run, Uncached};
use crate::kernels::line::LINE;
use crate::kernels::{cast, map::Input, strided};

/// Bytes in a window when nothing passes through a tile.
const UNTILED_BYTES: usize = 32 << 10;
/// Costlier stages hide the reading of z behind their arithmetic, so they gain nothing by avoiding it.
const MAX_BYPASSING_COST: usize = 4;
const OPERAND_TILES: usize = 4;
/// Transposing goes through fewer and larger tiles, which give the other arrays longer runs. The stack has room
/// for no more.
const LARGE_TILE: usize = 20 << 10;
const LARGE_OPERAND_TILES: usize = 2;

/// `z = stages(x)`, window by window. x and z have the same extents, and the operands broadcast to them.
pub struct Map<'a> {
    x: Walk<'a>,
    chain: Chain<'a>,
    z: Walk<'a>,
    loops: &'a [Loop],
    slots: Slots,
    /// Takes the place of the tiles, for one stage.
    strided: Option<strided::Kernel>,
    /// Whether z is written past the caches.
    bypasses: bool,
    transposes: bool,
    pub work: usize,
}

impl<'a> Map<'a> {
    pub fn new(x: View<'a>, stages: &'a [Stage<'a>], z: View<'a>, arena: &'a Arena) -> Result<Self> {
        let (x, stages) = skip_blind(x, stages, arena)?;
        let inputs = || std::iter::once(&x).chain(chain::operands(stages));
        let mut loops = arena.list(x.rank())?;
        // z sets the order, as scattered writes cost more than scattered reads.
        nest::push_loops(
            &mut loops,
            x.extents,
            Axes::all(x.rank()),
            |axis| z.step(axis).unsigned_abs(),
            |outer, inner| inputs().chain([&z]).all(|view| nest::walks_evenly(view, outer, inner)),
        );
        let loops = loops.into_slice();
        let size = chain::widest(stages).max(x.dtype.size());
        let transposed = inputs().find_map(|view| transposed_loop(view, loops));
        let (tile, operand_tiles) = transposed.map_or((TILE, OPERAND_TILES), |_| (LARGE_TILE, LARGE_OPERAND_TILES));
        let streams = |view: &View| loops.len() == 1 && view.step(loops[0].axis) == view.dtype.size() as isize;
        let may_bypass = bypass::pays(z.len.saturating_mul(z.dtype.size()))
            && stages.iter().map(|stage| usize::from(stage.mapper.cost)).sum::<usize>() <= MAX_BYPASSING_COST
            && loops.last().is_some_and(|inner| z.step(inner.axis) == z.dtype.size() as isize)
            && !inputs().any(|input| input.overlaps(&z));
        // Only kernels can pass the caches by.
        let needs_kernel = may_bypass && stages.is_empty() && streams(&x) && streams(&z);
        let stages = if needs_kernel { arena.slice(1, |_| Stage::cast(cast::copier(z.dtype)))? } else { stages };
        let is_one_loop = streams(&x)
            && streams(&z)
            && stages.len() <= chain::leading_sequence(stages, |_| true).max(1)
            && stages
                .iter()
                .filter_map(|stage| stage.operand)
                .all(|y| y.view.len == 1 || (y.cast.is_none() && streams(&y.view)));
        let bytes = if is_one_loop || stages.is_empty() { UNTILED_BYTES } else { tile };
        let strided = strided_kernel(&x, stages, &z, loops, may_bypass);
        let slots = match (strided, transposed) {
            (Some(_), _) => cut_rows(loops, UNTILED_BYTES / size),
            (_, Some(index)) => {
                // Whole rows are worth narrower slices of each line, as kernels then need no copy of the other arrays.
                let widths: &[_] = if stages.is_empty() { &[2 * LINE] } else { &[LINE, LINE / 2, LINE / 4] };
                let width = widths.iter().find(|&&width| loops[loops.len() - 1].extent <= bytes / width);
                let slots = cut(loops, bytes / size, Some((index, width.unwrap_or(&widths[0]) / size)));
                if inputs().any(nest::is_far) { move_innermost(loops, index, slots) } else { slots }
            }
            _ => cut(loops, bytes / size, None),
        };
        let work = x.len.saturating_mul(x.dtype.size() + chain::cost(stages));
        let (x, z) = (Walk::new(&x, loops, slots, arena)?, Walk::new(&z, loops, slots, arena)?);
        let bypasses = may_bypass && !stages.is_empty() && strided.is_none();
        Ok(Self {
            x,
            chain: Chain::new(Some(&x), stages, loops, slots, operand_tiles, arena)?,
            z,
            loops,
            slots,
            strided,
            bypasses,
            transposes: transposed.is_some(),
            work,
        })
    }

    pub fn run(&self) {
        pool::share(nest::window_count(self.loops), self.work, |claims| match self.transposes {
            true => Tiles::with::<LARGE_OPERAND_TILES, LARGE_TILE>(|tiles| self.run_windows(claims, tiles)),
            false => Tiles::with::<OPERAND_TILES, TILE>(|tiles| self.run_windows(claims, tiles)),
        });
    }

    fn run_windows(&self, claims: Claims, tiles: &mut Tiles) {
        let mut window = Window::new(self.loops, self.slots);
        for index in claims {
            window.seek(0..self.loops.len(), index);
            // SAFETY: the nest was planned for these views, z overlaps no input unless it coincides with it, and each
            // window falls to one thread.
            unsafe {
                if let Some(kernel) = self.strided {
                    self.run_strided(kernel, &window);
                } else if !self.chain.stages.is_empty() {
                    self.run_stages(tiles, &window);
                } else if window.start_of(&self.x) != window.start_of(&self.z) {
                    window.locate(&self.x).copy_to(&window.locate(&self.z));
                }
            }
        }
        if self.bypasses {
            bypass::fence();
        }
    }

    unsafe fn run_stages(&self, tiles: &mut Tiles, window: &Window) {
        // Every stage costs at least 1.
        let mut inputs = ArrayVec::<_, { MAX_BYPASSING_COST + 1 }>::new();
        if self.bypasses {
            let runs = std::iter::once(&self.x).chain(self.chain.walks()).filter(|walk| walk.packed);
            inputs.extend(runs.map(|walk| Run { start: window.start_of(walk), size: walk.size }));
        }
        let uncached = self.bypasses.then_some(Uncached { size: self.z.size, inputs: &inputs });
        // SAFETY: passed on from the caller, who ends with a fence. An uncached z is no input.
        unsafe {
            let value = tiles.load(&self.x, window);
            tiles.apply_into(&self.chain, window, value, &self.z, uncached);
        }
    }

    unsafe fn run_strided(&self, kernel: strided::Kernel, window: &Window) {
        let (stage, y) = (&self.chain.stages[0], self.chain.walk(0).unwrap_or(&self.x));
        let walks = if stage.reversed { [y, &self.x, &self.z] } else { [&self.x, y, &self.z] };
        let planes = walks.map(|walk| {
            let Patch { start, strides: [pitch, step, ..], .. } = window.locate(walk);
            strided::Plane { start, pitch, step }
        });
        let basic = stage.mapper.basic.expect("only basic stages are strided");
        // SAFETY: passed on from the caller.
        unsafe { kernel(basic, planes, [window.counts[0], window.counts[1]]) }
    }
}

/// Puts its one result in place of the last stage that is blind to its operands, and of all before that.
fn skip_blind<'a>(x: View<'a>, stages: &'a [Stage<'a>], arena: &'a Arena) -> Result<(View<'a>, &'a [Stage<'a>])> {
    let Some(last) = stages.iter().rposition(|stage| stage.mapper.blind) else { return Ok((x, stages)) };
    let (result, zero) = (View::temporary(x.name, stages[last].mapper.output, &[], arena)?, Address::of(&0u64));
    // SAFETY: both hold one element of any dtype that they need to.
    unsafe { stages[last].run(Input::run(zero), Input::run(zero), result.data, 1) };
    Ok((result.broadcast_to(x.extents, arena)?, &stages[last + 1..]))
}

/// For one basic stage with long runs, in the layouts that [`strided`] is for. It cannot pass the caches by.
fn strided_kernel(x: &View, stages: &[Stage], z: &View, loops: &[Loop], may_bypass: bool) -> Option<strided::Kernel> {
    let ([stage], [.., inner]) = (stages, loops) else { return None };
    let (size, y) = (x.dtype.size(), stage.operand.map_or(x, |y| &y.view));
    let has_gaps = |view: &View| view.step(inner.axis).unsigned_abs() > size;
    let is_float = x.dtype.is_float();
    // Packing prefetches, which gathering does not.
    let gathers = size == 8 && !nest::is_far(x) && (has_gaps(x) || (is_float && has_gaps(y)));
    let steps = [x, y].map(|view| view.step(inner.axis));
    let by_row = is_float && !may_bypass && y.len > 1 && steps.contains(&0) && steps.contains(&(size as isize));
    let transposed = |view: &View| transposed_loop(view, loops).is_some();
    let transposed_rows = usize::from(transposed(x)) + usize::from(stage.operand.is_some() && transposed(y));
    // The lines that one row touches must stay cached for the next, so be few, and spread over the cache's sets.
    let reads_well = |view: &View| {
        let spread = !(8..64).contains(&view.step(inner.axis).trailing_zeros());
        !transposed(view) || (gathers && is_float && spread && transposed_rows * inner.extent <= 512)
    };
    let suits = inner.extent >= 16 && (has_gaps(z) || gathers || by_row) && reads_well(x) && reads_well(y);
    let is_plain = stage.mapper.basic.is_some() && stage.operand.is_none_or(|y| y.cast.is_none());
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

/// A window of `room` elements whose first two slots are its rows and their elements. There is a loop.
fn cut_rows(loops: &mut [Loop], room: usize) -> Slots {
    let inner = loops.len() - 1;
    let (outer, len) = (inner.checked_sub(1).unwrap_or(NO_LOOP), loops[inner].cut(room));
    if let Some(rows) = loops.get_mut(outer) {
        rows.cut(room / len);
    }
    [outer, inner, NO_LOOP, NO_LOOP]
}
