//! A shape with its memory.

use std::ops::Range;

use super::{Address, Arena, Axes, DType, Shape};
use crate::error::{Result, ensure};

/// An array in memory. Its elements are aligned, and its whole span may be read while the view lives.
/// Only views made by [`View::output`] or [`View::temporary`], or derived from them, are ever written.
#[derive(Clone, Copy)]
pub struct View<'a> {
    pub shape: Shape<'a>,
    /// Element zero.
    pub data: Address,
}

impl<'a> std::ops::Deref for View<'a> {
    type Target = Shape<'a>;

    #[inline(always)]
    fn deref(&self) -> &Shape<'a> {
        &self.shape
    }
}

impl<'a> View<'a> {
    /// # Safety
    /// `data` is null, misaligned, or the address of element zero of memory that the shape describes.
    #[inline(always)]
    pub unsafe fn input(data: Address, shape: Shape<'a>) -> Result<Self> {
        let (name, address) = (shape.name, data.value());
        let in_memory = address.checked_add_signed(shape.low).and(address.checked_add_signed(shape.high)).is_some();
        if (address == 0 || address & (shape.dtype.size() - 1) != 0 || !in_memory) && shape.len != 0 {
            return Err(bad_address(name, address, shape.dtype));
        }
        Ok(Self { shape, data })
    }

    /// # Safety
    /// As [`View::input`], and the elements may be written.
    #[inline(always)]
    pub unsafe fn output(data: Address, shape: Shape<'a>) -> Result<Self> {
        if !shape.dense {
            let Shape { name, extents, strides, .. } = shape;
            let distinct = !super::overlap::may_overlap_itself(extents, strides);
            ensure!(
                distinct,
                NDX_STATUS_BAD_OUTPUT,
                "{name} of shape {extents:?} may overlap itself with strides {strides:?}"
            );
        }
        // SAFETY: passed on from the caller.
        unsafe { Self::input(data, shape) }
    }

    /// An uninitialised dense array.
    pub fn temporary(name: &'static str, dtype: DType, extents: &'a [usize], arena: &'a Arena) -> Result<Self> {
        let shape = Shape::c_order(name, dtype, extents, arena)?;
        Ok(Self { shape, data: arena.bytes(shape.high as usize)? })
    }

    /// An uninitialised array like this one, without gaps, whose axes lie in the order of a model of the same rank.
    /// Those that the model repeats along go outermost.
    pub fn temporary_in_order_of(&self, model: &Shape, arena: &'a Arena) -> Result<Self> {
        let tightness = |axis: usize| (model.strides[axis].unsigned_abs().wrapping_sub(1), axis);
        let strides = arena.slice(self.rank(), |axis| {
            let inner = (0..self.rank()).filter(|&other| tightness(other) < tightness(axis));
            inner.map(|other| self.extents[other] as isize).product()
        })?;
        let shape = Shape::new(self.name, self.dtype, self.extents, strides)?;
        Ok(Self { shape, data: arena.bytes(shape.high as usize)? })
    }

    /// A rank-1 view of values that are only read.
    pub fn of_slice<T: super::Element>(name: &'static str, values: &'a [T], arena: &'a Arena) -> Result<Self> {
        Ok(Self {
            shape: Shape::new(name, T::DTYPE, arena.slice(1, |_| values.len())?, &[1])?,
            data: Address::of(values.as_ptr()),
        })
    }

    /// From the lowest byte to just past the highest.
    #[inline(always)]
    pub fn span(&self) -> Range<Address> {
        self.data.offset(self.low)..self.data.offset(self.high)
    }

    /// See [`Shape::spread`].
    pub fn spread(&self, extents: &[usize], axes: Axes, arena: &'a Arena) -> Result<Option<Self>> {
        Ok(self.shape.spread(extents, axes, arena)?.map(|shape| Self { shape, ..*self }))
    }

    /// Repeats the array to fill `extents`, which it must broadcast to.
    pub fn broadcast_to(&self, extents: &'a [usize], arena: &'a Arena) -> Result<Self> {
        let size = self.dtype.size() as isize;
        let strides = arena.slice(extents.len(), |axis| self.step(extents.len() - 1 - axis) / size)?;
        Ok(Self { shape: Shape::new(self.name, self.dtype, extents, strides)?, ..*self })
    }

    /// The same elements with `axes` moved behind the others, so that logical order goes TAD by TAD.
    pub fn with_axes_last(&self, axes: Axes, arena: &'a Arena) -> Result<Self> {
        Ok(Self { shape: self.permute(axes.complement(self.rank()).iter().chain(axes.iter()), arena)?, ..*self })
    }

    /// A copy that outlives the host's shape info.
    pub fn to_arena<'b>(self, arena: &'b Arena) -> Result<View<'b>> {
        Ok(View { shape: self.shape.to_arena(arena)?, data: self.data })
    }
}

#[cold]
fn bad_address(name: &str, address: usize, dtype: DType) -> crate::error::Error {
    match address {
        0 => crate::error::error!(NDX_STATUS_BAD_INPUT, "{name} is null"),
        _ if !address.is_multiple_of(dtype.size()) => {
            crate::error::error!(NDX_STATUS_BAD_INPUT, "{name} = {address:#x} is misaligned for {dtype}")
        }
        _ => {
            crate::error::error!(NDX_STATUS_BAD_SHAPE, "{name} = {address:#x} has strides that leave the address space")
        }
    }
}
