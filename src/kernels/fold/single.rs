//! A run of one element in each lane. A state of one line merges as cheaply as it folds, so loops can be made of these.

use super::{Item, Monoid, Run};
use crate::kernels::line::{Lane, Line};
use crate::kernels::number::inlined;
use crate::kernels::simd::Level;

pub struct Single<S: Level, T: Lane> {
    pub item: Item<S, T>,
    /// All ones in any lanes that have none.
    pub absent: Option<Line<S, T>>,
}

impl<S: Level, T: Lane> Run<S, T> for Single<S, T> {
    inlined! {
        fn simd(&self) -> S { self.item.x.simd() }
        fn len(&self) -> usize { 1 }
        fn head(&self) -> Line<S, T> { self.item.x }
        fn any(&self, comparison: Line<S, T>) -> bool { comparison.any() }
    }

    #[inline(always)]
    fn reduce<M: Monoid, U: Lane, const N: usize>(
        &self,
        terms: impl Fn(Item<S, T>) -> [Line<S, U>; N],
    ) -> [Line<S, U>; N] {
        let mut terms = terms(self.item);
        if let Some(absent) = self.absent {
            for term in &mut terms {
                *term = absent.select(term.like(M::identity()), *term);
            }
        }
        terms
    }
}
