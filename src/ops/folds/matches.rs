//! Folds that count and find the elements in a range.

use super::{Max, OfOnes, Sum};
use crate::kernels::Params;
use crate::kernels::fold::{Finish, Fold, Run};
use crate::kernels::line::{Lane, Line};
use crate::kernels::simd::{Level, Mode};

/// Which elements match: those whose difference from `origin` is in `range`, ends included, or else all the others.
pub struct Span<T> {
    pub origin: T,
    /// Whether the difference, which must then be a float, counts without its sign.
    pub drops_sign: bool,
    pub range: [T; 2],
    pub inverted: bool,
}

impl Span<u64> {
    /// The parameters that match the zeros of any lanes, or all but those.
    #[inline(always)]
    pub fn of_zero(inverted: bool) -> Params {
        Self { origin: 0, drops_sign: false, range: [0; 2], inverted }.params()
    }
}

impl<T: Lane> Span<T> {
    #[inline(always)]
    pub fn params(self) -> Params {
        let flags = u16::from_ne_bytes([self.drops_sign, self.inverted].map(u8::from));
        Params::NONE.with(0, self.origin).with(1, self.range[0]).with(2, self.range[1]).with(3, flags)
    }

    #[inline(always)]
    fn load(params: &Params) -> Self {
        let [drops_sign, inverted] = params.get::<u16>(3).to_ne_bytes();
        let (origin, range) = (params.get(0), [params.get(1), params.get(2)]);
        Self { origin, drops_sign: drops_sign != 0, range, inverted: inverted != 0 }
    }

    /// Compares x with the range, whether or not that is inverted.
    #[inline(always)]
    fn contains<S: Level>(&self, x: Line<S, T>) -> Line<S, T::Int> {
        let kept = if T::DTYPE.is_float() && self.drops_sign { T::Int::HIGHEST } else { T::Int::from_i64(-1) };
        let difference = (x - x.like(self.origin)) & Line::splat(x.simd(), kept).cast();
        (x.like(self.range[0]).at_most(difference) & difference.at_most(x.like(self.range[1]))).cast()
    }
}

/// How many elements match a [`Span`]. The state's bits hold an integer: minus the number in its range.
pub struct Tally;

impl<T: Lane> Fold<T, 1> for Tally {
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; 1] {
        let span = Span::load(params);
        let [sum] = run.reduce::<Sum, T::Int, 1>(
            #[inline(always)]
            |item| [span.contains(item.x)],
        );
        [sum.cast()]
    }

    #[inline(always)]
    fn merge<S: Level>([a]: [Line<S, T>; 1], [b]: [Line<S, T>; 1], _: Line<S, T::Int>) -> [Line<S, T>; 1] {
        [(a.cast::<T::Int>() + b.cast()).cast()]
    }
}

impl OfOnes<i32, 1> for Tally {
    #[inline(always)]
    fn state(ones: i32, zeros: i32, params: &Params) -> [i32; 1] {
        let Span { origin, range: [low, high], .. } = Span::load(params);
        let counts = |value: i32| i32::from((low..=high).contains(&value.wrapping_sub(origin)));
        [-(ones * counts(1) + zeros * counts(0))]
    }
}

impl<T: Lane> Finish<T, 1> for Tally {
    type Output = i64;

    #[inline(always)]
    fn finish<M: Mode>([sum]: [T; 1], count: f64, params: &Params) -> i64 {
        if Span::<T>::load(params).inverted { count as i64 + sum.bits_as_integer() } else { -sum.bits_as_integer() }
    }
}

/// A [`Tally`] over the number of elements.
pub struct Share;

impl<T: Lane> Finish<T, 1> for Share {
    type Output = f64;

    #[inline(always)]
    fn finish<M: Mode>(state: [T; 1], count: f64, params: &Params) -> f64 {
        Tally::finish::<M>(state, count, params) as f64 / count
    }
}

/// The first and the last position that match a [`Span`], or negative integers. The first is counted down from the
/// highest integer, so that one maximum finds both.
pub struct Ends;

impl<T: Lane> Fold<T, 2> for Ends {
    const ORDERED: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; 2] {
        let span = Span::load(params);
        let flip = Line::splat(run.simd(), T::Int::from_i64(i64::from(span.inverted) - 1));
        let [first, last] = run.reduce::<Max, T::Int, 2>(
            #[inline(always)]
            |item| {
                let missed = span.contains(item.x) ^ flip;
                [missed | (item.position ^ flip.like(T::Int::HIGHEST)), missed | item.position]
            },
        );
        [first.cast(), last.cast()]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 2], b: [Line<S, T>; 2], shift: Line<S, T::Int>) -> [Line<S, T>; 2] {
        let missed = b[1].cast().below(shift.like(T::Int::default()));
        let (first, last) = (missed | (b[0].cast() - shift), missed | (b[1].cast() + shift));
        [first.max(a[0].cast()).cast(), last.max(a[1].cast()).cast()]
    }
}

/// The first of the [`Ends`], or -1.
pub struct First;

impl<T: Lane> Finish<T, 2> for First {
    type Output = i64;
    const SETTLES: bool = true;

    #[inline(always)]
    fn finish<M: Mode>(state: [T; 2], _: f64, params: &Params) -> i64 {
        if Self::settled(state, params) { T::Int::HIGHEST.bits_as_integer() - state[0].bits_as_integer() } else { -1 }
    }

    #[inline(always)]
    fn settled([first, _]: [T; 2], _: &Params) -> bool {
        first.bits_as_integer() >= 0
    }
}

/// The last of the [`Ends`], or -1.
pub struct Last;

impl<T: Lane> Finish<T, 2> for Last {
    type Output = i64;

    #[inline(always)]
    fn finish<M: Mode>([_, last]: [T; 2], _: f64, _: &Params) -> i64 {
        last.bits_as_integer().max(-1)
    }
}
