//! Reductions of one cache-sized block.
//!
//! A [`Fold`] says what to compute in terms of passes over a [`Run`], without knowing how the run lies in memory.
//! The loops here give it either a contiguous run, spread over the lanes of a vector (*along*), or one run in each
//! lane (*across*). The result is a state of a few *planes*, which the engine merges with those of other blocks.

mod across;
mod along;
mod bools;
mod cursor;
mod deciding;
pub mod listed;
pub mod reach;
mod short;
mod single;

use std::ops::Range;

use super::line::{LINE, Lane, Line, Stored};
use super::simd::{Careful, Level, Mode, dispatch, prefetch};
use super::widening::is_loaded;
use super::{Params, spread};
use crate::array::{Address, Bool, DType, Element};

/// One vector of a run.
#[derive(Clone, Copy)]
pub struct Item<S: Level, T: Lane> {
    pub x: Line<S, T>,
    /// The second operand of a `PAIRED` fold.
    pub y: Line<S, T>,
    /// The logical index of each element among those being reduced.
    pub position: Line<S, T::Int>,
}

/// An associative and commutative operation.
pub trait Monoid {
    fn identity<T: Lane>() -> T;
    fn combine<S: Level, T: Lane>(a: Line<S, T>, b: Line<S, T>) -> Line<S, T>;
}

/// Elements to be reduced. They stay in cache, so a second pass is cheap.
pub trait Run<S: Level, T: Lane> {
    fn simd(&self) -> S;
    fn len(&self) -> usize;

    /// The length, in every lane.
    #[inline(always)]
    fn count(&self) -> Line<S, T> {
        Line::splat(self.simd(), T::from_i64(self.len() as i64))
    }

    /// The first element, or zero if there is none.
    fn head(&self) -> Line<S, T>;
    /// Whether a comparison of results held in any lane that has a run.
    fn any(&self, comparison: Line<S, T>) -> bool;
    /// The first position that passes a test of x alone, if the run can find that faster than `reduce` would.
    #[inline(always)]
    fn first(&self, _test: impl Fn(Item<S, T>) -> Line<S, T>) -> Option<Line<S, T::Int>> {
        None
    }

    /// Takes one element after another into a state, if each lane has a run of its own.
    #[inline(always)]
    fn scan<A>(&self, _state: A, _step: impl Fn(A, Item<S, T>) -> A) -> Option<A> {
        None
    }

    /// Combines each of `N` terms over the run. `U` has the width of `T`.
    fn reduce<M: Monoid, U: Lane, const N: usize>(
        &self,
        terms: impl Fn(Item<S, T>) -> [Line<S, U>; N],
    ) -> [Line<S, U>; N];
}

/// A reduction of lanes `T` to a state of `N` planes.
pub trait Fold<T: Lane, const N: usize>: Sized {
    /// Whether it reads a second operand.
    const PAIRED: bool = false;
    /// Whether it reads positions.
    const ORDERED: bool = false;
    /// Whether an element that comes again changes nothing. That need be said only if it is `ORDERED`.
    const IGNORES_REPEATS: bool = false;
    /// Whether it asks a run for neither its length nor a position, so that the run may have gaps.
    const SKIPS_GAPS: bool = false;
    /// How many passes it usually makes.
    const PASSES: usize = 1;

    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; N];
    /// The state of two blocks together. The positions in `b` are `shift` too low.
    fn merge<S: Level>(a: [Line<S, T>; N], b: [Line<S, T>; N], shift: Line<S, T::Int>) -> [Line<S, T>; N];
}

/// What a state of `count` elements comes to. One fold serves several ops through these.
pub trait Finish<T: Lane, const N: usize> {
    type Output: Element;
    /// Whether `settled` can ever hold.
    const SETTLES: bool = false;

    fn finish<M: Mode>(state: [T; N], count: f64, params: &Params) -> Self::Output;

    /// Whether no further element can change the result. For an `ORDERED` fold, that means no later one.
    #[inline(always)]
    fn settled(_state: [T; N], _params: &Params) -> bool {
        false
    }
}

/// Where one operand of a block lies. Strides are in bytes; lanes are contiguous.
#[derive(Clone, Copy)]
pub struct Source {
    pub start: Address,
    /// Vectors may read past the block, but never past this.
    pub end: Address,
    pub group: isize,
    pub row: isize,
}

impl Source {
    pub const NONE: Self = Self { start: Address::NULL, end: Address::NULL, group: 0, row: 0 };
}

