//! The error function and the incomplete gamma function.

use std::f64::consts::{EULER_GAMMA, TAU};

use super::polynomials;
use crate::kernels::number::{Num, Real, inlined};
use crate::kernels::simd::Mode;

impl<M: Mode, T: Real> Num<M, T> {
    inlined! {
        /// For `|self| < 1`.
        fn small_erf(self) -> Self {
            self.mul_add(self.square().polynomial(&polynomials::ERF_NEAR), self)
        }

        pub fn erf(self) -> Self {
            let far = 1.0 - (self.abs().min(Self::by_width(4.0, 6.0)) - 1.0).polynomial(&polynomials::ERF_FAR).exp_of_negative();
            if self.abs() >= 1.0 { far.copysign(self) } else { self.small_erf() }
        }

        pub fn erfc(self) -> Self {
            let x = self.abs().min(Self::by_width(10.5, 28.0));
            let scale = 1.0 / (x + 4.0);
            let scaled = ((x - 4.0) * scale).polynomial(&polynomials::ERFC) * scale;
            // What rounding takes from the square would otherwise be magnified by the exponential.
            let far = scaled.mul_add(x.square().minus_product(x, x), scaled) * (-x.square()).exp();
            if x < 0.5 { 1.0 - self.small_erf() } else if self < 0.0 { 2.0 - far } else { far }
        }

        /// The regularised lower incomplete gamma function with this shape.
        pub fn lower_gamma(self, x: Self) -> Self {
            let (shape, x) = (self.widened(), x.widened());
            if M::FMA { modest_lower::<M, T>(shape, x) } else { incomplete_gamma(shape, x).0 }.into()
        }

        /// The upper one.
        pub fn upper_gamma(self, x: Self) -> Self {
            let (shape, x) = (self.widened(), x.widened());
            if M::FMA {
                let upper = 1.0 - modest_lower::<M, T>(shape, x);
                // A small difference has lost too many digits.
                return if upper > T::by_width(1e-4, 0.25) { upper } else { f64::NAN }.into();
            }
            let is_tiny = shape > 0.0 && shape < TINY_SHAPE && x > 0.0 && x < shape + 1.0;
            if is_tiny { tiny_upper(shape, x) } else { incomplete_gamma(shape, x).1 }.into()
        }
    }
}

/// Past this shape the series needs thousands of terms, and the asymptotic form is as good.
const LARGE_SHAPE: f64 = 1e6;
/// Below this, the lower function is so near 1 that subtracting it would leave few good digits.
const TINY_SHAPE: f64 = 1e-3;

/// The polynomial with these coefficients, from the constant up.
fn horner(x: f64, coefficients: impl IntoIterator<Item = f64, IntoIter: DoubleEndedIterator>) -> f64 {
    coefficients.into_iter().rfold(0.0, |sum, coefficient| sum * x + coefficient)
}

/// The lower function where a fixed number of terms makes its series good enough for `T`, and NaN elsewhere.
#[inline(always)]
fn modest_lower<M: Mode, T: Real>(shape: f64, x: f64) -> f64 {
    let limit = T::by_width(16u8, 10);
    let [shape, x, one] = [shape, x, 1.0].map(Num::<M, f64>::new);
    // The sum is kept as a fraction, so that it takes only one division.
    let (mut top, mut bottom, mut term) = (one, one, 48u8);
    while term > 0 {
        bottom = bottom * (shape + f64::from(term));
        (top, term) = (top.mul_add(x, bottom), term - 1);
    }
    for step in 0..limit - 1 {
        bottom = bottom * (shape - f64::from(step)).max(1.0);
    }
    let inverse_gamma = (shape - shape.floor() - 0.5).horner(&polynomials::INVERSE_GAMMA, 1);
    let lower = ((shape * x.ln() - x).exp() * (inverse_gamma * top / bottom)).min(1.0);
    let is_modest = |value: Num<M, f64>| (value > 0.0) & (value < f64::from(limit));
    if is_modest(shape) & is_modest(x) { lower.0 } else { f64::NAN }
}

