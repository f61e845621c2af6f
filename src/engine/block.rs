//! Folds blocks at full vector width whatever their shape, and merges their states accurately.

use super::chain::{TILE, Tile};
use crate::array::Address;
use crate::kernels::copy::{self, Axis};
use crate::kernels::fold::{Block, Reducer, Source, States};
use crate::kernels::line::{HALF, LINE};

/// Bytes of a block that stay in L1 for a second pass.
pub const CACHED_BYTES: usize = 16 << 10;
/// The most rows that are folded at once, which bounds the additions that one accumulator takes.
pub const MAX_ROWS: usize = 256;
/// Packed rows that are narrower than half of this are folded side by side.
const WIDE_ROW_BYTES: usize = 1024;
/// Rows up to this far apart mostly share their pages, so that hardware cannot follow each by itself.
const CROWDED_ROW_BYTES: isize = 3584;

/// Runs of this many lines take so long that combining the lanes of each hardly counts.
const SHORT_LINES: usize = 16;

/// States in a tile.
#[inline(always)]
pub fn states_in(tile: Address, reducer: &Reducer) -> States {
    const PITCHES: [usize; 6] = [0, TILE + LINE, TILE / 2, TILE / 3 / LINE * LINE, TILE / 4, TILE / 5 / LINE * LINE];
    States { start: tile, pitch: PITCHES[reducer.planes] }
}

/// A tile holds at least this many states of any fold.
pub const LEAST_CAPACITY: usize = 128;

/// How many states a tile holds.
#[inline(always)]
pub fn capacity(reducer: &Reducer) -> usize {
    (states_in(Address::NULL, reducer).pitch - LINE) >> reducer.lane_size.trailing_zeros()
}

/// The most packed rows of `lanes` that one group may have.
#[inline(always)]
pub fn max_packed_rows(reducer: &Reducer, lanes: usize) -> usize {
    let row = lanes * reducer.lane_size;
    let rows = if reducer.passes > 1 { CACHED_BYTES / (lanes * reducer.input.size()) } else { 4 * CACHED_BYTES / row };
    if 2 * row <= WIDE_ROW_BYTES { MAX_ROWS.max(rows) } else { MAX_ROWS }
}

/// Where to prefetch while folding `rows` of x, which `is_far` if it comes from memory.
#[inline(always)]
pub fn prefetch_distance(reducer: &Reducer, x: &Source, rows: usize, is_far: bool) -> isize {
    // From memory, a shorter distance gets in the way of the hardware's own prefetching.
    let least = if is_far { 8 << 10 } else { 2 << 10 };
    if x.row == reducer.input.size() as isize {
        // Short runs that lie apart ask for the same place in a later run.
        let run = x.row * rows as isize;
        let are_apart = (1..least).contains(&run) && x.group >= run + LINE as isize;
        return if are_apart { x.group.wrapping_mul(least / run + 1) } else { least };
    }
    // Across rows, hardware follows only a few wide ones that are swept several lines abreast. Other blocks ask for the
    // next block, unless that is in a cache already and would only be evicted from L1 again.
    let (block, is_followed) = (x.row.wrapping_mul(rows as isize), reducer.planes == 1 && x.row > CROWDED_ROW_BYTES);
    let along_rows = if is_far { 512 } else { 256 };
    if block.unsigned_abs() <= CACHED_BYTES || (is_far && !is_followed) { block.max(least) } else { along_rows }
}

/// Folds a block into `groups * lanes` states. It `is_far` if it comes from memory.
///
/// # Safety
/// The block can be read, and `states` has room for them and a line. For rows of several lanes, it is a whole tile.
#[inline(always)]
pub unsafe fn fold(reducer: &Reducer, block: &Block, states: States, is_far: bool) {
    let row = (block.lanes * reducer.input.size()) as isize;
    let packed = block.x.row == row && (block.y.start == Address::NULL || block.y.row == row);
    let uniform = block.bounds.is_empty();
    // SAFETY: passed on from the caller.
    unsafe {
        if packed && block.lanes == 1 {
            let are_many = uniform && !block.has_gaps && block.groups * reducer.planes > 8 && block.rows > 0;
            let lines = (block.rows * reducer.lane_size) / LINE;
            if let Some(short) = reducer.short.filter(|_| are_many && (1..SHORT_LINES).contains(&lines)) {
                short(block, states);
            } else if are_many && repays_transposing(reducer, block) {
                fold_transposed(reducer, block, states, is_far);
            } else {
                (reducer.along)(block, states);
            }
        } else if packed
            && uniform
            && block.groups == 1
            && block.rows >= 32
            && 2 * block.lanes * reducer.lane_size <= WIDE_ROW_BYTES
        {
            fold_side_by_side(reducer, &Block { prefetches_in_order: is_far, ..*block }, states);
        } else if is_far && packed && row <= CROWDED_ROW_BYTES {
            // Memory is slow to serve the same columns of rows that share their pages.
            (reducer.across)(&Block { prefetches_in_order: true, ..*block }, states);
        } else {
            (reducer.across)(block, states);
        }
    }
}

