//! Runs a chain of element-wise kernels on one window, through tiles that stay in L1.

use std::mem::MaybeUninit;
use std::ops::Range;

use arrayvec::ArrayVec;

use super::nest::{Loop, Slots, Walk, Window};
use super::sink::Sink;
use crate::array::{Address, Arena, View};
use crate::error::Result;
use crate::kernels::bypass::Uncached;
use crate::kernels::map::{Input, Mapper};
use crate::kernels::sequence::{self, Link};
use crate::kernels::{Params, cast, line::LINE, map};

/// Bytes in a tile. The two or three that are usually in use, and the streams that pass by, fit a 32 KB cache.
pub const TILE: usize = 8 << 10;

/// The most stages that run as one sequence.
const MAX_LINKS: usize = 8;

/// Scratch memory, with a line to spare for vectors that run over.
#[repr(C, align(64))]
pub struct Scratch<const BYTES: usize>([u8; BYTES], [u8; LINE]);

pub type Tile = Scratch<TILE>;

impl<const BYTES: usize> Scratch<BYTES> {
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

impl Operand<'_> {
    /// Fills `chunk` with the element at `from`, cast.
    ///
    /// # Safety
    /// The element is one of the operand's, and `spare` and `chunk` each hold a chunk.
    #[inline(always)]
    pub unsafe fn repeat(&self, from: Address, spare: Address, chunk: Address) -> Input {
        // SAFETY: passed on from the caller.
        unsafe {
            let raw = map::repeat(self.view.dtype.size(), from, if self.cast.is_some() { spare } else { chunk });
            if let Some(mapper) = &self.cast {
                cast::run(mapper, raw, chunk, map::CHUNK);
            }
        }
        Input { start: chunk, repeats: true }
    }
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
        Self { mapper, operand: None, reversed: false, params: Params::NONE }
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

/// How many of the first stages can be one sequence, if they `have_tiles` for their operands up to a given one.
/// It takes a basic stage to make that worthwhile.
pub fn leading_sequence(stages: &[Stage], mut have_tiles: impl FnMut(usize) -> bool) -> usize {
    let joins = |&(index, stage): &(usize, &Stage)| {
        have_tiles(index) && sequence::admits(&stage.mapper, stages[0].mapper.input)
    };
    let count = stages.iter().enumerate().take(MAX_LINKS).take_while(joins).count();
    if stages[..count].iter().any(|stage| stage.mapper.basic.is_some()) { count } else { 0 }
}

/// How a stage's operand moves through a nest.
#[derive(Clone, Copy)]
struct Feed<'a> {
    walk: Option<Walk<'a>>,
    /// Which of the operand tiles it uses, if it needs one.
    tile: usize,
    /// How many stages can be one sequence from here.
    links: usize,
}

/// Stages, with the walks of their operands through one nest.
#[derive(Clone, Copy)]
pub struct Chain<'a> {
    pub stages: &'a [Stage<'a>],
    feeds: &'a [Feed<'a>],
}

