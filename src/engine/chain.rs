//! Runs a chain of element-wise kernels on one window, through tiles that stay in L1.

use std::mem::MaybeUninit;

use super::nest::{Loop, Slots, Walk, Window};
use crate::array::{Address, Arena, View};
use crate::error::Result;
use crate::kernels::map::{Input, Mapper};
use crate::kernels::{Params, cast, line::LINE, map};

/// Bytes in a tile. Three of them and the streams that pass by fit a 32 KB cache.
pub const TILE: usize = 8 << 10;

/// Scratch memory of `TILE` bytes, with a line to spare for vectors that run over.
#[repr(C, align(64))]
pub struct Tile([MaybeUninit<u8>; TILE + LINE]);

impl Tile {
    pub const EMPTY: MaybeUninit<Self> = MaybeUninit::uninit();

    #[inline(always)]
    pub fn address(tile: &mut MaybeUninit<Self>) -> Address {
        Address::of(tile.as_mut_ptr())
    }
}

/// A second operand, and what converts it to the type that its kernel reads.
#[derive(Clone, Copy)]
pub struct Operand<'a> {
    pub view: View<'a>,
    pub cast: Option<Mapper>,
}

#[derive(Clone, Copy)]
pub struct Stage<'a> {
    pub mapper: Mapper,
    pub operand: Option<&'a Operand<'a>>,
    /// Whether the operand comes first.
    pub reversed: bool,
    pub params: Params,
}

impl Stage<'_> {
    #[inline(always)]
    pub fn cast(mapper: Mapper) -> Self {
        Self { mapper, operand: None, reversed: false, params: Params::default() }
    }

    /// # Safety
    /// As [`Mapper::run`].
    #[inline(always)]
    pub unsafe fn run(&self, value: Input, operand: Input, to: Address, len: usize) {
        let (x, y) = if self.reversed { (operand, value) } else { (value, operand) };
        // SAFETY: passed on from the caller.
        unsafe { self.mapper.run(x, y, to, len, &self.params) }
    }
}

pub fn operands<'a>(stages: &'a [Stage<'a>]) -> impl Iterator<Item = &'a View<'a>> + Clone {
    stages.iter().filter_map(|stage| stage.operand.map(|operand| &operand.view))
}

/// The widest element that passes through the stages.
pub fn widest(stages: &[Stage]) -> usize {
    stages.iter().fold(1, |size, stage| size.max(stage.mapper.input.size()).max(stage.mapper.output.size()))
}

/// About how many streamed bytes one element's passage through the stages is worth.
pub fn cost(stages: &[Stage]) -> usize {
    stages.iter().map(|stage| usize::from(stage.mapper.cost) * stage.mapper.input.size()).sum()
}

/// Stages, with the walks of their operands through one nest.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub stages: &'a [Stage<'a>],
    walks: &'a [Option<Walk<'a>>],
}

impl<'a> Chain<'a> {
    pub fn new(stages: &'a [Stage<'a>], loops: &[Loop], slots: Slots, arena: &'a Arena) -> Result<Self> {
        let walk = |index: usize| stages[index].operand.map(|y| Walk::new(&y.view, loops, slots, arena)).transpose();
        Ok(Self { stages, walks: arena.try_slice(stages.len(), walk)? })
    }
}

/// The tiles of one thread. No window may have more than `TILE` bytes of any type that passes through them.
pub struct Tiles {
    /// Holds the value so far, unless that is still in its array.
    value: Address,
    spare: Address,
    operand: Address,
    chunk: MaybeUninit<map::ChunkBuffer>,
    /// The operand, start and counts of what `operand` holds. A broadcast row is the same in window after window, and
    /// is expanded only once. An operand that is also z changes, but only in windows that are never read again.
    loaded: (Address, Address, [usize; 4]),
}

