//! Element-wise passes.

mod direct;
mod layout;

use arrayvec::ArrayVec;

use self::direct::Direct;
use self::layout::{Layout, MAX_BYPASSING_COST, Route, TRANSPOSING_TILE};
use super::chain::{self, Chain, Stage, TILE, Tiles};
use super::nest::{self, Walk, Window};
use super::pool::{self, Claims};
use crate::array::{Address, Arena, View};
use crate::error::Result;
use crate::kernels::bypass::{self, Run, Uncached};
use crate::kernels::map::Input;

const OPERAND_TILES: usize = 4;
/// The stack has room for no more.
const TRANSPOSING_OPERAND_TILES: usize = 2;

/// `z = stages(x)`, window by window. x and z have the same extents, and the operands broadcast to them.
pub struct Map<'a> {
    x: Walk<'a>,
    chain: Chain<'a>,
    z: Walk<'a>,
    layout: Layout<'a>,
    pub work: usize,
}

impl<'a> Map<'a> {
    pub fn new(x: View<'a>, stages: &'a [Stage<'a>], z: View<'a>, arena: &'a Arena) -> Result<Self> {
        let (x, stages) = skip_blind(x, stages, arena)?;
        let layout @ Layout { loops, slots, stages, route, .. } = Layout::new(&x, stages, &z, arena)?;
        let operand_tiles = if let Route::Transposing = route { TRANSPOSING_OPERAND_TILES } else { OPERAND_TILES };
        let work = x.len.saturating_mul(x.dtype.size() + chain::cost(stages));
        let (x, z) = (Walk::new(&x, loops, slots, arena)?, Walk::new(&z, loops, slots, arena)?);
        let chain = Chain::new(Some(&x), stages, loops, slots, operand_tiles, arena)?;
        Ok(Self { x, chain, z, layout, work })
    }

    pub fn run(&self) {
        pool::share(nest::window_count(self.layout.loops), self.work, |claims| match self.layout.route {
            Route::Transposing => {
                Tiles::with::<TRANSPOSING_OPERAND_TILES, TRANSPOSING_TILE>(|tiles| self.run_windows(claims, tiles))
            }
            _ => Tiles::with::<OPERAND_TILES, TILE>(|tiles| self.run_windows(claims, tiles)),
        });
    }

    fn run_windows(&self, claims: Claims, tiles: &mut Tiles) {
        let mut window = Window::new(self.layout.loops, self.layout.slots);
        for index in claims {
            window.seek(0..self.layout.loops.len(), index);
            // SAFETY: the nest was planned for these views, z overlaps no input unless it coincides with it, and each
            // window falls to one thread.
            unsafe {
                match self.layout.route {
                    Route::Direct(direct) => self.run_direct(direct, tiles.value(), &window),
                    _ if !self.chain.stages.is_empty() => self.run_stages(tiles, &window),
                    _ if window.start_of(&self.x) == window.start_of(&self.z) => {}
                    _ => window.locate(&self.x).copy_to(&window.locate(&self.z)),
                }
            }
        }
        if self.layout.bypasses {
            bypass::fence();
        }
    }

    unsafe fn run_stages(&self, tiles: &mut Tiles, window: &Window) {
        // Every stage costs at least 1.
        let mut inputs = ArrayVec::<_, { MAX_BYPASSING_COST + 1 }>::new();
        if self.layout.bypasses {
            let runs = std::iter::once(&self.x).chain(self.chain.walks()).filter(|walk| walk.packed);
            inputs.extend(runs.map(|walk| Run { start: window.start_of(walk), size: walk.size }));
        }
        let uncached = self.layout.bypasses.then_some(Uncached { size: self.z.size, inputs: &inputs });
        // SAFETY: passed on from the caller, who ends with a fence. An uncached z is no input.
        unsafe {
            let value = tiles.load(&self.x, window);
            tiles.apply_into(&self.chain, window, value, &self.z, uncached);
        }
    }

    unsafe fn run_direct(&self, direct: Direct, tile: Address, window: &Window) {
        let (stage, y) = (&self.chain.stages[0], self.chain.walk(0).unwrap_or(&self.x));
        let patches = [&self.x, y, &self.z].map(|walk| window.locate(walk));
        for index in 0..window.counts[2] {
            // SAFETY: passed on from the caller.
            unsafe { direct.run(stage, &patches.map(|patch| patch.plane(index)), tile) };
        }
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