/// `groups` matrices of `rows` by `lanes`, each to be reduced down its rows.
#[derive(Clone, Copy)]
pub struct Block<'a> {
    pub x: Source,
    pub y: Source,
    pub groups: usize,
    pub rows: usize,
    pub lanes: usize,
    /// Of the first row, and from each row to the next.
    pub position: usize,
    pub position_step: usize,
    /// How far ahead of each load to prefetch, in bytes.
    pub ahead: isize,
    /// Whether passes across packed rows share out what lies that far ahead from its start on, and not by columns.
    pub prefetches_in_order: bool,
    /// Whether runs are parts of one stream from memory, which [`super::spread`] prefetches.
    pub is_streamed: bool,
    /// Whether the odd rows are gaps, which count for nothing. Only `along` takes those, and only if it `skips_gaps`.
    pub has_gaps: bool,
    /// If not empty, group `g` has the rows `bounds[g]..bounds[g + 1]` in place of `rows` rows of its own.
    pub bounds: &'a [usize],
    pub params: &'a Params,
}

impl<'a> Block<'a> {
    /// A block of groups, rows and lanes whose positions count from 0, and which is not prefetched.
    #[inline(always)]
    pub fn new(x: Source, y: Source, [groups, rows, lanes]: [usize; 3], params: &'a Params) -> Self {
        Self {
            x,
            y,
            groups,
            rows,
            lanes,
            position: 0,
            position_step: 1,
            ahead: 0,
            prefetches_in_order: false,
            is_streamed: false,
            has_gaps: false,
            bounds: &[],
            params,
        }
    }

    /// For a kernel that reads one line after another.
    #[inline(always)]
    fn prefetch_after(&self, line: Address) {
        match self.is_streamed {
            false => prefetch(line.offset(self.ahead)),
            true if line.value() % spread::PIECE < LINE => spread::prefetch(line),
            true => {}
        }
    }

    #[inline(always)]
    fn rows_of(&self, group: usize) -> Range<usize> {
        if group + 1 < self.bounds.len() { self.bounds[group]..self.bounds[group + 1] } else { 0..self.rows }
    }
}

/// States in planes `pitch` bytes apart. Kernels read and write whole lines, so each plane has a line to spare.
#[derive(Clone, Copy)]
pub struct States {
    pub start: Address,
    pub pitch: usize,
}

impl States {
    /// The states `bytes` further on in each plane.
    #[inline(always)]
    pub fn skip(self, bytes: usize) -> Self {
        Self { start: self.start + bytes, ..self }
    }

    #[inline(always)]
    unsafe fn load<S: Level, T: Lane, const N: usize>(self, simd: S) -> [Line<S, T>; N] {
        let mut lines = [Line::splat(simd, T::default()); N];
        for (plane, line) in lines.iter_mut().enumerate() {
            // SAFETY: the caller vouches for a line in each plane.
            *line = unsafe { T::load(simd, self.start + plane * self.pitch) };
        }
        lines
    }

    #[inline(always)]
    unsafe fn store<S: Level, T: Lane, const N: usize>(self, lines: [Line<S, T>; N]) {
        for (plane, line) in lines.iter().enumerate() {
            // SAFETY: the caller vouches for a line in each plane.
            unsafe { line.store(self.start + plane * self.pitch) };
        }
    }

    #[inline(always)]
    unsafe fn store_first<S: Level, T: Lane, const N: usize>(self, lines: [Line<S, T>; N]) {
        for (plane, line) in lines.iter().enumerate() {
            // SAFETY: the caller vouches for a lane in each plane.
            unsafe { (self.start + plane * self.pitch).cast::<T>().write(line.first_lane()) };
        }
    }

    #[inline(always)]
    unsafe fn get<T: Lane, const N: usize>(self, lane: usize) -> [T; N] {
        let mut state = [T::default(); N];
        for (plane, value) in state.iter_mut().enumerate() {
            // SAFETY: the caller vouches for this lane of each plane.
            *value = unsafe { (self.start + plane * self.pitch).cast::<T>().add(lane).read() };
        }
        state
    }
}

/// The compiled kernels of one fold on one dtype. Each needs its block, states and output to be as described.
pub struct Reducer {
    pub input: DType,
    pub output: DType,
    pub planes: usize,
    /// Bytes that one state takes in each plane.
    pub lane_size: usize,
    pub ordered: bool,
    pub ignores_repeats: bool,
    pub skips_gaps: bool,
    pub passes: usize,
    /// Folds a block of one lane and contiguous rows into one state for each group.
    pub along: unsafe fn(&Block, States),
    /// The same, and faster for many short groups. They must be a line or longer, and have no bounds.
    pub short: Option<unsafe fn(&Block, States)>,
    /// Folds a block into `groups * lanes` states.
    pub across: unsafe fn(&Block, States),
    /// `(into, from, lanes, shift)`. Spoils the rest of the last line.
    pub merge: unsafe fn(States, States, usize, usize),
    /// `(states, lanes, count of reduced elements, params, output)`.
    pub finish: unsafe fn(States, usize, usize, &Params, Address),
    /// Whether all of these states are final.
    pub settled: Option<unsafe fn(States, usize, &Params) -> bool>,
}

