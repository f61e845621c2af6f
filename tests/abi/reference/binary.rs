//! Every op of two operands, on one pair of elements.

use super::condition::condition;
use super::unary::near;
use crate::support::*;
use std::f64::consts::TAU;

/// Formulas of real numbers, which integers take through f64.
pub const REAL_FORMULAS: [&str; 10] = [
    "ELU",
    "ELUDerivative",
    "Atan2",
    "LogX",
    "IGamma",
    "IGammac",
    "LogPoissonLoss",
    "LogPoissonLossFull",
    "Xlogy",
    "Xlog1py",
];

pub fn binary(name: &str, dtype: Dtype, x: Num, y: Num, e: &[Num]) -> Expect {
    let choose = |first: bool, a: Num, b: Num| if first { a } else { b }.into();
    let falsehood = e.first().copied().unwrap_or(Int(0));
    let zero = Int(0);
    match name {
        "ReverseDivide" => binary("Divide", dtype, y, x, e),
        "ReverseSubtract" => binary("Subtract", dtype, y, x, e),
        "ReverseMod" => binary("Mod", dtype, y, x, e),
        "ReversePow" => binary("Pow", dtype, y, x, e),
        "SquaredReverseSubtract" => binary("SquaredSubtract", dtype, y, x, e),
        "SafeDivide" | "DivideNoNan" if y == zero => 0.into(),
        "Xdivy" | "Xlogy" | "Xlog1py" if x == zero => 0.into(),
        "SafeDivide" | "DivideNoNan" | "Xdivy" => binary("Divide", dtype, x, y, e),
        "CopyPws" | "Copy2" => y.into(),
        "MaxPairwise" => choose(x > y || x.is_nan(), x, y),
        "MinPairwise" => choose(x < y || x.is_nan(), x, y),
        "AMaxPairwise" => choose(x.abs() > y.abs() || x.is_nan(), x, y),
        "AMinPairwise" => choose(x.abs() < y.abs() || x.is_nan(), x, y),
        "CompareAndSet" => choose(condition(dtype, y, e[0], e[2], e[3]), y, x),
        "CompareAndReplace" => choose(condition(dtype, x, e[0], e[2], e[3]), y, x),
        "ReplaceNans" => choose(x.is_nan(), y, x),
        "RELU" | "RELU6" if y.is_nan() => Expect::Anything,
        "RELU" => choose(x < y, y, x),
        "RELU6" => choose(x > Int(6) || y > Int(6) && !x.is_nan(), Int(6), if x < y { y } else { x }),
        "LeakyRELU" if x < zero => binary("Multiply", dtype, x, y, e),
        "LeakyRELU" => x.into(),
        "LeakyRELUDerivative" => choose(x >= zero, Int(1), y),
        "LogicalOr" => (x.is_true() || y.is_true()).into(),
        "LogicalXor" => (x.is_true() != y.is_true()).into(),
        "LogicalAnd" => (x.is_true() && y.is_true()).into(),
        "LogicalNot" => (!(x.is_true() && y.is_true())).into(),
        "EqualTo" => (x == y).into(),
        "NotEqualTo" | "Not" => (x != y).into(),
        "GreaterThan" | "Step" | "RELUDerivative" => (x > y).into(),
        "LessThan" => (x < y).into(),
        "GreaterThanOrEqual" => (x >= y).into(),
        "LessThanOrEqual" => (x <= y).into(),
        "Epsilon" if dtype.is_float() => condition(dtype, x, y, dtype.cast(1e-12), zero).into(),
        "Epsilon" => (x == y).into(),
        "MatchCondition" => condition(dtype, x, y, e[1], e[0]).into(),
        "And" => (x != falsehood && y != falsehood).into(),
        "Or" => (x != falsehood || y != falsehood).into(),
        "Xor" => ((x != falsehood) != (y != falsehood)).into(),
        _ if dtype == Bool && REAL_FORMULAS.contains(&name) => match of_reals(name, dtype, x.real(), y.real(), e) {
            Expect::Within(value, _) => (value != 0.0).into(),
            other => other,
        },
        _ if dtype.is_float() || REAL_FORMULAS.contains(&name) => of_reals(name, dtype, x.real(), y.real(), e),
        _ => {
            let storage = if dtype == Bool { U8 } else { dtype };
            storage.cast(Int(of_integers(name, storage, x.int(), y.int(), e))).into()
        }
    }
}

fn power(base: i128, exponent: i128) -> i128 {
    match (base, exponent) {
        (_, 0) => 1,
        (1 | -1, _) => base.pow((exponent & 1) as u32),
        (_, ..0) => 0,
        _ => power(base.wrapping_mul(base), exponent / 2).wrapping_mul(if exponent & 1 == 1 { base } else { 1 }),
    }
}

