//! Scalars for formulas, whose operators never panic and never branch.

use std::cmp::Ordering;
use std::marker::PhantomData;
use std::ops::{Add, Div, Mul, Neg, Sub};

use num_traits::{AsPrimitive, PrimInt};

use super::line::{Lane, RealLane};
use super::math;
use super::simd::Mode;
use crate::array::DType;

/// The arithmetic that floats and integers both have. Integers wrap, and dividing them by zero gives 0.
pub trait Number: Lane + AsPrimitive<f64> {
    /// Holds the absolute value of even the most negative integer.
    type Magnitude: Copy + PartialOrd + AsPrimitive<f64>;
    /// Infinity, where there is one.
    const UNBOUNDED: Self::Magnitude;

    fn from_f64(value: f64) -> Self;
    fn plus(self, other: Self) -> Self;
    fn minus(self, other: Self) -> Self;
    fn times(self, other: Self) -> Self;
    fn over<M: Mode>(self, other: Self) -> Self;
    fn negated(self) -> Self;
    fn absolute(self) -> Self;
    fn magnitude(self) -> Self::Magnitude;
    /// `|self - other|`. Unsigned integers wrap first, as in libnd4j's conditions.
    fn distance(self, other: Self) -> Self::Magnitude;
    fn rounded(self, rounding: Rounding) -> Self;
    fn floor_div<M: Mode>(self, other: Self) -> Self;
    /// With the sign of `self`.
    fn fmod<M: Mode>(self, other: Self) -> Self;
    /// What is left by the nearest multiple, the even one on a tie.
    fn remainder<M: Mode>(self, other: Self) -> Self;
    fn power<M: Mode>(self, exponent: Self) -> Self;
}

pub enum Rounding {
    Down,
    Up,
    TowardZero,
    HalfAway,
    HalfEven,
}

pub trait Real: Number<Magnitude = Self> + RealLane {
    /// Stored bits of the significand.
    const MANTISSA: u32;

    fn bits(self) -> Self::Int;
    fn of_bits(bits: Self::Int) -> Self;

    /// The first value for f32, the second for f64.
    #[inline(always)]
    fn by_width<V>(single: V, double: V) -> V {
        if size_of::<Self>() == 4 { single } else { double }
    }
}

/// Shifts by a count outside the width move every bit out.
pub trait Integer: Number + PrimInt {
    fn shift_left(self, count: Self) -> Self;
    fn shift_right(self, count: Self) -> Self;
    /// To the left, by the count modulo the width.
    fn rotate(self, count: Self) -> Self;
}

