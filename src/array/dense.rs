//! The little that a shortcut needs to know about a small dense array.

use super::{Address, DType, View};

#[derive(Clone, Copy)]
pub struct Dense<'a> {
    pub data: Address,
    pub extents: &'a [usize],
    /// From 1 to `MAX_LEN`.
    pub len: usize,
    pub dtype: DType,
}

impl<'a> Dense<'a> {
    /// So many elements of any dtype fit L1 and need no threads.
    pub const MAX_LEN: usize = 2048;

    pub fn of(view: &View<'a>) -> Option<Self> {
        let dense = Self { data: view.data, extents: view.extents, len: view.len, dtype: view.dtype };
        (view.dense && (1..=Self::MAX_LEN).contains(&view.len)).then_some(dense)
    }

    /// Whether writing z element by element leaves each of ours intact until it has been read.
    #[inline(always)]
    pub fn survives_writing(&self, z: &Self) -> bool {
        let (end, z_end) = (self.data + self.len * self.dtype.size(), z.data + z.len * z.dtype.size());
        end <= z.data || z_end <= self.data || (self.data == z.data && end == z_end && self.len == z.len)
    }
}
