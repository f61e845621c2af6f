//! Where the TADs (tensors along dimensions) of an array start.

use std::ops::Range;

use super::{Arena, Axes, Shape};
use crate::error::Result;

/// The element offsets of an array's TADs, in c order over the kept axes.
#[derive(Clone, Copy)]
pub struct Offsets<'a> {
    /// (extent, stride), innermost first, merged where evenly spaced. Never empty.
    axes: &'a [(usize, isize)],
    pub count: usize,
}

impl<'a> Offsets<'a> {
    #[inline]
    pub fn new(shape: &Shape, kept: Axes, arena: &'a Arena) -> Result<Self> {
        let mut axes = arena.list(shape.rank() + 1)?;
        let (mut extent, mut stride, mut count) = (1, 0isize, 1);
        for axis in (0..shape.rank()).rev().filter(|&axis| kept.contains(axis) && shape.extents[axis] != 1) {
            let next = (shape.extents[axis], shape.strides[axis]);
            count *= next.0;
            if extent == 1 {
                (extent, stride) = next;
            } else if next.1 == stride.wrapping_mul(extent as isize) {
                extent *= next.0;
            } else {
                axes.push((extent, stride));
                (extent, stride) = next;
            }
        }
        axes.push((extent, stride));
        Ok(Self { axes: axes.into_slice(), count })
    }

    /// From each offset to the next, if that is constant.
    pub fn spacing(&self) -> Option<isize> {
        (self.axes.len() == 1).then(|| self.axes[0].1)
    }

    #[inline]
    pub fn get(&self, mut index: usize) -> isize {
        let mut offset = 0isize;
        for &(extent, stride) in self.axes {
            if index == 0 {
                break;
            }
            offset = offset.wrapping_add(stride.wrapping_mul((index % extent) as isize));
            index /= extent;
        }
        offset
    }

    /// Visits `range` as evenly spaced runs: their indices, first offset and step.
    #[inline(always)]
    pub fn for_each_run(&self, range: Range<usize>, mut visit: impl FnMut(Range<usize>, isize, isize)) {
        let (extent, step) = self.axes[0];
        let (outer_extent, outer_step) = self.axes.get(1).copied().unwrap_or((1, 0));
        let mut start = range.start;
        while start < range.end {
            // Dividing once for each pass over the second axis keeps short runs cheap.
            let (mut first, mut skipped) = (self.get(start), start % extent);
            for _ in start / extent % outer_extent..outer_extent {
                let end = range.end.min(start + extent - skipped);
                visit(start..end, first, step);
                first = first.wrapping_add(outer_step).wrapping_sub(step.wrapping_mul(skipped as isize));
                (start, skipped) = (end, 0);
                if start == range.end {
                    break;
                }
            }
        }
    }
}
