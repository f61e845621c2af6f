//! Passes over small dense arrays, which need no nest, and shortcuts that run one op without even a program.
//!
//! A shortcut takes only calls that are plainly valid. It returns `None`, having written nothing, for all others,
//! and the full path then runs them or explains what is wrong.

use std::mem::MaybeUninit;

use arrayvec::ArrayVec;

use super::block;
use super::chain::{self, Operand, Stage, Tile};
use super::reduce::Reduction;
use crate::array::{Address, Axes, DType, Dense, MAX_RANK};
use crate::kernels::copy::{self, Axis};
use crate::kernels::fold::{Block, Reducer, Source};
use crate::kernels::map::{self, ChunkBuffer, Input};
use crate::kernels::{Params, cast};
use crate::ops::{Entry, Kernels, Request};

/// The most elements that a chain of several stages takes this way.
const CHAIN_LEN: usize = 256;

type Buffer = MaybeUninit<[u64; CHAIN_LEN]>;

/// Element-wise stages whose operands are dense and as long as x, or single elements.
#[derive(Clone, Copy)]
pub struct SmallMap<'a> {
    x: Address,
    stages: &'a [Stage<'a>],
    z: Address,
    len: usize,
}

impl<'a> SmallMap<'a> {
    pub fn new(x: &Dense, stages: &'a [Stage<'a>], z: &Dense) -> Option<Self> {
        let pairs = |y: Dense| (y.len == x.len || y.len == 1) && y.survives_writing(z);
        let fits =
            x.len <= CHAIN_LEN || matches!(stages, [Stage { operand: None | Some(Operand { cast: None, .. }), .. }]);
        let usable = fits
            && !stages.is_empty()
            && x.survives_writing(z)
            && chain::operands(stages).all(|y| Dense::of(y).is_some_and(pairs));
        usable.then_some(Self { x: x.data, stages, z: z.data, len: x.len })
    }

    #[inline(always)]
    pub fn run(&self) {
        let mut buffers = [Buffer::uninit(); 3];
        let [mut result, mut spare, operand] = buffers.each_mut().map(|buffer| Address::of(buffer.as_mut_ptr()));
        let (mut value, mut stages) = (self.x, self.stages);
        while let [stage, rest @ ..] = stages {
            let to = if rest.is_empty() { self.z } else { result };
            // SAFETY: the arrays are dense with `len` elements or one, and the buffers hold `len` where they are used.
            unsafe {
                let y = match stage.operand {
                    None => Input::run(value),
                    Some(y) if y.view.len == 1 => y.repeat(y.view.data, result, operand),
                    Some(Operand { view, cast: None }) => Input::run(view.data),
                    Some(Operand { view, cast: Some(mapper) }) => {
                        cast::run(mapper, view.data, operand, self.len);
                        Input::run(operand)
                    }
                };
                stage.run(Input::run(value), y, to, self.len);
            }
            (value, stages, result, spare) = (to, rest, spare, result);
        }
    }
}

/// Adjacent axes, reduced as one block. z is written only once everything has been read, so it may overlap the inputs.
#[derive(Clone, Copy)]
pub struct SmallReduce<'a> {
    reducer: &'static Reducer,
    params: &'a Params,
    x: Address,
    y: Option<Address>,
    z: Address,
    /// Groups, rows and lanes.
    extents: [usize; 3],
}

/// How many elements lie before, along and after `axes`, if those are adjacent.
#[inline(always)]
pub fn split_at_axes(x: &Dense, axes: Option<Axes>) -> Option<[usize; 3]> {
    let Some(axes) = axes else { return Some([1, x.len, 1]) };
    let (mut before, mut along, mut after) = (1, 1, 1);
    for (axis, &extent) in x.extents.iter().enumerate() {
        match axes.contains(axis) {
            true if after > 1 => return None,
            true => along *= extent,
            false if along > 1 => after *= extent,
            false => before *= extent,
        }
    }
    Some([before, along, after])
}

impl<'a> SmallReduce<'a> {
    pub fn new(x: &Dense, reduction: &'a Reduction, z: &Dense) -> Option<Self> {
        let y = match reduction.y {
            None => None,
            Some(y) => Some(Dense::of(&y.view).filter(|dense| y.cast.is_none() && dense.len == x.len)?.data),
        };
        let (reducer, extents) = (reduction.reducer, split_at_axes(x, Some(reduction.axes))?);
        let usable = reduction.after.is_empty() && z.len <= block::capacity(reducer);
        usable.then_some(Self { reducer, params: &reduction.params, x: x.data, y, z: z.data, extents })
    }

    /// Never inlined, so that its tile takes no stack while a large pass runs.
    #[inline(never)]
    pub fn run(&self) {
        self.run_inlined();
    }

