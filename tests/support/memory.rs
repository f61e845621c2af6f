//! Memory between two inaccessible pages, so that a stray read kills the test.

use std::ops::Range;
use std::ptr::null_mut;

/// Fills every byte that nobody should write. As a float it is NaN or huge, so reading it shows too.
pub const GUARD: u8 = 0xfd;

/// The end of a buffer that touches an inaccessible page. Guard bytes flank the other.
#[derive(Clone, Copy, Debug)]
pub enum Fence {
    Before,
    After,
}

pub struct Memory {
    mapping: *mut u8,
    mapped: usize,
    buffer: Range<usize>,
    slack: Range<usize>,
}

// SAFETY: the mapping belongs to no thread, and no test writes an array that another thread uses.
unsafe impl Send for Memory {}
// SAFETY: as above.
unsafe impl Sync for Memory {}

impl Memory {
    /// `len` zero bytes, which cost nothing until they are written.
    pub fn zeroed(len: usize, fence: Fence) -> Memory {
        // SAFETY: sysconf has no preconditions.
        let page = unsafe { libc::sysconf(libc::_SC_PAGESIZE) } as usize;
        let end = page + len.next_multiple_of(page);
        let (buffer, slack) = match fence {
            Fence::Before => (page..page + len, page + len..end),
            Fence::After => (end - len..end, page..end - len),
        };
        let flags = libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: the mapping is new, and `slack` lies in the part of it that is opened.
        unsafe {
            let mapping = libc::mmap(null_mut(), end + page, libc::PROT_NONE, flags, -1, 0);
            assert_ne!(mapping, libc::MAP_FAILED, "cannot map {len} bytes");
            let access = libc::PROT_READ | libc::PROT_WRITE;
            // qemu-user refuses an empty range.
            assert!(len == 0 || libc::mprotect(mapping.add(page), end - page, access) == 0);
            mapping.add(slack.start).write_bytes(GUARD, slack.len());
            Memory { mapping: mapping.cast(), mapped: end + page, buffer, slack }
        }
    }

    pub fn guarded(len: usize, fence: Fence) -> Memory {
        let memory = Memory::zeroed(len, fence);
        // SAFETY: the buffer holds `len` bytes.
        unsafe { memory.start().write_bytes(GUARD, len) };
        memory
    }

    pub fn start(&self) -> *mut u8 {
        self.mapping.wrapping_add(self.buffer.start)
    }

    pub fn size(&self) -> usize {
        self.buffer.len()
    }

    /// The little-endian number in the `size` bytes at `at`.
    pub fn read(&self, at: usize, size: usize) -> u64 {
        assert!(at + size <= self.size());
        let mut bytes = [0; 8];
        // SAFETY: both ranges were bounds-checked.
        unsafe { self.start().add(at).copy_to(bytes[..size].as_mut_ptr(), size) };
        u64::from_le_bytes(bytes)
    }

    pub fn write(&self, at: usize, size: usize, bits: u64) {
        assert!(at + size <= self.size());
        // SAFETY: both ranges were bounds-checked, and no reference to the buffer outlives a method.
        unsafe { self.start().add(at).copy_from(bits.to_le_bytes()[..size].as_ptr(), size) };
    }

    pub fn to_vec(&self) -> Vec<u8> {
        self.copy(&self.buffer)
    }

    fn copy(&self, part: &Range<usize>) -> Vec<u8> {
        // SAFETY: the buffer and the slack are both readable parts of the mapping.
        unsafe { std::slice::from_raw_parts(self.mapping.add(part.start), part.len()) }.to_vec()
    }
}

pub fn is_guard(bytes: &[u8]) -> bool {
    bytes.iter().fold(true, |all, &byte| all & (byte == GUARD))
}

impl Drop for Memory {
    fn drop(&mut self) {
        let intact = is_guard(&self.copy(&self.slack));
        // SAFETY: the mapping is ours, and nothing uses it after this.
        unsafe { libc::munmap(self.mapping.cast(), self.mapped) };
        assert!(intact || std::thread::panicking(), "a byte beside an array was written");
    }
}
