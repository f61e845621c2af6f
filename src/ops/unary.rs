//! Element-wise ops of one operand.

use std::f64::consts::FRAC_2_PI;

use super::formula::{basic, mended, numbers, reals, tests};
use super::{Extra, Kernels, table};
use crate::kernels::number::{Num, Real};
use crate::kernels::simd::Mode;
use crate::kernels::{TAME_EXP, TAME_SIGMOID};

const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;
const STABLE_LIMIT: f64 = 3.792_977_736_65;
const GELU_SLOPE: f64 = 1.702;

table! {
    Abs: TransformSame 0 => basic!(Abs);
    Sign: TransformSame 1 => numbers!(everyday |x| if x > 0.0 { 1.0.into() } else if x < 0.0 { (-1.0).into() } else { x + 0.0 });
    Ones: TransformSame 2 => numbers!(|_| true, blind if true);
    Neg: TransformSame 3 => basic!(Negate);
    Round: TransformSame 4 => numbers!(everyday |x| x.round());
    TimesOneMinus: TransformSame 5 => numbers!(|x| x * (1.0 - x));
    Cube: TransformSame 6 => numbers!(|x| x * x * x);
    OneMinus: TransformSame 7 => basic!(OneMinus);
    Reciprocal: TransformSame 11 => numbers!(everyday |x| 1.0 / x);
    Square: TransformSame 12 => basic!(Square);
    CompareAndSetTransform: TransformSame 13 => numbers!(|x, _, e| if e.matches(x) { e.at(2) } else { x }), Extra::condition(4, 3, &[2, 0, 1]);
    Identity: TransformSame 15 => Kernels::Cast;
    Ceiling: TransformSame 17 => numbers!(everyday |x| x.ceil());
    Floor: TransformSame 18 => numbers!(everyday |x| x.floor());
    ClipByValue: TransformSame 19 => numbers!(|x, _, e| x.clamp(e.at(0), e.at(1))), Extra::values(2);
    Copy: TransformSame 21 => Kernels::Cast;

    ScaledTanh: TransformStrict 2 => reals!(|x, _, e| e.at(0) * (e.at(1) * x).tanh()), Extra::values(2);
    Affine: TransformStrict 3 => reals!(|x, _, e| e.at(0) * x + e.at(1)), Extra::values(2);
    TanhDerivative: TransformStrict 4 => reals!(|x| tanh_slope(x));
    HardTanhDerivative: TransformStrict 5 => reals!(|x| x.abs() <= 1.0);
    SigmoidDerivative: TransformStrict 6 => reals!(|x| sigmoid_slope(x));
    SoftSignDerivative: TransformStrict 7 => reals!(|x| (1.0 / (1.0 + x.abs())).square());
    TanDerivative: TransformStrict 8 => mended!(|x| 1.0 / x.cos().square());
    SELUDerivative: TransformStrict 9 => reals!(|x| if x > 0.0 { SELU_SCALE.into() } else { SELU_ALPHA * SELU_SCALE * x.exp() });
    HardSigmoidDerivative: TransformStrict 10 => reals!(|x| Num::<M, T>::from(if x.abs() > 2.5 { 0.0 } else { 0.2 }));
    RationalTanhDerivative: TransformStrict 11 => reals!(|x| {
        // Past this the denominator overflows in f32, and the result is long since below its range.
        let u = (x.abs() * (2.0 / 3.0)).min(T::by_width(1e9, 1e70));
        let denominator = 1.0 + rational_tanh_series(u);
        1.7159 * (2.0 / 3.0) * (1.0 + u * (2.0 + 4.0 * 1.41645 * u * u)) / denominator / denominator
    });
    RectifiedTanhDerivative: TransformStrict 12 => reals!(|x| if x > 0.0 { tanh_slope(x) } else { 0.0.into() });
    SwishDerivative: TransformStrict 13 => reals!(|x| swish_slope(x));
    ACoshDerivative: TransformStrict 14 => reals!(|x| 1.0 / ((x - 1.0).sqrt() * (x + 1.0).sqrt()));
    ASinhDerivative: TransformStrict 15 => reals!(|x| 1.0 / if x.abs() > 1e9 { x.abs() } else { (x * x + 1.0).sqrt() });
    SinhDerivative: TransformStrict 16 => Cosh.kernels;
    LogSigmoidDerivative: TransformStrict 17 => reals!(|x| (-x).sigmoid());
    SpecialDerivative: TransformStrict 18 => TimesOneMinus.kernels;
    Stabilize: TransformStrict 19 => reals!(|x, _, e| {
        let (scaled, limit) = (x * e.at(0), STABLE_LIMIT / e.at(0));
        if scaled > STABLE_LIMIT { limit } else if scaled < -STABLE_LIMIT { -limit } else { x }
    }), Extra::values(1);
    StabilizeFP16: TransformStrict 20 => reals!(|x| if x <= 0.0 { (1.0 / 16384.0).into() } else { x });
    CubeDerivative: TransformStrict 21 => reals!(|x| 3.0 * x * x);
    Cosine: TransformStrict 22 => mended!(|x| x.cos());
    Exp: TransformStrict 23 => reals!(everyday |x| x.exp(), tame if |x| x.abs() < TAME_EXP);
    Log: TransformStrict 24 => reals!(everyday |x| x.ln(), tame if |x| (x > 1e-30) & (x < 1e30));
    SetRange: TransformStrict 25 => ClipByValue.kernels, Extra::values(2);
    Sigmoid: TransformStrict 26 => reals!(everyday |x| x.sigmoid(), tame if |x| x.abs() < TAME_SIGMOID);
    Sin: TransformStrict 27 => mended!(|x| x.sin());
    SoftPlus: TransformStrict 28 => reals!(|x| x.softplus(), tame if |x| x.abs() < TAME_EXP);
    Tanh: TransformStrict 29 => reals!(everyday |x| x.tanh());
    ACos: TransformStrict 30 => reals!(|x| ((1.0 - x) * (1.0 + x)).sqrt().atan2(x));
    ASin: TransformStrict 31 => reals!(|x| x.atan2(((1.0 - x) * (1.0 + x)).sqrt()));
    ATan: TransformStrict 32 => reals!(|x| x.atan2(1.0.into()));
    HardTanh: TransformStrict 33 => reals!(|x| x.clamp(-1.0, 1.0));
    SoftSign: TransformStrict 34 => reals!(|x| x.finite() / (1.0 + x.finite().abs()));
    HardSigmoid: TransformStrict 36 => reals!(|x| (0.2 * x + 0.5).clamp(0.0, 1.0));
    RationalTanh: TransformStrict 37 => reals!(|x| {
        let series = rational_tanh_series((x.abs() * (2.0 / 3.0)).min(1e6));
        (1.7159 * series / (1.0 + series)).copysign(x)
    });
    RectifiedTanh: TransformStrict 38 => reals!(|x| x.max(0.0).tanh());
    Sinh: TransformStrict 39 => reals!(|x| x.sinh());
    Cosh: TransformStrict 40 => reals!(|x| x.cosh());
    Tan: TransformStrict 41 => mended!(|x| x.tan());
    SELU: TransformStrict 42 => reals!(|x| if x > 0.0 { SELU_SCALE * x } else { SELU_SCALE * SELU_ALPHA * x.exp_m1() });
    Swish: TransformStrict 43 => reals!(everyday |x| gated(x, x.sigmoid()), tame if |x| x.abs() < TAME_SIGMOID);
    Log1p: TransformStrict 44 => reals!(everyday |x| x.ln_1p(), tame if |x| (x > -1.0) & (x < 1e30));
    Erf: TransformStrict 45 => reals!(|x| x.erf());
    ACosh: TransformStrict 46 => reals!(|x| x.acosh());
    ASinh: TransformStrict 47 => reals!(|x| x.asinh());
    Rint: TransformStrict 48 => reals!(everyday |x| x.round_ties_even());
    LogSigmoid: TransformStrict 49 => reals!(|x| -(-x).softplus());
    Erfc: TransformStrict 50 => reals!(|x| x.erfc());
    Expm1: TransformStrict 51 => reals!(|x| x.exp_m1());
    ATanh: TransformStrict 52 => reals!(|x| (0.5 * (2.0 * x.abs() / (1.0 - x.abs())).ln_1p()).copysign(x));
    GELU: TransformStrict 53 => reals!(|x| gated(x, (GELU_SLOPE * x).sigmoid()));
    GELUDerivative: TransformStrict 54 => reals!(|x| swish_slope(GELU_SLOPE * x));
    // Trained models depend on these two having their coefficients inside the cubes. (1 + tanh u) / 2 is sigmoid 2u.
    PreciseGELU: TransformStrict 55 => reals!(|x| gated(x, (2.0 * FRAC_2_PI.sqrt() * (x + cube(0.044715 * x))).sigmoid()));
    PreciseGELUDerivative: TransformStrict 56 => reals!(|x| {
        let x = x.clamp(-1e4, 1e4);
        let u = 0.797885 * x + cube(0.0356774 * x);
        (2.0 * u).sigmoid() + (0.398942 * x + cube(0.0535161 * x)) * tanh_slope(u)
    });
    Mish: TransformStrict 57 => reals!(|x| gated(x, mish_gate(x).0));
    MishDerivative: TransformStrict 58 => reals!(|x| {
        let (gate, slope) = mish_gate(x);
        gate + x.finite() * slope
    });

    Sqrt: TransformFloat 1 => reals!(everyday |x| x.sqrt());
    RSqrt: TransformFloat 3 => reals!(everyday |x| 1.0 / x.sqrt());

    IsInf: TransformBool 1 => tests!(|x| !(x.is_finite() | x.is_nan()), blind if !T::DTYPE.is_float());
    IsNan: TransformBool 2 => tests!(|x| x.is_nan(), blind if !T::DTYPE.is_float());
    IsFinite: TransformBool 3 => tests!(|x| x.is_finite(), blind if !T::DTYPE.is_float());
    IsInfOrNan: TransformBool 4 => tests!(|x| !x.is_finite(), blind if !T::DTYPE.is_float());
    MatchConditionBool: TransformBool 5 => tests!(|x, _, e| e.matches(x)), Extra::condition(3, 2, &[1, 0]);
    IsPositive: TransformBool 6 => tests!(|x| x > 0.0);
    Not: TransformBool 7 => tests!(|x| x == 0.0);
    IsNegative: TransformBool 8 => tests!(|x| x < 0.0);

    Assign: TransformAny 0 => Kernels::Cast;
}

