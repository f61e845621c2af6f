//! The reductions that give numbers.

use std::f64::consts::LOG2_E;

use half::{bf16, f16};

use super::Kernels::{self, Reduce};
use super::condition::Condition;
use super::folds::{self, Abs, Cosine, Difference, Distance, Ends, Extreme, First, Jaccard, Last, Magnitude};
use super::folds::{FirstBetter, Value, Variance, finish};
use super::folds::{Norm, OfOnes, Plain, Position, Product, Share, Span, Square, SquaredDistance, Tally, Times, Total};
use super::formula::{quotients, reals, tests};
use super::{Extra, Recipe, Request, binary, predicates, table, unary};
use crate::array::{Bool, DType, by_dtype};
use crate::kernels::basic::Basic;
use crate::kernels::fold::{Finish, Monoid, Reducer};
use crate::kernels::widening::{Unsigned, Whole};
use crate::kernels::{Params, cast};

/// The reducer of a fold and a finish for `$dtype`, which must be among the listed types.
macro_rules! reducer {
    ($Fold:ty, $Finish:ty, $dtype:expr, $types:tt) => {
        by_dtype!($dtype, X: $types => Reducer::of::<$Fold, $Finish, X, _>())
    };
}

pub(super) use reducer;

/// The same for a request for floats, or for any `other` types. Half floats and narrow integers widen as they load.
macro_rules! widening {
    ($Fold:ty, $Finish:ty, $request:expr $(, $other:ty)*) => {
        match $request.widens_integers() {
            true => Reducer::of::<$Fold, $Finish, Whole, _>(),
            false => reducer!($Fold, $Finish, $request.dtype, [f16, bf16, f32, f64 $(, $other)*]),
        }
    };
}

/// The recipe of an op on reals that is one fold and one finish. On bools, it may be the same as a fold that counts
/// them, or that counts the results of a logical op.
macro_rules! real {
    ($request:expr, $Fold:ty, $Finish:ty $(, on bools $Counting:ty $(, of $logic:expr)?)?) => {
        match $request {
            $(request if request.counts_bools() => Recipe {
                $(term: Some(const { $logic }.mapper(DType::Bool)),)?
                ..<$Counting>::of_bools::<$Finish>().into()
            },)?
            request => Recipe::from(widening!($Fold, $Finish, request)),
        }
    };
}

/// Its kernels.
macro_rules! on_reals {
    ($($arguments:tt)+) => {
        Reduce(|request| real!(request, $($arguments)+))
    };
}

/// The kernels of a sum of an element-wise op's results.
macro_rules! sum_of {
    ($term:expr, $Finish:ty) => {
        Reduce(|request| after(const { $term }, request, reducer!(Plus<Value>, $Finish, request.dtype.real(), floats)))
    };
}

type Plus<E> = Total<folds::Sum, E>;

