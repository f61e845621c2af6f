//! Checks steps, and turns them into kernels with the casts between them.

use super::chain::{self, Operand, Stage};
use super::reduce::Reduction;
use crate::array::{Address, Arena, Axes, DType, List, View};
use crate::error::{Result, ensure, error};
use crate::kernels::map::Mapper;
use crate::kernels::{Params, cast, truth};
use crate::ops::{Entry, Kernels, Recipe, Request};

/// One op applied to the value so far.
#[derive(Clone, Copy)]
pub struct Step<'a> {
    pub entry: Entry,
    /// Broadcasts to the value.
    pub y: Option<&'a View<'a>>,
    /// Null, or as many values as the op takes. Read during compilation.
    pub extra: Address,
    pub reversed: bool,
    pub uncorrected: bool,
    pub dtype: Option<DType>,
}

impl<'a> Step<'a> {
    #[inline(always)]
    pub fn new(entry: Entry, y: Option<&'a View<'a>>, extra: Address) -> Self {
        Self { entry, y, extra, reversed: false, uncorrected: false, dtype: None }
    }
}

/// A checked computation. z has as many elements as the result, in any shape.
#[derive(Clone, Copy)]
pub struct Program<'a> {
    pub x: &'a View<'a>,
    pub(super) before: &'a [Stage<'a>],
    pub(super) reduction: Option<Reduction<'a>>,
    pub z: &'a View<'a>,
}

impl<'a> Program<'a> {
    /// Every array that is read, x first.
    pub fn inputs(&self) -> impl Iterator<Item = &'a View<'a>> + Clone + use<'a> {
        let (y, after) = self.reduction.map_or((None, &[][..]), |reduction| (reduction.y, reduction.after));
        [self.x].into_iter().chain(chain::operands(self.before)).chain(y.map(|y| &y.view)).chain(chain::operands(after))
    }
}

pub struct Compiler<'a> {
    x: &'a View<'a>,
    z: &'a View<'a>,
    axes: Axes,
    /// Of the value so far.
    dtype: DType,
    stages: List<'a, Stage<'a>>,
    /// With the number of stages before it.
    reduction: Option<(Reduction<'a>, usize)>,
    arena: &'a Arena,
}

impl<'a> Compiler<'a> {
    /// For `steps` steps, of which a reduction is over `axes`. x spells out its length in its extents.
    #[inline(always)]
    pub fn new(x: &'a View<'a>, z: &'a View<'a>, axes: Axes, steps: usize, arena: &'a Arena) -> Result<Self> {
        Ok(Self { x, z, axes, dtype: x.dtype, stages: arena.list(4 * steps + 2)?, reduction: None, arena })
    }

    pub fn push(&mut self, step: &Step<'a>, is_last: bool) -> Result {
        let (Entry { family, op, .. }, input) = (step.entry, self.dtype);
        ensure!(family.takes(input), NDX_STATUS_BAD_ARGUMENTS, "{} does not take an x of dtype {}", { step.entry }, {
            input
        });
        let asked = step.dtype.or(is_last.then_some(self.z.dtype));
        let result = match asked {
            Some(dtype) if family.gives(input, dtype) => dtype,
            Some(dtype) if step.dtype.is_none() => {
                let entry = step.entry;
                return Err(error!(
                    NDX_STATUS_BAD_ARGUMENTS,
                    "z has dtype {dtype}, which {entry} does not give for {}",
                    { input }
                ));
            }
            _ => family.result(input),
        };
        if let Some(y) = step.y {
            y.expect_dtype(input)?;
        }
        let compute = family.compute(input, result);
        let extra = (step.extra, if family.is_real() { result } else { input });
        match op.kernels {
            Kernels::Cast => {}
            Kernels::Map { mapper, swapped } => {
                let mapper = mapper(compute);
                let params = step.entry.read_params(extra, mapper.input)?;
                self.map((mapper, params), result, step.y, step.reversed != swapped)?;
            }
            Kernels::Reduce(recipe) => {
                let count = self.axes.len_in(self.x.extents);
                family.check_count(count, result)?;
                let compute = family.compute_many(compute, count);
                let params = &step.entry.read_params(extra, compute.compute())?;
                let request = Request { dtype: compute, x: input, count, uncorrected: step.uncorrected, params };
                self.reduce(recipe(&request), step, params, count)?;
            }
        }
        self.convert(result);
        self.convert(asked.unwrap_or(result));
        Ok(())
    }

