//! Element-wise passes.

use arrayvec::ArrayVec;

use super::chain::{self, Chain, Stage, TILE, Tiles};
use super::nest::{self, Loop, NO_LOOP, Patch, Slots, Walk, Window};
use super::pool;
use super::sink::Sink;
use crate::array::{Address, Arena, Axes, View};
use crate::error::Result;
use crate::kernels::bypass::{self, Run};
use crate::kernels::line::LINE;
use crate::kernels::{cast, simd, strided};

/// Rows of a transposed operand that a window takes at once, so that each of its cache lines is used up.
const TRANSPOSED_BYTES: usize = 128;
/// Or as few as can be transposed, if its lines stay cached anyway. The other arrays then have long runs.
/// With AVX-512, and from memory, one whole line is faster.
const SQUARE_BYTES: usize = 16;

/// Bytes in a window when nothing passes through a tile.
const UNTILED_BYTES: usize = 32 << 10;
/// Costlier stages hide the reading of z behind their arithmetic, so they gain nothing by avoiding it.
const MAX_BYPASSING_COST: usize = 4;
const OPERAND_TILES: usize = 4;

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
    pub work: usize,
}

impl<'a> Map<'a> {
    pub fn new(x: View<'a>, stages: &'a [Stage<'a>], z: View<'a>, arena: &'a Arena) -> Result<Self> {
        static ZERO: u64 = 0;
        // One zero will do for a stage that is blind to x.
        let x = match stages.first() {
            Some(first) if first.mapper.blind => {
                View { shape: x.select(Axes::NONE, arena)?, data: Address::of(&ZERO) }.broadcast_to(x.extents, arena)?
            }
            _ => x,
        };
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
        let reserved = if stages.is_empty() || inputs().any(|view| !lines_outlast_a_row(view, loops)) {
            TRANSPOSED_BYTES
        } else if simd::is_wide() || inputs().any(nest::is_far) {
            LINE
        } else {
            SQUARE_BYTES
        };
        let streams = |view: &View| loops.len() == 1 && view.step(loops[0].axis) == view.dtype.size() as isize;
        let may_bypass = bypass::pays(z.len.saturating_mul(z.dtype.size()))
            && stages.iter().map(|stage| usize::from(stage.mapper.cost)).sum::<usize>() <= MAX_BYPASSING_COST
            && !inputs().any(|input| input.overlaps(&z));
        // Only kernels can pass the caches by.
        let needs_kernel = may_bypass && stages.is_empty() && streams(&x) && streams(&z);
        let stages = if needs_kernel { arena.slice(1, |_| Stage::cast(cast::copier(z.dtype)))? } else { stages };
        let untiled = streams(&x)
            && streams(&z)
            && stages.len() <= chain::leading_sequence(stages, |_| true).max(1)
            && stages
                .iter()
                .filter_map(|stage| stage.operand)
                .all(|y| y.view.len == 1 || (y.cast.is_none() && streams(&y.view)));
        let strided = strided_kernel(&x, stages, &z, loops, may_bypass);
        let slots = match strided {
            Some(_) => cut_rows(loops, UNTILED_BYTES / size),
            None => cut(loops, if untiled { UNTILED_BYTES } else { TILE } / size, transposed, reserved / size),
        };
        let work = x.len.saturating_mul(x.dtype.size() + chain::cost(stages));
        let (x, z) = (Walk::new(&x, loops, slots, arena)?, Walk::new(&z, loops, slots, arena)?);
        let bypasses = may_bypass && z.packed && !stages.is_empty() && strided.is_none();
        Ok(Self {
            x,
            chain: Chain::new(Some(&x), stages, loops, slots, OPERAND_TILES, arena)?,
            z,
            loops,
            slots,
            strided,
            bypasses,
            work,
        })
    }

    pub fn run(&self) {
        pool::share(nest::window_count(self.loops), self.work, |claims| {
            Tiles::with(|tiles| {
                let mut window = Window::new(self.loops, self.slots);
                for index in claims {
                    window.seek(0..self.loops.len(), index);
                    // SAFETY: the nest was planned for these views, z overlaps no input unless it coincides with it,
                    // and each window falls to one thread.
                    unsafe {
                        if let Some(kernel) = self.strided {
                            self.run_strided(kernel, &window);
                        } else if self.bypasses {
                            self.run_uncached(tiles, &window);
                        } else if !self.chain.stages.is_empty() {
                            let value = tiles.load(&self.x, &window);
                            tiles.apply_into(&self.chain, &window, value, &self.z);
                        } else if window.start_of(&self.x) != window.start_of(&self.z) {
                            window.locate(&self.x).copy_to(&window.locate(&self.z));
                        }
                    }
                }
                if self.bypasses {
                    bypass::fence();
                }
            });
        });
    }

    unsafe fn run_uncached(&self, tiles: &mut Tiles<OPERAND_TILES>, window: &Window) {
        let run = |walk: &Walk| Run { start: window.start_of(walk), size: walk.size };
        let inputs = std::iter::once(&self.x).chain(self.chain.walks()).filter(|walk| walk.packed);
        // Every stage costs at least 1.
        let inputs: ArrayVec<_, { MAX_BYPASSING_COST + 1 }> = inputs.map(run).collect();
        // SAFETY: passed on from the caller, who ends with a fence. z is packed, and is no input.
        unsafe {
            let value = tiles.load(&self.x, window);
            tiles.apply(&self.chain, window, value, Some(Sink::Uncached { z: run(&self.z), inputs: &inputs }));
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
    let reads_well = |view: &View| {
        transposed_loop(view, loops).is_none() || (gathers && is_float && lines_outlast_a_row(view, loops))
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

/// Whether the cache lines that the innermost loop touches in a view are few, and spread over the cache's sets.
fn lines_outlast_a_row(view: &View, loops: &[Loop]) -> bool {
    loops.last().is_some_and(|inner| inner.extent <= 1024 && !(8..64).contains(&view.step(inner.axis).trailing_zeros()))
}

/// Fills a window of `room` elements from the innermost loops, keeping `reserved` indices for the transposed loop.
fn cut(loops: &mut [Loop], mut room: usize, transposed: Option<usize>, reserved: usize) -> Slots {
    let mut slots = [NO_LOOP; 4];
    let mut others = (0..loops.len()).rev().filter(|&index| Some(index) != transposed);
    let reserved = transposed.map_or(1, |index| loops[index].extent.min(reserved));
    for (taken, index) in others.next().into_iter().chain(transposed).chain(others).take(4).enumerate() {
        room /= loops[index].cut(if taken == 0 { room / reserved } else { room });
        slots[taken] = index;
    }
    slots.sort_unstable();
    slots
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
