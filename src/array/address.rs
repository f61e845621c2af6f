//! Pointers that cross threads.

/// A byte address in host or scratch memory. Making and moving one is safe; whoever dereferences it says why
/// that is sound.
#[derive(Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
#[repr(transparent)]
pub struct Address(*mut u8);

// SAFETY: an address gives no access by itself, and the threads of one call write disjoint elements.
unsafe impl Send for Address {}
// SAFETY: as above.
unsafe impl Sync for Address {}

impl Address {
    pub const NULL: Self = Self(std::ptr::null_mut());

    #[inline(always)]
    pub fn of<T>(pointer: *const T) -> Self {
        Self(pointer.cast_mut().cast())
    }

    #[inline(always)]
    pub fn offset(self, bytes: isize) -> Self {
        Self(self.0.wrapping_offset(bytes))
    }

    /// The address `count` strides further on.
    #[inline(always)]
    pub fn step(self, count: usize, stride: isize) -> Self {
        self.offset((count as isize).wrapping_mul(stride))
    }

    /// The offset that leads to another address, in any allocation.
    #[inline(always)]
    pub fn distance_to(self, other: Self) -> isize {
        other.value().wrapping_sub(self.value()) as isize
    }

    #[inline(always)]
    pub fn cast<T>(self) -> *mut T {
        self.0.cast()
    }

    #[inline(always)]
    pub fn value(self) -> usize {
        self.0.addr()
    }
}

impl std::ops::Add<usize> for Address {
    type Output = Self;

    #[inline(always)]
    fn add(self, bytes: usize) -> Self {
        Self(self.0.wrapping_add(bytes))
    }
}
