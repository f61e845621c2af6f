//! How a reduction's axes are ordered and cut into blocks.

use std::ops::Range;

use super::Reduction;
use crate::array::{Arena, View};
use crate::engine::block::{self, MAX_ROWS};
use crate::engine::chain::{self, Stage, TILE};
use crate::engine::nest::{self, Loop, NO_LOOP, Slots};
use crate::error::Result;
use crate::kernels::fold::Reducer;
use crate::kernels::line::LINE;
use crate::kernels::spread;

/// Bytes in a block that is read in place. Only the overhead for each block depends on it.
const DIRECT_BYTES: usize = 64 << 10;
/// If no operand needs a tile, the others take that stack.
pub const LARGE_TILE: usize = 2 * TILE;
/// Blocks smaller than this cost more in overhead than packing several into a tile does.
const SMALL_BYTES: usize = 1 << 10;
/// Wide rows are streamed this many at a time: enough to repay a merge, few enough for the prefetcher to follow.
const STREAMS: usize = 16;

/// Which way the vectors of a block lie.
#[derive(Clone, Copy, PartialEq)]
pub enum Direction {
    /// Along the tightest loop, which is reduced. The slots are (kept, kept, reduced, reduced).
    Along,
    /// The same, for operands that are read in place. Each index of the first slot is a block of its own.
    Slabs,
    /// Across the tightest loop, which is kept. The slots are (kept, reduced, reduced, kept).
    Across,
    /// Across the tightest loop, whose lanes are then merged. The slots are as for `Along`, with one output.
    Sheet,
}

pub struct Layout<'a> {
    /// The kept loops, then the reduced ones.
    pub loops: &'a [Loop],
    pub kept: usize,
    pub direction: Direction,
    pub slots: Slots,
    /// From each row of a block to the next.
    pub position_step: usize,
    /// Bytes in a tile.
    pub tile: usize,
    /// Whether to pack even the rows that could be read in place.
    pub packs: bool,
    /// Whether runs of every second element are read in place, gaps and all.
    pub has_gaps: bool,
    /// Whether runs are read in place from memory, one after the other.
    pub is_streamed: bool,
    /// How many times the elements of the loops recur, along reduced axes that were left out of those.
    pub repeats: usize,
}

impl<'a> Layout<'a> {
    /// The slots that make up the groups, rows and lanes of a block.
    #[inline(always)]
    pub fn roles(&self) -> [Range<usize>; 3] {
        match self.direction {
            Direction::Along => [0..2, 2..4, 4..4],
            Direction::Slabs => [1..2, 2..4, 4..4],
            Direction::Across => [0..1, 1..3, 3..4],
            Direction::Sheet => [0..2, 2..3, 3..4],
        }
    }