table! {
    Sum: ReduceSame 0 => Reduce(|request| absorbing::<Plain>(total::<folds::Sum>(request.dtype, predicates::any)));
    Max: ReduceSame 1 => Reduce(|request| extreme::<folds::Max>(request.dtype, predicates::any));
    Min: ReduceSame 2 => Reduce(|request| extreme::<folds::Min>(request.dtype, predicates::all));
    Prod: ReduceSame 3 => Reduce(|request| total::<Product>(request.dtype, predicates::all));
    ASum: ReduceSame 4 => Reduce(absolute_sum);
    AMax: ReduceSame 5 => Reduce(|request| magnitude::<folds::Max>(request, predicates::any, &Sum));
    AMin: ReduceSame 6 => Reduce(|request| magnitude::<folds::Min>(request, predicates::all, &Min));

    Mean: ReduceFloat 0 => Reduce(|request| absorbing::<OverCount>(real!(request, Plus<Value>, OverCount, on bools Plus<Value>)));
    AMean: ReduceFloat 1 => on_reals!(Plus<Abs>, OverCountOrZero, on bools Plus<Value>);
    Norm1: ReduceFloat 2 => ASum.kernels;
    Norm2: ReduceFloat 3 => on_reals!(Norm<Value>, Root, on bools Norm<Value>);
    NormMax: ReduceFloat 4 => AMax.kernels;
    NormFrobenius: ReduceFloat 5 => Norm2.kernels;
    NormP: ReduceFloat 6 => sum_of!(quotients!(|x, _, e| x.abs().pow(e.at(0))), PthRoot), Extra::values(1);
    SquaredNorm: ReduceFloat 7 => on_reals!(Plus<Square>, Plain, on bools Plus<Value>);
    Entropy: ReduceFloat 8 => sum_of!(SURPRISE, Plain);
    LogEntropy: ReduceFloat 9 => sum_of!(SURPRISE, Logarithm);
    ShannonEntropy: ReduceFloat 10 => sum_of!(SURPRISE, InBits);

    CountNonZero: ReduceLong 0 => Reduce(|request| count_zeros(request, true));
    CountZero: ReduceLong 1 => Reduce(|request| count_zeros(request, false));
    MatchCondition: ReduceLong 2 => Reduce(|request| matching(request, tally::<Tally>)), unary::MatchConditionBool.extra;

    IndexMax: IndexReduce 0 => Reduce(|request| index_of_value(request, false));
    IndexMin: IndexReduce 1 => Reduce(|request| index_of_value(request, true));
    IndexAbsoluteMax: IndexReduce 2 => Reduce(|request| index_of_magnitude(request, false));
    IndexAbsoluteMin: IndexReduce 3 => Reduce(|request| index_of_magnitude(request, true));
    FirstIndex: IndexReduce 4 => Reduce(|request| matching(request, ends::<First>)), unary::MatchConditionBool.extra;
    LastIndex: IndexReduce 5 => Reduce(|request| matching(request, ends::<Last>)), unary::MatchConditionBool.extra;

    SummaryStatsVariance: SummaryStats 0 => Reduce(|request| spread(real!(request, Variance, MeanSquare, on bools Variance), request));
    SummaryStatsStandardDeviation: SummaryStats 1 => Reduce(|request| spread(real!(request, Variance, RootMeanSquare, on bools Variance), request));

    ManhattanDistance: Reduce3 0 => on_reals!(Plus<Distance>, Plain, on bools Plus<Value>, of binary::NotEqualTo.kernels);
    EuclideanDistance: Reduce3 1 => on_reals!(Norm<Difference>, Root, on bools Norm<Value>, of binary::NotEqualTo.kernels);
    CosineSimilarity: Reduce3 2 => on_reals!(Cosine, Similarity);
    Dot: Reduce3 3 => on_reals!(Plus<Times>, Plain, on bools Plus<Value>, of binary::And.kernels);
    EqualsWithEps: Reduce3 4 => Reduce(|request| passing(DIFFERS, &request.exact(), tally::<Tally>)), Extra::optional(3, &[2]).in_f64();
    CosineDistance: Reduce3 5 => on_reals!(Cosine, Dissimilarity);
    JaccardDistance: Reduce3 6 => on_reals!(Jaccard, OneMinusRatio);
    SimpleHammingDistance: Reduce3 7 => Reduce(|request| passing(binary::NotEqualTo.kernels, &request.exact(), tally::<Share>));
}

const SURPRISE: Kernels = reals!(|x| if x == 0.0 { x.abs() } else { 0.0 - x * x.ln() });
/// Subtracts in the dtype, so that large integers stay apart, and compares in f64. Equal chunks skip all that.
const DIFFERS: Kernels = tests!(|x, y, e| {
    let gap: f64 = num_traits::AsPrimitive::as_(x.max(y).distance(y.min(x)));
    let (eps, size) = (e.0.get::<f64>(0).abs(), x.widened().abs().max(y.widened().abs()));
    !M::TAME & (x != y) & !((gap <= eps * size.max(1.0)) & x.is_finite() & y.is_finite())
}, tame if |x, y| x == y);

finish!(OverCount: Real, |[sum], count, _| sum / count);
finish!(OverCountOrZero: Real, |[sum], count, _| sum / count.max(1.0));
finish!(Root: Real, |[scale, sum], _, _| sum.sqrt().over_power(scale));
finish!(PthRoot: Real, |[sum], _, params| sum.through_f64(|sum| sum.powf(1.0 / Num::<M, T>::new(params.get(0)).widened())));
finish!(Logarithm: Real, |[sum], _, _| sum.ln());
finish!(InBits: Real, |[sum], _, _| sum * LOG2_E);
finish!(Unshifted: Number, |[key], _, _| if T::DTYPE.is_float() { key } else { key - Num::new(T::LOWEST) });
finish!(MeanSquare: Real, |[scale, sum, _, _, _], count, params| (sum.max(0.0) / (count - params.get::<f64>(0))).over_power(scale).over_power(scale));
finish!(RootMeanSquare: Real, |[scale, sum, _, _, _], count, params| (sum.max(0.0) / (count - params.get::<f64>(0))).sqrt().over_power(scale));
finish!(Similarity: Real, |[_, xx, _, yy, xy], _, _| xy / (xx.sqrt() * yy.sqrt()));
finish!(Dissimilarity: Real, |[_, xx, _, yy, xy], _, _| 1.0 - xy / (xx.sqrt() * yy.sqrt()));
finish!(OneMinusRatio: Real, |[least, most], _, _| 1.0 - least / most);

