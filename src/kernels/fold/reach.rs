//! The two ways in which [`super::listed`] reaches rows. Each gets loops of its own: the fewer instructions a row
//! takes, the more rows the CPU can wait for at once.

use super::Source;
use crate::array::Address;
use crate::kernels::line::{HALF, LINE};

/// Which rows of x the segments have, and what to prefetch meanwhile.
#[derive(Clone, Copy)]
pub enum Rows<'a> {
    InOrder(InOrder),
    Picked(Picked<'a>),
}

#[derive(Clone, Copy)]
pub struct InOrder {
    /// In bytes.
    pub ahead: isize,
    /// Whether x comes from memory. Otherwise narrow rows are not worth prefetching.
    pub is_far: bool,
}

#[derive(Clone, Copy)]
pub struct Picked<'a> {
    /// The number of each row, and of twice `ahead` more.
    pub numbers: &'a [i64],
    pub ahead: usize,
}

pub trait Reach: Copy {
    /// Where row `first + more` starts.
    ///
    /// # Safety
    /// A segment has that row, or it is readable.
    unsafe fn locate(self, x: &Source, first: usize, more: usize) -> Address;

    /// What to prefetch, if anything, while this many `bytes` are read of a row: the first line of one later row, and
    /// the other lines of another. Safe as [`Reach::locate`] is.
    unsafe fn upcoming(self, x: &Source, row: usize, bytes: usize) -> Option<[Address; 2]>;

    /// For rows in order, how many of the first ones half a line can be read from with no check, whether or not a
    /// segment has them.
    #[inline(always)]
    fn readable(self, _x: &Source) -> Option<usize> {
        None
    }
}

impl Reach for InOrder {
    #[inline(always)]
    unsafe fn locate(self, x: &Source, first: usize, more: usize) -> Address {
        x.start.step(first, x.row).step(more, x.row)
    }

    #[inline(always)]
    unsafe fn upcoming(self, x: &Source, row: usize, bytes: usize) -> Option<[Address; 2]> {
        (bytes > LINE || self.is_far).then_some([x.start.step(row, x.row).offset(self.ahead); 2])
    }

    #[inline(always)]
    fn readable(self, x: &Source) -> Option<usize> {
        let bytes = x.end.value().saturating_sub(x.start.value()).saturating_sub(HALF);
        Some(if x.row > 0 { bytes / x.row as usize } else { 0 })
    }
}

impl Reach for Picked<'_> {
    #[inline(always)]
    unsafe fn locate(self, x: &Source, first: usize, more: usize) -> Address {
        // SAFETY: passed on from the caller.
        x.start.step(unsafe { *self.numbers.get_unchecked(first + more) } as usize, x.row)
    }

    #[inline(always)]
    unsafe fn upcoming(self, x: &Source, row: usize, bytes: usize) -> Option<[Address; 2]> {
        // The first line goes earlier, as it has to wait for its page to be looked up.
        // SAFETY: that many more are listed.
        let rows = unsafe { [self.locate(x, row, 2 * self.ahead), self.locate(x, row, self.ahead)] };
        (bytes > LINE || self.ahead > 0).then_some(rows)
    }
}