#[inline(always)]
fn cube<M: Mode, T: Real>(x: Num<M, T>) -> Num<M, T> {
    x * x * x
}

/// `x * gate`, for a gate that vanishes faster than x falls to minus infinity.
#[inline(always)]
fn gated<M: Mode, T: Real>(x: Num<M, T>, gate: Num<M, T>) -> Num<M, T> {
    gate * if M::TAME { x } else { x.max(Num::new(num_traits::Float::min_value())) }
}

#[inline(always)]
fn sigmoid_slope<M: Mode, T: Real>(x: Num<M, T>) -> Num<M, T> {
    let small = (-x.abs()).exp();
    small / (1.0 + small).square()
}

#[inline(always)]
fn tanh_slope<M: Mode, T: Real>(x: Num<M, T>) -> Num<M, T> {
    4.0 * sigmoid_slope(2.0 * x)
}

#[inline(always)]
fn swish_slope<M: Mode, T: Real>(x: Num<M, T>) -> Num<M, T> {
    x.sigmoid() + x.finite() * sigmoid_slope(x)
}

#[inline(always)]
fn rational_tanh_series<M: Mode, T: Real>(u: Num<M, T>) -> Num<M, T> {
    u + u * u * (1.0 + 1.41645 * u * u)
}

/// `tanh(softplus(x))` and its derivative, as rational functions of `exp(-|x|)`, which cannot overflow.
#[inline(always)]
fn mish_gate<M: Mode, T: Real>(x: Num<M, T>) -> (Num<M, T>, Num<M, T>) {
    let small = (-x.abs()).exp();
    // exp(x) is top / bottom.
    let (top, bottom) = if x < 0.0 { (small, 1.0.into()) } else { (1.0.into(), small) };
    let numerator = top * (top + 2.0 * bottom);
    let denominator = numerator + 2.0 * bottom.square();
    (numerator / denominator, 4.0 * top * (top + bottom) * bottom.square() / denominator.square())
}
