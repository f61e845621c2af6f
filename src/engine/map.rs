//! Element-wise passes.

use super::chain::{self, Chain, Stage, TILE, Tiles};
use super::nest::{self, Loop, NO_LOOP, Slots, Walk, Window};
use super::pool;
use crate::array::{Arena, Axes, View};
use crate::error::Result;

/// Rows of a transposed operand that a window takes at once, so that each of its cache lines is used up.
const TRANSPOSED_BYTES: usize = 128;

/// Bytes in a window when nothing passes through a tile.
const UNTILED_BYTES: usize = 32 << 10;

/// `z = stages(x)`, window by window. x and z have the same extents, and the operands broadcast to them.
pub struct Map<'a> {
    x: Walk<'a>,
    chain: Chain<'a>,
    z: Walk<'a>,
    loops: &'a [Loop],
    slots: Slots,
    pub work: usize,
}

impl<'a> Map<'a> {
    pub fn new(x: View<'a>, stages: &'a [Stage<'a>], z: View<'a>, arena: &'a Arena) -> Result<Self> {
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
        let streams = |view: &View| loops.len() == 1 && view.step(loops[0].axis) == view.dtype.size() as isize;
        let untiled = streams(&x)
            && streams(&z)
            && stages.len() <= 1
            && stages
                .iter()
                .filter_map(|stage| stage.operand)
                .all(|y| y.view.len == 1 || (y.cast.is_none() && streams(&y.view)));
        let slots = cut(loops, if untiled { UNTILED_BYTES } else { TILE } / size, transposed, TRANSPOSED_BYTES / size);
        let work = x.len.saturating_mul(x.dtype.size() + chain::cost(stages));
        let (x, z) = (Walk::new(&x, loops, slots, arena)?, Walk::new(&z, loops, slots, arena)?);
        Ok(Self { x, chain: Chain::new(stages, loops, slots, arena)?, z, loops, slots, work })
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
                        if !self.chain.stages.is_empty() {
                            let value = tiles.load(&self.x, &window);
                            tiles.apply_into(&self.chain, &window, value, &self.z);
                        } else if window.start_of(&self.x) != window.start_of(&self.z) {
                            window.locate(&self.x).copy_to(&window.locate(&self.z));
                        }
                    }
                }
            });
        });
    }
}

/// The loop along which a view is tightest, if the innermost loop jumps further in it.
fn transposed_loop(view: &View, loops: &[Loop]) -> Option<usize> {
    let step = |index: usize| view.step(loops[index].axis).unsigned_abs();
    let inner = loops.len().checked_sub(1)?;
    (0..inner).filter(|&index| (1..step(inner)).contains(&step(index))).min_by_key(|&index| step(index))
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