impl<'a> Chain<'a> {
    /// For [`Tiles`] with this many for operands, and a first value that is loaded from x if there is one.
    pub fn new(
        x: Option<&Walk>,
        stages: &'a [Stage<'a>],
        loops: &[Loop],
        slots: Slots,
        tiles: usize,
        arena: &'a Arena,
    ) -> Result<Self> {
        let feeds = arena.try_slice(stages.len(), |index| {
            let walk = stages[index].operand.map(|y| Walk::new(&y.view, loops, slots, arena)).transpose()?;
            Ok(Feed { walk, tile: 0, links: 0 })
        })?;
        let mut tiled = 0;
        for index in 0..stages.len() {
            let is_tiled = |ahead: usize| {
                let pair = stages[index + ahead].operand.zip(feeds[index + ahead].walk);
                pair.is_some_and(|(y, walk)| !walk.constant && (!walk.packed || y.cast.is_some()))
            };
            // The last tile holds a recurring x until the first sequence, whose operands start at tile 0, reads it.
            let mut needed = usize::from(x.is_some_and(Walk::recurs));
            let have_tiles = |ahead: usize| {
                needed += usize::from(is_tiled(ahead));
                needed <= tiles
            };
            let (links, tile) = (leading_sequence(&stages[index..], have_tiles), tiled % tiles);
            tiled += usize::from(is_tiled(0));
            feeds[index] = Feed { links, tile, ..feeds[index] };
        }
        Ok(Self { stages, feeds })
    }

    /// Of all operands.
    pub fn walks(&self) -> impl Iterator<Item = &Walk<'a>> {
        self.feeds.iter().filter_map(|feed| feed.walk.as_ref())
    }

    /// Of a stage's operand.
    pub fn walk(&self, stage: usize) -> Option<&Walk<'a>> {
        self.feeds[stage].walk.as_ref()
    }
}

/// The tiles of one thread. No window may have more bytes than one of them, in any type that passes through.
pub struct Tiles<'a> {
    bytes: usize,
    /// Holds the value so far, unless that is still in its array.
    value: Address,
    spare: Address,
    /// For operands that are not runs. A broadcast row is the same in window after
    /// window, so with a tile of its own it is expanded only once. The last also serves an x that recurs so.
    operands: &'a mut [OperandTile],
    chunks: [MaybeUninit<map::ChunkBuffer>; MAX_LINKS],
    /// The operand and the element that each chunk repeats.
    repeated: [(Address, Address); MAX_LINKS],
}

struct OperandTile {
    start: Address,
    /// The walk, start and counts of what it holds. An operand that is also z changes, but only in windows that are
    /// never read again.
    walk: Address,
    from: Address,
    counts: [usize; 4],
}