/// Declares always-inlined methods, which is what lets a formula vectorise at the caller's SIMD level.
macro_rules! inlined {
    ($($(#[$meta:meta])* $vis:vis fn $name:ident $(<$M:ident: $Bound:ident>)? ($($params:tt)*) -> $Output:ty $body:block)+) => {
        $($(#[$meta])* #[inline(always)] $vis fn $name $(<$M: $Bound>)? ($($params)*) -> $Output $body)+
    };
}

pub(super) use inlined;

macro_rules! reals {
    ($($real:ty),+) => {$(
        impl Number for $real {
            type Magnitude = Self;
            const UNBOUNDED: Self = Self::INFINITY;

            inlined! {
                fn from_f64(value: f64) -> Self { value as Self }
                fn plus(self, other: Self) -> Self { self + other }
                fn minus(self, other: Self) -> Self { self - other }
                fn times(self, other: Self) -> Self { self * other }
                fn over<M: Mode>(self, other: Self) -> Self { self / other }
                fn negated(self) -> Self { -self }
                fn absolute(self) -> Self { self.abs() }
                fn magnitude(self) -> Self { self.abs() }
                fn distance(self, other: Self) -> Self { (self - other).abs() }
                fn floor_div<M: Mode>(self, other: Self) -> Self { (self / other).floor() }
                fn fmod<M: Mode>(self, other: Self) -> Self { math::fmod(Num::<M, _>::new(self), Num::new(other)).0 }
                fn remainder<M: Mode>(self, other: Self) -> Self { math::remainder(Num::<M, _>::new(self), Num::new(other)).0 }
                fn power<M: Mode>(self, exponent: Self) -> Self { math::pow(Num::<M, _>::new(self), Num::new(exponent)).0 }
                fn rounded(self, rounding: Rounding) -> Self {
                    match rounding {
                        Rounding::Down => self.floor(),
                        Rounding::Up => self.ceil(),
                        Rounding::TowardZero => self.trunc(),
                        Rounding::HalfAway => self.round(),
                        Rounding::HalfEven => self.round_ties_even(),
                    }
                }
            }
        }

        impl Real for $real {
            const MANTISSA: u32 = Self::MANTISSA_DIGITS - 1;

            inlined! {
                fn bits(self) -> Self::Int { self.to_bits().cast_signed() }
                fn of_bits(bits: Self::Int) -> Self { Self::from_bits(bits.cast_unsigned()) }
            }
        }
    )+};
}

reals!(f32, f64);

/// No CPU divides vectors of integers, but floats do it exactly for those that they hold with bits to spare. Integers
/// of 64 bits have a quotient here only if they are tame, as [`Num::is_tame_quotient`] says.
#[inline(always)]
fn float_quotient<M: Mode, T: Number>(dividend: T, divisor: T, rounding: Rounding) -> Option<T> {
    #[inline(always)]
    fn divide<F: Real>(dividend: F, divisor: F, rounding: Rounding) -> i64 {
        // Next to this, floats are one apart.
        let shifter = F::from_i64(3 << (F::MANTISSA - 1));
        let quotient = (dividend / if divisor == F::zero() { F::HIGHEST } else { divisor }).rounded(rounding);
        (quotient + shifter).bits().minus(shifter.bits()).as_()
    }
    let [x, y]: [i64; 2] = [dividend.as_(), divisor.as_()];
    // Only AVX-512 converts vectors of these.
    let unit = (1u64 << f64::MANTISSA) as f64;
    let tame = |whole: i64| f64::of_bits(unit.bits() | whole) - unit;
    Some(T::from_i64(match size_of::<T>() {
        ..=2 => divide(x as f32, y as f32, rounding),
        4 => divide(x as f64, y as f64, rounding),
        _ if M::TAME => divide(tame(x), tame(y), rounding),
        _ => return None,
    }))
}

/// Integer powers vectorise only with a fixed number of rounds, one for each of these.
const SMALL_EXPONENT_BITS: u32 = 4;

macro_rules! integers {
    ($($integer:ty: $unsigned:ty),+) => {$(
        impl Number for $integer {
            type Magnitude = $unsigned;
            const UNBOUNDED: $unsigned = <$unsigned>::MAX;

            inlined! {
                fn from_f64(value: f64) -> Self { value as Self }
                fn plus(self, other: Self) -> Self { self.wrapping_add(other) }
                fn minus(self, other: Self) -> Self { self.wrapping_sub(other) }
                fn times(self, other: Self) -> Self { self.wrapping_mul(other) }
                fn negated(self) -> Self { self.wrapping_neg() }
                fn absolute(self) -> Self { self.magnitude() as Self }
                fn magnitude(self) -> $unsigned { self.abs_diff(0) }
                fn rounded(self, _: Rounding) -> Self { self }
                fn fmod<M: Mode>(self, other: Self) -> Self { if other == 0 { 0 } else { self.minus(self.over::<M>(other).times(other)) } }
                fn distance(self, other: Self) -> $unsigned {
                    if Self::MIN == 0 { self.minus(other).magnitude() } else { self.abs_diff(other) }
                }
                fn over<M: Mode>(self, other: Self) -> Self {
                    if let Some(quotient) = float_quotient::<M, _>(self, other, Rounding::TowardZero) {
                        return quotient;
                    }
                    if other == 0 { 0 } else { self.wrapping_div(other) }
                }
                fn floor_div<M: Mode>(self, other: Self) -> Self {
                    if let Some(quotient) = float_quotient::<M, _>(self, other, Rounding::Down) {
                        return quotient;
                    }
                    let quotient = self.over::<M>(other);
                    let negative = (self < Self::default()) != (other < Self::default());
                    quotient.minus(Self::from(negative & (other != 0) & (quotient.times(other) != self)))
                }
                fn remainder<M: Mode>(self, other: Self) -> Self {
                    let rest = self.fmod::<M>(other);
                    let (near, far) = (rest.magnitude(), other.magnitude() - rest.magnitude());
                    let across = if rest < Self::default() { rest.plus(other.absolute()) } else { rest.minus(other.absolute()) };
                    if (near > far) | ((near == far) & (self.over::<M>(other) & 1 == 1)) { across } else { rest }
                }
                fn power<M: Mode>(self, exponent: Self) -> Self {
                    let (mut result, mut base, mut bits): (Self, _, _) = (1, self, exponent.magnitude());
                    for _ in 0..if M::TAME { SMALL_EXPONENT_BITS } else { <$unsigned>::BITS - bits.leading_zeros() } {
                        result = if bits & 1 == 1 { result.times(base) } else { result };
                        (base, bits) = (base.times(base), bits >> 1);
                    }
                    if exponent < Self::default() && self.magnitude() != 1 { 0 } else { result }
                }
            }
        }

        impl Integer for $integer {
            inlined! {
                fn shift_left(self, count: Self) -> Self { self.unbounded_shl((count as $unsigned).min(Self::BITS as _) as u32) }
                fn shift_right(self, count: Self) -> Self {
                    // Vectors of signed bytes have no such shift, and the compiler's stand-in is slow.
                    let sign = self.unbounded_shr(Self::BITS);
                    ((self ^ sign) as $unsigned).unbounded_shr((count as $unsigned).min(Self::BITS as _) as u32) as Self ^ sign
                }
                fn rotate(self, count: Self) -> Self { self.rotate_left(count as u32) }
            }
        }
    )+};
}

integers!(i8: u8, i16: u16, i32: u32, i64: u64, u8: u8, u16: u16, u32: u32, u64: u64);

/// A number in a formula that is compiled in mode `M`. Float literals mix with it, and are cast to `T`.
#[derive(Clone, Copy)]
pub struct Num<M, T>(pub T, PhantomData<M>);

impl<M: Mode, T: Number> Num<M, T> {
    inlined! {
        pub fn new(value: T) -> Self { Self(value, PhantomData) }
        pub fn with(self, other: Self, function: impl Fn(T, T) -> T) -> Self { Self::new(function(self.0, other.0)) }
        pub fn widened(self) -> f64 { self.0.as_() }
        pub fn is_nan(self) -> bool { self.0.partial_cmp(&self.0).is_none() }
        pub fn is_finite(self) -> bool { !T::DTYPE.is_float() | (self.magnitude() < T::UNBOUNDED) }
        pub fn abs(self) -> Self { Self::new(self.0.absolute()) }
        pub fn magnitude(self) -> T::Magnitude { self.0.magnitude() }
        pub fn distance(self, other: Self) -> T::Magnitude { self.0.distance(other.0) }
        pub fn is_tame_power(self, exponent: Self) -> bool {
            if T::DTYPE.is_float() { math::is_tame_pow(self, exponent) } else { (exponent >= 0.0) & (exponent < f64::from(1 << SMALL_EXPONENT_BITS)) }
        }
        /// Whether both are integers of 64 bits, from 0 up to 2^51.
        pub fn is_tame_quotient(self, divisor: Self) -> bool {
            let [x, y]: [i64; 2] = [self.0.as_(), divisor.0.as_()];
            matches!(T::DTYPE, DType::I64 | DType::U64) & ((x | y) >> 51 == 0)
        }
        pub fn square(self) -> Self { self * self }
        pub fn floor(self) -> Self { Self::new(self.0.rounded(Rounding::Down)) }
        pub fn ceil(self) -> Self { Self::new(self.0.rounded(Rounding::Up)) }
        pub fn trunc(self) -> Self { Self::new(self.0.rounded(Rounding::TowardZero)) }
        pub fn round(self) -> Self { Self::new(self.0.rounded(Rounding::HalfAway)) }
        pub fn round_ties_even(self) -> Self { Self::new(self.0.rounded(Rounding::HalfEven)) }
        pub fn floor_div(self, other: Self) -> Self { Self::new(self.0.floor_div::<M>(other.0)) }
        pub fn fmod(self, other: Self) -> Self { Self::new(self.0.fmod::<M>(other.0)) }
        pub fn remainder(self, other: Self) -> Self { Self::new(self.0.remainder::<M>(other.0)) }
        pub fn pow(self, exponent: Self) -> Self { Self::new(self.0.power::<M>(exponent.0)) }

        /// With the sign of `other`.
        pub fn floor_mod(self, other: Self) -> Self {
            let (rest, zero) = (self.fmod(other), Self::from(0.0));
            let signed_zero = if other < 0.0 { -zero } else { zero };
            if rest == 0.0 { signed_zero } else if (rest < 0.0) != (other < 0.0) { rest + other } else { rest }
        }

        /// A NaN in `self` passes through these three.
        pub fn max(self, floor: impl Into<Self>) -> Self {
            let floor = floor.into();
            if self < floor { floor } else { self }
        }
        pub fn min(self, ceiling: impl Into<Self>) -> Self {
            let ceiling = ceiling.into();
            if self > ceiling { ceiling } else { self }
        }
        pub fn clamp(self, floor: impl Into<Self>, ceiling: impl Into<Self>) -> Self {
            let ceiling = ceiling.into();
            if self > ceiling { ceiling } else { self.max(floor) }
        }
    }
}

impl<M: Mode, T: Number> From<f64> for Num<M, T> {
    inlined! { fn from(value: f64) -> Self { Self::new(T::from_f64(value)) } }
}

impl<M: Mode, T: Number> From<bool> for Num<M, T> {
    inlined! { fn from(value: bool) -> Self { Self::new(if value { true.into() } else { false.into() }) } }
}

impl<M: Mode, T: Number> Neg for Num<M, T> {
    type Output = Self;

    inlined! { fn neg(self) -> Self { Self::new(self.0.negated()) } }
}

macro_rules! operators {
    ($($Trait:ident $method:ident $scalar:expr),+) => {$(
        impl<M: Mode, T: Number, Other: Into<Self>> $Trait<Other> for Num<M, T> {
            type Output = Self;

            inlined! { fn $method(self, other: Other) -> Self { Self::new($scalar(self.0, other.into().0)) } }
        }

        impl<M: Mode, T: Number> $Trait<Num<M, T>> for f64 {
            type Output = Num<M, T>;

            inlined! { fn $method(self, other: Num<M, T>) -> Num<M, T> { Num::from(self).$method(other) } }
        }
    )+};
}

operators!(Add add T::plus, Sub sub T::minus, Mul mul T::times, Div div T::over::<M>);

impl<M: Mode, T: Number, Other: Into<Self> + Copy> PartialEq<Other> for Num<M, T> {
    inlined! { fn eq(&self, other: &Other) -> bool { self.0 == (*other).into().0 } }
}

impl<M: Mode, T: Number, Other: Into<Self> + Copy> PartialOrd<Other> for Num<M, T> {
    inlined! {
        fn partial_cmp(&self, other: &Other) -> Option<Ordering> { self.0.partial_cmp(&(*other).into().0) }
        fn lt(&self, other: &Other) -> bool { self.0 < (*other).into().0 }
        fn le(&self, other: &Other) -> bool { self.0 <= (*other).into().0 }
        fn gt(&self, other: &Other) -> bool { self.0 > (*other).into().0 }
        fn ge(&self, other: &Other) -> bool { self.0 >= (*other).into().0 }
    }
}