/// Whether runs are so short that combining the lanes of each would cost more than transposing them.
#[inline(always)]
fn repays_transposing(reducer: &Reducer, block: &Block) -> bool {
    // Lanes are combined for each plane and in each pass, but a second operand must be transposed too.
    let (planes, is_paired) = (reducer.planes.min(3), block.y.start != Address::NULL);
    // Across, a search needs no pass to find its position.
    let lines = (planes + reducer.passes) * if reducer.ordered { reducer.passes } else { 1 };
    let limit = if is_paired { planes * LINE - HALF } else { lines * LINE };
    // Elements that widen are transposed at one size, and folded at another.
    block.rows * (reducer.input.size() + reducer.lane_size) / 2 < limit
}

/// Turns many short runs into a few wide rows, with one run in each lane.
#[inline(never)]
unsafe fn fold_transposed(reducer: &Reducer, block: &Block, states: States, is_far: bool) {
    let mut tile = Tile::EMPTY;
    let (tile, size, paired) = (Tile::address(&mut tile), reducer.input.size(), block.y.start != Address::NULL);
    let room = if paired { TILE / 2 } else { TILE };
    let pitch = room / block.rows / HALF * HALF;
    let mut first = 0;
    while first < block.groups {
        let lanes = (pitch >> size.trailing_zeros()).min(block.groups - first);
        let transpose = |source: Source, to: Address| {
            let columns = Axis { count: block.rows, from: size as isize, to: pitch as isize };
            let rows = Axis { count: lanes, from: source.group, to: size as isize };
            // SAFETY: these groups belong to the block, and `room` holds them.
            unsafe { copy::transposed(size, columns, rows, source.start.step(first, source.group), to, is_far) };
            Source { start: to, end: tile + TILE + LINE, group: 0, row: pitch as isize }
        };
        let (x, y) = (transpose(block.x, tile), if paired { transpose(block.y, tile + room) } else { Source::NONE });
        let tiled = Block { x, y, groups: 1, lanes, ahead: 0, ..*block };
        // SAFETY: the tile now holds the block, and the states are those of its groups.
        unsafe { (reducer.across)(&tiled, states.skip(first * reducer.lane_size)) };
        first += lanes;
    }
}

/// Reads `2^k` narrow packed rows as one wide row, then halves the states `k` times.
#[inline(never)]
unsafe fn fold_side_by_side(reducer: &Reducer, block: &Block, states: States) {
    let width = block.lanes * reducer.lane_size;
    let together = 1 << (WIDE_ROW_BYTES / width).min(block.rows / 8).ilog2();
    let widen = |source: Source| Source { row: source.row * together as isize, ..source };
    let (rows, lanes, position_step) = (block.rows / together, block.lanes * together, block.position_step * together);
    // SAFETY: the wide rows and the rest together are the block. A plane holds `WIDE_ROW_BYTES` and two lines.
    unsafe {
        (reducer.across)(&Block { x: widen(block.x), y: widen(block.y), rows, lanes, position_step, ..*block }, states);
        for half in (0..together.ilog2()).rev().map(|power| 1 << power) {
            (reducer.merge)(states, states.skip(half * width), half * block.lanes, half * block.position_step);
        }
        let done = rows * together;
        if done < block.rows {
            let skip = |source: Source| Source { start: source.start.step(done, source.row), ..source };
            let rest = states.skip(width + LINE);
            (reducer.across)(&Block { x: skip(block.x), y: skip(block.y), rows: block.rows - done, ..*block }, rest);
            (reducer.merge)(states, rest, block.lanes, done * block.position_step);
        }
    }
}

