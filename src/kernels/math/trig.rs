//! Trigonometry.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::{int, polynomials};
use crate::kernels::line::Lane;
use crate::kernels::number::{Num, Real, inlined};
use crate::kernels::simd::Mode;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// The vector form gives NaN for the rare angles that it cannot reduce accurately.
        pub fn sin(self) -> Self {
            if M::CAREFUL {
                return self.through_f64(libm::sin);
            }
            self.abs().sine_after(0, self)
        }

        /// As [`Num::sin`].
        pub fn cos(self) -> Self {
            if M::CAREFUL { self.through_f64(libm::cos) } else { self.sine_after(1, 0.0.into()) }
        }

        /// As [`Num::sin`].
        pub fn tan(self) -> Self {
            if M::CAREFUL {
                return self.through_f64(libm::tan);
            }
            let (sine, cosine, quadrant) = self.within_quadrant(0);
            let (rise, run) = if quadrant & int::<T>(1) == int::<T>(0) { (sine, cosine) } else { (-cosine, sine) };
            if self == 0.0 { self } else { rise / run }
        }

        /// `sin(self + quarter_turns * pi / 2)`, negated if the bits of `sign` are negative.
        fn sine_after(self, quarter_turns: i64, sign: Self) -> Self {
            let (sine, cosine, quadrant) = self.within_quadrant(quarter_turns);
            let value = if quadrant & int::<T>(1) == int::<T>(0) { sine } else { cosine };
            let flip = ((quadrant << (8 * size_of::<T>() - 2)) ^ sign.0.bits()) & T::Int::LOWEST;
            Self::new(T::of_bits(value.0.bits() ^ flip))
        }

        /// The sine and cosine of what is left by the nearest multiple of pi / 2, and that multiple plus `offset`.
        fn within_quadrant(self, offset: i64) -> (Self, Self, T::Int) {
            // pi / 2 in three parts, the first of which comes off exactly (Cody and Waite).
            let (multiple, quadrant) = self.nearest_multiple(FRAC_2_PI, offset);
            let first = self.minus_product(multiple, FRAC_PI_2.into());
            let second = multiple.mul_add(Self::by_width(4.371_139_000_186_243e-8, -6.123_233_995_736_766e-17), first);
            let r = multiple.mul_add(Self::by_width(1.715_124_510_005_882e-15, 1.497_384_904_859_169_8e-33), second);
            // Unless it is fused, the second product's rounding spoils a tiny remainder.
            let is_accurate = M::FMA | (r.abs() >= self.abs() * Self::by_width(5e-7, 1e-15));
            let z = if is_accurate & (self.abs() < Self::by_width(3e4, 1e9)) { r.square() } else { Self::nan() };
            let sine = (r * z).mul_add(z.polynomial(&polynomials::SIN), r);
            (sine, z.mul_add(z.mul_add(z.polynomial(&polynomials::COS), -0.5), 1.0), quadrant)
        }

        /// The angle of the point `(x, self)`.
        pub fn atan2(self, x: Self) -> Self {
            let (height, width) = (self.abs(), x.abs());
            let (small, large) = if height > width { (width, height) } else { (height, width) };
            let ratio = if small == large { Self::from(large != 0.0) } else { small / large };
            let angle = (ratio * ratio.square()).mul_add(ratio.square().polynomial(&polynomials::ATAN), ratio);
            let angle = if height > width { FRAC_PI_2 - angle } else { angle };
            if x.0.is_sign_negative() { PI - angle } else { angle }.copysign(self)
        }
    }
}
