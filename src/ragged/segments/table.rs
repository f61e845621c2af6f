//! Reaches the rows of a segment op, and folds a few segments of them with the kernel that suits.

use std::mem::MaybeUninit;
use std::ops::Range;

use crate::array::{Address, Arena, Axes, DType, Offsets, View};
use crate::engine::block::{self, CACHED_BYTES, MAX_ROWS};
use crate::engine::linear::Linear;
use crate::engine::{TILE, Tile};
use crate::error::Result;
use crate::kernels::fold::listed::Listing;
use crate::kernels::fold::reach::{self, InOrder, Picked};
use crate::kernels::fold::{Block, Reducer, Source, States};
use crate::kernels::line::{HALF, LINE};
use crate::kernels::{Params, copy, simd};
use crate::ops::{SegmentKernels, SegmentReducer};
use crate::ragged::integers::{BATCH, Integers};
use crate::ragged::lengths::Lengths;
use crate::ragged::rows::Rows;

/// About how far ahead picked rows are prefetched from a cache and from memory, and the most rows that this comes to.
/// Cores with AVX-512 can wait for more lines at once.
const NEAR_PREFETCH_BYTES: usize = 4 << 10;
const FAR_PREFETCH_BYTES: usize = 6 << 10;
const WIDE_FAR_PREFETCH_BYTES: usize = 14 << 10;
const MAX_AHEAD: usize = 48;
/// The most rows that are picked at once.
const PICKED_ROWS: usize = BATCH - 2 * MAX_AHEAD;

/// Which rows of x the segments are made of, where that is not all of them in order.
#[derive(Clone, Copy)]
pub enum Picks<'a> {
    /// All within x.
    Indices(Integers<'a>),
    /// The first or last `width` rows of each sequence.
    Padding { lengths: Lengths<'a>, width: usize, at_end: bool },
}

impl Picks<'_> {
    pub fn len(&self) -> usize {
        match self {
            Self::Indices(indices) => indices.len(),
            Self::Padding { lengths, width, .. } => lengths.values.len() * width,
        }
    }

    /// As [`Picks::with`], with zeros for the part of the range that lies beyond the end.
    fn with_zeros_beyond(&self, range: Range<usize>, spare: &mut MaybeUninit<Tile>, visit: impl FnOnce(&[i64])) {
        self.with(range.start..range.end.min(self.len()), |numbers| {
            if numbers.len() == range.len() {
                return visit(numbers);
            }
            // SAFETY: a tile holds a batch.
            let room = unsafe { &mut *Tile::address(spare).cast::<[MaybeUninit<i64>; BATCH]>() };
            let (copy, zeros) = room[..range.len()].split_at_mut(numbers.len());
            copy.write_copy_of_slice(numbers);
            zeros.fill(MaybeUninit::new(0));
            // SAFETY: both parts were just written.
            visit(unsafe { room[..range.len()].assume_init_ref() });
        });
    }

    /// Lends up to `BATCH` row numbers.
    fn with(&self, range: Range<usize>, visit: impl FnOnce(&[i64])) {
        let (lengths, width, at_end) = match *self {
            Self::Indices(indices) => return indices.with(range, visit),
            _ if range.is_empty() => return visit(&[]),
            Self::Padding { lengths, width, at_end } => (lengths, width, at_end),
        };
        let (mut picks, sequences) = ([MaybeUninit::uninit(); BATCH], range.start / width..range.end.div_ceil(width));
        let (picks, first_row) = (&mut picks[..range.len()], lengths.row_of(sequences.start) as i64);
        lengths.values.with(sequences, |lengths: &[i64]| {
            let (mut end, slots) = (first_row, picks.iter_mut());
            let firsts = lengths.iter().map(move |&length| {
                end += length;
                end - if at_end { width as i64 } else { length }
            });
            if width == 1 {
                return slots.zip(firsts).for_each(|(slot, row)| _ = slot.write(row));
            }
            let rows = firsts.flat_map(|first| first..first + width as i64);
            slots.zip(rows.skip(range.start % width)).for_each(|(slot, row)| _ = slot.write(row));
        });
        // SAFETY: those sequences have a row for each slot.
        visit(unsafe { picks.assume_init_ref() });
    }
}

/// How many rows the kernels take at once.
#[derive(Clone, Copy)]
pub struct Limits {
    /// In one call, and in one segment that shares the call with others.
    pub together: usize,
    pub short: usize,
    /// In one piece of a longer segment.
    pub piece: usize,
}

/// The rows to be reduced.
pub struct Table<'a> {
    x: Linear<'a>,
    pub width: usize,
    /// Where the kernels can read the rows in place.
    in_place: Option<Source>,
    picks: Option<Picks<'a>>,
    weights: Option<Linear<'a>>,
    pub reducer: &'static Reducer,
    accumulate: Option<unsafe fn(&Listing)>,
}

