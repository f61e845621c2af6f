//! Prefetching for an array that is read from memory from start to end.
//!
//! A core gets a third more bandwidth from four streams than from one, since the hardware runs ahead of each. So while
//! one stretch is read in order, the next is asked for a piece from each of its quarters in turn.

use super::line::LINE;
use super::simd::prefetch_for_later;
use crate::array::Address;

/// A smaller array may well be in a cache, where the prefetches would cost a quarter of the time.
pub const LEAST_BYTES: usize = 64 << 20;
/// Bytes that are asked for at once.
pub const PIECE: usize = 512;
const STRETCH: usize = 64 << 10;
const STREAMS: usize = 4;

/// Asks for the piece that is due when the reading gets to the one that `address` is in.
#[inline(always)]
pub fn prefetch(address: Address) {
    let within = address.value() % STRETCH;
    let turn = within / PIECE;
    let piece = address + (STRETCH - within) + turn % STREAMS * (STRETCH / STREAMS) + turn / STREAMS * PIECE;
    (0..PIECE / LINE).for_each(|line| prefetch_for_later(piece + line * LINE));
}
