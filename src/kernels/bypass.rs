//! Stores that pass the caches by. A plain store first reads its line from memory, which is a third of the traffic or
//! more when the output is too large to stay cached anyway.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::copy;
use super::line::LINE;
use super::sequence::LEAST_LEN;
use super::simd::{Level, dispatch, has_long_vectors, prefetch};
use crate::array::Address;

/// Bytes that are computed and then stored. They are few, so that reading and writing overlap.
pub const PIECE: usize = 1 << 10;

#[repr(C, align(64))]
struct Piece([u8; PIECE]);

/// Whether an output of this size gains. It must exceed a last-level cache, and we have such stores only in AVX.
pub fn pays(bytes: usize) -> bool {
    bytes >= 32 << 20 && has_long_vectors()
}

/// A contiguous run of elements of `size` bytes.
#[derive(Clone, Copy)]
pub struct Run {
    pub start: Address,
    pub size: usize,
}

/// Computes a range of at least [`LEAST_LEN`] elements, and writes them to an address.
pub type Kernel<'a> = &'a dyn Fn(Range<usize>, Address);

/// Results of `size` bytes that go past the caches, while the runs that they come from are prefetched.
#[derive(Clone, Copy)]
pub struct Uncached<'a> {
    pub size: usize,
    pub inputs: &'a [Run],
}

impl Uncached<'_> {
    /// Writes a range of a kernel's results from `z` on. If there is a `direct` kernel, which stores with
    /// [`store_lines`], that does all but the ends.
    ///
    /// # Safety
    /// z can be written and is not an input. [`fence`] follows before anything reads it.
    pub unsafe fn write(self, range: Range<usize>, z: Address, kernel: Kernel, direct: Option<Kernel>) {
        const { assert!(PIECE >= LEAST_LEN * size_of::<u64>()) };
        let (Self { size, inputs }, Range { start, end }) = (self, range);
        let (mut buffer, room) = (MaybeUninit::<Piece>::uninit(), PIECE / size);
        let (buffer, place, mut done) = (Address::of(buffer.as_mut_ptr()), |index| z + (index - start) * size, start);
        while done < end {
            let (to, whole) = (place(done), (end - done) / LEAST_LEN * LEAST_LEN);
            if let Some(direct) = direct.filter(|_| whole > 0 && to.value().is_multiple_of(LINE)) {
                direct(done..done + whole, to);
                done += whole;
                continue;
            }
            let computed = done.min(end.saturating_sub(LEAST_LEN))..end.min(done + room);
            kernel(computed.clone(), buffer);
            // Each piece but the last ends with a line.
            let excess = if computed.end == end { 0 } else { place(computed.end).value() % LINE / size };
            for input in inputs {
                let next = input.start + computed.end * input.size;
                (0..room * input.size).step_by(LINE).for_each(|offset| prefetch(next + offset));
            }
            let (from, count) = (buffer + (done - computed.start) * size, computed.end - excess - done);
            // SAFETY: these elements were just computed, and belong to z.
            unsafe { store(from, to, count * size) };
            done += count;
        }
    }
}

/// Copies `count` bytes: whole lines past the caches, and the ends as usual.
///
/// # Safety
/// As [`copy::bytes`]. [`fence`] follows before anything reads them.
#[inline(always)]
pub(super) unsafe fn store(from: Address, to: Address, count: usize) {
    let head = (to.value().wrapping_neg() % LINE).min(count);
    let tail = count - (count - head) % LINE;
    // SAFETY: the three parts together are the bytes that the caller vouches for, and the middle one is aligned.
    unsafe {
        if head > 0 {
            copy::bytes(from, to, head);
        }
        dispatch!(|simd| store_lines(simd, from + head, to + head, tail - head));
        if tail < count {
            copy::bytes(from + tail, to + tail, count - tail);
        }
    }
}

/// Copies `count` bytes past the caches.
///
/// # Safety
/// As [`copy::bytes`], for whole aligned lines of the destination. [`fence`] follows before anything reads them.
#[inline(always)]
pub unsafe fn store_lines<S: Level>(_simd: S, from: Address, to: Address, count: usize) {
    #[cfg(target_arch = "x86_64")]
    if _simd.level().as_avx2().is_some() {
        use std::arch::x86_64::{_mm256_loadu_si256, _mm256_stream_si256, _mm512_loadu_si512, _mm512_stream_si512};
        let width = if S::WIDE { LINE } else { LINE / 2 };
        for offset in (0..count / LINE * (LINE / width)).map(|index| index * width) {
            // SAFETY: the CPU has vectors this wide, and the rest is passed on from the caller.
            unsafe {
                match S::WIDE {
                    true => _mm512_stream_si512((to + offset).cast(), _mm512_loadu_si512((from + offset).cast())),
                    false => _mm256_stream_si256((to + offset).cast(), _mm256_loadu_si256((from + offset).cast())),
                }
            }
        }
        return;
    }
    // SAFETY: passed on from the caller.
    unsafe { copy::bytes(from, to, count) }
}

/// Orders this thread's stores that passed the caches by before its later ones.
pub fn fence() {
    #[cfg(target_arch = "x86_64")]
    // SAFETY: SSE is part of x86-64.
    unsafe {
        std::arch::x86_64::_mm_sfence();
    }
}
