//! The exponential and its kin.

use std::f64::consts::LOG2_E;

use num_traits::PrimInt;

use super::{Split, polynomials};
use crate::kernels::number::{Num, Number, Real, inlined};
use crate::kernels::simd::Mode;

/// Below this size, exp is a normal number.
pub const TAME_EXP: f64 = 80.0;
/// Below this size, 1 plus the power of two that is nearest to exp is exact.
pub const TAME_SIGMOID: f64 = 15.0;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// ln 2, in a part whose multiples by an exponent are exact, and the rest.
        pub(super) fn ln_2() -> Split<M, T> {
            Split(Self::by_width(0.693_145_751_953_125, 0.693_147_180_560_117_7), Self::by_width(1.428_606_765_330_187e-6, -1.723_944_452_561_483_5e-13))
        }

        /// `exp(self - multiple * ln 2) - 1`, for the nearest multiple.
        fn exp_rest(self, multiple: Self) -> Self {
            let Split(high, low) = Self::ln_2();
            let reduced = multiple.mul_add(-low, multiple.mul_add(-high, self));
            reduced.square().mul_add(reduced.polynomial(&polynomials::EXP), reduced)
        }

        /// `exp(self) * 2^shift`.
        fn scaled_exp(self, shift: i64) -> Self {
            let limit = Self::by_width(110.0, 750.0);
            let x = self.max(-limit).min(limit);
            let (multiple, exponents) = x.nearest_multiple(LOG2_E, 2 * Self::BIAS + shift);
            // Two factors reach the subnormals and infinity, which no one power of two does.
            let half = exponents.unsigned_shr(1);
            let first = Self::of_exponent(half);
            x.exp_rest(multiple).mul_add(first, first) * Self::of_exponent(exponents.minus(half))
        }

        /// For a result that is a normal number.
        fn normal_exp(self) -> Self {
            let (multiple, exponent) = self.nearest_multiple(LOG2_E, Self::BIAS);
            let power = Self::of_exponent(exponent);
            self.exp_rest(multiple).mul_add(power, power)
        }

        pub fn exp(self) -> Self {
            if M::TAME { self.normal_exp() } else { self.scaled_exp(0) }
        }

        /// For terms of a sum that is at least 1. What is too small to matter there, or NaN, gives something tiny.
        pub fn exp_of_negative(self) -> Self {
            if self > -TAME_EXP { self } else { (-TAME_EXP).into() }.normal_exp()
        }

        /// `exp(self + rest) * 2^shift` as `scale * (1 + head + tail)`, where the head is exact and the rest tiny.
        pub(super) fn exp_in_parts(self, rest: Self, shift: i64) -> (Self, Split<M, T>) {
            let ((multiple, exponent), Split(high, low)) = (self.nearest_multiple(LOG2_E, Self::BIAS + shift), Self::ln_2());
            let (head, correction) = (multiple.mul_add(-high, self), multiple.mul_add(-low, rest));
            let reduced = head + correction;
            let tail = reduced.square().mul_add(reduced.polynomial(&polynomials::EXP), correction);
            (Self::of_exponent(exponent), Split(head, tail))
        }

        /// `(exp(self) - 1) / 2`, halved so that the power of two cannot overflow.
        fn half_exp_m1(self) -> Split<M, T> {
            let (scale, Split(head, tail)) = self.exp_in_parts((-0.0).into(), -1);
            let (whole, leading) = (Split::sum(scale, (-0.5).into()), scale * head);
            let first = Split::sum(whole.0, leading);
            Split(first.0, scale.mul_add(tail, first.1 + whole.1))
        }

        pub fn exp_m1(self) -> Self {
            let Split(high, low) = self.max(-40.0).min(Self::by_width(89.0, 710.0)).half_exp_m1();
            // Halving would lose the last bit of a subnormal, and the sign of zero.
            if self.abs() < 1e-20 { self } else { 2.0 * (high + low) }
        }

        pub fn sigmoid(self) -> Self {
            // The power of two is built too large, so that a product can take it among the subnormals.
            let (x, excess) = if M::TAME { (self, 0) } else { (self.max(Self::by_width(-110.0, -750.0)).min(40.0), 60) };
            let (multiple, exponent) = x.nearest_multiple(LOG2_E, Self::BIAS + excess);
            let power = Self::of_exponent(exponent) * (1.0 / (1u64 << excess) as f64);
            // This is 1 / (1 + exp(-x)) with both parts scaled, and a divisor that is rounded just once. The sum
            // loses anything that matters only if the power is the smaller part.
            let Split(sum, lost) = Split::sum(1.0.into(), power);
            let rest = (-x).exp_rest(-multiple);
            power / (sum + if M::TAME { rest } else { rest + lost })
        }

        pub fn tanh(self) -> Self {
            if M::COARSE {
                // Past this, it rounds to 1.
                let x = self.max(-4.75).min(4.75);
                let [numerator, denominator] = &polynomials::COARSE_TANH;
                return x * x.square().horner(numerator, 1) / x.square().horner(denominator, 1);
            }
            let size = self.abs();
            let near = (size * self.square()).mul_add(self.square().polynomial(&polynomials::TANH), size);
            let doubled = (size + size).min(40.0);
            let (multiple, exponent) = doubled.nearest_multiple(LOG2_E, Self::BIAS);
            let power = Self::of_exponent(exponent);
            let far = 1.0 - 2.0 / doubled.exp_rest(multiple).mul_add(power, power + 1.0);
            if size < 0.56 { near } else { far }.copysign(self)
        }

        /// `ln(1 + exp(self))`.
        pub fn softplus(self) -> Self {
            // ln(1 + u) = 2 atanh(s), and u is at most 1.
            let u = (-self.abs()).exp();
            let twice = u / u.mul_add(0.5, 1.0);
            self.max(0.0) + (twice * twice.square()).mul_add(twice.square().polynomial(&polynomials::SOFTPLUS), twice)
        }

        pub fn cosh(self) -> Self {
            let half = self.abs().scaled_exp(-1);
            half + 0.25 / half
        }

        pub fn sinh(self) -> Self {
            let rise = self.abs().exp_m1();
            let result = if self.abs() < 20.0 { 0.5 * (rise + rise / (rise + 1.0)) } else { self.abs().scaled_exp(-1) };
            result.copysign(self)
        }
    }
}
