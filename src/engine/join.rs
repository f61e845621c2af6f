//! Joins two programs into one, so that the array between them is never written.

use super::chain::{Operand, Stage};
use super::compile::Program;
use super::reduce::Reduction;
use crate::array::{Arena, View};
use crate::error::Result;

impl<'a> Program<'a> {
    /// The program that computes `next` from our inputs, if `next` reads our result once and element by element.
    pub fn then(&self, next: &Self, arena: &'a Arena) -> Result<Option<Self>> {
        let Some(next) = next.starting_from(self.z, arena)? else { return Ok(None) };
        if next.inputs().skip(1).any(|input| input.overlaps(self.z)) {
            return Ok(None);
        }
        let joined = |ours: &'a [Stage<'a>], theirs: &[Stage<'a>]| {
            arena
                .slice(ours.len() + theirs.len(), |at| if at < ours.len() { ours[at] } else { theirs[at - ours.len()] })
        };
        Ok(match (self.reduction, next.reduction) {
            (None, _) if next.x.has_extents(self.x.extents) => {
                Some(Self { x: self.x, before: joined(self.before, next.before)?, ..next })
            }
            (Some(reduction), None) => {
                let (after, kept) = (joined(reduction.after, next.before)?, reduction.axes.complement(self.x.rank()));
                for operand in after[reduction.after.len()..].iter_mut().filter_map(|stage| stage.operand.as_mut()) {
                    let full = operand.view.broadcast_to(next.x.extents, arena)?;
                    let Some(view) = full.spread(self.x.extents, kept, arena)? else { return Ok(None) };
                    *operand = arena.keep(Operand { view, ..**operand })?;
                }
                Some(Self { reduction: Some(Reduction { after, ..reduction }), z: next.z, ..*self })
            }
            _ => None,
        })
    }

    /// This program with `array` as its x, if that is its x already or the operand of its first stage.
    fn starting_from(&self, array: &'a View<'a>, arena: &'a Arena) -> Result<Option<Self>> {
        let is_array =
            |view: &View| view.dtype == array.dtype && view.has_extents(array.extents) && view.coincides(array);
        match self.before {
            _ if is_array(self.x) => Ok(Some(*self)),
            [first @ Stage { operand: Some(y), .. }, ..]
                if y.cast.is_none() && is_array(&y.view) && self.x.has_extents(array.extents) =>
            {
                let before = arena.copy(self.before)?;
                before[0] = Stage {
                    operand: Some(arena.keep(Operand { view: *self.x, cast: None })?),
                    reversed: !first.reversed,
                    ..*first
                };
                Ok(Some(Self { x: array, before, ..*self }))
            }
            _ => Ok(None),
        }
    }
}
