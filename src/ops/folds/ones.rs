//! Folds of bools whose state follows from how many are true. One quick count serves them all.

use std::marker::PhantomData;

use super::{Sum, Total, Value};
use crate::kernels::Params;
use crate::kernels::fold::{Finish, Reducer};
use crate::kernels::line::Lane;
use crate::kernels::simd::Mode;

pub trait OfOnes<T: Lane, const N: usize>: Sized {
    /// The state of the fold over bools that have this many of each value.
    fn state(ones: i32, zeros: i32, params: &Params) -> [T; N];

    /// For at most `i32::MAX` bools in each result.
    #[inline(always)]
    fn of_bools<G: Finish<T, N>>() -> &'static Reducer {
        Reducer::counting::<Total<Sum, Value>, Counted<Self, G, T, N>>()
    }
}

struct Counted<F, G, T, const N: usize>(PhantomData<(F, G, T)>);

impl<F: OfOnes<T, N>, G: Finish<T, N>, T: Lane, const N: usize> Finish<i32, 1> for Counted<F, G, T, N> {
    type Output = G::Output;

    #[inline(always)]
    fn finish<M: Mode>([ones]: [i32; 1], count: f64, params: &Params) -> G::Output {
        G::finish::<M>(F::state(ones, count as i32 - ones, params), count, params)
    }
}