    pub fn new(x: &View, before: &[Stage], reduction: &Reduction, z: &View, arena: &'a Arena) -> Result<Self> {
        let (Reduction { reducer, after, .. }, operands) = (*reduction, Operands { x, before, reduction });
        let (loops, kept, repeats) = operands.loops(z, arena)?;
        let tightest = |range: Range<usize>| [1, 2].map(|depth| range.clone().nth_back(depth - 1).unwrap_or(NO_LOOP));
        let ([mut k0, mut k1], [r0, mut r1]) = (tightest(0..kept), tightest(kept..loops.len()));
        let size = chain::widest(before).max(reducer.input.size());
        let has_operands =
            reduction.y.is_some() || chain::operands(before).chain(chain::operands(after)).any(|y| y.len > 1);
        let tile = if has_operands || loops.iter().any(|each| x.step(each.axis) == 0) { TILE } else { LARGE_TILE };
        if operands.make_sheets(loops, kept) {
            let lanes = loops[r0].cut(usize::MAX);
            loops[r1].cut((DIRECT_BYTES / size / lanes).clamp(STREAMS, MAX_ROWS));
            let position_step = loops[r1].position_step;
            return Ok(Self {
                loops,
                kept,
                direction: Direction::Sheet,
                slots: [k1, k0, r1, r0],
                position_step,
                tile,
                packs: false,
                has_gaps: false,
                is_streamed: false,
                repeats,
            });
        }
        if r1 != NO_LOOP && !operands.are_in_order(&loops[r1], &loops[r0]) {
            // A block's rows must have evenly spaced positions, so it takes just one of these loops.
            if loops[r0].extent < loops[r1].extent.min(SMALL_BYTES / 4 / size) {
                loops.swap(r0, r1);
            }
            r1 = NO_LOOP;
        }
        let weight_of = |index: usize| loops.get(index).map(|each| operands.weight(each.axis));
        let along = k0 == NO_LOOP || weight_of(r0).is_some_and(|reduced| Some(reduced) <= weight_of(k0));
        // If an operand is tightest along another loop, that moves into a slot, and is sure of a line in each block.
        let crossing = operands.tight_loop_besides(loops, if along { r0 } else { k0 }).map_or(NO_LOOP, |index| {
            let place = if index < kept { index.max(k1.min(k0)) } else { index.max(r1.min(r0)) };
            loops.swap(index, place);
            place
        });
        let has_gaps = along && loops.get(r0).is_some_and(|run| operands.can_skip_gaps(run));
        let direct =
            has_gaps || loops.get(if along { r0 } else { k0 }).is_some_and(|tightest| operands.are_direct(tightest));
        let packed_rows = direct
            && !along
            && r0 != NO_LOOP
            && operands.folded().all(|view| nest::walks_evenly(view, &loops[r0], &loops[k0]));
        let outputs = block::capacity(reducer).min(TILE / chain::widest(after).max(reducer.output.size()));

        let extent = |index: usize| loops.get(index).map_or(1, |each| each.extent);
        let core = extent(k0).min(outputs).saturating_mul(extent(r0)).saturating_mul(size);
        let direct = direct && (core >= SMALL_BYTES || (r1 == NO_LOOP && (k1 == NO_LOOP || !along)));
        // In place, each of many tiny rows would take a whole line. Packed, they are folded side by side.
        let packs = !along && !packed_rows && extent(k0) <= LINE / 4 / size && extent(r0) >= 4 * STREAMS;
        let direct = direct && !packs;
        let room = if direct { DIRECT_BYTES } else { tile } / size;
        Budget { reducer, size, room, outputs, along, direct, packed_rows, crossing }.cut(loops, [k0, k1, r0, r1]);

        // If an operand is the same all along the second kept loop, as in all-pairs distances, running that loop
        // innermost keeps the operand's block in cache.
        if k1 != NO_LOOP && reduction.y.is_some_and(|y| y.view.step(loops[k1].axis) == 0) {
            loops.swap(k0, k1);
            (k0, k1) = (k1, k0);
        }
        let (direction, slots) = match (along, direct) {
            (true, true) => (Direction::Slabs, [k1, k0, r1, r0]),
            (true, false) => (Direction::Along, [k1, k0, r1, r0]),
            (false, _) => (Direction::Across, [k1, r1, r0, k0]),
        };
        let has_gaps = has_gaps && direct;
        let is_streamed = direction == Direction::Slabs && operands.are_streams(loops);
        let position_step = loops.get(r0).map_or(0, |each| each.position_step);
        Ok(Self { loops, kept, direction, slots, position_step, tile, packs, has_gaps, is_streamed, repeats })
    }
}

/// What the size of a block depends on.
#[derive(Clone, Copy)]
struct Budget {
    reducer: &'static Reducer,
    /// Bytes in the widest element on its way to the fold.
    size: usize,
    /// The most elements, and the most results.
    room: usize,
    outputs: usize,
    along: bool,
    /// Whether the operands are read in place, and whether their rows then follow each other.
    direct: bool,
    packed_rows: bool,
    /// The loop that is sure of a line, if any.
    crossing: usize,
}