impl Tiles<'_> {
    /// Lends tiles of `BYTES`, with this many for `OPERANDS`. With none, operands must be constant and x must not
    /// recur. Never inlined, so that the tiles take stack only while they are in use.
    #[inline(never)]
    pub fn with<const OPERANDS: usize, const BYTES: usize>(run: impl FnOnce(&mut Tiles)) {
        const { assert!(OPERANDS != 1) };
        let (mut tiles, mut operands) = ([Scratch::<BYTES>::EMPTY; 2], [Scratch::<BYTES>::EMPTY; OPERANDS]);
        let ([value, spare], operands) =
            (tiles.each_mut().map(Scratch::address), operands.each_mut().map(Scratch::address));
        let operands =
            &mut operands.map(|start| OperandTile { start, walk: Address::NULL, from: Address::NULL, counts: [0; 4] });
        run(&mut Tiles {
            bytes: BYTES,
            value,
            spare,
            operands,
            chunks: [MaybeUninit::uninit(); _],
            repeated: [(Address::NULL, Address::NULL); _],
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
        unsafe {
            match walk.recurs() {
                true => self.load_operand(None, walk, window, self.operands.len() - 1),
                false => pack(walk, window, self.value),
            }
        }
    }

    /// As [`Tiles::load`], cast, into one of the operand tiles.
    ///
    /// # Safety
    /// As [`Tiles::load`].
    #[inline(always)]
    pub unsafe fn load_operand(&mut self, cast: Option<&Mapper>, walk: &Walk, window: &Window, tile: usize) -> Address {
        let (start, tile) = (window.start_of(walk), &mut self.operands[tile]);
        if walk.packed && cast.is_none() {
            return start;
        }
        if (tile.walk, tile.from) != (Address::of(walk), start) || tile.counts != window.counts {
            (tile.walk, tile.from, tile.counts) = (Address::of(walk), start, window.counts);
            assert!(window.len() * walk.size <= self.bytes);
            // SAFETY: passed on from the caller, and a tile holds a window.
            unsafe {
                let raw = pack(walk, window, if cast.is_some() { self.spare } else { tile.start });
                if let Some(mapper) = cast {
                    cast::run(mapper, raw, tile.start, window.len());
                }
            }
        }
        tile.start
    }

    /// The operand of a stage that is at `place` in its run.
    #[inline(always)]
    unsafe fn feed(&mut self, stage: &Stage, feed: &Feed, window: &Window, place: usize) -> Option<Input> {
        let (operand, walk) = stage.operand.zip(feed.walk.as_ref())?;
        if !walk.constant {
            // SAFETY: passed on from the caller.
            return Some(Input::run(unsafe { self.load_operand(operand.cast.as_ref(), walk, window, feed.tile) }));
        }
        let (element, chunk) =
            ((Address::of(operand), window.start_of(walk)), Address::of(self.chunks[place].as_mut_ptr()));
        if std::mem::replace(&mut self.repeated[place], element) != element {
            // SAFETY: passed on from the caller, and both buffers hold a chunk.
            unsafe { operand.repeat(element.1, self.spare, chunk) };
        }
        Some(Input { start: chunk, repeats: true })
    }

    /// Passes a run through the stages, and returns where the result is: in the sink, if there is one and a stage to
    /// write it, or else in a tile.
    ///
    /// # Safety
    /// The chain and the window belong to one nest, `value` holds the window's elements, and the sink is as
    /// [`Sink::fill`] needs.
    #[inline(always)]
    pub unsafe fn apply(&mut self, chain: &Chain, window: &Window, mut value: Address, sink: Option<Sink>) -> Address {
        let (len, mut stages, mut feeds) = (window.len(), chain.stages, chain.feeds);
        let run_len = sink.map_or(len, |sink| sink.len);
        while let ([stage, ..], [feed, ..]) = (stages, feeds) {
            let links = if run_len < sequence::LEAST_LEN { 0 } else { feed.links };
            let run = links.max(1);
            let sink = sink.filter(|_| run == stages.len()).unwrap_or(Sink::run(self.spare, len));
            // Only a sequence stores past the caches by itself.
            let least_links = if sink.uncached.is_some() { 1 } else { 2 };
            // SAFETY: passed on from the caller. The result goes to z, or to a tile that no input is in.
            unsafe {
                if links < least_links {
                    let operand = self.feed(stage, feed, window, 0).unwrap_or(Input::run(value));
                    let kernel = |range: Range<usize>, to| {
                        let skipped = range.start * stage.mapper.input.size();
                        stage.run(Input::run(value + skipped), operand.skip(skipped), to, range.len());
                    };
                    sink.fill(kernel, None);
                } else {
                    let mut links = ArrayVec::<_, MAX_LINKS>::new();
                    for (place, (stage, feed)) in stages.iter().zip(feeds).take(run).enumerate() {
                        let operand = self.feed(stage, feed, window, place).unwrap_or(Input::run(value));
                        links.push(Link::new(links.last(), &stage.mapper, operand, stage.reversed, &stage.params));
                    }
                    let uncached = |range, to| sequence::run_uncached(&links, value, range, to);
                    sink.fill(|range, to| sequence::run(&links, value, range, to), Some(&uncached));
                }
            }
            (value, stages, feeds) = (sink.start, &stages[run..], &feeds[run..]);
            std::mem::swap(&mut self.value, &mut self.spare);
        }
        value
    }

    /// Passes a run through the stages into z, which may be `uncached` where a kernel can write it directly.
    ///
    /// # Safety
    /// As [`Tiles::apply`], and z's elements in the window can be written.
    #[inline(always)]
    pub unsafe fn apply_into(
        &mut self,
        chain: &Chain,
        window: &Window,
        value: Address,
        z: &Walk,
        uncached: Option<Uncached>,
    ) {
        // SAFETY: passed on from the caller.
        unsafe {
            let result = self.apply(chain, window, value, Sink::of(z, window, uncached));
            if result != window.start_of(z) {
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