    #[inline(always)]
    pub fn finish(mut self) -> Result<Program<'a>> {
        let (x, z) = (self.x, self.z);
        z.expect_dtype(self.dtype)?;
        z.expect_len(if self.reduction.is_some() { self.axes.complement(x.rank()).len_in(x.extents) } else { x.len })?;
        if self.dtype == DType::Bool && self.stages.len() == 0 && self.reduction.is_none() {
            self.stages.push(Stage::cast(cast::mapper(DType::Bool, DType::Bool)));
        }
        let stages = &*self.stages.into_slice();
        Ok(match self.reduction {
            None => Program { x, before: stages, reduction: None, z },
            Some((reduction, split)) => Program {
                x,
                before: &stages[..split],
                reduction: Some(Reduction { after: &stages[split..], ..reduction }),
                z,
            },
        })
    }

    #[inline(always)]
    fn convert(&mut self, dtype: DType) {
        if let Some(mapper) = conversion(self.dtype, dtype) {
            self.stages.push(Stage::cast(mapper));
        }
        self.dtype = dtype;
    }

    /// Adds a kernel whose output will be converted to `result`.
    #[inline]
    fn map(&mut self, kernel: (Mapper, Params), result: DType, y: Option<&View<'a>>, reversed: bool) -> Result {
        let is_logical = self.dtype == DType::Bool && result == DType::Bool;
        let (mapper, params) = if is_logical { truth::tabulate(&kernel.0, &kernel.1) } else { kernel };
        let operand = self.operand(y, mapper.input)?;
        self.convert(mapper.input);
        self.stages.push(Stage { mapper, operand, reversed: reversed && operand.is_some(), params });
        self.dtype = mapper.output;
        Ok(())
    }

    fn reduce(&mut self, recipe: Recipe, step: &Step<'a>, extra: &Params, count: usize) -> Result {
        ensure!(self.reduction.is_none(), NDX_STATUS_BAD_PARAMS, "{} is a second reduction", { step.entry });
        let (reducer, count) = (recipe.reducer, if recipe.blind { 0 } else { count });
        let y = match recipe.term {
            Some(mapper) => self.map((mapper, *extra), mapper.output, step.y, step.reversed).map(|()| None)?,
            None => self.operand(step.y, reducer.input)?,
        };
        if !recipe.reads_bits {
            self.convert(reducer.input);
        }
        self.reduction = Some((
            Reduction { reducer, y, params: recipe.params, axes: self.axes, count, after: &[], absorb: recipe.absorb },
            self.stages.len(),
        ));
        self.dtype = reducer.output;
        Ok(())
    }

    /// Lines a second operand up with x, as an operand of type `dtype`.
    #[inline(always)]
    fn operand(&self, y: Option<&View<'a>>, dtype: DType) -> Result<Option<&'a Operand<'a>>> {
        let Some(y) = y else { return Ok(None) };
        let view = if self.reduction.is_some() { self.over_kept_axes(y)? } else { *fitting(y, self.x.extents)? };
        Ok(Some(self.arena.keep(Operand { view, cast: conversion(y.dtype, dtype) })?))
    }

    /// An operand that follows a reduction broadcasts against the kept axes.
    fn over_kept_axes(&self, y: &View<'a>) -> Result<View<'a>> {
        let kept = self.axes.complement(self.x.rank());
        let extents = self.x.select(kept, self.arena)?.extents;
        let y = fitting(y, extents)?.broadcast_to(extents, self.arena)?;
        Ok(y.spread(self.x.extents, kept, self.arena)?.expect("y has the extents of the kept axes"))
    }
}

#[inline(always)]
fn fitting<'y, 'a>(y: &'y View<'a>, extents: &[usize]) -> Result<&'y View<'a>> {
    let fits = y.len == 1 || (y.len != 0 && y.has_extents(extents)) || y.broadcasts_to(extents);
    ensure!(fits, NDX_STATUS_BAD_SHAPE, "{} does not broadcast to {extents:?}", y.shape);
    Ok(y)
}

/// The cast between two dtypes, unless it would leave the bits as they are.
#[inline(always)]
fn conversion(from: DType, to: DType) -> Option<Mapper> {
    (!from.has_bits_of(to)).then(|| cast::mapper(from, to))
}