impl Budget {
    /// Cuts the two tightest kept loops and the two tightest reduced ones.
    fn cut(self, loops: &mut [Loop], [k0, k1, r0, r1]: [usize; 4]) {
        let Self { reducer, size, room, outputs, along, direct, packed_rows, crossing } = self;
        let share = loops.get(crossing).map_or(1, |each| each.extent.min(LINE / size));
        // What loops that are cut before these must leave of the room.
        let reserved = |later: &[usize]| if later.contains(&crossing) { share } else { 1 };
        let mut cut = |index: usize, room: usize| loops.get_mut(index).map_or(1, |each| each.cut(room));
        let most_lanes = outputs / reserved(&[k1]);
        let (lanes, rows);
        if along {
            rows = cut(r0, (room / reserved(&[k0, r1, k1])).min(block::max_packed_rows(reducer, 1)));
            lanes = cut(k0, (room / rows / reserved(&[r1, k1])).min(most_lanes));
        } else {
            // States of several planes take more rows to repay their merge.
            let least_rows = if reducer.planes > 1 { STREAMS } else { STREAMS / 4 };
            lanes = cut(k0, if direct { outputs } else { most_lanes.min(room / least_rows.max(share)) });
            let most = if packed_rows || !direct { block::max_packed_rows(reducer, lanes) } else { MAX_ROWS };
            rows = cut(r0, (room / lanes / reserved(&[r1, k1])).clamp(if direct { STREAMS } else { 1 }, most));
        }
        // Short loops leave room for a second one of either kind. Reading in place allows only more groups.
        let left = room / (rows * lanes);
        let more_rows = if direct { 1 } else { cut(r1, left / reserved(&[k1])) };
        // A group goes alone if it has rows enough to be folded side by side.
        let is_tall = !along && share == 1 && rows > MAX_ROWS / 2 && rows * lanes * size > 2 * SMALL_BYTES;
        let more_groups = if is_tall { 1 } else { left / more_rows };
        cut(k1, more_groups.min(outputs / lanes));
    }
}

/// What a reduction reads.
struct Operands<'a> {
    x: &'a View<'a>,
    before: &'a [Stage<'a>],
    reduction: &'a Reduction<'a>,
}

impl<'a> Operands<'a> {
    fn folded(&self) -> impl Iterator<Item = &'a View<'a>> {
        std::iter::once(self.x).chain(self.reduction.y.map(|y| &y.view))
    }

    /// Heavier axes go further out. One that repeats its elements is the worst to vectorise, and so the heaviest.
    fn weight(&self, axis: usize) -> usize {
        self.folded().fold(0usize, |sum, view| sum.saturating_add(view.step(axis).unsigned_abs())).wrapping_sub(1)
    }

    /// A long loop along which one of a pair of operands is tightest, if that is not the chosen one.
    fn tight_loop_besides(&self, loops: &[Loop], chosen: usize) -> Option<usize> {
        self.reduction.y?;
        self.folded()
            .find_map(|view| nest::tighter_loop(view, loops, chosen).filter(|&index| loops[index].extent >= STREAMS))
    }

    /// Whether two reduced loops can be one, as far as positions go.
    fn are_in_order(&self, outer: &Loop, inner: &Loop) -> bool {
        !self.reduction.reducer.ordered || outer.continues(inner)
    }

    /// Whether the fold can read them in place, with its vectors along this loop.
    fn are_direct(&self, tightest: &Loop) -> bool {
        self.folded().all(|view| nest::is_contiguous(view, tightest)) && self.need_no_tile()
    }

    /// The same, where they have every second element of the loop.
    fn can_skip_gaps(&self, run: &Loop) -> bool {
        let (reducer, size) = (self.reduction.reducer, self.x.dtype.size());
        reducer.skips_gaps
            && run.extent >= 2 * LINE / size
            && self.folded().all(|view| view.step(run.axis) == 2 * size as isize)
            && self.need_no_tile()
    }

    /// Whether they come from memory, and the loops take each from its start to its end.
    fn are_streams(&self, loops: &[Loop]) -> bool {
        let is_stream = |view: &View| loops.is_sorted_by(|outer, inner| nest::walks_evenly(view, outer, inner));
        let bytes = self.folded().fold(0usize, |sum, view| sum.saturating_add(nest::span_bytes(view)));
        bytes >= spread::LEAST_BYTES && self.folded().all(is_stream)
    }

    fn need_no_tile(&self) -> bool {
        self.folded().all(|view| !is_short_and_repeated(view, self.x))
            && self.before.is_empty()
            && self.reduction.y.is_none_or(|y| y.cast.is_none())
    }

