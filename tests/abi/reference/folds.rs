//! Sums, products and extremes of one run of values.

use crate::support::*;

/// How many roundings an accurate sum of any length may lose, relative to the sum of magnitudes.
pub const SUM_ROUNDINGS: f64 = 64.0;

/// A compensated sum, good to about one rounding of f64.
pub fn total(terms: impl IntoIterator<Item = f64>) -> f64 {
    let (mut sum, mut lost) = (0.0, 0.0);
    for term in terms {
        let next: f64 = sum + term;
        let taken = next - sum;
        lost += (sum - (next - taken)) + (term - taken);
        sum = next;
    }
    if sum.is_finite() { sum + lost } else { sum }
}

/// The sum of `terms` over `divisor`, as arithmetic of precision `epsilon` may give it.
pub fn scaled_sum(terms: impl Iterator<Item = f64> + Clone, divisor: f64, epsilon: f64) -> Expect {
    let magnitude: f64 = terms.clone().map(f64::abs).sum();
    Expect::Within(total(terms) / divisor, SUM_ROUNDINGS * epsilon * magnitude / divisor.abs())
}

pub fn sum(dtype: Dtype, values: &[Num]) -> Expect {
    if dtype.is_float() {
        return scaled_sum(values.iter().map(|v| v.real()), 1.0, dtype.epsilon());
    }
    Int(values.iter().map(|v| v.int()).sum()).into()
}

pub fn product(dtype: Dtype, values: &[Num]) -> Expect {
    if dtype.is_float() {
        let product: f64 = values.iter().map(|v| v.real()).product();
        let inexact = values.iter().filter(|v| v.abs() != Int(1)).count();
        return Expect::Within(product, inexact as f64 * dtype.epsilon() * product.abs());
    }
    Int(values.iter().fold(1, |product: i128, v| product.wrapping_mul(v.int()))).into()
}

/// The index of the first NaN, or else of the first highest or lowest value.
pub fn extreme_index(values: &[Num], highest: bool) -> Option<usize> {
    let beats = |a: Num, b: Num| if highest { a > b } else { a < b };
    let best = || (0..values.len()).reduce(|best, i| if beats(values[i], values[best]) { i } else { best });
    values.iter().position(|v| v.is_nan()).or_else(best)
}

/// The highest or lowest value, or the identity if there is none.
pub fn extreme(dtype: Dtype, values: &[Num], highest: bool) -> Num {
    let identity = dtype.cast(if highest { f64::NEG_INFINITY } else { f64::INFINITY });
    let identity = if dtype == Bool { (!highest).into() } else { identity };
    extreme_index(values, highest).map_or(identity, |i| values[i])
}
