//! The ways in which a kernel can write a window's results straight to their array.

use std::ops::Range;

use super::nest::{Walk, Window};
use crate::array::Address;
use crate::kernels::bypass::{self, Kernel, Run};

/// Shorter rows cost less to copy from a tile than to call a kernel for.
const LEAST_ROW_BYTES: usize = 512;

#[derive(Clone, Copy)]
pub enum Sink<'a> {
    Run(Address),
    /// Past the caches, while the runs that the results come from are prefetched.
    Uncached {
        z: Run,
        inputs: &'a [Run],
    },
    Rows {
        start: Address,
        len: usize,
        pitch: isize,
    },
}

impl Sink<'_> {
    #[inline(always)]
    pub fn of(z: &Walk, window: &Window) -> Option<Self> {
        let start = window.start_of(z);
        if z.packed {
            return Some(Self::Run(start));
        }
        let (len, pitch) = window.locate(z).rows()?;
        (len * z.size >= LEAST_ROW_BYTES).then_some(Self::Rows { start, len, pitch })
    }

    #[inline(always)]
    pub fn start(self) -> Address {
        match self {
            Self::Run(start) | Self::Uncached { z: Run { start, .. }, .. } | Self::Rows { start, .. } => start,
        }
    }

    /// Takes `count` results from a kernel that writes any range of them to an address. An uncached sink uses
    /// the `direct` one too, as [`bypass::write`] does.
    ///
    /// # Safety
    /// There is room for them. If they are uncached, as [`bypass::write`].
    #[inline(always)]
    pub unsafe fn fill(self, count: usize, kernel: impl Fn(Range<usize>, Address), direct: Option<Kernel>) {
        match self {
            Self::Run(start) => kernel(0..count, start),
            // SAFETY: passed on from the caller.
            Self::Uncached { z, inputs } => unsafe { bypass::write(z, count, inputs, &kernel, direct) },
            Self::Rows { start, len, pitch } => {
                (0..count / len).for_each(|row| kernel(row * len..(row + 1) * len, start.step(row, pitch)));
            }
        }
    }
}
