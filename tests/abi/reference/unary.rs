//! Every op of one operand, on one element.

use super::condition::condition;
use super::predicates::predicate;
use crate::catalog::Op;
use crate::support::*;
use std::f64::consts::PI;

/// How many roundings a formula may lose, relative to its value and to the terms that cancel in it.
const ROUNDINGS: f64 = 16.0;
const SELU_SCALE: f64 = 1.050_700_987_355_480_5;
const SELU_ALPHA: f64 = 1.673_263_242_354_377_2;

/// `value`, from a formula whose terms are as large as `scale`. Infinite terms leave it open.
pub fn near(dtype: Dtype, value: f64, scale: f64) -> Expect {
    let smallest = if dtype.real_type() == F32 { f32::MIN_POSITIVE.into() } else { f64::MIN_POSITIVE };
    match scale {
        _ if scale.is_infinite() => Expect::Anything,
        _ => Expect::Within(value, ROUNDINGS * dtype.epsilon() * (value.abs() + scale.abs().max(smallest))),
    }
}

pub fn sigmoid(x: f64) -> f64 {
    if x < 0.0 { x.exp() / (1.0 + x.exp()) } else { 1.0 / (1.0 + (-x).exp()) }
}

pub fn softplus(x: f64) -> f64 {
    if x > 0.0 { x + (-x).exp().ln_1p() } else { x.exp().ln_1p() }
}

fn sech_squared(x: f64) -> f64 {
    4.0 * sigmoid(2.0 * x) * sigmoid(-2.0 * x)
}

fn swish_derivative(x: f64) -> f64 {
    sigmoid(x) * (1.0 + x * sigmoid(-x))
}

pub fn unary(op: Op, dtype: Dtype, z: Dtype, x: Num, e: &[Num]) -> Expect {
    match (op.name, x) {
        ("Assign", _) if z.size() == 2 && z.is_float() && dtype.size() > 2 && dtype != F32 => {
            // A wide value may reach a half float directly or by way of f32.
            Expect::Within(x.real(), x.real().abs() * F32.epsilon())
        }
        ("Assign" | "Identity" | "Copy", _) => x.into(),
        ("Ones", _) => 1.into(),
        ("Abs", _) => x.abs().into(),
        ("Sign", _) if x.is_nan() => x.into(),
        ("Sign", _) => (i32::from(x > Int(0)) - i32::from(x < Int(0))).into(),
        ("CompareAndSetTransform", _) => if condition(dtype, x, e[0], e[2], e[3]) { e[1] } else { x }.into(),
        ("ClipByValue" | "SetRange", _) if x > e[1] => e[1].into(),
        ("ClipByValue" | "SetRange", _) => if x < e[0] { e[0] } else { x }.into(),
        ("MatchConditionBool", _) => condition(dtype, x, e[0], e[1], e[2]).into(),
        (name, _) if op.family == Family::TransformBool => predicate(name, x).into(),
        ("Sqrt" | "RSqrt", _) => {
            let root = |x: f64| if op.name == "Sqrt" { x.sqrt() } else { 1.0 / x.sqrt() };
            // x may or may not be rounded to z's dtype first.
            let (wide, rounded) = (root(x.real()), root(z.cast(x).real()));
            let slack = if wide == rounded || wide.is_nan() { 0.0 } else { (wide - rounded).abs() };
            Expect::Within(wide, slack + 2.0 * z.epsilon().max(dtype.epsilon()) * wide)
        }
        (name, Int(x)) => Int(of_integer(name, x)).into(),
        (name, Real(x)) => of_real(name, dtype, x, &e.iter().map(|e| e.real()).collect::<Vec<_>>()),
    }
}

fn of_integer(name: &str, x: i128) -> i128 {
    match name {
        "Neg" => -x,
        "Round" | "Ceiling" | "Floor" => x,
        "TimesOneMinus" => x.wrapping_mul(1 - x),
        "Cube" => x.wrapping_pow(3),
        "Square" => x.wrapping_pow(2),
        "OneMinus" => 1 - x,
        "Reciprocal" => 1i128.checked_div(x).unwrap_or(0),
        _ => panic!("{name} has no reference"),
    }
}

