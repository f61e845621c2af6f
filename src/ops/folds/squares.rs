//! Folds over sums of squares, which must neither overflow nor vanish while the result itself is in range.
//!
//! A block is first summed as it is. If that sum is out of a safe range, which is rare, the block is summed again
//! with its terms scaled by a power of two, and the state remembers the scale (after Blue, ACM TOMS 4, 1978).

use std::marker::PhantomData;

use super::{OfOnes, Sum, Term, Value};
use crate::kernels::Params;
use crate::kernels::fold::{Fold, Item, Run};
use crate::kernels::line::Line;
use crate::kernels::number::Real;
use crate::kernels::simd::Level;

/// `2^exponent`, with the exponent chosen by the width of `T`.
#[inline(always)]
fn power<S: Level, T: Real>(like: Line<S, T>, single: i64, double: i64) -> Line<S, T> {
    like.like(T::from_f64(f64::from_bits(((1023 + T::by_width(single, double)) << 52) as u64)))
}

/// The sum of the squares of terms that were each multiplied by `scale`.
#[derive(Clone, Copy)]
struct Squares<S: Level, T> {
    scale: Line<S, T>,
    sum: Line<S, T>,
}

impl<S: Level, T: Real> Squares<S, T> {
    /// The scale that suits terms whose plain sum of squares this is. It leaves room for 2^40 such sums.
    #[inline(always)]
    fn scale_for(sum: Line<S, T>) -> Line<S, T> {
        let unless_tiny = power(sum, 80, 900).below(sum).select(power(sum, -88, -600), power(sum, 0, 0));
        sum.below(power(sum, -90, -900)).select(power(sum, 88, 600), unless_tiny)
    }

    /// Starts from the plain sum, and sums again if that is out of range.
    #[inline(always)]
    fn checked(run: &impl Run<S, T>, plain: Line<S, T>, term: impl Fn(Item<S, T>) -> Line<S, T>) -> Self {
        let scale = Self::scale_for(plain);
        if !run.any(!scale.equals(power(scale, 0, 0))) {
            return Self { scale, sum: plain };
        }
        let [sum] = run.reduce::<Sum, T, 1>(
            #[inline(always)]
            |item| [square(term(item) * scale)],
        );
        Self { scale, sum }
    }

    /// `scale / self.scale`, for a `scale` that is no larger, without dividing.
    #[inline(always)]
    fn ratio_to(self, scale: Line<S, T>) -> Line<S, T> {
        let one = power(scale, 0, 0);
        scale.equals(self.scale).select(one, !(scale * self.scale).equals(one) & power(scale, -88, -600))
    }

    #[inline(always)]
    fn merge(self, other: Self) -> Self {
        let scale = self.scale.below(other.scale).select(self.scale, other.scale);
        let (ours, theirs) = (self.ratio_to(scale), other.ratio_to(scale));
        Self { scale, sum: self.sum * ours * ours + other.sum * theirs * theirs }
    }
}

#[inline(always)]
fn square<S: Level, T: Real>(x: Line<S, T>) -> Line<S, T> {
    x * x
}

/// The scale and the sum of squared terms.
pub struct Norm<E>(PhantomData<E>);

impl<E: Term, T: Real> Fold<T, 2> for Norm<E> {
    const PAIRED: bool = E::PAIRED;
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 2] {
        let [plain] = run.reduce::<Sum, T, 1>(
            #[inline(always)]
            |item| [square(E::of(item))],
        );
        let Squares { scale, sum } = Squares::checked(
            run,
            plain,
            #[inline(always)]
            |item| E::of(item),
        );
        [scale, sum]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 2], b: [Line<S, T>; 2], _: Line<S, T::Int>) -> [Line<S, T>; 2] {
        let Squares { scale, sum } = Squares { scale: a[0], sum: a[1] }.merge(Squares { scale: b[0], sum: b[1] });
        [scale, sum]
    }
}

impl OfOnes<f64, 2> for Norm<Value> {
    #[inline(always)]
    fn state(ones: i32, _: i32, _: &Params) -> [f64; 2] {
        [1.0, ones.into()]
    }
}

