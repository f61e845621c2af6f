//! Element-wise ops of two operands. One row serves an op's scalar, pairwise and broadcast forms.

use std::f64::consts::TAU;

use super::formula::{basic, dividing, integers, mended, numbers, quotients, reals, tests};
use super::{Extra, table};
use crate::kernels::divisor::Division;
use crate::kernels::number::{Num, Number};
use crate::kernels::simd::Mode;

/// `c, unused, eps, mode`.
const REPLACING: Extra = Extra::condition(4, 3, &[2, 0]);
/// The value that means false.
const FALSEHOOD: Extra = Extra::optional(1, &[0]);

const QUOTIENT: Division = Division { floors: false, is_rest: false };
const FLOORED_QUOTIENT: Division = Division { floors: true, is_rest: false };
const REST: Division = Division { floors: false, is_rest: true };
const FLOORED_REST: Division = Division { floors: true, is_rest: true };

table! {
    Add: Scalar 0, Pairwise 0, Broadcast 0 => basic!(Add);
    Subtract: Scalar 1, Pairwise 6, Broadcast 1 => basic!(Subtract);
    Multiply: Scalar 2, Pairwise 3, Broadcast 2 => basic!(Multiply);
    Divide: Scalar 3, Pairwise 2, Broadcast 3 => dividing!(QUOTIENT, basic!(Divide));
    ReverseDivide: Scalar 4, Pairwise 11, Broadcast 4 => Divide.swapped();
    ReverseSubtract: Scalar 5, Pairwise 5, Broadcast 5 => Subtract.swapped();
    MaxPairwise: Scalar 6, Pairwise 7, Broadcast 14 => basic!(Max);
    MinPairwise: Scalar 13, Pairwise 8, Broadcast 13 => basic!(Min);
    AMaxPairwise: Scalar 24, Pairwise 34, Broadcast 16 => numbers!(|x, y| if (x.magnitude() > y.magnitude()) | x.is_nan() { x } else { y });
    AMinPairwise: Scalar 25, Pairwise 35, Broadcast 15 => numbers!(|x, y| if (x.magnitude() < y.magnitude()) | x.is_nan() { x } else { y });
    CopyPws: Scalar 14, Pairwise 1, Broadcast 6 => numbers!(|_, y| y);
    Copy2: Pairwise 9 => CopyPws.kernels;
    Axpy: Pairwise 10 => numbers!(|x, y, e| e.at(0) * x + y), Extra::values(1);
    SquaredSubtract: Scalar 22, Pairwise 20, Broadcast 17 => numbers!(|x, y| (x - y).square());
    SquaredReverseSubtract: Scalar 44 => SquaredSubtract.kernels;

    SafeDivide: Scalar 23, Pairwise 22, Broadcast 21 => numbers!(|x, y| if y == 0.0 { 0.0.into() } else { x / y });
    DivideNoNan: Scalar 46, Pairwise 38, Broadcast 31 => SafeDivide.kernels;
    Xdivy: Scalar 50, Pairwise 41, Broadcast 35 => numbers!(|x, y| if x == 0.0 { 0.0.into() } else { x / y });
    TruncateDiv: Scalar 19, Pairwise 17, Broadcast 23 => dividing!(QUOTIENT, numbers!(|x, y| (x / y).trunc()));
    FloorDiv: Scalar 20, Pairwise 18, Broadcast 19 => dividing!(FLOORED_QUOTIENT, numbers!(|x, y| x.floor_div(y)));
    FMod: Scalar 18, Pairwise 15 => dividing!(REST, quotients!(|x, y| x.fmod(y)));
    TruncateMod: Scalar 43, Pairwise 36 => FMod.kernels;
    FloorMod: Scalar 21, Pairwise 19, Broadcast 18 => dividing!(FLOORED_REST, quotients!(|x, y| x.floor_mod(y)));
    Mod: Scalar 15, Pairwise 23, Broadcast 22 => FloorMod.kernels;
    ReverseMod: Scalar 16, Pairwise 21, Broadcast 20 => Mod.swapped();
    Remainder: Scalar 17, Pairwise 14 => quotients!(|x, y| x.remainder(y));

    Pow: Scalar 31, Pairwise 4, Broadcast 7 => quotients!(|x, y| x.pow(y), easy if y in [2.0, 3.0, 0.5, -0.5, -1.0, 1.0], tame if |x, y| x.is_tame_power(y));
    ReversePow: Scalar 45 => Pow.swapped();
    PowDerivative: Scalar 32, Pairwise 31, Broadcast 34 => quotients!(|x, y| y * x.pow(y - 1.0), easy if y in [2.0, 3.0, 0.5], tame if |x, y| x.is_tame_power(y - 1.0));
    Atan2: Scalar 26, Pairwise 16, Broadcast 26 => reals!(|x, y| y.atan2(x));
    LogX: Scalar 38 => reals!(|x, y| x.ln() / y.ln());
    Xlogy: Scalar 51, Pairwise 42, Broadcast 36 => reals!(|x, y| zero_or_product(x, y.ln()));
    Xlog1py: Scalar 52, Pairwise 43, Broadcast 37 => reals!(|x, y| zero_or_product(x, y.ln_1p()));
    IGamma: Scalar 47, Pairwise 39, Broadcast 32 => mended!(|x, y| x.lower_gamma(y));
    IGammac: Scalar 48, Pairwise 40, Broadcast 33 => mended!(|x, y| x.upper_gamma(y));

    ELU: Scalar 7 => reals!(everyday |x, y| if x >= 0.0 { x } else { y * x.exp_m1() });
    ELUDerivative: Scalar 8 => reals!(|x, y| if x >= 0.0 { 1.0.into() } else { y * x.exp() });
    LeakyRELU: Scalar 35 => basic!(Leak);
    LeakyRELUDerivative: Scalar 36 => numbers!(|x, y| if x >= 0.0 { 1.0.into() } else { y });
    RELU: Scalar 39 => basic!(Rectify);
    RELU6: Scalar 40 => numbers!(|x, y| x.max(y).min(6.0));
    Step: Scalar 41 => numbers!(|x, y| x > y);
    RELUDerivative: Scalar 49 => Step.kernels;
    LstmClip: Scalar 42 => numbers!(|x, y| x.clamp(-y, y));
    SXELogitsSmoother: Scalar 34 => numbers!(|x, y| x * (1.0 - y) + 0.5 * y);
    LogPoissonLoss: Pairwise 32 => reals!(|x, y| y.exp() - x * y);
    LogPoissonLossFull: Pairwise 33 => reals!(|x, y| y.exp() - x * y + (x * x.ln() - x + 0.5 * (TAU.ln() + x.ln())));

    RelativeError: Pairwise 24 => numbers!(|x, y| relative_error(x, y));
    BinaryRelativeError: Pairwise 25 => numbers!(|x, y, e| relative_error(x, y) > e.at(0)), Extra::values(1);
    BinaryMinimumAbsoluteRelativeError: Pairwise 26 => numbers!(|x, y, e| {
        let negligible = (x - y).abs() < e.at(1);
        (relative_error(x, y) > e.at(0)) & !negligible
    }), Extra::values(2);

    CompareAndSet: Scalar 33, Pairwise 12 => numbers!(|x, y, e| if e.matches(y) { y } else { x }), REPLACING;
    CompareAndReplace: Pairwise 13 => numbers!(|x, y, e| if e.matches(x) { y } else { x }), REPLACING;
    ReplaceNans: Scalar 37, Pairwise 37 => numbers!(|x, y| if x.is_nan() { y } else { x });
    LogicalOr: Scalar 27, Pairwise 27, Broadcast 27 => numbers!(|x, y| (x != 0.0) | (y != 0.0));
    LogicalXor: Scalar 28, Pairwise 28, Broadcast 28 => numbers!(|x, y| (x != 0.0) ^ (y != 0.0));
    LogicalNot: Scalar 29, Pairwise 29, Broadcast 29 => numbers!(|x, y| (x == 0.0) | (y == 0.0));
    LogicalAnd: Scalar 30, Pairwise 30, Broadcast 30 => numbers!(|x, y| (x != 0.0) & (y != 0.0));

    EqualTo: ScalarBool 0, PairwiseBool 0, BroadcastBool 0 => tests!(everyday |x, y| x == y);
    GreaterThan: ScalarBool 1, PairwiseBool 1, BroadcastBool 1 => tests!(everyday |x, y| x > y);
    LessThan: ScalarBool 2, PairwiseBool 2, BroadcastBool 2 => GreaterThan.swapped();
    Epsilon: ScalarBool 3, PairwiseBool 3, BroadcastBool 3 => tests!(|x, y| x.distance(y) <= T::from_f64(1e-12).magnitude());
    GreaterThanOrEqual: ScalarBool 4, PairwiseBool 4, BroadcastBool 4 => tests!(everyday |x, y| x >= y);
    MatchCondition: ScalarBool 5, PairwiseBool 5, BroadcastBool 5 => tests!(|x, y, e| e.compare(x, y)), Extra::condition(2, 0, &[1]);
    NotEqualTo: ScalarBool 6, PairwiseBool 6, BroadcastBool 6 => tests!(everyday |x, y| x != y);
    And: ScalarBool 7, PairwiseBool 7, BroadcastBool 7 => tests!(|x, y, e| (x != e.at(0)) & (y != e.at(0))), FALSEHOOD;
    Or: ScalarBool 8, PairwiseBool 8, BroadcastBool 8 => tests!(|x, y, e| (x != e.at(0)) | (y != e.at(0))), FALSEHOOD;
    Xor: ScalarBool 9, PairwiseBool 9, BroadcastBool 9 => tests!(|x, y, e| (x != e.at(0)) ^ (y != e.at(0))), FALSEHOOD;
    Not: ScalarBool 10, PairwiseBool 10, BroadcastBool 10 => NotEqualTo.kernels;
    LessThanOrEqual: ScalarBool 11, PairwiseBool 11, BroadcastBool 11 => GreaterThanOrEqual.swapped();

    ShiftLeft: ScalarInt 0, PairwiseInt 0, BroadcastInt 0 => integers!(|x, y| x.with(y, T::shift_left), fixed if size_of::<T>() <= 2);
    ShiftRight: ScalarInt 1, PairwiseInt 1, BroadcastInt 1 => integers!(|x, y| x.with(y, T::shift_right), fixed if size_of::<T>() <= 2);
    CyclicShiftLeft: ScalarInt 2, PairwiseInt 2, BroadcastInt 2 => integers!(|x, y| x.with(y, T::rotate));
    CyclicShiftRight: ScalarInt 3, PairwiseInt 3, BroadcastInt 3 => integers!(|x, y| x.with(-y, T::rotate));
    IntAnd: ScalarInt 4, PairwiseInt 4, BroadcastInt 4 => integers!(|x, y| x.with(y, T::bitand));
    IntOr: ScalarInt 5, PairwiseInt 5, BroadcastInt 5 => integers!(|x, y| x.with(y, T::bitor));
    IntXor: ScalarInt 6, PairwiseInt 6, BroadcastInt 6 => integers!(|x, y| x.with(y, T::bitxor));
}

#[inline(always)]
fn relative_error<M: Mode, T: Number>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    if (x == 0.0) & (y == 0.0) { 0.0.into() } else { (x - y).abs() / (x.abs() + y.abs()) }
}

#[inline(always)]
fn zero_or_product<M: Mode, T: Number>(x: Num<M, T>, y: Num<M, T>) -> Num<M, T> {
    if x == 0.0 { 0.0.into() } else { x * y }
}