    #[inline(always)]
    fn run_inlined(&self) {
        let ([groups, rows, lanes], mut tile) = (self.extents, Tile::EMPTY);
        let row = lanes * self.reducer.input.size();
        let source =
            |start| Source { start, end: start + groups * rows * row, group: (rows * row) as isize, row: row as isize };
        let (x, y, params) = (source(self.x), self.y.map_or(Source::NONE, source), self.params);
        let states = block::states_in(Tile::address(&mut tile), self.reducer);
        // SAFETY: the inputs are dense with these extents, and the states fit a tile and z.
        unsafe {
            let block = Block::new(x, y, self.extents, params);
            block::fold(self.reducer, &block, states, false);
            (self.reducer.finish)(states, groups * lanes, rows, params, self.z);
        }
    }
}

/// Runs a reduction that is one kernel and has no extra parameters, on a split of x.
/// y is given if the op pairs elements.
#[inline(always)]
pub fn reduce(
    entry: Entry,
    uncorrected: bool,
    x: &Dense,
    y: Option<&Dense>,
    z: &Dense,
    extents: [usize; 3],
) -> Option<()> {
    let (Kernels::Reduce(recipe), family) = (entry.op.kernels, entry.family) else { return None };
    if z.len != extents[0] * extents[2] || !family.gives(x.dtype, z.dtype) || entry.op.extra.count > 0 {
        return None;
    }
    let (dtype, count) = (family.compute(x.dtype, z.dtype), extents[1]);
    let recipe = recipe(&Request { dtype, x: x.dtype, count, uncorrected, params: &Params::NONE });
    let (reducer, params) = (recipe.reducer, &recipe.params);
    let reads_x = recipe.term.is_none() && (recipe.reads_bits || reducer.input.has_bits_of(x.dtype));
    if !reads_x
        || !reducer.output.has_bits_of(z.dtype)
        || (z.len > block::LEAST_CAPACITY && z.len > block::capacity(reducer))
    {
        return None;
    }
    SmallReduce { reducer, params, x: x.data, y: y.map(|y| y.data), z: z.data, extents }.run_inlined();
    Some(())
}

/// As [`map`], with y laid over the axes of x that it `covers`, and repeated along the others. Never inlined, so that
/// its buffer takes no stack while a large pass runs.
#[inline(never)]
pub fn broadcast(entry: Entry, [x, y, z]: [&Dense; 3], covers: impl Fn(usize) -> bool, reversed: bool) -> Option<()> {
    let stage = only_stage(entry, x.dtype, z.dtype)?;
    let (mut axes, mut buffer) = (ArrayVec::<_, MAX_RANK>::new(), MaybeUninit::<[u64; Dense::MAX_LEN]>::uninit());
    let (size, expanded) = (y.dtype.size(), Dense { data: Address::of(buffer.as_mut_ptr()), dtype: y.dtype, ..*x });
    let (mut from, mut to) = (size, size);
    for (axis, &count) in x.extents.iter().enumerate().rev() {
        axes.push(Axis { count, from: if covers(axis) { from as isize } else { 0 }, to: to as isize });
        (from, to) = (if covers(axis) { from * count } else { from }, to * count);
    }
    if from != y.len * size || !x.extents.iter().eq(z.extents) {
        return None;
    }
    // SAFETY: y is dense with as many elements as those axes have, and the buffer holds as many as x has.
    unsafe { copy::strided(size, axes.iter().rev().copied(), y.data, expanded.data, 0) };
    let (x, y) = if reversed { (&expanded, x) } else { (x, &expanded) };
    run_stage(&stage, x, y, z)
}

/// Runs an element-wise op that is one kernel and has no extra parameters. Any y has one element, or as many as x.
#[inline(always)]
pub fn map(entry: Entry, x: &Dense, y: Option<&Dense>, z: &Dense) -> Option<()> {
    run_stage(&only_stage(entry, x.dtype, z.dtype)?, x, y.unwrap_or(x), z)
}

#[inline(always)]
fn only_stage(entry: Entry, x: DType, z: DType) -> Option<Stage<'static>> {
    let Entry { family, op, .. } = entry;
    if !(family.takes(x) && family.gives(x, z) && op.extra.count == 0) {
        return None;
    }
    let (mapper, swapped) = match op.kernels {
        Kernels::Cast => (cast::mapper(x, z), false),
        Kernels::Map { mapper, swapped } => (mapper(family.compute(x, z)), swapped),
        Kernels::Reduce(_) => return None,
    };
    (mapper.input == x && mapper.output == z).then_some(Stage { reversed: swapped, ..Stage::cast(mapper) })
}

/// The stage is for the dtypes of z and of one operand.
#[inline(always)]
fn run_stage(stage: &Stage, x: &Dense, y: &Dense, z: &Dense) -> Option<()> {
    let paired = y.dtype == x.dtype && (y.len == x.len || y.len == 1) && z.len == x.len;
    if !(paired && x.survives_writing(z) && y.survives_writing(z)) {
        return None;
    }
    let mut chunk = MaybeUninit::<ChunkBuffer>::uninit();
    // SAFETY: the arrays are dense, of the kernel's types and of one length, but for a y that is repeated.
    unsafe {
        let operand = match y.len {
            1 => Input { start: map::repeat(x.dtype.size(), y.data, Address::of(chunk.as_mut_ptr())), repeats: true },
            _ => Input::run(y.data),
        };
        stage.run(Input::run(x.data), operand, z.data, x.len);
    }
    Some(())
}
