//! The exponential and its kin.

use std::f64::consts::LOG2_E;

use super::{Split, int, polynomials};
use crate::kernels::number::{Num, Number, Real, inlined};
use crate::kernels::simd::Mode;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// ln 2, in a part whose multiples by an exponent are exact, and the rest.
        pub(super) fn ln_2() -> Split<M, T> {
            Split(Self::by_width(0.693_145_751_953_125, 0.693_147_180_560_117_7), Self::by_width(1.428_606_765_330_187e-6, -1.723_944_452_561_483_5e-13))
        }

        /// Writes `exp(self)` as `2^k * (1 + head + tail)`, where the head is exact.
        fn exp_parts(self) -> (T::Int, Split<M, T>) {
            let ((multiple, k), Split(high, low)) = (self.nearest_multiple(LOG2_E), Self::ln_2());
            let (head, correction) = (multiple.mul_add(-high, self), multiple * -low);
            let reduced = head + correction;
            (k, Split(head, reduced.square().mul_add(reduced.polynomial(&polynomials::EXP), correction)))
        }

        /// `exp(self) * 2^shift`.
        fn scaled_exp(self, shift: i64) -> Self {
            let limit = Self::by_width(110.0, 750.0);
            let (k, Split(head, tail)) = self.max(-limit).min(limit).exp_parts();
            // Two factors reach the subnormals and infinity, which no one power of two does.
            let (k, half) = (k.plus(int::<T>(shift)), k >> 1);
            (1.0 + (head + tail)) * Self::power_of_two(half) * Self::power_of_two(k.minus(half))
        }

        pub fn exp(self) -> Self {
            self.scaled_exp(0)
        }

        /// `(exp(self) - 1) / 2`, halved so that the power of two cannot overflow.
        fn half_exp_m1(self) -> Split<M, T> {
            let (k, Split(head, tail)) = self.exp_parts();
            let scale = Self::power_of_two(k.minus(int::<T>(1)));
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
            let small = (-self.abs()).exp();
            Split(if self < 0.0 { small } else { 1.0.into() }, 0.0.into()).over(Split::sum(1.0.into(), small))
        }

        /// `m / (m + 1)` with `m = (exp(2x) - 1) / 2`.
        pub fn tanh(self) -> Self {
            let Split(high, low) = (2.0 * self.abs().min(20.0)).half_exp_m1();
            let half = Split::sum(high, low);
            let Split(sum, error) = Split::sum(half.0.max(1.0), half.0.min(1.0));
            if self.abs() < 1e-20 { self } else { half.over(Split(sum, error + half.1)).copysign(self) }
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
