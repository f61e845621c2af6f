//! Trigonometry.

use std::f64::consts::{FRAC_2_PI, FRAC_PI_2, PI};

use super::{Split, int, polynomials};
use crate::kernels::number::{Num, Number, Real, inlined};
use crate::kernels::simd::Mode;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// The vector form gives NaN for the rare angles that it cannot reduce accurately.
        pub fn sin(self) -> Self {
            if M::CAREFUL {
                return self.through_f64(libm::sin);
            }
            if self == 0.0 { self } else { self.sine_after(0) }
        }

        /// As [`Num::sin`].
        pub fn cos(self) -> Self {
            if M::CAREFUL { self.through_f64(libm::cos) } else { self.sine_after(1) }
        }

        /// `sin(self + quarter_turns * pi / 2)`.
        fn sine_after(self, quarter_turns: i64) -> Self {
            // pi / 2 in three parts, the first two so short that their multiples are exact (Cody and Waite).
            let (multiple, quadrant) = self.nearest_multiple(FRAC_2_PI);
            let first = multiple.mul_add(Self::by_width(-1.570_800_781_25, -1.570_796_326_734_125_6), self);
            let second = Split::sum(first, multiple * Self::by_width(4.453_584_551_811_218e-6, -6.077_100_506_303_966e-11));
            let third = multiple.mul_add(Self::by_width(8.705_515_752_716_053e-10, -2.022_266_248_795_950_6e-21), second.1);
            let Split(r, low) = Split::sum(second.0, third);

            let z = r.square();
            let sine = r + (r * z).mul_add(z.polynomial(&polynomials::SIN), low);
            let cosine = 1.0 - z.mul_add(0.5, (r * low) - z.square() * z.polynomial(&polynomials::COS));
            let quadrant = quadrant.plus(int::<T>(quarter_turns));
            let value = if quadrant & int::<T>(1) == int::<T>(0) { sine } else { cosine };
            let value = if quadrant & int::<T>(2) == int::<T>(0) { value } else { -value };
            let reducible = (self.abs() < Self::by_width(6e3, 1e6)) & (r.abs() >= self.abs() * Self::by_width(2.4e-7, 1e-18));
            if reducible { value } else { Self::nan() }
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
