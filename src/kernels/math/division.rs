//! Exact remainders. Their vector forms need a fused multiply-add, and give NaN where the quotient is too large.

use crate::kernels::number::{Num, Real};
use crate::kernels::simd::Mode;

#[inline(always)]
fn is_exact<M: Mode, T: Real>(quotient: Num<M, T>) -> bool {
    quotient.abs() < (1u64 << T::MANTISSA) as f64
}

#[inline(always)]
pub fn fmod<M: Mode, T: Real>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    if !M::FMA {
        return Num::new(x.0 % y.0);
    }
    // The rounded quotient may be one too large, but never too small.
    let quotient = (x / y).abs().trunc();
    let rest = x.abs().minus_product(quotient, y.abs());
    if is_exact(quotient) { if rest < 0.0 { rest + y.abs() } else { rest }.copysign(x) } else { Num::nan() }
}

#[inline(always)]
pub fn remainder<M: Mode, T: Real>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    if !M::FMA {
        return libm::remainder(x.widened(), y.widened()).into();
    }
    let quotient = (x / y).round_ties_even();
    let rest = x.minus_product(quotient, y);
    let sure = is_exact(quotient) & (2.0 * rest.abs() < y.abs());
    if !sure {
        Num::nan()
    } else if rest == 0.0 {
        rest.copysign(x)
    } else {
        rest
    }
}
