//! Arrays as lists of rows, and the checks on their shapes.

use crate::array::{Arena, DType, Shape};
use crate::error::{Result, ensure, error};

/// The shape of `count` rows, which may be spread over several leading axes.
#[derive(Clone, Copy)]
pub struct Rows<'a> {
    pub count: usize,
    /// Of one row.
    pub extents: &'a [usize],
    /// Elements in one row.
    pub width: usize,
    pub dtype: DType,
}

impl<'a> Rows<'a> {
    /// The slices along the first axis.
    pub fn of(x: &Shape<'a>) -> Result<Self> {
        let [count, extents @ ..] = x.extents else {
            return Err(error!(NDX_STATUS_BAD_RANK, "{} has rank 0, and so no rows", x.name));
        };
        Ok(Self { count: *count, extents, width: extents.iter().product(), dtype: x.dtype })
    }

    /// One row for each element of `ids`, whose shape must begin that of x.
    pub fn under(x: &Shape<'a>, ids: &Shape) -> Result<Self> {
        ids.expect_integers()?;
        let Some(extents) = x.extents.strip_prefix(ids.extents) else {
            return Err(error!(NDX_STATUS_BAD_SHAPE, "{x} does not begin with the extents of {ids}"));
        };
        Ok(Self { count: ids.len, extents, width: extents.iter().product(), dtype: x.dtype })
    }

    pub fn bytes(&self) -> usize {
        self.width.saturating_mul(self.dtype.size())
    }

    pub fn with_count(self, count: usize) -> Self {
        Self { count, ..self }
    }

    /// As a dense output.
    pub fn shape(&self, arena: &'a Arena) -> Result<Shape<'a>> {
        Shape::of_rows("z", self.dtype, self.count, self.extents, arena)
    }

    /// Checks that an array has rows like these, and returns how many.
    pub fn count_in(&self, z: &Shape) -> Result<usize> {
        z.expect_dtype(self.dtype)?;
        match z.extents {
            [count, extents @ ..] if extents.iter().eq(self.extents) => Ok(*count),
            // libnd4j's rank-0 empty array stands for no rows of any shape.
            [0] => Ok(0),
            _ => Err(error!(NDX_STATUS_BAD_SHAPE, "{z} does not have rows of shape {:?}", self.extents)),
        }
    }

    /// Checks that an array is exactly these rows.
    pub fn expect(&self, z: &Shape) -> Result {
        let count = self.count_in(z)?;
        ensure!(count == self.count, NDX_STATUS_BAD_SHAPE, "{z} has {count} rows, not {}", self.count);
        Ok(())
    }
}

/// Checks that an array is a rank-1 list of integers.
pub fn expect_list(list: &Shape) -> Result {
    list.expect_integers()?;
    ensure!(list.rank() == 1, NDX_STATUS_BAD_RANK, "{} has rank {}, not 1", list.name, list.rank());
    Ok(())
}