fn of_real(name: &str, dtype: Dtype, x: f64, e: &[f64]) -> Expect {
    let rounded = |value: f64| Expect::Exactly(dtype.real_type().cast(value));
    let relative = |value| near(dtype, value, 0.0);
    // For formulas that subtract terms near 1, and that promise nothing for an infinite x.
    let absolute = |value| near(dtype, value, if x.is_infinite() { x } else { 1.0 });
    let u = x * 2.0 / 3.0;
    let rational = 1.0 + u.abs() + u * u + 1.41645 * u.powi(4);
    match name {
        "Neg" => rounded(-x),
        "Round" => rounded(x.round()),
        "Rint" => rounded(x.round_ties_even()),
        "Ceiling" => rounded(x.ceil()),
        "Floor" => rounded(x.floor()),
        "OneMinus" => rounded(1.0 - x),
        "Reciprocal" => rounded(1.0 / x),
        "Square" => rounded(x * x),
        "HardTanh" => rounded(x.clamp(-1.0, 1.0)),
        "HardTanhDerivative" => (x.abs() <= 1.0).into(),
        "HardSigmoidDerivative" => rounded(if x.abs() > 2.5 { 0.0 } else { 0.2 }),
        "StabilizeFP16" => rounded(if x <= 0.0 { 6.103_515_625e-5 } else { x }),
        "Stabilize" if (x * e[0]).abs() > 3.792_977_736_65 => relative(3.792_977_736_65_f64.copysign(x * e[0]) / e[0]),
        "Stabilize" => relative(x),
        "Cube" => relative(x * x * x),
        "CubeDerivative" => relative(3.0 * x * x),
        "TimesOneMinus" | "SpecialDerivative" => relative(x * (1.0 - x)),
        "Affine" => near(dtype, e[0] * x + e[1], e[1]),
        "ScaledTanh" => relative(e[0] * (e[1] * x).tanh()),
        "HardSigmoid" => near(dtype, (0.2 * x + 0.5).clamp(0.0, 1.0), 1.0),
        "Exp" => relative(x.exp()),
        "Expm1" => relative(x.exp_m1()),
        "Log" => relative(x.ln()),
        "Log1p" => relative(x.ln_1p()),
        "Sin" => relative(x.sin()),
        "Cosine" => relative(x.cos()),
        "Tan" => relative(x.tan()),
        "TanDerivative" => relative(x.cos().powi(-2)),
        "ASin" => relative(x.asin()),
        "ACos" => relative(x.acos()),
        "ATan" => relative(x.atan()),
        "Sinh" => relative(x.sinh()),
        "Cosh" | "SinhDerivative" => relative(x.cosh()),
        "Tanh" => relative(x.tanh()),
        "ASinh" => relative(libm::asinh(x)),
        "ACosh" => relative(if x < 1.0 { f64::NAN } else { libm::acosh(x) }),
        "ATanh" => relative(libm::atanh(x)),
        "Erf" => relative(libm::erf(x)),
        "Erfc" => relative(libm::erfc(x)),
        "Sigmoid" => relative(sigmoid(x)),
        "SoftPlus" => relative(softplus(x)),
        "LogSigmoid" => relative(-softplus(-x)),
        "LogSigmoidDerivative" => relative(sigmoid(-x)),
        "ACoshDerivative" => relative(1.0 / ((x - 1.0).sqrt() * (x + 1.0).sqrt())),
        "RectifiedTanh" => relative(if x < 0.0 { 0.0 } else { x.tanh() }),
        "SELU" => relative(SELU_SCALE * if x > 0.0 { x } else { SELU_ALPHA * x.exp_m1() }),
        "SELUDerivative" => relative(SELU_SCALE * if x > 0.0 { 1.0 } else { SELU_ALPHA * x.exp() }),
        "ASinhDerivative" => absolute(1.0 / (x * x + 1.0).sqrt()),
        "TanhDerivative" => absolute(sech_squared(x)),
        "RectifiedTanhDerivative" => absolute(if x > 0.0 { sech_squared(x) } else { 0.0 }),
        "SigmoidDerivative" => absolute(sigmoid(x) * sigmoid(-x)),
        "SoftSign" => absolute(x / (1.0 + x.abs())),
        "SoftSignDerivative" => absolute((1.0 + x.abs()).powi(-2)),
        "RationalTanh" => absolute(1.7159 * u.signum() * (1.0 - 1.0 / rational)),
        "RationalTanhDerivative" => {
            absolute(1.7159 * 2.0 / 3.0 * (1.0 + 2.0 * u.abs() + 4.0 * 1.41645 * u.abs().powi(3)) / rational.powi(2))
        }
        "Swish" => absolute(x * sigmoid(x)),
        "SwishDerivative" => absolute(swish_derivative(x)),
        "GELU" => absolute(x * sigmoid(1.702 * x)),
        "GELUDerivative" => absolute(swish_derivative(1.702 * x)),
        "PreciseGELU" => absolute(x * sigmoid(2.0 * (2.0 / PI).sqrt() * (x + (0.044715 * x).powi(3)))),
        "PreciseGELUDerivative" => {
            let inner = 0.797885 * x + (0.0356774 * x).powi(3);
            absolute(sigmoid(2.0 * inner) + (0.398942 * x + (0.0535161 * x).powi(3)) * sech_squared(inner))
        }
        "Mish" => absolute(x * softplus(x).tanh()),
        "MishDerivative" => absolute(softplus(x).tanh() + x * sigmoid(x) * sech_squared(softplus(x))),
        _ => panic!("{name} has no reference"),
    }
}