impl<'a> Table<'a> {
    pub fn new(
        x: &View<'a>,
        rows: Rows,
        reducer: SegmentReducer,
        weights: Option<&View>,
        arena: &'a Arena,
    ) -> Result<Self> {
        let SegmentKernels { reducer, accumulate } = reducer.kernels(x.dtype, weights.is_some())?;
        let leading = Axes::all(x.rank().saturating_sub(rows.extents.len()));
        let pitch = Offsets::new(x, leading, arena)?.spacing();
        let usable = x.select(leading.complement(x.rank()), arena)?.dense && x.dtype.has_bits_of(reducer.input);
        let in_place = pitch.filter(|_| usable).map(|pitch| {
            let row = pitch.wrapping_mul(x.dtype.size() as isize);
            Source { start: x.data, end: x.span().end, group: 0, row }
        });
        let weights = weights.map(|weights| Linear::new(weights, arena)).transpose()?;
        Ok(Self { x: Linear::new(x, arena)?, width: rows.width, in_place, picks: None, weights, reducer, accumulate })
    }

    pub fn picking(self, picks: Picks<'a>) -> Self {
        // The other kernels need evenly spaced rows.
        Self { picks: Some(picks), in_place: self.in_place.filter(|_| self.accumulate.is_some()), ..self }
    }

    /// The most columns that are folded at once.
    pub fn most_lanes(&self) -> usize {
        if self.in_place.is_some() { block::capacity(self.reducer).min(TILE / 8) } else { TILE / 8 / 8 }
    }

    fn is_narrow(&self, lanes: usize) -> bool {
        lanes * self.reducer.lane_size < HALF
    }

    /// Whether the rows follow each other with nothing between them, as the kernels see them.
    fn is_packed(&self, lanes: usize) -> bool {
        let row = (lanes * self.reducer.input.size()) as isize;
        self.picks.is_none() && self.in_place.is_none_or(|x| x.row == row)
    }

    /// The kernel that takes these segments as a list of rows, unless the others do better.
    fn lister(&self, lanes: usize, is_piece: bool) -> Option<unsafe fn(&Listing)> {
        // Packed narrow rows fill a vector only side by side, which pays for single elements and long segments.
        let side_by_side = self.is_packed(lanes) && (lanes == 1 || (is_piece && self.is_narrow(lanes)));
        self.accumulate.filter(|_| !side_by_side)
    }

    pub fn limits(&self, lanes: usize) -> Limits {
        let row_bytes = lanes * self.reducer.lane_size;
        let fitting = if self.in_place.is_some() { usize::MAX } else { TILE / 8 / lanes };
        let together = if self.picks.is_some() { fitting.min(PICKED_ROWS) } else { fitting };
        let accurate = match self.lister(lanes, true) {
            None if self.is_packed(lanes) => block::max_packed_rows(self.reducer, lanes),
            _ => MAX_ROWS,
        };
        // Rows in order are prefetched a piece ahead, which must stay in the cache.
        let cached = if self.picks.is_some() { accurate } else { 2 * CACHED_BYTES / row_bytes };
        let piece = cached.clamp(16, accurate).min(together);
        let widened = self.is_packed(lanes) && lanes > 1 && self.lister(lanes, true).is_none();
        let short = match self.accumulate {
            Some(_) if widened => 64 * HALF / row_bytes.max(HALF / 4),
            None if widened && row_bytes <= HALF => 96,
            None if widened => MAX_ROWS,
            _ => piece,
        };
        Limits { together, short: short.min(piece), piece }
    }

    /// Whether what [`Table::fold`] writes needs no finishing.
    pub fn gives_results(&self, lanes: usize) -> bool {
        self.lister(lanes, false).is_some()
    }

    /// Whether it can write those results straight into an array of this dtype.
    pub fn writes_results(&self, lanes: usize, dtype: DType) -> bool {
        self.gives_results(lanes) && !self.is_narrow(lanes) && self.reducer.output.has_bits_of(dtype)
    }

    /// Folds the short segments that `bounds` delimit, into rows of states that are `pitch` lanes apart.
    ///
    /// # Safety
    /// The rows exist, and are within the limits. The states are a tile's, or an array's if it `writes_results`.
    pub unsafe fn fold(&self, bounds: &[usize], columns: &Range<usize>, states: States, pitch: usize) {
        // SAFETY: passed on from the caller.
        unsafe { self.fold_with(self.lister(columns.len(), false), bounds, columns, states, pitch) }
    }

