//! Folds that combine one term for each element.

use std::marker::PhantomData;

use super::{OfOnes, Sum, Term, Value};
use crate::kernels::Params;
use crate::kernels::fold::listed::Accumulate;
use crate::kernels::fold::{Finish, Fold, Monoid, Run};
use crate::kernels::line::{Lane, Line};
use crate::kernels::number::Real;
use crate::kernels::simd::{Level, Mode};

/// Declares a [`Finish`] from a formula in the planes of the state, the count and the parameters.
macro_rules! finish {
    ($(#[$doc:meta])* $vis:vis $Name:ident: $Class:ident, |[$($plane:pat_param),+], $count:pat_param, $params:pat_param| $body:expr) => {
        $(#[$doc])*
        $vis struct $Name;

        const _: () = {
            use $crate::kernels::{Params, fold::Finish, number::Num, simd::Mode};
            const N: usize = [$(stringify!($plane)),+].len();

            impl<T: $crate::kernels::number::$Class> Finish<T, N> for $Name {
                type Output = T;

                #[inline(always)]
                fn finish<M: Mode>(state: [T; N], count: f64, $params: &Params) -> T {
                    let ([$($plane),+], $count) = (state.map(Num::<M, T>::new), Num::<M, T>::from(count));
                    $body.0
                }
            }
        };
    };
}

pub(crate) use finish;

finish!(pub Plain: Number, |[total], _, _| total);

pub struct Total<M, E>(PhantomData<(M, E)>);

impl<M: Monoid, E: Term, T: Lane> Fold<T, 1> for Total<M, E> {
    const PAIRED: bool = E::PAIRED;
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 1] {
        run.reduce::<M, T, 1>(
            #[inline(always)]
            |item| [E::of(item)],
        )
    }

    #[inline(always)]
    fn merge<S: Level>([a]: [Line<S, T>; 1], [b]: [Line<S, T>; 1], _: Line<S, T::Int>) -> [Line<S, T>; 1] {
        [M::combine(a, b)]
    }
}

impl OfOnes<f64, 1> for Total<Sum, Value> {
    #[inline(always)]
    fn state(ones: i32, _: i32, _: &Params) -> [f64; 1] {
        [ones.into()]
    }
}

/// As an accumulation, a paired term has the weight of its row for y, and is a product.
impl<M: Monoid, E: Term, T: Lane> Accumulate<T> for Total<M, E> {
    type Monoid = M;
    const WEIGHTED: bool = E::PAIRED;
}

#[inline(always)]
fn add_planes<S: Level, T: Lane, const N: usize>(mut a: [Line<S, T>; N], b: [Line<S, T>; N]) -> [Line<S, T>; N] {
    for plane in 0..N {
        a[plane] = a[plane] + b[plane];
    }
    a
}

/// A mean and its number of terms, for segments, whose lengths differ. It is 0 over nothing, and never overflows.
pub struct Average;

impl<T: Real> Fold<T, 2> for Average {
    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; 2] {
        let divisor = Line::splat(run.simd(), T::from_i64(run.len().max(1) as i64));
        let mean = Total::<Sum, Value>::fold(run, params)[0] / divisor;
        let finite = mean.abs().below(mean.like(T::HIGHEST));
        if !run.any(!finite) {
            return [mean, run.count()];
        }
        [
            finite.select(
                mean,
                run.reduce::<Sum, T, 1>(
                    #[inline(always)]
                    |item| [item.x / divisor],
                )[0],
            ),
            run.count(),
        ]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 2], b: [Line<S, T>; 2], _: Line<S, T::Int>) -> [Line<S, T>; 2] {
        let count = a[1] + b[1];
        [a[0].equals(b[0]).select(a[0], a[0] * (a[1] / count) + b[0] * (b[1] / count)), count]
    }
}

impl<T: Real> Accumulate<T> for Average {
    type Monoid = Sum;
    const AVERAGES: bool = true;

    #[inline(always)]
    fn share<S: Level>(total: Line<S, T>, count: Line<S, T>) -> Line<S, T> {
        total / count
    }
}

/// The exact mean of 64-bit integers, toward zero. The sum's upper bits are recovered from a second, coarse sum.
pub struct WideSum;

impl<T: Lane> Fold<T, 3> for WideSum {
    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 3] {
        let [wrapped, coarse] = run.reduce::<Sum, T, 2>(
            #[inline(always)]
            |item| {
                [
                    item.x,
                    item.x.map(
                        #[inline(always)]
                        |x| T::from_i64((widen(x) >> 32) as i64),
                    ),
                ]
            },
        );
        [wrapped, coarse, run.count()]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 3], b: [Line<S, T>; 3], _: Line<S, T::Int>) -> [Line<S, T>; 3] {
        add_planes(a, b)
    }
}

impl<T: Lane> Finish<T, 3> for WideSum {
    type Output = T;

    #[inline(always)]
    fn finish<M: Mode>([wrapped, coarse, count]: [T; 3], _: f64, _: &Params) -> T {
        let estimate = widen(coarse) << 32;
        let sum = estimate + i128::from(widen(wrapped).wrapping_sub(estimate) as u64);
        T::from_i64((sum / widen(count).max(1)) as i64)
    }
}

#[inline(always)]
fn widen<T: Lane>(value: T) -> i128 {
    let bits: i64 = value.as_();
    if T::DTYPE.is_signed_integer() { bits.into() } else { (bits as u64).into() }
}

/// The sums of the smaller and of the larger of each pair.
pub struct Jaccard;

impl<T: Real> Fold<T, 2> for Jaccard {
    const PAIRED: bool = true;
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 2] {
        run.reduce::<Sum, T, 2>(
            #[inline(always)]
            |item| [item.x.min(item.y), item.x.max(item.y)],
        )
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 2], b: [Line<S, T>; 2], _: Line<S, T::Int>) -> [Line<S, T>; 2] {
        add_planes(a, b)
    }
}
