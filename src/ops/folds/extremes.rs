//! Folds that are built on an extreme.

use std::marker::PhantomData;

use super::{Max, Min, Sum, Term};
use crate::kernels::Params;
use crate::kernels::fold::{Finish, Fold, Run};
use crate::kernels::line::{Lane, Line};
use crate::kernels::number::{Num, Real};
use crate::kernels::simd::{Level, Mode};

/// The highest key, and its first position. NaN is higher than any number. A key is a term with the bits of the first
/// parameter inverted, so that one kernel finds either extreme, in integers of either sign.
pub struct Extreme<E>(PhantomData<E>);

impl<E> Extreme<E> {
    /// The position if the term is the extreme, and otherwise the highest integer, whose bits cover any position's.
    #[inline(always)]
    fn candidate<S: Level, T: Lane>(term: Line<S, T>, best: Line<S, T>, position: Line<S, T::Int>) -> Line<S, T::Int> {
        let missed = !(term.equals(best) | term.nan());
        position | (missed.cast() & position.like(T::Int::HIGHEST))
    }
}

impl<E: Term, T: Lane> Fold<T, 2> for Extreme<E> {
    const ORDERED: bool = true;
    const IGNORES_REPEATS: bool = true;
    const PASSES: usize = 2;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; 2] {
        let flip = Line::splat(run.simd(), params.get(0));
        // If nothing is above the lowest key, the first of all positions is the right one.
        if let Some(state) = run.scan(
            [flip.like(T::LOWEST), flip.like(T::default())],
            #[inline(always)]
            |[best, position], item| {
                let key = E::of(item) ^ flip;
                // Only a higher key changes the bits, or the first NaN.
                let higher = best.zip(
                    key,
                    #[inline(always)]
                    |best, key| if best < key { key } else { best },
                ) | key.nan();
                [higher, higher.cast::<T::Int>().equals(best.cast()).select(position, item.position.cast())]
            },
        ) {
            return state;
        }
        // Along a run, it is quicker to find the extreme first, and then to pass over the block again.
        let [key] = run.reduce::<Max, T, 1>(
            #[inline(always)]
            |item| [E::of(item) ^ flip],
        );
        let best = key ^ flip;
        // This finds nothing if the extreme is NaN, which the full pass then looks for.
        if S::TUNED
            && let Some(first) = run.first(
                #[inline(always)]
                |item| E::of(item).equals(best),
            )
        {
            return [key, first.cast()];
        }
        let [position] = run.reduce::<Min, T::Int, 1>(
            #[inline(always)]
            |item| [Self::candidate(E::of(item), best, item.position)],
        );
        [key, position.cast()]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 2], b: [Line<S, T>; 2], shift: Line<S, T::Int>) -> [Line<S, T>; 2] {
        let best = a[0].max(b[0]);
        let position = Self::candidate(a[0], best, a[1].cast()).min(Self::candidate(b[0], best, b[1].cast() + shift));
        [best, position.cast()]
    }
}

/// The position of an [`Extreme`].
pub struct Position;

impl<T: Lane> Finish<T, 2> for Position {
    type Output = i64;

    #[inline(always)]
    fn finish<M: Mode>([_, position]: [T; 2], _: f64, _: &Params) -> i64 {
        position.bits_as_integer()
    }
}

/// The same, for bools, among which the search ends at the first of the better value.
pub struct FirstBetter;

impl<T: Lane> Finish<T, 2> for FirstBetter {
    type Output = i64;
    const SETTLES: bool = true;

    #[inline(always)]
    fn finish<M: Mode>(state: [T; 2], count: f64, params: &Params) -> i64 {
        Position::finish::<M>(state, count, params)
    }

    #[inline(always)]
    fn settled([key, _]: [T; 2], _: &Params) -> bool {
        // Whether or not all bits are inverted, that is the odd key.
        key.bits_as_integer() & 1 == 1
    }
}

/// The largest element, the sum of `exp(x - largest)`, and the number of elements.
pub struct LogSumExp;

impl LogSumExp {
    /// `exp(x - largest)`. If `largest` is not finite, it is the result, and the sum does not matter.
    #[inline(always)]
    fn weight<S: Level, T: Real>(x: Line<S, T>, largest: Line<S, T>) -> Line<S, T> {
        (x - largest).map(
            #[inline(always)]
            |x| Num::<S, T>::new(x).exp_of_negative().0,
        )
    }
}

impl<T: Real> Fold<T, 3> for LogSumExp {
    const PASSES: usize = 2;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 3] {
        let [largest] = run.reduce::<Max, T, 1>(
            #[inline(always)]
            |item| [item.x],
        );
        let [sum] = run.reduce::<Sum, T, 1>(
            #[inline(always)]
            |item| [Self::weight(item.x, largest)],
        );
        [largest, sum, run.count()]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 3], b: [Line<S, T>; 3], _: Line<S, T::Int>) -> [Line<S, T>; 3] {
        let largest = a[0].max(b[0]);
        [largest, a[1] * Self::weight(a[0], largest) + b[1] * Self::weight(b[0], largest), a[2] + b[2]]
    }
}