impl Reducer {
    /// Its input is `X`, or else the lanes that `X` must be cast to.
    #[inline(always)]
    pub fn of<F: Fold<X::Lane, N>, G: Finish<X::Lane, N>, X: Stored, const N: usize>() -> &'static Self {
        if is_loaded::<X>() { Self::loading::<F, G, X, N>() } else { Self::loading::<F, G, X::Lane, N>() }
    }

    #[inline(always)]
    const fn loading<F: Fold<X::Lane, N>, G: Finish<X::Lane, N>, X: Stored, const N: usize>() -> &'static Self {
        const {
            &Self {
                input: X::DTYPE,
                output: G::Output::DTYPE,
                planes: N,
                lane_size: size_of::<X::Lane>(),
                ordered: F::ORDERED,
                ignores_repeats: F::IGNORES_REPEATS,
                skips_gaps: F::SKIPS_GAPS,
                passes: F::PASSES,
                along: along::along::<F, X, N>,
                short: if N == 1 { Some(short::short::<F, X, N>) } else { None },
                across: across::across::<F, X, N>,
                merge: merge::<F, X::Lane, N>,
                finish: finish::<G, X::Lane, N>,
                settled: if G::SETTLES { Some(settled::<G, X::Lane, N>) } else { None },
            }
        }
    }

    /// For a fold of bools whose one plane is the number of true ones.
    pub fn counting<F: Fold<i32, 1>, G: Finish<i32, 1>>() -> &'static Self {
        match is_loaded::<Bool>() {
            true => {
                const { &Self { along: bools::counting::<F, 1>, skips_gaps: false, ..*Self::loading::<F, G, Bool, 1>() } }
            }
            false => Self::loading::<F, G, i32, 1>(),
        }
    }

    /// For a fold that the first highest element decides, as [`deciding::deciding`] says.
    pub fn deciding<F: Fold<i32, N>, G: Finish<i32, N>, X: deciding::Searched, const N: usize>() -> &'static Self {
        match is_loaded::<X>() {
            true => const { &Self { along: deciding::deciding::<F, X, N>, ..*Self::loading::<F, G, X, N>() } },
            false => Self::loading::<F, G, i32, N>(),
        }
    }
}

unsafe fn merge<F: Fold<T, N>, T: Lane, const N: usize>(into: States, from: States, lanes: usize, shift: usize) {
    dispatch!(|simd| {
        let shift = Line::splat(simd, T::Int::from_i64(shift as i64));
        for line in 0..lanes.div_ceil(T::LANES) {
            let (into, from) = (into.skip(line * LINE), from.skip(line * LINE));
            // SAFETY: both have `lanes` states and a line to spare.
            unsafe { into.store(F::merge(into.load(simd), from.load(simd), shift)) };
        }
    })
}

unsafe fn finish<G: Finish<T, N>, T: Lane, const N: usize>(
    states: States,
    lanes: usize,
    count: usize,
    params: &Params,
    to: Address,
) {
    #[inline(always)]
    fn at<S: Mode, G: Finish<T, N>, T: Lane, const N: usize>(
        _: S,
        state: [T; N],
        count: f64,
        params: &Params,
    ) -> G::Output {
        G::finish::<S>(state, count, params)
    }
    // One result does not repay choosing a level, on which only a float's bits could depend.
    if lanes == 1 && !G::Output::DTYPE.is_float() {
        // SAFETY: there is a state, and room for its result.
        return unsafe {
            to.cast::<G::Output>().write(G::finish::<Careful>(states.get(0), count as i64 as f64, params))
        };
    }
    dispatch!(|simd| {
        let (count, params) = (count as i64 as f64, *params);
        for lane in 0..lanes {
            // SAFETY: there are `lanes` states, and room for as many results.
            unsafe { to.cast::<G::Output>().add(lane).write(at::<_, G, T, N>(simd, states.get(lane), count, &params)) };
        }
    })
}

unsafe fn settled<G: Finish<T, N>, T: Lane, const N: usize>(states: States, lanes: usize, params: &Params) -> bool {
    // SAFETY: there are `lanes` states.
    (0..lanes).all(|lane| G::settled(unsafe { states.get(lane) }, params))
}
