//! The constants of one kernel call.

use crate::array::Element;

/// Up to four values, each of whichever type the kernel expects in that place.
#[derive(Clone, Copy)]
pub struct Params([u64; 4]);

impl Params {
    pub const NONE: Self = Self([0; 4]);

    #[inline(always)]
    pub fn get<T: Element>(&self, index: usize) -> T {
        // SAFETY: no element is larger or more aligned than a slot, and any bits are a valid element.
        unsafe { (&raw const self.0[index]).cast::<T>().read() }
    }

    #[inline(always)]
    pub fn with<T: Element>(mut self, index: usize, value: T) -> Self {
        // SAFETY: no element is larger or more aligned than a slot.
        unsafe { (&raw mut self.0[index]).cast::<T>().write(value) };
        self
    }
}
