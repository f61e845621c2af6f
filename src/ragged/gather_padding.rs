//! GatherPadding: the sums of the rows that pad each sequence.

use super::Call;
use super::edit::Edit;
use super::rows::Rows;
use super::segments::{Picks, sum_rows};
use crate::array::{Arena, Shape};
use crate::error::Result;
use crate::ops::SegmentReducer;

/// The shape of one row.
pub fn shape<'a>(x: &Shape<'a>, arena: &'a Arena) -> Result<Shape<'a>> {
    Shape::c_order("z", x.dtype, Rows::of(x)?.extents, arena)
}

pub fn gather(call: &Call) -> Result {
    let (x, widths, arena) = (call.input(0), call.widths()?, call.arena);
    let rows = Rows::of(x)?;
    SegmentReducer::Sum.kernels(x.dtype, false)?;
    for z in [call.output(0), call.output(1)] {
        z.expect_dtype(x.dtype).and(z.expect_len(rows.width))?;
    }
    if call.check_only {
        return Edit::Remove(widths).check_lengths_shape(call.inputs[1].as_ref());
    }
    let lengths = Edit::Remove(widths).checked_lengths(&rows, call.inputs[1].as_ref(), arena)?;
    if rows.width == 0 {
        return Ok(());
    }
    let sum = |side: usize| {
        sum_rows(x, Picks::Padding { lengths, width: widths[side], at_end: side == 1 }, call.output(side), arena)
    };
    // Both are planned before either is written.
    let sums = [sum(0)?, sum(1)?];
    sums.into_iter().for_each(|sum| sum.run());
    Ok(())
}
