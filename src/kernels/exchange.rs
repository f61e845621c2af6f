//! Sorts many short runs at once, one in each lane, by Batcher's merge exchange (Knuth, TAOCP 5.2.2, algorithm M).

use arrayvec::ArrayVec;

use super::line::LINE;
use super::simd::{dispatch, one_at_a_time};
use super::sort::Key;
use crate::array::Address;

/// The most keys in a run, and the exchanges that those take.
pub const MAX_LEN: usize = 128;
const MAX_EXCHANGES: usize = 1471;

/// Whether runs of this many keys are short enough to gain.
pub fn suits<K: Key>(len: usize) -> bool {
    (2..=MAX_LEN.min(3 * LINE / size_of::<K>())).contains(&len)
}

/// The pairs of places that are put in order, one after the other.
pub struct Exchanges(ArrayVec<[u8; 2], MAX_EXCHANGES>);

impl Exchanges {
    /// For a length that [`suits`].
    pub fn new(len: usize) -> Self {
        let (mut pairs, powers) = (ArrayVec::new(), (0..len.next_power_of_two().ilog2()).rev().map(|power| 1 << power));
        for bit in powers.clone() {
            let merges = powers.clone().take_while(|&span| span > bit).map(|span| (span - bit, bit));
            for (distance, wanted) in std::iter::once((bit, 0)).chain(merges) {
                let firsts = (0..len - distance).filter(|place| place & bit == wanted);
                pairs.extend(firsts.map(|place| [place as u8, (place + distance) as u8]));
            }
        }
        Self(pairs)
    }

    /// Sorts each column of rows that are `lines` long.
    ///
    /// # Safety
    /// There is a row for each place, and they follow each other.
    pub unsafe fn sort_columns<K: Key>(&self, rows: Address, lines: usize) {
        dispatch!(|simd| for pair in &self.0 {
            for line in 0..lines {
                let [low, high] = [pair[0], pair[1]].map(|place| rows + (usize::from(place) * lines + line) * LINE);
                // SAFETY: passed on from the caller.
                unsafe {
                    let (first, second) = (K::load(simd, low), K::load(simd, high));
                    first.min(second).store(low);
                    first.max(second).store(high);
                }
                one_at_a_time();
            }
        })
    }
}
