//! The logarithm and its kin.

use std::f64::consts::{FRAC_1_SQRT_2, LN_2};

use num_traits::PrimInt;

use super::{Split, int, polynomials};
use crate::kernels::number::{Num, Number, Real, inlined};
use crate::kernels::simd::Mode;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// `(k, f)`, where `self = 2^k * (1 + f)` and `1 + f` is between the square roots of 1/2 and 2.
        pub(super) fn exponent_and_excess(self) -> (Self, Self) {
            let (mantissa, unit) = (T::MANTISSA as usize, Self::from((1u64 << T::MANTISSA) as f64));
            let subnormal = !M::TAME && self.0 < T::min_positive_value();
            let bits = if subnormal { self * unit } else { self }.0.bits();
            let lowest = Self::from(FRAC_1_SQRT_2).0.bits();
            let shifted = bits.plus(T::one().bits().minus(lowest));
            let f = Self::new(T::of_bits((shifted & int::<T>((1 << mantissa) - 1)).plus(lowest))) - 1.0;
            let biased = Self::new(T::of_bits(shifted.unsigned_shr(T::MANTISSA) | unit.0.bits()));
            let bias = unit + Self::BIAS as f64;
            (biased - if subnormal { bias + f64::from(T::MANTISSA) } else { bias }, f)
        }

        /// `ln(self) + addend`, for an addend too small to change the result's leading bits.
        fn ln_plus(self, addend: Self) -> Self {
            let (k, f) = self.exponent_and_excess();
            // ln(1 + f) = 2 atanh(s), arranged so that f itself is the leading term.
            let (s, half_square, Split(high, low)) = (f / (2.0 + f), 0.5 * f * f, Self::ln_2());
            let series = s.square().mul_add(s.square().polynomial(&polynomials::LN), half_square);
            let result = k.mul_add(high, f - (half_square - s.mul_add(series, k.mul_add(low, addend))));
            let unusual = if self == 0.0 { f64::NEG_INFINITY.into() } else if self < 0.0 { Self::nan() } else { self };
            if M::TAME | ((self > 0.0) & (self < f64::INFINITY)) { result } else { unusual }
        }

        pub fn ln(self) -> Self {
            self.ln_plus((-0.0).into())
        }

        pub fn ln_1p(self) -> Self {
            let Split(sum, error) = Split::sum(self.max(1.0), self.min(1.0));
            // This keeps the sign of zero.
            sum.ln_plus(error / sum).copysign(self)
        }

        pub fn asinh(self) -> Self {
            let x = self.abs();
            x.inverse_hyperbolic(x + x * x / (1.0 + (x * x + 1.0).sqrt())).copysign(self)
        }

        pub fn acosh(self) -> Self {
            let above = self - 1.0;
            // Below 1, this is the root of a negative number.
            self.inverse_hyperbolic(above + (above * (self.abs() + 1.0)).sqrt())
        }

        /// `ln(1 + excess)`, or `ln(2 * self)` where that is the same and the excess may have overflowed.
        fn inverse_hyperbolic(self, excess: Self) -> Self {
            let (argument, addend) = if self > 1e9 { (self - 1.0, LN_2) } else { (excess, 0.0) };
            argument.ln_1p() + addend
        }
    }
}