/// Merges the states of `lanes`, whose positions are `step` apart, into the first.
///
/// # Safety
/// They are in a whole tile.
pub unsafe fn merge_lanes(reducer: &Reducer, states: States, mut lanes: usize, step: usize) {
    let from = |lane: usize| states.skip(lane * reducer.lane_size);
    while lanes > 1 {
        // A merge spoils the lanes after its last, so an odd one out goes first.
        let count = if lanes % 2 == 1 { 1 } else { lanes / 2 };
        lanes -= count;
        // SAFETY: passed on from the caller.
        unsafe { (reducer.merge)(from(lanes - count), from(lanes), count, count * step) };
    }
}

/// Merges the states of `lanes` with themselves, by doubling, until they stand for their elements `times` over.
///
/// # Safety
/// Both are whole tiles, of a fold that is not ordered.
pub unsafe fn repeat_states(reducer: &Reducer, once: States, total: States, lanes: usize, times: usize) {
    // SAFETY: passed on from the caller. A merge reads each line before it writes it.
    unsafe {
        copy_states(reducer, once, total, lanes.next_multiple_of(LINE / reducer.lane_size));
        for bit in (0..times.ilog2()).rev() {
            (reducer.merge)(total, total, lanes, 0);
            if times >> bit & 1 == 1 {
                (reducer.merge)(total, once, lanes, 0);
            }
        }
    }
}

/// # Safety
/// Both have room for `lanes` states, and do not overlap.
pub unsafe fn copy_states(reducer: &Reducer, from: States, to: States, lanes: usize) {
    for plane in 0..reducer.planes {
        // SAFETY: passed on from the caller.
        unsafe { copy::bytes(from.start + plane * from.pitch, to.start + plane * to.pitch, lanes * reducer.lane_size) };
    }
}

/// Merges the states of many blocks in three levels, so that rounding errors grow with the cube root of their number.
pub struct Cascade {
    reducer: &'static Reducer,
    lanes: usize,
    fresh: States,
    levels: [States; 3],
    counts: [usize; 3],
}

impl Cascade {
    const RADIX: usize = 32;

    /// Never inlined, so that the tiles take stack only while they are in use.
    #[inline(never)]
    pub fn with<R>(reducer: &'static Reducer, run: impl FnOnce(&mut Self) -> R) -> R {
        let mut tiles = [Tile::EMPTY; 4];
        let [fresh, levels @ ..] = tiles.each_mut().map(|tile| states_in(Tile::address(tile), reducer));
        run(&mut Self { reducer, lanes: 0, fresh, levels, counts: [0; 3] })
    }

    pub fn restart(&mut self) {
        self.counts = [0; 3];
    }

    /// Where the next block's states go.
    pub fn fresh(&self) -> States {
        self.fresh
    }

    /// Takes in the fresh states, and returns the total of the latest blocks.
    ///
    /// # Safety
    /// `lanes` states were written there, as for every block since the restart.
    #[inline]
    pub unsafe fn push(&mut self, lanes: usize) -> States {
        self.lanes = lanes;
        for level in [1, 0] {
            if self.counts[level] == Self::RADIX {
                self.carry(level);
            }
        }
        let mut fresh = self.fresh;
        self.absorb(0, &mut fresh);
        self.fresh = fresh;
        self.levels[0]
    }

    /// Takes in states that lie elsewhere.
    ///
    /// # Safety
    /// As [`Cascade::push`].
    pub unsafe fn push_copy(&mut self, states: States, lanes: usize) {
        // SAFETY: passed on from the caller.
        unsafe {
            copy_states(self.reducer, states, self.fresh, lanes);
            self.push(lanes);
        }
    }

    /// The total since the restart, which needs at least one block.
    pub fn total(&mut self) -> States {
        if self.counts[1] + self.counts[2] == 0 {
            return self.levels[0];
        }
        self.carry(0);
        self.carry(1);
        self.levels[2]
    }

    fn carry(&mut self, level: usize) {
        let mut states = self.levels[level];
        self.absorb(level + 1, &mut states);
        (self.levels[level], self.counts[level]) = (states, 0);
    }

    #[inline]
    fn absorb(&mut self, level: usize, states: &mut States) {
        match self.counts[level] {
            0 => std::mem::swap(&mut self.levels[level], states),
            // SAFETY: both tiles hold `lanes` states, as `push` was promised.
            _ => unsafe { (self.reducer.merge)(self.levels[level], *states, self.lanes, 0) },
        }
        self.counts[level] += 1;
    }
}
