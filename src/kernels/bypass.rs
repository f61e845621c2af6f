//! Stores that pass the caches by. A plain store first reads its line from memory, which is a third of the traffic or
//! more when the output is too large to stay cached anyway.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::copy;
use super::line::LINE;
use super::sequence::LEAST_LEN;
use super::simd::prefetch;
use crate::array::Address;

/// Bytes that are computed and then stored. They are few, so that reading and writing overlap.
const PIECE: usize = 1 << 10;

#[repr(C, align(64))]
struct Piece([u8; PIECE]);

/// Whether an output of this size gains. It must exceed a last-level cache, and only x86 has such stores.
pub fn pays(bytes: usize) -> bool {
    cfg!(target_arch = "x86_64") && bytes >= 32 << 20
}

/// A contiguous run of elements of `size` bytes.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Address,
    pub size: usize,
}

/// Fills `len` elements of z, given a kernel that computes any range of at least [`LEAST_LEN`] from the `inputs`.
///
/// # Safety
/// z can be written and is not an input. [`fence`] follows before anything reads it.
pub unsafe fn write(z: Run, len: usize, inputs: &[Run], kernel: &dyn Fn(Range<usize>, Address)) {
    let (mut buffer, room) = (MaybeUninit::<Piece>::uninit(), PIECE / z.size);
    let (buffer, mut done) = (Address::of(buffer.as_mut_ptr()), 0);
    while done < len {
        let computed = done.min(len.saturating_sub(LEAST_LEN))..len.min(done + room);
        kernel(computed.clone(), buffer);
        // Each piece but the last ends with a line.
        let excess = if computed.end == len { 0 } else { (z.start + computed.end * z.size).value() % LINE / z.size };
        for input in inputs {
            let next = input.start + computed.end * input.size;
            (0..room * input.size).step_by(LINE).for_each(|offset| prefetch(next + offset));
        }
        let (from, count) = (buffer + (done - computed.start) * z.size, computed.end - excess - done);
        // SAFETY: these elements were just computed, and belong to z.
        unsafe { store(from, z.start + done * z.size, count * z.size) };
        done += count;
    }
}

/// Copies `count` bytes: whole lines past the caches, and the ends as usual.
#[inline(always)]
unsafe fn store(from: Address, to: Address, count: usize) {
    let head = (to.value().wrapping_neg() % LINE).min(count);
    let tail = if cfg!(target_arch = "x86_64") { count - (count - head) % LINE } else { head };
    // SAFETY: the three parts together are the bytes that the caller vouches for, and the middle one is aligned.
    unsafe {
        if head > 0 {
            copy::bytes(from, to, head);
        }
        #[cfg(target_arch = "x86_64")]
        for line in (head..tail).step_by(LINE) {
            use std::arch::x86_64::{_mm_loadu_si128, _mm_stream_si128};
            for offset in [0, 16, 32, 48].map(|quarter| line + quarter) {
                _mm_stream_si128((to + offset).cast(), _mm_loadu_si128((from + offset).cast()));
            }
        }
        if tail < count {
            copy::bytes(from + tail, to + tail, count - tail);
        }
    }
}

/// Orders this thread's stores that passed the caches by before its later ones.
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