/// The lower function and the upper one.
fn incomplete_gamma(shape: f64, x: f64) -> (f64, f64) {
    if !(shape >= 0.0 && x >= 0.0) || (shape == 0.0 && x == 0.0) || (shape.is_infinite() && x.is_infinite()) {
        return (f64::NAN, f64::NAN);
    }
    if shape == 0.0 || x.is_infinite() {
        return (1.0, 0.0);
    }
    if x == 0.0 || shape.is_infinite() {
        return (0.0, 1.0);
    }
    if shape > LARGE_SHAPE {
        return asymptotic(shape, x);
    }
    // x^shape * exp(-x) / Gamma(shape + 1). Stirling's series avoids the cancellation of large logarithms.
    let leading = if shape < 30.0 {
        let (whole, fraction) = (shape as i32, shape - f64::from(shape as i32));
        let inverse_gamma = horner(fraction - 0.5, polynomials::INVERSE_GAMMA);
        let rise: f64 = (1..=whole).map(|step| fraction + f64::from(step)).product();
        (shape * x.ln() - x).exp() * (inverse_gamma / rise)
    } else {
        let series = horner(shape.powi(-2), [12.0, -360.0, 1260.0, -1680.0].map(f64::recip));
        (-shape * deviation(shape, x) - series / shape).exp() / (shape * TAU).sqrt()
    };
    if x < shape + 1.0 {
        let (mut sum, mut term, mut divisor) = (1.0, 1.0, shape);
        while term > sum * f64::EPSILON {
            divisor += 1.0;
            term *= x / divisor;
            sum += term;
        }
        let lower = (leading * sum).min(1.0);
        return (lower, 1.0 - lower);
    }
    // Legendre's continued fraction, by Lentz's method.
    let (mut b, mut c) = (x + 1.0 - shape, f64::MAX);
    let (mut d, mut fraction) = (1.0 / b, 1.0 / b);
    for index in (1..10_000).map(f64::from) {
        let a = index * (shape - index);
        b += 2.0;
        (c, d) = (b + a / c, 1.0 / (b + a * d));
        fraction *= c * d;
        if (c * d - 1.0).abs() <= f64::EPSILON {
            break;
        }
    }
    let upper = leading * (shape * fraction);
    (1.0 - upper, upper)
}

/// The upper function for an x up to about 1, by the alternating series (DLMF 8.7.1).
fn tiny_upper(shape: f64, x: f64) -> f64 {
    // The Taylor series of ln Gamma(1 + shape) has Euler's constant, and then zeta(k) / k (DLMF 5.7.3).
    let series = [EULER_GAMMA, 0.822_467_033_424_113_2, 0.400_685_634_386_531_4, 0.270_580_808_427_784_5];
    let exponent = shape * (x.ln() + horner(-shape, series));
    let (mut sum, mut power) = (0.0, 1.0);
    for index in (1..20).map(f64::from) {
        power *= -x / index;
        sum += power / (shape + index);
    }
    -exponent.exp_m1() - exponent.exp() * shape * sum
}

/// How far x is from the peak, as `t - 1 - ln t` for `t = x / shape`.
fn deviation(shape: f64, x: f64) -> f64 {
    let excess = (x - shape) / shape;
    match excess.abs() < 0.1 {
        true => horner(-excess, (2..20).map(|power| 1.0 / f64::from(power))) * excess * excess,
        false => excess - (x / shape).ln(),
    }
}

/// The first two terms of Temme's uniform expansion (DLMF 8.12).
fn asymptotic(shape: f64, x: f64) -> (f64, f64) {
    let (excess, deviation) = ((x - shape) / shape, deviation(shape, x));
    let eta = (2.0 * deviation).sqrt().copysign(excess);
    let coefficient =
        if eta.abs() < 1e-3 { horner(eta, [-1.0 / 3.0, 1.0 / 12.0, -2.0 / 135.0]) } else { 1.0 / excess - 1.0 / eta };
    let (rest, scaled) = (coefficient * (-shape * deviation).exp() / (TAU * shape).sqrt(), eta * (shape / 2.0).sqrt());
    (0.5 * libm::erfc(-scaled) - rest, 0.5 * libm::erfc(scaled) + rest)
}
