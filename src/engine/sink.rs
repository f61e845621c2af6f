//! Where a kernel writes a window's results.

use std::ops::Range;

use super::nest::{Walk, Window};
use crate::array::Address;
use crate::kernels::bypass::{Kernel, Uncached};
use crate::kernels::line::LINE;
use crate::kernels::simd::prefetch;

/// Shorter rows cost less to copy from a tile than to call a kernel for.
const LEAST_ROW_BYTES: usize = 512;

/// Evenly spaced rows of `len` results.
#[derive(Clone, Copy)]
pub struct Sink<'a> {
    pub start: Address,
    pub len: usize,
    rows: usize,
    pitch: isize,
    pub uncached: Option<Uncached<'a>>,
}

impl<'a> Sink<'a> {
    #[inline(always)]
    pub fn run(start: Address, len: usize) -> Self {
        Self { start, len, rows: 1, pitch: 0, uncached: None }
    }

    /// z itself, if kernels can write it directly.
    #[inline(always)]
    pub fn of(z: &Walk, window: &Window, uncached: Option<Uncached<'a>>) -> Option<Self> {
        let run = Self { uncached, ..Self::run(window.start_of(z), window.len()) };
        if z.packed {
            return Some(run);
        }
        let (len, pitch) = window.locate(z).rows()?;
        (len * z.size >= LEAST_ROW_BYTES).then(|| Self { len, rows: run.len / len, pitch, ..run })
    }

    /// Takes the results from a kernel that writes any range of them to an address. An uncached sink uses the `direct`
    /// one too, as [`Uncached::write`] does.
    ///
    /// # Safety
    /// There is room for them. If they are uncached, as [`Uncached::write`].
    #[inline(always)]
    pub unsafe fn fill(self, kernel: impl Fn(Range<usize>, Address), direct: Option<Kernel>) {
        if let Some(Uncached { size, .. }) = self.uncached {
            // Lines that a row shares with its neighbours take plain stores, which would hold up all that follow.
            for start in (0..self.rows).map(|row| self.start.step(row, self.pitch)) {
                [start, start + self.len * size].into_iter().filter(|end| end.value() % LINE != 0).for_each(prefetch);
            }
        }
        for row in 0..self.rows {
            let (range, to) = (row * self.len..(row + 1) * self.len, self.start.step(row, self.pitch));
            match self.uncached {
                // SAFETY: passed on from the caller.
                Some(uncached) => unsafe { uncached.write(range, to, &kernel, direct) },
                None => kernel(range, to),
            }
        }
    }
}
