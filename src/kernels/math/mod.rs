//! Elementary functions as branch-free scalar code, which the compiler vectorises at each SIMD level.
//! Each is written once for f32 and f64; only constants differ.

mod division;
mod exp;
mod log;
mod polynomials;
mod power;
mod special;
mod trig;

pub use division::{fmod, remainder};
pub use exp::{TAME_EXP, TAME_SIGMOID};
use num_traits::Float;
pub use power::{is_tame_pow, pow};

use self::polynomials::Polynomial;
use super::line::Lane;
use super::number::{Num, Real, inlined};
use super::simd::Mode;

/// A value in two parts, of which the second holds what the first had to round away.
#[derive(Clone, Copy)]
struct Split<M, T>(Num<M, T>, Num<M, T>);

impl<M: Mode, T: Real> Split<M, T> {
    inlined! {
        /// The exact sum, if `large` is zero or no smaller than `small`.
        fn sum(large: Num<M, T>, small: Num<M, T>) -> Self {
            let sum = large + small;
            Self(sum, (large - sum) + small)
        }
    }
}

impl<M: Mode, T: Real> Num<M, T> {
    /// What the exponent's field holds for 1.
    const BIAS: i64 = if size_of::<T>() == 4 { 127 } else { 1023 };

    inlined! {
        pub fn sqrt(self) -> Self { Self::new(Float::sqrt(self.0)) }
        pub fn copysign(self, sign: Self) -> Self { Self::new(Float::copysign(self.0, sign.0)) }

        /// The nearest finite value.
        pub fn finite(self) -> Self { self.clamp(Self::new(Float::min_value()), Self::new(Float::max_value())) }

        /// `self / power`, for a normal power of two whose reciprocal is one too.
        pub fn over_power(self, power: Self) -> Self {
            let one = T::one().bits();
            self * Self::new(T::of_bits(one + (one - power.0.bits())))
        }

        /// Computes with the scalar f64 function.
        pub fn through_f64(self, function: impl Fn(f64) -> f64) -> Self { function(self.widened()).into() }

        fn by_width(single: f64, double: f64) -> Self { T::by_width(single, double).into() }
        fn nan() -> Self { f64::NAN.into() }

        /// `self * factor + addend`, fused where that is one instruction.
        fn mul_add(self, factor: impl Into<Self>, addend: impl Into<Self>) -> Self {
            if M::FMA { Self::new(Float::mul_add(self.0, factor.into().0, addend.into().0)) } else { self * factor + addend }
        }

        /// `self - a * b` without rounding the product, which must be close to `self` and far from overflow.
        fn minus_product(self, a: Self, b: Self) -> Self {
            if M::FMA {
                return (-a).mul_add(b, self);
            }
            let (Split(a_high, a_low), Split(b_high, b_low)) = (a.halves(), b.halves());
            ((self - a_high * b_high) - a_high * b_low - a_low * b_high) - a_low * b_low
        }

        /// Veltkamp's split into two halves whose products are exact.
        fn halves(self) -> Split<M, T> {
            let scaled = self * Self::by_width(4097.0, 134_217_729.0);
            let high = scaled - (scaled - self);
            Split(high, self - high)
        }

        /// By Horner's rule, on two interleaved halves if it is long, so that they overlap in the pipeline.
        fn polynomial(self, polynomial: &Polynomial) -> Self {
            let coefficients = T::by_width(polynomial.single, polynomial.double);
            if coefficients.len() < 7 {
                return self.horner(coefficients, 1);
            }
            self.mul_add(self.square().horner(&coefficients[1..], 2), self.square().horner(coefficients, 2))
        }

        fn horner(self, coefficients: &[f64], step: usize) -> Self {
            let mut index = (coefficients.len() - 1) / step * step;
            let mut sum = Self::from(coefficients[index]);
            while index > 0 {
                index -= step;
                sum = sum.mul_add(self, coefficients[index]);
            }
            sum
        }

        /// Rounds `self * factor`, which must be small, to a whole number. Returns that as a float, and with `offset`
        /// added as the low bits of an integer.
        fn nearest_multiple(self, factor: f64, offset: i64) -> (Self, T::Int) {
            // Next to this, floats are one apart.
            let shifter = Self::from(((3i64 << (T::MANTISSA - 1)) + offset) as f64);
            let shifted = self.mul_add(factor, shifter);
            (shifted - shifter, shifted.0.bits())
        }

        /// The power of two whose biased exponent is in the low bits.
        fn of_exponent(exponent: T::Int) -> Self {
            Self::new(T::of_bits(exponent << T::MANTISSA as usize))
        }
    }
}

#[inline(always)]
fn int<T: Real>(value: i64) -> T::Int {
    T::Int::from_i64(value)
}
