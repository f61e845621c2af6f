//! A global allocator that counts, and that fails on request.

use std::alloc::{GlobalAlloc, Layout, System};
use std::cell::Cell;
use std::sync::atomic::{AtomicIsize, AtomicUsize, Ordering::SeqCst};

/// Allocations of at least this size are taken to depend on the input.
pub const INPUT_SIZED: usize = 16 << 10;

static LIVE: AtomicIsize = AtomicIsize::new(0);
static PEAK: AtomicIsize = AtomicIsize::new(0);
static UNTIL_FAILURE: AtomicIsize = AtomicIsize::new(-1);
static LEAST_FAILING: AtomicUsize = AtomicUsize::new(usize::MAX);
thread_local!(static COUNT: Cell<usize> = const { Cell::new(0) });

struct Watched;

#[global_allocator]
static ALLOCATOR: Watched = Watched;

// SAFETY: every request goes to the system allocator unchanged, or fails.
unsafe impl GlobalAlloc for Watched {
    unsafe fn alloc(&self, layout: Layout) -> *mut u8 {
        if layout.size() >= LEAST_FAILING.load(SeqCst) && UNTIL_FAILURE.fetch_sub(1, SeqCst) == 0 {
            return std::ptr::null_mut();
        }
        COUNT.set(COUNT.get() + 1);
        // SAFETY: the caller vouches for the layout.
        let block = unsafe { System.alloc(layout) };
        let size = if block.is_null() { 0 } else { layout.size() as isize };
        PEAK.fetch_max(LIVE.fetch_add(size, SeqCst) + size, SeqCst);
        block
    }

    unsafe fn dealloc(&self, block: *mut u8, layout: Layout) {
        LIVE.fetch_sub(layout.size() as isize, SeqCst);
        // SAFETY: the block came from the system allocator with this layout.
        unsafe { System.dealloc(block, layout) };
    }
}

/// How many allocations `work` makes on this thread.
pub fn allocations(work: impl FnOnce()) -> usize {
    let before = COUNT.get();
    work();
    COUNT.get() - before
}

pub fn live_bytes() -> isize {
    LIVE.load(SeqCst)
}

/// The most bytes that `work` holds at once, on all threads.
pub fn peak_bytes(work: impl FnOnce()) -> isize {
    let before = live_bytes();
    PEAK.store(before, SeqCst);
    work();
    PEAK.load(SeqCst) - before
}

/// Runs `work` with its `nth` allocation of at least `least` bytes failing, and tells whether it made that many.
pub fn failing_at<T>(nth: isize, least: usize, work: impl FnOnce() -> T) -> (T, bool) {
    LEAST_FAILING.store(least, SeqCst);
    UNTIL_FAILURE.store(nth, SeqCst);
    let result = work();
    (result, UNTIL_FAILURE.swap(-1, SeqCst) < 0)
}