/// The scale and squares of x, those of y, and the dot product under both scales.
pub struct Cosine;

impl<T: Real> Fold<T, 5> for Cosine {
    const PAIRED: bool = true;
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 5] {
        let [mut xx, mut yy, mut xy] = run.reduce::<Sum, T, 3>(
            #[inline(always)]
            |Item { x, y, .. }| [x * x, y * y, x * y],
        );
        let (x_scale, y_scale, one) = (Squares::scale_for(xx), Squares::scale_for(yy), power(xx, 0, 0));
        if run.any(!(x_scale.equals(one) & y_scale.equals(one))) {
            [xx, yy, xy] = run.reduce::<Sum, T, 3>(
                #[inline(always)]
                |item| {
                    let (x, y) = (item.x * x_scale, item.y * y_scale);
                    [x * x, y * y, x * y]
                },
            );
        }
        [x_scale, xx, y_scale, yy, xy]
    }

    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 5], b: [Line<S, T>; 5], _: Line<S, T::Int>) -> [Line<S, T>; 5] {
        let (ax, ay) = (Squares { scale: a[0], sum: a[1] }, Squares { scale: a[2], sum: a[3] });
        let (bx, by) = (Squares { scale: b[0], sum: b[1] }, Squares { scale: b[2], sum: b[3] });
        let (x, y) = (ax.merge(bx), ay.merge(by));
        let xy =
            a[4] * ax.ratio_to(x.scale) * ay.ratio_to(y.scale) + b[4] * bx.ratio_to(x.scale) * by.ratio_to(y.scale);
        [x.scale, x.sum, y.scale, y.sum, xy]
    }
}

/// The scale and the squared deviations from the mean, then the mean as a pivot and a small offset, and the count.
/// Splitting the mean keeps its low bits when it is far larger than the spread.
pub struct Variance;

impl<T: Real> Fold<T, 5> for Variance {
    const PASSES: usize = 2;

    /// Two passes, the second of which also corrects the first one's rounding.
    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, _: &Params) -> [Line<S, T>; 5] {
        // Measuring from the first element makes the pivot of a constant run exact. Sharing first cannot overflow.
        let (head, count) = (run.head(), run.count());
        let share = head.like(T::from_f64(1.0 / run.len() as i64 as f64));
        let pivot = head
            + run.reduce::<Sum, T, 1>(
                #[inline(always)]
                |item| [item.x * share - head * share],
            )[0];
        let [excess, plain] = run.reduce::<Sum, T, 2>(
            #[inline(always)]
            |item| [item.x - pivot, square(item.x - pivot)],
        );
        let Squares { scale, sum } = Squares::checked(
            run,
            plain,
            #[inline(always)]
            |item| item.x - pivot,
        );
        let offset = excess * share;
        [scale, sum - (excess * scale) * (offset * scale), pivot, offset, count]
    }

    /// The update of Chan, Golub and LeVeque.
    #[inline(always)]
    fn merge<S: Level>(a: [Line<S, T>; 5], b: [Line<S, T>; 5], _: Line<S, T::Int>) -> [Line<S, T>; 5] {
        let (gap, count) = ((b[2] - a[2]) + (b[3] - a[3]), a[4] + b[4]);
        let (share, scale) = (b[4] / count, Squares::scale_for(square(gap)));
        let between = Squares { scale, sum: square(gap * scale) * (a[4] * share) };
        let Squares { scale, sum } =
            Squares { scale: a[0], sum: a[1] }.merge(Squares { scale: b[0], sum: b[1] }).merge(between);
        [scale, sum, a[2], a[3] + gap * share, count]
    }
}

impl OfOnes<f64, 5> for Variance {
    #[inline(always)]
    fn state(ones: i32, zeros: i32, _: &Params) -> [f64; 5] {
        let (mean, count) = (f64::from(ones) / f64::from(ones + zeros), f64::from(ones + zeros));
        [1.0, mean * f64::from(zeros), mean, 0.0, count]
    }
}