    /// The kept loops and then the reduced ones, with the number of the former, and [`Layout::repeats`].
    fn loops<'l>(&self, z: &'a View<'a>, arena: &'l Arena) -> Result<(&'l mut [Loop], usize, usize)> {
        let (x, Reduction { axes, after, count, reducer, .. }) = (self.x, *self.reduction);
        let all = || self.folded().chain(chain::operands(self.before)).chain(chain::operands(after)).chain([z]);
        let even = |outer: &Loop, inner: &Loop| all().all(|view| nest::walks_evenly(view, outer, inner));
        let (mut loops, weight) = (arena.list(x.rank())?, |axis| self.weight(axis));
        nest::push_loops(&mut loops, x.extents, axes.complement(x.rank()), weight, even);
        let kept = loops.len();
        if count > 0 {
            nest::push_loops(&mut loops, x.extents, axes, weight, |outer, inner| {
                even(outer, inner) && self.are_in_order(outer, inner)
            });
        }
        let (mut loops, mut repeats) = (loops.into_slice(), 1);
        let only_repeats = |each: &Loop| all().all(|view| view.step(each.axis) == 0);
        while (reducer.ignores_repeats || !reducer.ordered) && loops.get(kept).is_some_and(only_repeats) {
            repeats *= if reducer.ignores_repeats { 1 } else { loops[kept].extent };
            loops[..=kept].rotate_right(1);
            loops = &mut loops[1..];
        }
        // A block has two kept loops at most, and must not be tiny.
        if let [outer @ .., second, first] = &mut loops[..kept]
            && first.extent.saturating_mul(second.extent) < 16
            && let Some(longest) = outer.iter_mut().max_by_key(|each| each.extent)
            && longest.extent / 4 > second.extent
        {
            std::mem::swap(longest, second);
        }
        Ok((loops, kept, repeats))
    }

    /// Whether to fold them as a [`Direction::Sheet`]. Reduced runs that do not follow each other, in memory or in
    /// position, would otherwise each need a block or a copy.
    fn make_sheets(&self, loops: &[Loop], kept: usize) -> bool {
        let (kept, [.., rows, lanes]) = loops.split_at(kept) else { return false };
        let reducer = self.reduction.reducer;
        let row_bytes = lanes.extent.saturating_mul(reducer.input.size());
        // Other outputs' rows may lie in between, if all are cached, and short for their number.
        let are_adjacent = kept.last().is_none_or(|tightest| self.weight(rows.axis) < self.weight(tightest.axis));
        (LINE / reducer.lane_size..=block::capacity(reducer)).contains(&lanes.extent)
            && rows.extent >= (STREAMS / 2).max(4 * SMALL_BYTES / row_bytes)
            && (are_adjacent || (!nest::is_far(self.x) && rows.extent >= row_bytes / 8))
            && self.are_direct(lanes)
    }
}

/// Whether the order of z breaks up a run of results that x holds in one piece, and copying them would cost little.
pub fn is_hindered_by(z: &View, x: &View, reduction: &Reduction, arena: &Arena) -> Result<bool> {
    /// Fewer elements do not repay a second pass, and a longer run is not worth joining to others.
    const LEAST_LEN: usize = 4096;
    const SHORT_RUN: usize = 64;
    let kept = reduction.axes.complement(x.rank());
    if x.len < LEAST_LEN
        || reduction.count < STREAMS / 2
        || kept.count() < 2
        || z.len > nest::NEAR_BYTES / z.dtype.size()
    {
        return Ok(false);
    }
    let run = |other: &View| -> Result<usize> {
        let (mut loops, weight) = (arena.list(x.rank())?, |axis| x.step(axis).unsigned_abs().wrapping_sub(1));
        let even = |outer: &Loop, inner: &Loop| [x, other].iter().all(|view| nest::walks_evenly(view, outer, inner));
        nest::push_loops(&mut loops, x.extents, kept, weight, even);
        Ok(loops.into_slice().last().map_or(1, |inner| inner.extent))
    };
    let broken = run(z)?;
    Ok(broken < SHORT_RUN && run(x)? >= 4 * broken)
}

/// Whether an operand is better read from a tile, as vectors would keep running over its end.
pub fn is_short_and_repeated(view: &View, x: &View) -> bool {
    let (span, size) = (view.span(), view.dtype.size());
    span.end <= span.start + SMALL_BYTES && x.len > 4 * SMALL_BYTES / size
}
