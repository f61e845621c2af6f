//! Lets output that comes in short pieces pass the caches by, which takes whole lines.

use super::line::LINE;
use super::{bypass, copy};
use crate::array::Address;

/// Collects consecutive bytes of an output in a buffer, at the same places within their lines.
#[derive(Clone, Copy)]
pub struct Outlet {
    /// Where in the buffer the next piece goes. Its writer moves this on.
    pub next: Address,
    buffer: Address,
    /// Where the first byte that is still in the buffer belongs.
    to: Address,
}

impl Outlet {
    /// The buffer must start a line.
    pub fn new(to: Address, buffer: Address) -> Self {
        Self { next: buffer + to.value() % LINE, buffer, to }
    }

    /// How far the buffer is filled.
    #[inline(always)]
    pub fn level(&self) -> usize {
        self.next.value() - self.buffer.value()
    }

    /// Where the next piece belongs.
    pub fn end(&self) -> Address {
        self.to + (self.level() - self.to.value() % LINE)
    }

    /// Takes a piece of any length.
    ///
    /// # Safety
    /// As [`Outlet::drain`], which came last, and the buffer holds two lines more than [`bypass::PIECE`].
    pub unsafe fn put(&mut self, from: Address, count: usize) {
        for start in (0..count).step_by(bypass::PIECE) {
            let count = bypass::PIECE.min(count - start);
            copy::prefetch_after(from + start, count);
            // SAFETY: passed on from the caller.
            unsafe {
                copy::bytes(from + start, self.next, count);
                self.next = self.next + count;
                self.drain();
            }
        }
    }

    /// Sends on all but the last line, which is not full yet.
    ///
    /// # Safety
    /// As [`Outlet::close`], and the buffer holds all of that line.
    pub unsafe fn drain(&mut self) {
        let (whole, rest) = (self.level() / LINE * LINE, self.level() % LINE);
        if whole > 0 {
            // SAFETY: passed on from the caller.
            unsafe {
                self.send(whole);
                copy::bytes(self.buffer + whole, self.buffer, LINE);
            }
            self.next = self.buffer + rest;
        }
    }

    /// Sends on everything.
    ///
    /// # Safety
    /// The pieces were written, and the output has room for them. [`bypass::fence`] follows before anything reads it.
    pub unsafe fn close(mut self) {
        // SAFETY: passed on from the caller.
        unsafe { self.send(self.level()) }
    }

    #[inline(always)]
    unsafe fn send(&mut self, end: usize) {
        let start = self.to.value() % LINE;
        // SAFETY: passed on from the caller.
        unsafe { bypass::store(self.buffer + start, self.to, end - start) };
        self.to = self.to + (end - start);
    }
}