fn of_integers(name: &str, dtype: Dtype, x: i128, y: i128, e: &[Num]) -> i128 {
    let wrap = |v| dtype.cast(Int(v)).int();
    let abs = |v: i128| wrap(v.abs());
    let (quotient, rest) = (x.checked_div(y).unwrap_or(0), x.checked_rem(y).unwrap_or(0));
    let floors = i128::from(rest != 0 && (rest < 0) != (y < 0));
    let relative_error = || wrap(abs(wrap(x - y)).checked_div(wrap(abs(x) + abs(y))).unwrap_or(0));
    let bits = i128::from(dtype.bits());
    let rotated = |count: i128| {
        let (pattern, count) = (x.rem_euclid(1 << bits) as u128, count.rem_euclid(bits));
        (pattern << count | pattern >> (bits - count)) as i128
    };
    match name {
        "Add" => x + y,
        "Subtract" => x - y,
        "Multiply" => x.wrapping_mul(y),
        "Divide" | "TruncateDiv" => quotient,
        "FMod" | "TruncateMod" => rest,
        "FloorDiv" => quotient - floors,
        "Mod" | "FloorMod" => rest + floors * y,
        // The quotient rounds to nearest, and a half to even.
        "Remainder" if 2 * rest.abs() + (quotient & 1) > y.abs() => rest - rest.signum() * y.abs(),
        "Remainder" => rest,
        "SquaredSubtract" => (x - y).wrapping_pow(2),
        "Pow" => power(x, y),
        "PowDerivative" => y.wrapping_mul(power(x, wrap(y - 1))),
        "Axpy" => e[0].int().wrapping_mul(x).wrapping_add(y),
        "SXELogitsSmoother" => x.wrapping_mul(1 - y),
        "LstmClip" if x > y => y,
        "LstmClip" => x.max(wrap(-y)),
        "RelativeError" => relative_error(),
        "BinaryRelativeError" => (relative_error() > e[0].int()).into(),
        "BinaryMinimumAbsoluteRelativeError" => {
            (relative_error() > e[0].int() && abs(wrap(x - y)) >= e[1].int()).into()
        }
        "ShiftLeft" if (0..bits).contains(&y) => x << y,
        "ShiftLeft" => 0,
        "ShiftRight" => x >> if (0..bits).contains(&y) { y } else { 127 },
        "CyclicShiftLeft" => rotated(y),
        "CyclicShiftRight" => rotated(-y),
        "IntAnd" => x & y,
        "IntOr" => x | y,
        "IntXor" => x ^ y,
        _ => panic!("{name} has no reference"),
    }
}

/// The regularised lower incomplete gamma function, by its series, which converges for modest `x`.
pub fn lower_gamma(shape: f64, x: f64) -> f64 {
    let terms = (1..150).scan(1.0, |term, k| {
        *term *= x / (shape + f64::from(k));
        Some(*term)
    });
    x.powf(shape) * (-x).exp() / libm::tgamma(shape + 1.0) * (1.0 + terms.sum::<f64>())
}

fn of_reals(name: &str, dtype: Dtype, x: f64, y: f64, e: &[Num]) -> Expect {
    let round = |value: f64| dtype.real_type().cast(value).real();
    let rounded = |value| Expect::from(round(value));
    let near = |value, scale| near(dtype, value, scale);
    let distance = round(x - y).abs();
    let relative_error = if x == 0.0 && y == 0.0 { 0.0 } else { round(distance / round(x.abs() + y.abs())) };
    match name {
        "Add" => rounded(x + y),
        "Subtract" => rounded(x - y),
        "Multiply" => rounded(x * y),
        "Divide" => rounded(x / y),
        "TruncateDiv" => rounded(round(x / y).trunc()),
        "FloorDiv" => rounded(round(x / y).floor()),
        "FMod" | "TruncateMod" => rounded(x % y),
        "Mod" | "FloorMod" if x % y != 0.0 && (x < 0.0) != (y < 0.0) => rounded(x % y + y),
        "Mod" | "FloorMod" => rounded(x % y),
        "Remainder" => rounded(libm::remainder(x, y)),
        "SquaredSubtract" => rounded(distance * distance),
        "LstmClip" if x > y => y.into(),
        "LstmClip" => if x < -y { -y } else { x }.into(),
        "RelativeError" => near(relative_error, 0.0),
        "BinaryRelativeError" => (relative_error > e[0].real()).into(),
        "BinaryMinimumAbsoluteRelativeError" => (relative_error > e[0].real() && distance >= e[1].real()).into(),
        "Axpy" => near(e[0].real() * x + y, y),
        "SXELogitsSmoother" => near(x * (1.0 - y) + 0.5 * y, x.abs() + y.abs()),
        "Pow" => near(x.powf(y), 0.0),
        "PowDerivative" => near(y * x.powf(round(y - 1.0)), 0.0),
        "Atan2" => near(y.atan2(x), 0.0),
        "LogX" => near(x.ln() / y.ln(), 0.0),
        "Xlogy" => near(x * y.ln(), 0.0),
        "Xlog1py" => near(x * y.ln_1p(), 0.0),
        "ELU" if x >= 0.0 => x.into(),
        "ELU" => near(y * x.exp_m1(), 0.0),
        "ELUDerivative" if x >= 0.0 => 1.into(),
        "ELUDerivative" => near(y * x.exp(), 0.0),
        "LogPoissonLoss" => near(y.exp() - x * y, y.exp() + x.abs()),
        "LogPoissonLossFull" => {
            near(y.exp() - x * y + x * x.ln() - x + 0.5 * (TAU * x).ln(), y.exp() + 4.0 * x.abs() + 4.0)
        }
        "IGamma" | "IGammac" if !(x > 0.0 && x <= 20.0 && (0.0..=20.0).contains(&y)) => Expect::Anything,
        "IGamma" => near(lower_gamma(x, y), 8.0),
        "IGammac" => near(1.0 - lower_gamma(x, y), 8.0),
        _ => panic!("{name} has no reference"),
    }
}
