//! Powers. The logarithm and the exponential are carried in two parts, so that exact powers come out exact.

use num_traits::Float;

use super::{Split, polynomials};
use crate::kernels::number::{Num, Number, Real};
use crate::kernels::simd::{Mode, Tame};

/// Exponents that have a formula of their own.
const EASY: [f64; 6] = [1.0, 2.0, 3.0, 0.5, -0.5, -1.0];

/// Whether a power needs no case but the general one.
#[inline(always)]
pub fn is_tame_pow<M: Mode, T: Number>(x: Num<M, T>, y: Num<M, T>) -> bool {
    let mut tame = x > 0.0;
    for exponent in EASY {
        tame &= y != exponent;
    }
    tame
}

/// The vector form gives NaN where it gives up.
#[inline(always)]
pub fn pow<M: Mode, T: Real>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    if M::TAME {
        return positive_pow(x, y);
    }
    let mut result = if M::CAREFUL { Num::new(Float::powf(x.0, y.0)) } else { signed_pow(x, y) };
    let root = if x == f64::NEG_INFINITY { -x } else { (x + 0.0).sqrt() };
    // These come down to next to nothing where y is known to the compiler. They never give up, as a formula's easy
    // values must not, though two of them round twice.
    let powers = [x, x * x, x * x * x, root, 1.0 / root, 1.0 / x];
    for index in 0..EASY.len() {
        result = if y == EASY[index] { powers[index] } else { result };
    }
    result
}

#[inline(always)]
fn signed_pow<M: Mode, T: Real>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    let size = positive_pow(x.abs(), y);
    let size = if (x == 0.0) & (y > 0.0) { 0.0.into() } else { size };
    let size = if (x < 0.0) & (y.floor() != y) { Num::nan() } else { size };
    let is_odd = 0.5 * y - (0.5 * y).floor() == 0.5;
    if is_odd { size.copysign(x) } else { size }
}

/// NaN unless x and the result are normal numbers, and y is too small to magnify the logarithm's error.
#[inline(always)]
fn positive_pow<M: Mode, T: Real>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    let (k, f) = Num::<Tame<M>, T>::new(x.0).exponent_and_excess();
    let (k, f, Split(ln_2_high, ln_2_low)) = (Num::<M, T>::new(k.0), Num::<M, T>::new(f.0), Num::<M, T>::ln_2());

    // ln(1 + f) = 2 atanh(s). What s lacks is the division's remainder over 2 + f, which is 2 / (1 - s).
    let divisor = Split::sum(2.0.into(), f);
    let s = f / divisor.0;
    let twice_lost = (-s).mul_add(divisor.1, f.minus_product(s, divisor.0)) * (1.0 - s);
    let series = (s * s.square()).mul_add(s.square().polynomial(&polynomials::LN), twice_lost);
    let leading = Split::sum(k * ln_2_high, s + s);
    let Split(log, log_rest) = Split::sum(leading.0, k.mul_add(ln_2_low, leading.1) + series);
    let product = y * log;
    let product_rest = y.mul_add(log_rest, -product.minus_product(y, log));

    let (scale, Split(head, tail)) = product.exp_in_parts(product_rest, 0);
    let Split(whole, lost) = Split::sum(1.0.into(), head);
    let power = (whole + (lost + tail)) * scale;
    let is_normal =
        (x.0 >= T::min_positive_value()) & x.is_finite() & (product.abs() < Num::<M, T>::by_width(87.0, 708.0));
    if is_normal & ((y * f).abs() <= 4.0) { power } else { Num::nan() }
}
