//! Integers divided by one number, which is a product with its reciprocal (Granlund and Montgomery, PLDI 1994).

use super::map::{CHUNK, Chunks};
use super::simd::{Level, dispatch};
use crate::array::{DType, by_dtype};

/// What a formula takes from a division. Over 0, that is 0.
#[derive(Clone, Copy)]
pub struct Division {
    /// Whether the quotient is rounded down, and not toward zero.
    pub floors: bool,
    /// Whether the result is the remainder.
    pub is_rest: bool,
}

impl Division {
    /// # Safety
    /// The operands have this integer dtype, y repeats, and the level is tuned.
    #[inline(always)]
    pub unsafe fn run(self, dtype: DType, chunks: &Chunks) {
        // SAFETY: passed on from the caller.
        by_dtype!(dtype, T: integers => unsafe { T::run(self, chunks) })
    }
}

trait Dividend {
    /// As [`Division::run`].
    unsafe fn run(division: Division, chunks: &Chunks);
}

macro_rules! dividends {
    ($($integer:ty: $unsigned:ty, $double:ty;)+) => {$(
        impl Dividend for $integer {
            #[inline(never)]
            unsafe fn run(Division { floors, is_rest }: Division, chunks: &Chunks) {
                const SIGNED: bool = <$integer>::MIN != 0;
                // SAFETY: y is a chunk of one value.
                let divisor = unsafe { *chunks.y.start.cast::<Self>() };
                let size = <$double>::from(divisor.abs_diff(0));
                let Some(shift) = size.saturating_sub(1).checked_ilog2() else {
                    // 1 and -1 are their own reciprocals, and so is 0 here.
                    let factor = if is_rest { 0 } else { divisor };
                    // SAFETY: passed on from the caller.
                    return unsafe { chunks.each(|x: &[Self; CHUNK], _, z, _| *z = x.map(|x| x.wrapping_mul(factor))) };
                };
                // For an unsigned type, the factor has one bit more than it can keep, which `divide` adds back.
                let scale: $double = if SIGNED { 1 << shift } else { (2 << shift) - size };
                let factor = ((scale << Self::BITS) / size + 1) as $unsigned;
                // A factor in plain sight would be widened once, and then multiplied at twice the width.
                let factors = &[factor; CHUNK];
                let factors = std::hint::black_box(factors);
                let divide = std::convert::identity(#[inline(always)] move |size: $unsigned, lane: usize| {
                    let high = ((<$double>::from(size) * <$double>::from(factors[lane])) >> Self::BITS) as $unsigned;
                    (if SIGNED { high } else { high + ((size - high) >> 1) } >> shift) as Self
                });
                let mask = |holds: bool| Self::from(holds).wrapping_neg();
                let flip = mask(divisor < Self::default());
                let quotient = std::convert::identity(#[inline(always)] move |x: Self, lane: usize| {
                    if SIGNED && floors {
                        // Rounded down, a negative quotient is the complement of that of one less.
                        let sign = mask(x < flip.wrapping_neg());
                        return divide((x.wrapping_add(flip) ^ sign) as $unsigned, lane) ^ sign ^ flip;
                    }
                    let sign = mask(x < Self::default()) ^ flip;
                    (divide(x.abs_diff(0), lane) ^ sign).wrapping_sub(sign)
                });
                // SAFETY: passed on from the caller.
                let run = std::convert::identity(#[inline(always)] move |is_rest: bool| unsafe {
                    chunks.each::<Self, Self>(#[inline(always)] |x, _, z, _| {
                        for lane in 0..CHUNK {
                            let whole = quotient(x[lane], lane);
                            z[lane] = if is_rest { x[lane].wrapping_sub(whole.wrapping_mul(divisor)) } else { whole };
                        }
                    })
                });
                dispatch!(|simd| {
                    assert!(simd.is_tuned());
                    if is_rest { run(true) } else { run(false) }
                })
            }
        }
    )+};
}

dividends! {
    i8: u8, u16;
    i16: u16, u32;
    i32: u32, u64;
    i64: u64, u128;
    u8: u8, u16;
    u16: u16, u32;
    u32: u32, u64;
    u64: u64, u128;
}
