//! Arithmetic of about 100 bits, and the elementary functions in it, to judge f64 results.

use std::f64::consts;
use std::ops::{Add, Div, Mul, Neg, Sub};

/// The unevaluated sum of a number and a correction below its last bit.
#[derive(Clone, Copy, Debug)]
pub struct Wide(pub f64, pub f64);

const ONE: Wide = Wide(1.0, 0.0);
const LN_2: Wide = Wide(consts::LN_2, 2.319_046_813_846_299_6e-17);
const FRAC_2_SQRT_PI: Wide = Wide(consts::FRAC_2_SQRT_PI, 1.533_545_961_316_588e-17);
/// Pi / 2 in three parts.
const QUARTER_TURN: [f64; 3] = [consts::FRAC_PI_2, 6.123_233_995_736_766e-17, -1.497_384_904_859_169_8e-33];

fn exact_sum(a: f64, b: f64) -> Wide {
    let sum = a + b;
    let taken = sum - a;
    Wide(sum, (a - (sum - taken)) + (b - taken))
}

impl From<f64> for Wide {
    fn from(value: f64) -> Wide {
        Wide(value, 0.0)
    }
}

impl Neg for Wide {
    type Output = Wide;
    fn neg(self) -> Wide {
        Wide(-self.0, -self.1)
    }
}

impl<T: Into<Wide>> Add<T> for Wide {
    type Output = Wide;
    fn add(self, other: T) -> Wide {
        let other = other.into();
        let high = exact_sum(self.0, other.0);
        exact_sum(high.0, high.1 + (self.1 + other.1))
    }
}

impl<T: Into<Wide>> Sub<T> for Wide {
    type Output = Wide;
    fn sub(self, other: T) -> Wide {
        self.add(-other.into())
    }
}

impl<T: Into<Wide>> Mul<T> for Wide {
    type Output = Wide;
    fn mul(self, other: T) -> Wide {
        let other = other.into();
        let high = self.0 * other.0;
        exact_sum(high, self.0.mul_add(other.0, -high) + (self.0 * other.1 + self.1 * other.0))
    }
}

impl<T: Into<Wide>> Div<T> for Wide {
    type Output = Wide;
    fn div(self, other: T) -> Wide {
        let other = other.into();
        let first = self.0 / other.0;
        exact_sum(first, (self - other * first).0 / other.0)
    }
}

/// The sum of a series, from its first term and the ratio of term `k` to the one before.
fn series(first: Wide, ratio: impl Fn(f64) -> Wide) -> Wide {
    let (mut sum, mut term, mut k) = (first, first, 1.0);
    while term.0.abs() > sum.0.abs() * 1e-22 {
        term = term * ratio(k);
        (sum, k) = (sum + term, k + 1.0);
    }
    sum
}

fn scaled(x: Wide, exponent: i32) -> Wide {
    Wide(libm::scalbn(x.0, exponent), libm::scalbn(x.1, exponent))
}

pub fn exp(x: Wide) -> Wide {
    let twos = (x.0 / consts::LN_2).round().clamp(-1200.0, 1200.0);
    let rest = if twos.abs() < 1200.0 { x - LN_2 * twos } else { 0.0.into() };
    scaled(series(ONE, |k| rest / k), twos as i32)
}

pub fn expm1(x: f64) -> Wide {
    if x.abs() < 0.5 { series(x.into(), |k| Wide::from(x) / (k + 1.0)) } else { exp(x.into()) - 1.0 }
}

pub fn log(x: f64) -> Wide {
    let (fraction, twos) = libm::frexp(x);
    if (0.5..2.0).contains(&x) { log1p(x - 1.0) } else { log1p(fraction - 1.0) + LN_2 * f64::from(twos) }
}

/// One Newton step from the platform's logarithm.
pub fn log1p(x: f64) -> Wide {
    if x > 1e20 {
        return log(x) + 1.0 / x;
    }
    let guess = x.ln_1p();
    (Wide::from(x) - expm1(guess)) / (1.0 + x) + guess
}

/// The sine of `x` plus `quarters` quarter turns.
fn turned_sine(x: f64, quarters: i64) -> Wide {
    let turns = (x / consts::FRAC_PI_2).round();
    let rest = QUARTER_TURN.iter().fold(Wide::from(x), |rest, &part| rest - Wide::from(part) * turns);
    let quadrant = (turns as i64 + quarters).rem_euclid(4);
    let (first, power) = if quadrant % 2 == 0 { (rest, 1.0) } else { (ONE, 0.0) };
    let value = series(first, |k| -rest * rest / ((2.0 * k + power) * (2.0 * k + power - 1.0)));
    if quadrant < 2 { value } else { -value }
}

/// Beyond this, [`sin`] and [`cos`] are libm's, whose own error is under one ULP.
pub const TRIGONOMETRY_LIMIT: f64 = 1e12;

pub fn sin(x: f64) -> Wide {
    if x.abs() < TRIGONOMETRY_LIMIT { turned_sine(x, 0) } else { libm::sin(x).into() }
}

pub fn cos(x: f64) -> Wide {
    if x.abs() < TRIGONOMETRY_LIMIT { turned_sine(x, 1) } else { libm::cos(x).into() }
}

pub fn tanh(x: f64) -> Wide {
    let grown = expm1(2.0 * x.clamp(-40.0, 40.0));
    grown / (grown + 2.0)
}

pub fn sigmoid(x: f64) -> Wide {
    let small = exp((-x.abs()).into());
    (if x < 0.0 { small } else { ONE }) / (small + 1.0)
}

pub fn erf(x: f64) -> Wide {
    let x = Wide::from(x.clamp(-7.0, 7.0));
    series(x, |k| x * x / (k + 0.5)) * exp(-x * x) * FRAC_2_SQRT_PI
}

#[test]
fn known_values() {
    let is = |got: Wide, want: Wide| assert!((got - want).0.abs() < 1e-20, "{got:?} is not {want:?}");
    is(exp(ONE), Wide(consts::E, 1.445_646_891_729_250_2e-16));
    is(log(10.0), Wide(consts::LN_10, -2.170_756_223_382_249_4e-16));
    is(sin(1000.0) * sin(1000.0) + cos(1000.0) * cos(1000.0), ONE);
    is(sin(consts::PI), (2.0 * QUARTER_TURN[1]).into());
    is(tanh(0.3), sigmoid(0.6) * 2.0 - 1.0);
    is(erf(7.0), ONE);
}
