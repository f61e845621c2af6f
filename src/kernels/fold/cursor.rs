//! What the two kinds of run share: one group of a block, and loads that stay inside its operands.

use std::marker::PhantomData;
use std::ops::Range;

use super::{Block, Fold, Monoid};
use crate::array::Address;
use crate::kernels::line::{LINE, Lane, Line, Stored};
use crate::kernels::simd::Level;

pub type Lines<S, X> = Line<S, <X as Stored>::Lane>;
pub type Positions<S, X> = Line<S, <<X as Stored>::Lane as Lane>::Int>;

/// One group of a block.
pub struct Cursor<'a, S, X> {
    pub simd: S,
    pub block: &'a Block<'a>,
    pub x: Address,
    pub y: Address,
    pub rows: Range<usize>,
    /// The constants of the fold.
    pub paired: bool,
    pub skips_gaps: bool,
    element: PhantomData<X>,
}

impl<'a, S: Level, X: Stored> Cursor<'a, S, X> {
    /// Bytes that one line is loaded from.
    pub const STRIDE: usize = X::Lane::LANES * size_of::<X>();

    #[inline(always)]
    pub fn new<F: Fold<X::Lane, N>, const N: usize>(
        simd: S,
        block: &'a Block,
        group: usize,
        rows: Range<usize>,
    ) -> Self {
        let (x, y) = (block.x.start.step(group, block.x.group), block.y.start.step(group, block.y.group));
        Self { simd, block, x, y, rows, paired: F::PAIRED, skips_gaps: F::SKIPS_GAPS, element: PhantomData }
    }

    #[inline(always)]
    pub fn len(&self) -> usize {
        self.rows.end - self.rows.start
    }

    /// Loads a line whose first element belongs to the block, reading nothing at or past `end`.
    #[inline(always)]
    pub fn load_within(&self, from: Address, end: Address) -> Lines<S, X> {
        let mut copy = std::mem::MaybeUninit::uninit();
        let from = if from + Self::STRIDE <= end { from } else { copy_tail(from, end, &mut copy) };
        // SAFETY: the line lies between an element of the block and `end`, or in `copy`.
        unsafe { X::load(self.simd, from) }
    }

    #[inline(always)]
    pub fn position(&self, value: usize) -> Positions<S, X> {
        Line::splat(self.simd, Lane::from_i64(value as i64))
    }
}

#[cold]
#[inline(never)]
pub fn copy_tail(from: Address, end: Address, copy: &mut std::mem::MaybeUninit<[u64; LINE / 8]>) -> Address {
    let copy = Address::of(copy.write([0; LINE / 8]).as_mut_ptr());
    // SAFETY: `from..end` can be read, and is shorter than a line.
    unsafe { copy.cast::<u8>().copy_from_nonoverlapping(from.cast(), end.value() - from.value()) };
    copy
}

#[inline(always)]
pub fn combine<M: Monoid, S: Level, U: Lane, const N: usize>(totals: &mut [Line<S, U>; N], terms: [Line<S, U>; N]) {
    for plane in 0..N {
        totals[plane] = M::combine(totals[plane], terms[plane]);
    }
}
