//! Reductions that are a single block, and so need no nest.

use super::Reduction;
use crate::array::{Address, View};
use crate::engine::block::{self, RUN_BYTES};
use crate::engine::chain::Tile;
use crate::kernels::Params;
use crate::kernels::fold::{Block, Reducer, Source};

/// Adjacent axes of a small dense array, reduced with no stage before or after. z is written only once everything
/// has been read, so it may overlap the inputs.
#[derive(Clone, Copy)]
pub struct SmallReduce {
    reducer: &'static Reducer,
    params: Params,
    x: Address,
    y: Address,
    z: Address,
    /// Groups, rows and lanes.
    extents: [usize; 3],
}

impl SmallReduce {
    #[inline(always)]
    pub fn new(x: &View, reduction: &Reduction, z: &View) -> Option<Self> {
        let Reduction { reducer, params, count, .. } = *reduction;
        let y = match reduction.y {
            None => Address::NULL,
            Some(y) if y.cast.is_none() && y.view.dense && y.view.len == x.len => y.view.data,
            Some(_) => return None,
        };
        if !(x.dense
            && z.dense
            && reduction.after.is_empty()
            && x.len <= RUN_BYTES / 8
            && z.len <= block::capacity(reducer))
        {
            return None;
        }
        let extents = match z.len {
            1 => [1, count, 1],
            _ => {
                let (outer, inner) = reduction.axes.sides(x.rank())?;
                [outer.len_in(x.extents), count, inner.len_in(x.extents)]
            }
        };
        Some(Self { reducer, params, x: x.data, y, z: z.data, extents })
    }

    #[inline(always)]
    pub fn run(&self) {
        let ([groups, rows, lanes], mut tile) = (self.extents, Tile::EMPTY);
        let row = lanes * self.reducer.input.size();
        let source =
            |start| Source { start, end: start + groups * rows * row, group: (rows * row) as isize, row: row as isize };
        let (x, y, params) = (source(self.x), source(self.y), &self.params);
        let states = block::states_in(Tile::address(&mut tile), self.reducer);
        // SAFETY: the inputs are dense with these extents, and the states fit a tile and z.
        unsafe {
            let block = Block { x, y, groups, rows, lanes, position: 0, position_step: 1, bounds: &[], params };
            block::fold(self.reducer, &block, states);
            (self.reducer.finish)(states, groups * lanes, rows, params, self.z);
        }
    }
}