impl Tiles {
    /// Never inlined, so that the tiles take stack only while they are in use.
    #[inline(never)]
    pub fn with<R>(run: impl FnOnce(&mut Self) -> R) -> R {
        let (mut value, mut spare, mut operand) = (Tile::EMPTY, Tile::EMPTY, Tile::EMPTY);
        let [value, spare, operand] = [&mut value, &mut spare, &mut operand].map(Tile::address);
        run(&mut Self {
            value,
            spare,
            operand,
            chunk: MaybeUninit::uninit(),
            loaded: (Address::NULL, Address::NULL, [0; 4]),
        })
    }

    /// A tile to put a first value in.
    pub fn value(&self) -> Address {
        self.value
    }

    /// An array's elements in the window, as one run.
    ///
    /// # Safety
    /// The walk and the window belong to one nest.
    #[inline(always)]
    pub unsafe fn load(&mut self, walk: &Walk, window: &Window) -> Address {
        // SAFETY: passed on from the caller.
        unsafe { pack(walk, window, self.value) }
    }

    /// As [`Tiles::load`], cast, and as a chunk that repeats if it is one element and `may_repeat`.
    ///
    /// # Safety
    /// As [`Tiles::load`].
    #[inline(always)]
    pub unsafe fn load_operand(&mut self, operand: &Operand, walk: &Walk, window: &Window, may_repeat: bool) -> Input {
        let (start, repeats) = (window.start_of(walk), may_repeat && walk.constant);
        if walk.packed && operand.cast.is_none() {
            return Input::run(start);
        }
        let wanted = (Address::of(operand), start, window.counts);
        let to = if repeats { Address::of(self.chunk.as_mut_ptr()) } else { self.operand };
        if repeats || std::mem::replace(&mut self.loaded, wanted) != wanted {
            let raw = if operand.cast.is_some() { self.spare } else { to };
            // SAFETY: passed on from the caller, and a tile holds a window or a chunk.
            unsafe {
                let (raw, len) = if repeats {
                    (map::repeat(walk.size, start, raw), map::CHUNK)
                } else {
                    (pack(walk, window, raw), window.len())
                };
                if let Some(mapper) = &operand.cast {
                    cast::run(mapper, raw, to, len);
                }
            }
        }
        Input { start: to, repeats }
    }

    /// Passes a run through the stages, and returns where the result is: at `to`, if that is given and there is a
    /// stage to write it.
    ///
    /// # Safety
    /// The chain and the window belong to one nest, and `value` and `to` hold the window's elements.
    #[inline(always)]
    pub unsafe fn apply(&mut self, chain: &Chain, window: &Window, mut value: Address, to: Option<Address>) -> Address {
        let (len, Some(last)) = (window.len(), chain.stages.len().checked_sub(1)) else { return value };
        for (index, (stage, walk)) in chain.stages.iter().zip(chain.walks).enumerate() {
            // SAFETY: passed on from the caller. The result goes to a tile that neither input is in.
            unsafe {
                let operand = match (stage.operand, walk) {
                    (Some(operand), Some(walk)) => self.load_operand(operand, walk, window, true),
                    _ => Input::run(value),
                };
                let result = to.filter(|_| index == last).unwrap_or(self.spare);
                stage.run(Input::run(value), operand, result, len);
                value = result;
            }
            std::mem::swap(&mut self.value, &mut self.spare);
        }
        value
    }

    /// Passes a run through the stages into z.
    ///
    /// # Safety
    /// As [`Tiles::apply`], and z's elements in the window can be written.
    #[inline(always)]
    pub unsafe fn apply_into(&mut self, chain: &Chain, window: &Window, value: Address, z: &Walk) {
        let start = window.start_of(z);
        // SAFETY: passed on from the caller.
        unsafe {
            let result = self.apply(chain, window, value, z.packed.then_some(start));
            if result != start {
                let to = window.locate(z);
                to.packed_at(result).copy_to(&to);
            }
        }
    }
}

#[inline(always)]
unsafe fn pack(walk: &Walk, window: &Window, tile: Address) -> Address {
    if walk.packed {
        return window.start_of(walk);
    }
    let patch = window.locate(walk);
    // SAFETY: the caller vouches for the walk, and a tile holds a window.
    unsafe { patch.copy_to(&patch.packed_at(tile)) };
    tile
}