/// Sums and products wrap alike for either sign, so the signed kernels serve unsigned dtypes too.
#[inline(always)]
fn total<M: Monoid>(dtype: DType, of_bools: fn(DType) -> Recipe) -> Recipe {
    match dtype {
        DType::Bool => of_bools(dtype),
        _ => reducer!(Total<M, Value>, Plain, dtype.signed(), [f16, bf16, f32, f64, i8, i16, i32, i64]).into(),
    }
}

/// Lets a sum or mean take on the steps of a loss or a dot product. Half floats must round after each, so they cannot.
#[inline(always)]
fn absorbing<G: Finish<f32, 1> + Finish<f64, 1>>(recipe: Recipe) -> Recipe {
    let absorb = |steps: &[Basic], dtype: DType| match steps {
        _ if !matches!(dtype, DType::F32 | DType::F64) => None,
        [Basic::Abs] => Some(reducer!(Plus<Abs>, G, dtype, floats)),
        [Basic::Square] => Some(reducer!(Plus<Square>, G, dtype, floats)),
        [Basic::Multiply] => Some(reducer!(Plus<Times>, G, dtype, floats)),
        [Basic::Subtract, Basic::Abs] => Some(reducer!(Plus<Distance>, G, dtype, floats)),
        [Basic::Subtract, Basic::Square] => Some(reducer!(Plus<SquaredDistance>, G, dtype, floats)),
        _ => None,
    };
    Recipe { absorb: Some(absorb), ..recipe }
}

#[inline(always)]
fn extreme<M: Monoid>(dtype: DType, of_bools: fn(DType) -> Recipe) -> Recipe {
    match dtype {
        DType::Bool => of_bools(dtype),
        _ => {
            reducer!(Total<M, Value>, Plain, dtype, [f16, bf16, f32, f64, i8, i16, i32, i64, u8, u16, u32, u64]).into()
        }
    }
}

fn has_sign(dtype: DType) -> bool {
    dtype.is_float() || dtype.is_signed_integer()
}

fn absolute_sum(request: &Request) -> Recipe {
    match has_sign(request.dtype) {
        true if request.counts_bools() => Plus::<Value>::of_bools::<Plain>().into(),
        true => widening!(Plus<Abs>, Plain, request, i8, i16, i32, i64).into(),
        false => total::<folds::Sum>(request.dtype, predicates::any),
    }
}

/// Over no elements, the result is that of `if_empty`.
fn magnitude<M: Monoid>(request: &Request, of_bools: fn(DType) -> Recipe, if_empty: &super::Op) -> Recipe {
    match if_empty.kernels {
        Reduce(recipe) if request.count == 0 && request.dtype != DType::Bool => recipe(request),
        _ if has_sign(request.x) => {
            reducer!(Total<M, Magnitude>, Unshifted, request.dtype, [f16, bf16, f32, f64, i8, i16, i32, i64]).into()
        }
        _ => extreme::<M>(request.x, of_bools),
    }
}

fn after(term: Kernels, request: &Request, reducer: &'static Reducer) -> Recipe {
    Recipe { term: Some(term.mapper(request.dtype)), params: *request.params, ..reducer.into() }
}

/// The narrowest lanes that hold a count or a position.
fn counter(request: &Request) -> DType {
    if request.count <= i32::MAX as usize { DType::I32 } else { DType::I64 }
}

/// A signed dtype that holds the bits of the request's, in lanes that hold a count or a position.
#[inline(always)]
fn countable(request: &Request) -> DType {
    match (request.dtype, counter(request)) {
        (dtype, DType::I32) if dtype.is_float() => dtype,
        (dtype, _) if dtype.is_float() => DType::F64,
        (DType::I64 | DType::U64, _) => DType::I64,
        (_, counter) => counter,
    }
}

