//! Turns a program into passes over memory.

use super::compile::{Compiler, Program, Step};
use super::map::Map;
use super::reduce::{self, Reduce};
use super::small::{SmallMap, SmallReduce};
use crate::array::{Address, Arena, Axes, Dense, View};
use crate::error::Result;
use crate::ops::Entry;

/// One planned sweep over memory. Running it cannot fail and allocates nothing that depends on its size.
#[derive(Clone, Copy)]
pub enum Pass<'a> {
    SmallMap(SmallMap<'a>),
    SmallReduce(&'a SmallReduce<'a>),
    Map(&'a Map<'a>),
    Reduce(&'a Reduce<'a>),
}

impl Pass<'_> {
    /// About how many streamed bytes it is worth.
    #[inline(always)]
    pub fn work(&self) -> usize {
        match self {
            Self::SmallMap(_) | Self::SmallReduce(_) => 0,
            Self::Map(pass) => pass.work,
            Self::Reduce(pass) => pass.work,
        }
    }

    #[inline(always)]
    pub fn run(&self) {
        match self {
            Self::SmallMap(pass) => pass.run(),
            Self::SmallReduce(pass) => pass.run(),
            Self::Map(pass) => pass.run(),
            Self::Reduce(pass) => pass.run(),
        }
    }
}

impl<'a> Program<'a> {
    /// Hands `take` the passes in order: at most two, and only once nothing more can fail.
    pub fn plan(&self, arena: &'a Arena, take: &mut dyn FnMut(Pass<'a>)) -> Result {
        if self.z.len == 0 {
            return Ok(());
        }
        let Some(pass) = self.small(arena)? else { return self.plan_nests(arena, take) };
        take(pass);
        Ok(())
    }

    pub fn run(&self, arena: &'a Arena) -> Result {
        self.plan(arena, &mut |pass| pass.run())
    }

    fn small(&self, arena: &'a Arena) -> Result<Option<Pass<'a>>> {
        let (Some(x), Some(z)) = (Dense::of(self.x), Dense::of(self.z)) else { return Ok(None) };
        Ok(match self.reduction {
            None => SmallMap::new(&x, self.before, &z).map(Pass::SmallMap),
            Some(reduction) if self.before.is_empty() => match SmallReduce::new(&x, arena.keep(reduction)?, &z) {
                Some(pass) => Some(Pass::SmallReduce(arena.keep(pass)?)),
                None => None,
            },
            Some(_) => None,
        })
    }

    fn plan_nests(&self, arena: &'a Arena, take: &mut dyn FnMut(Pass<'a>)) -> Result {
        let (x, z) = (*self.x, *self.z);
        let kept = self.reduction.map_or(Axes::NONE, |reduction| reduction.axes).complement(x.rank());
        let in_place = |input: &View, z: &View| self.reduction.is_none() && input.coincides(z);
        let target = if self.reduction.is_none() && z.has_extents(x.extents) {
            Some(z)
        } else {
            z.spread(x.extents, kept, arena)?
        };
        let is_apart = |z: &View| self.inputs().all(|input| !input.overlaps(z) || in_place(input, z));
        let (staged, result, z) = match (target, &self.reduction) {
            (Some(z), Some(reduction)) if reduce::is_hindered_by(&z, &x, reduction, arena)? => {
                let staged = z.temporary_in_order_of(&x, arena)?;
                (staged, staged, z)
            }
            (Some(z), _) if is_apart(&z) => {
                take(self.nest(z, arena)?);
                return Ok(());
            }
            // z overlaps an input, or no strides can give it the result's shape.
            _ => {
                let staged = View::temporary(z.name, z.dtype, z.extents, arena)?;
                (staged, staged.spread(x.extents, kept, arena)?.expect("a dense array takes any shape"), z)
            }
        };
        let (compute, deliver) = (self.nest(result, arena)?, Pass::Map(arena.keep(Map::new(staged, &[], z, arena)?)?));
        [compute, deliver].into_iter().for_each(take);
        Ok(())
    }

    fn nest(&self, z: View<'a>, arena: &'a Arena) -> Result<Pass<'a>> {
        Ok(match self.reduction {
            None => Pass::Map(arena.keep(Map::new(*self.x, self.before, z, arena)?)?),
            Some(reduction) => Pass::Reduce(arena.keep(Reduce::new(*self.x, self.before, reduction, z, arena)?)?),
        })
    }
}

/// Runs one step now. If it is a reduction, that is over `axes`.
pub fn execute<'a>(step: &Step<'a>, x: &'a View<'a>, z: &'a View<'a>, axes: Axes, arena: &'a Arena) -> Result {
    let mut compiler = Compiler::new(x, z, axes, 1, arena)?;
    compiler.push(step, true)?;
    compiler.finish()?.run(arena)
}

/// Converts x into a z of the same length.
pub fn assign<'a>(x: &'a View<'a>, z: &'a View<'a>, arena: &'a Arena) -> Result {
    execute(&Step::new(Entry::ASSIGN, None, Address::NULL), x, z, Axes::NONE, arena)
}

/// Copies the bits of x to a z of the same dtype and length.
pub fn copy<'a>(x: &'a View<'a>, z: &'a View<'a>, arena: &'a Arena) -> Result {
    assert!(x.dtype == z.dtype && x.len == z.len);
    Program { x, before: &[], reduction: None, z }.run(arena)
}

/// A dense copy, as of now.
pub fn snapshot<'a>(view: &View<'a>, arena: &'a Arena) -> Result<View<'a>> {
    let (view, dense) = (*view, View::temporary(view.name, view.dtype, view.extents, arena)?);
    copy(&view, &dense, arena)?;
    Ok(dense)
}
