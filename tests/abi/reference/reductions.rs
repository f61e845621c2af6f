//! Every reduction of the executioner, on one TAD.

use super::condition::condition;
use super::folds::*;
use super::predicates::reduce_bool;
use crate::catalog::Op;
use crate::support::*;

/// An op with all that its answer depends on, the data aside.
#[derive(Debug)]
pub struct Reduction {
    pub op: Op,
    pub x: Dtype,
    pub z: Dtype,
    pub params: Vec<Num>,
    pub corrected: bool,
}

impl Reduction {
    fn epsilon(&self) -> f64 {
        self.x.epsilon().max(self.z.epsilon())
    }

    /// `value`, give or take the error of a sum whose terms add up to `scale`.
    fn near(&self, value: f64, scale: f64) -> Expect {
        Expect::Within(value, SUM_ROUNDINGS * self.epsilon() * scale.abs())
    }

    pub fn of(&self, values: &[Num]) -> Expect {
        let (name, x, e) = (self.op.name, self.x, &self.params);
        let magnitudes = || values.iter().map(|v| v.abs()).collect::<Vec<_>>();
        let matches = |v: &Num| condition(x, *v, e[0], e[1], e[2]);
        let index = |found: Option<usize>| found.map_or(-1, |i| i as i64).into();
        match name {
            _ if self.op.family == Family::ReduceBool => reduce_bool(name, values).into(),
            "Sum" => sum(x, values),
            "ASum" => sum(x, &magnitudes()),
            "Prod" => product(x, values),
            "Max" | "Min" => extreme(x, values, name == "Max").into(),
            "AMax" | "NormMax" if values.is_empty() => 0.into(),
            "AMax" | "NormMax" | "AMin" => extreme(x, &magnitudes(), name != "AMin").into(),
            "CountNonZero" => values.iter().filter(|v| v.is_true()).count().into(),
            "CountZero" => values.iter().filter(|v| !v.is_true()).count().into(),
            "MatchCondition" => values.iter().filter(|v| matches(v)).count().into(),
            "IndexMax" | "IndexMin" => index(extreme_index(values, name == "IndexMax")),
            "IndexAbsoluteMax" | "IndexAbsoluteMin" => index(extreme_index(&magnitudes(), name.ends_with("Max"))),
            "FirstIndex" => index(values.iter().position(matches)),
            "LastIndex" => index(values.iter().rposition(matches)),
            _ => self.of_reals(&values.iter().map(|v| v.real()).collect::<Vec<_>>()),
        }
    }

    fn of_reals(&self, values: &[f64]) -> Expect {
        let (n, all) = (values.len() as f64, || values.iter().copied());
        let sum_of = |term: fn(f64) -> f64, divisor| scaled_sum(all().map(term), divisor, self.epsilon());
        let relative = |value| self.near(value, value);
        let x_ln_x: fn(f64) -> f64 = |v| if v == 0.0 { 0.0 } else { v * v.ln() };
        match self.op.name {
            "Mean" => sum_of(|v| v, n),
            "AMean" => sum_of(f64::abs, n.max(1.0)),
            "Norm1" => sum_of(f64::abs, 1.0),
            "SquaredNorm" => sum_of(|v| v * v, 1.0),
            "Norm2" | "NormFrobenius" => relative(total(all().map(|v| v * v)).sqrt()),
            "NormP" => {
                let p = self.params[0].real();
                let norm = total(all().map(|v| v.abs().powf(p))).powf(1.0 / p);
                self.near(norm, norm * (1.0 + norm.max(1.0).ln()))
            }
            "Entropy" => sum_of(x_ln_x, -1.0),
            "ShannonEntropy" => sum_of(x_ln_x, -std::f64::consts::LN_2),
            "LogEntropy" => {
                let log = (-total(all().map(x_ln_x))).ln();
                self.near(log, 1.0 + log.abs())
            }
            "SummaryStatsVariance" | "SummaryStatsStandardDeviation" => {
                let mean = total(all()) / n;
                let freedom = (n - f64::from(self.corrected)).max(0.0);
                let variance = total(all().map(|v| (v - mean).powi(2))) / freedom;
                let (deviation, scale) = (variance.sqrt(), variance.sqrt() + mean.abs());
                match self.op.name {
                    "SummaryStatsVariance" => self.near(variance, deviation * scale),
                    _ => self.near(deviation, scale),
                }
            }
            name => panic!("{name} has no reference"),
        }
    }

    pub fn of_pair(&self, x: &[Num], y: &[Num]) -> Expect {
        let pairs = || x.iter().zip(y).map(|(a, b)| (a.real(), b.real()));
        let sum_of = |term: fn(f64, f64) -> f64| total(pairs().map(|(a, b)| term(a, b)));
        let relative = |value| self.near(value, value);
        let cosine = || sum_of(|a, b| a * b) / (sum_of(|a, _| a * a).sqrt() * sum_of(|_, b| b * b).sqrt());
        match self.op.name {
            "ManhattanDistance" => relative(sum_of(|a, b| (a - b).abs())),
            "EuclideanDistance" => relative(sum_of(|a, b| (a - b).powi(2)).sqrt()),
            "Dot" => scaled_sum(pairs().map(|(a, b)| a * b), 1.0, self.epsilon()),
            "CosineSimilarity" => self.near(cosine(), 1.0),
            "CosineDistance" => self.near(1.0 - cosine(), 1.0),
            "JaccardDistance" if pairs().any(|(a, b)| a.is_nan() || b.is_nan()) => f64::NAN.into(),
            "JaccardDistance" => self.near(1.0 - sum_of(f64::min) / sum_of(f64::max), 1.0),
            "SimpleHammingDistance" => relative(pairs().filter(|(a, b)| a != b).count() as f64 / x.len() as f64),
            "EqualsWithEps" => {
                let eps = self.params.get(2).map_or(0.0, |eps| eps.real().abs());
                let close = |(a, b): (f64, f64)| a == b || (a - b).abs() <= eps * a.abs().max(b.abs()).max(1.0);
                pairs().filter(|&pair| !close(pair)).count().into()
            }
            name => panic!("{name} has no reference"),
        }
    }
}
