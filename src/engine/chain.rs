//! Runs a chain of element-wise kernels on one window, through tiles that stay in L1.

use std::mem::MaybeUninit;

use super::nest::{Patch, Window};
use crate::array::{Address, View};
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

/// The tiles of one thread. No window may have more than `TILE` bytes of any type that passes through them.
pub struct Tiles {
    /// Holds the value so far, unless that is still in its array.
    value: Address,
    spare: Address,
    operand: Address,
    /// What `operand` holds. A broadcast row is the same in window after window, and is expanded only once.
    loaded: Option<(*const (), Patch)>,
}

impl Tiles {
    /// Never inlined, so that the tiles take stack only while they are in use.
    #[inline(never)]
    pub fn with<R>(run: impl FnOnce(&mut Self) -> R) -> R {
        let (mut value, mut spare, mut operand) = (Tile::EMPTY, Tile::EMPTY, Tile::EMPTY);
        let [value, spare, operand] = [&mut value, &mut spare, &mut operand].map(Tile::address);
        run(&mut Self { value, spare, operand, loaded: None })
    }

    /// A tile to put a first value in.
    pub fn value(&self) -> Address {
        self.value
    }

    /// The elements of a patch as one run.
    ///
    /// # Safety
    /// The patch can be read.
    #[inline]
    pub unsafe fn load(&mut self, patch: &Patch) -> Address {
        // SAFETY: passed on from the caller.
        unsafe { pack(patch, self.value) }
    }

    /// The operand's elements in the window, as one run or, if `may_repeat`, as a chunk that repeats.
    ///
    /// # Safety
    /// The window belongs to a nest that was planned for the operand.
    #[inline]
    pub unsafe fn load_operand(&mut self, operand: &Operand, window: &Window, may_repeat: bool) -> Input {
        let patch = window.locate(&operand.view);
        if operand.cast.is_none() && patch.is_packed() {
            return Input::run(patch.start);
        }
        let repeats = may_repeat && patch.is_one_element();
        // An operand that is also z changes, but only in windows that are never read again.
        if self.loaded.replace((std::ptr::from_ref(operand).cast(), patch)) != self.loaded {
            let raw = if operand.cast.is_some() { self.spare } else { self.operand };
            // SAFETY: the patch lies in the operand, and a tile holds a window or a chunk.
            unsafe {
                let (raw, len) = match repeats {
                    true => (map::repeat(operand.view.dtype.size(), patch.start, raw), map::CHUNK),
                    false => (pack(&patch, raw), window.len()),
                };
                if let Some(mapper) = &operand.cast {
                    cast::run(mapper, raw, self.operand, len);
                }
            }
        }
        Input { start: self.operand, repeats }
    }

    /// Passes a run through the stages, and returns where the result is: at `to`, if that is given and there is a
    /// stage to write it.
    ///
    /// # Safety
    /// The window belongs to a nest that was planned for the stages, and `value` and `to` hold its elements.
    #[inline]
    pub unsafe fn apply(
        &mut self,
        stages: &[Stage],
        window: &Window,
        mut value: Address,
        to: Option<Address>,
    ) -> Address {
        for (index, stage) in stages.iter().enumerate() {
            // SAFETY: passed on from the caller. The result goes to a tile that neither input is in.
            unsafe {
                let operand = stage.operand.map(|operand| self.load_operand(operand, window, true));
                let result = to.filter(|_| index + 1 == stages.len()).unwrap_or(self.spare);
                stage.run(Input::run(value), operand.unwrap_or(Input::run(value)), result, window.len());
                value = result;
            }
            std::mem::swap(&mut self.value, &mut self.spare);
        }
        value
    }

    /// Passes a run through the stages into a patch.
    ///
    /// # Safety
    /// As [`Tiles::apply`], and the patch can be written.
    #[inline]
    pub unsafe fn apply_into(&mut self, stages: &[Stage], window: &Window, value: Address, to: &Patch) {
        // SAFETY: passed on from the caller.
        unsafe {
            let result = self.apply(stages, window, value, to.is_packed().then_some(to.start));
            if result != to.start {
                to.packed_at(result).copy_to(to);
            }
        }
    }
}

#[inline]
unsafe fn pack(patch: &Patch, tile: Address) -> Address {
    if patch.is_packed() {
        return patch.start;
    }
    // SAFETY: the caller vouches for the patch, and a tile holds a window.
    unsafe { patch.copy_to(&patch.packed_at(tile)) };
    tile
}