#[inline(always)]
fn tally<G: Finish<i32, 1> + Finish<i64, 1> + Finish<f32, 1> + Finish<f64, 1>>(dtype: DType) -> &'static Reducer {
    match dtype {
        DType::Bool => Tally::of_bools::<G>(),
        _ => reducer!(Tally, G, dtype.signed(), [f16, bf16, f32, f64, i32, i64]),
    }
}

fn ends<G: Finish<i32, 2> + Finish<i64, 2> + Finish<f32, 2> + Finish<f64, 2>>(dtype: DType) -> &'static Reducer {
    reducer!(Ends, G, dtype.signed(), [Bool, f16, bf16, f32, f64, i32, i64])
}

#[inline(always)]
fn count_zeros(request: &Request, inverted: bool) -> Recipe {
    let (dtype, params) = (request.dtype, Span::of_zero(inverted));
    if dtype.is_float() || dtype.size() > 2 {
        return Recipe { params, ..tally::<Tally>(countable(request)).into() };
    }
    // Narrow integers are counted quickest as bools, which any byte already is.
    let reducer = tally::<Tally>(flags(request));
    let reads_bits = dtype.size() == reducer.input.size();
    let term = (!reads_bits && dtype != DType::Bool).then(|| cast::mapper(dtype, DType::Bool));
    Recipe { term, params, reads_bits, ..reducer.into() }
}

/// What bools are folded as.
#[inline(always)]
fn flags(request: &Request) -> DType {
    if counter(request) == DType::I32 { DType::Bool } else { DType::I64 }
}

/// Folds the elements that pass a test, which has a pass of its own.
fn passing(test: Kernels, request: &Request, reducer: fn(DType) -> &'static Reducer) -> Recipe {
    Recipe { params: Span::of_zero(true), ..after(test, request, reducer(flags(request))) }
}

/// Folds the elements that meet the op's condition. Differences must wrap and round as the dtype's own do, so the
/// fold can test them only in lanes of that width. Bools test alike in any.
fn matching(request: &Request, reducer: fn(DType) -> &'static Reducer) -> Recipe {
    let lanes = if request.dtype == DType::Bool { DType::U32 } else { request.dtype.compute() };
    if lanes.size() < counter(request).size() {
        return passing(unary::MatchConditionBool.kernels, request, reducer);
    }
    Recipe { params: Condition::span(request.params, lanes), ..reducer(request.dtype).into() }
}

fn index_of_magnitude(request: &Request, is_least: bool) -> Recipe {
    match has_sign(request.dtype) {
        true => {
            let reducer = reducer!(Extreme<Magnitude>, Position, countable(request), [f16, bf16, f32, f64, i32, i64]);
            ranking(reducer, reducer.input, is_least)
        }
        false => index_of_value(request, is_least),
    }
}

fn index_of_value(request: &Request, is_least: bool) -> Recipe {
    let reducer = match (request.dtype.signed(), countable(request)) {
        (DType::Bool, DType::I32) => Reducer::deciding::<Extreme<Value>, FirstBetter, Bool, _>(),
        (DType::Bool, _) => Reducer::of::<Extreme<Value>, FirstBetter, i64, _>(),
        (DType::I8, DType::I32) => Reducer::deciding::<Extreme<Value>, Position, Unsigned<u8>, _>(),
        (DType::I16, DType::I32) => Reducer::deciding::<Extreme<Value>, Position, Unsigned<u16>, _>(),
        (_, dtype) => reducer!(Extreme<Value>, Position, dtype, [f16, bf16, f32, f64, i32, i64]),
    };
    ranking(reducer, request.dtype, is_least)
}

/// Tells an [`Extreme`] which bits of a dtype to invert, for the wanted element to be the highest.
#[inline(always)]
fn ranking(reducer: &'static Reducer, dtype: DType, is_least: bool) -> Recipe {
    let reversal = if dtype.is_float() { reducer.input.compute().top_bit() } else { u64::MAX };
    let has_other_sign = dtype != reducer.input && dtype.has_bits_of(reducer.input);
    let flip = if is_least { reversal } else { 0 } ^ if has_other_sign { dtype.top_bit() } else { 0 };
    Recipe { params: Params::NONE.with(0, flip), ..reducer.into() }
}

fn spread(recipe: Recipe, request: &Request) -> Recipe {
    Recipe { params: Params::NONE.with(0, f64::from(u8::from(!request.uncorrected))), ..recipe }
}