    /// Folds part of a long segment.
    ///
    /// # Safety
    /// As [`Table::fold`], into a tile.
    pub unsafe fn fold_piece(&self, rows: Range<usize>, columns: &Range<usize>, states: States) {
        let (lister, lanes) = (self.lister(columns.len(), true), columns.len());
        // SAFETY: passed on from the caller.
        unsafe {
            self.fold_with(lister, &[rows.start, rows.end], columns, states, lanes);
            // Averages are merged by their counts, which a listing does not write.
            let counts = states.start + states.pitch;
            match (lister, self.reducer.planes, self.reducer.lane_size) {
                (Some(_), 2, 4) => std::slice::from_raw_parts_mut(counts.cast(), lanes).fill(rows.len() as f32),
                (Some(_), 2, _) => std::slice::from_raw_parts_mut(counts.cast(), lanes).fill(rows.len() as f64),
                _ => {}
            }
        }
    }

    #[inline(never)]
    unsafe fn fold_with(
        &self,
        lister: Option<unsafe fn(&Listing)>,
        bounds: &[usize],
        columns: &Range<usize>,
        states: States,
        pitch: usize,
    ) {
        let (groups, lanes, mut tile) = (bounds.len() - 1, columns.len(), Tile::EMPTY);
        let rows = bounds[0]..bounds[groups];
        // SAFETY: the limits keep the picks, the weights and any packed rows within a tile each.
        unsafe {
            let x = match self.in_place {
                Some(x) => Source { start: x.start + columns.start * self.reducer.input.size(), ..x },
                None => self.pack(rows.clone(), columns, Tile::address(&mut tile)),
            };
            let ahead = block::prefetch_distance(self.reducer, &x, rows.len().div_ceil(groups), self.x.is_far());
            let from_first = Source { start: x.start.step(rows.start, x.row), ..x };
            let Some(accumulate) = lister else {
                let (x, bounds) = if groups == 1 { (from_first, &[][..]) } else { (x, bounds) };
                let block = Block::new(x, Source::NONE, [groups, rows.len(), lanes], &Params::NONE);
                let block = Block { ahead, bounds, ..block };
                return block::fold(self.reducer, &block, states, self.x.is_far());
            };
            let mut weights = Tile::EMPTY;
            let weights = self.weights.map_or(Address::NULL, |all| {
                all.read_as(self.reducer.output, rows.start, rows.len(), Tile::address(&mut weights))
            });
            let (to, pitch) = (states.start, pitch * self.reducer.lane_size);
            let in_order = reach::Rows::InOrder(InOrder { ahead, is_far: self.x.is_far() });
            let listing = Listing { bounds, x: from_first, rows: in_order, weights, lanes, to, pitch };
            let Some(picks) = self.picks.filter(|_| self.in_place.is_some()) else { return accumulate(&listing) };
            let ahead = self.picks_ahead(lanes);
            picks.with_zeros_beyond(rows.start..rows.end + 2 * ahead, &mut tile, |numbers| {
                accumulate(&Listing { x, rows: reach::Rows::Picked(Picked { numbers, ahead }), ..listing });
            });
        }
    }

    /// How many picked rows ahead to prefetch. For a row of a line or less that is as much work as reading it, so it
    /// pays only if they are far away.
    fn picks_ahead(&self, lanes: usize) -> usize {
        let row_bytes = lanes * self.reducer.input.size();
        let bytes = match self.x.is_far() {
            true if simd::is_wide() => WIDE_FAR_PREFETCH_BYTES,
            true => FAR_PREFETCH_BYTES,
            false if row_bytes <= LINE => return 0,
            false => NEAR_PREFETCH_BYTES,
        };
        (bytes / (row_bytes + 4 * LINE)).clamp(2, MAX_AHEAD)
    }

    /// Copies rows into a tile as the kernels' dtype. They keep their numbers, so the result starts before the tile.
    unsafe fn pack(&self, rows: Range<usize>, columns: &Range<usize>, tile: Address) -> Source {
        let pitch = columns.len() * self.reducer.input.size();
        // SAFETY: passed on from the caller.
        let copy_run = |row: usize, count: usize, to: Address| unsafe {
            let from = self.x.read_as(self.reducer.input, row * self.width + columns.start, count * columns.len(), to);
            if from != to {
                copy::bytes(from, to, count * pitch);
            }
        };
        match &self.picks {
            Some(picks) => picks.with(rows.clone(), |picks| {
                picks.iter().enumerate().for_each(|(index, &row)| copy_run(row as usize, 1, tile + index * pitch));
            }),
            None if columns.len() == self.width => copy_run(rows.start, rows.len(), tile),
            None => rows.clone().enumerate().for_each(|(index, row)| copy_run(row, 1, tile + index * pitch)),
        }
        Source {
            start: tile.step(rows.start, -(pitch as isize)),
            end: tile + TILE + LINE,
            group: 0,
            row: pitch as isize,
        }
    }
}
