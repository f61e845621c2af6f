//! The folds that reductions and segment ops are made of.

mod extremes;
mod matches;
mod ones;
mod squares;
mod totals;

pub use extremes::{Extreme, FirstBetter, LogSumExp, Position};
pub use matches::{Ends, First, Last, Share, Span, Tally};
pub use ones::OfOnes;
pub use squares::{Cosine, Norm, Variance};
pub(crate) use totals::finish;
pub use totals::{Average, Jaccard, Plain, Total, WideSum};

use crate::kernels::fold::{Item, Monoid};
use crate::kernels::line::{Lane, Line};
use crate::kernels::simd::Level;

macro_rules! monoids {
    ($($Name:ident: $identity:expr, |$a:ident, $b:ident| $combine:expr;)+) => {$(
        pub struct $Name;

        impl Monoid for $Name {
            #[inline(always)]
            fn identity<T: Lane>() -> T {
                $identity
            }

            #[inline(always)]
            fn combine<S: Level, T: Lane>($a: Line<S, T>, $b: Line<S, T>) -> Line<S, T> {
                $combine
            }
        }
    )+};
}

monoids! {
    Sum: T::from(false), |a, b| a + b;
    Product: T::from(true), |a, b| a * b;
    Max: T::LOWEST, |a, b| a.max(b);
    Min: T::HIGHEST, |a, b| a.min(b);
}

/// What each element contributes to a fold. These are the ones worth fusing; the rest go through a tile.
pub trait Term {
    const PAIRED: bool;

    fn of<S: Level, T: Lane>(item: Item<S, T>) -> Line<S, T>;
}

macro_rules! terms {
    ($($(#[$doc:meta])* $Name:ident: |$x:ident $(, $y:ident)?| $term:expr;)+) => {$(
        $(#[$doc])*
        pub struct $Name;

        impl Term for $Name {
            const PAIRED: bool = !stringify!($($y)?).is_empty();

            #[inline(always)]
            fn of<S: Level, T: Lane>(item: Item<S, T>) -> Line<S, T> {
                let Item { x: $x, $(y: $y,)? .. } = item;
                $term
            }
        }
    )+};
}

terms! {
    Value: |x| x;
    Abs: |x| x.abs();
    Square: |x| x * x;
    /// Orders elements by magnitude. Integers are shifted down, so that the most negative comes out highest.
    Magnitude: |x| if T::DTYPE.is_float() { x.abs() } else { x.abs() + x.like(T::LOWEST) };
    Times: |x, y| x * y;
    Difference: |x, y| x - y;
    Distance: |x, y| (x - y).abs();
    SquaredDistance: |x, y| (x - y) * (x - y);
}
