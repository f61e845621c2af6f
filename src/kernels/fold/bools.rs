//! Counts along long runs of bools, which are taken a whole line at a time and never widened.

use fearless_simd::prelude::*;
use fearless_simd::u8x64;

use super::along::along;
use super::{Block, Fold, States};
use crate::array::{Address, Bool};
use crate::kernels::line::LINE;
use crate::kernels::simd::dispatch;

/// Shorter runs are quicker widened.
const LEAST_ROWS: usize = 4 * LINE;

/// [`along`] for a fold that counts the true ones. The block has no bounds.
pub unsafe fn counting<F: Fold<i32, N>, const N: usize>(block: &Block, states: States) {
    // SAFETY: passed on from the caller. The line to spare is filled for merges to read.
    unsafe {
        if block.rows < LEAST_ROWS {
            return along::<F, Bool, N>(block, states);
        }
        let counts = states.start.cast::<i32>();
        counts.add(block.groups).write_bytes(0, LINE / size_of::<i32>());
        for group in 0..block.groups {
            let run = std::slice::from_raw_parts(block.x.start.step(group, block.x.group).cast(), block.rows);
            counts.add(group).write((run.len() - count_zeros(run, block)) as i32);
        }
    }
}

/// Among at least a line of bytes. The last line overlaps the one before.
fn count_zeros(bytes: &[u8], block: &Block) -> usize {
    dispatch!(|simd| {
        let zeros = std::convert::identity(
            #[inline(always)]
            |line: &[u8]| u8x64::from_slice(simd, line).simd_eq(0).to_bitmask(),
        );
        let (lines, rest) = bytes.as_chunks::<LINE>();
        let mut count = zeros(&bytes[bytes.len() - LINE..]).unbounded_shr((LINE - rest.len()) as u32).count_ones();
        for line in lines {
            block.prefetch_after(Address::of(line));
            count += zeros(line).count_ones();
        }
        count as usize
    })
}
