//! Reductions on the inputs where a plain loop goes wrong.

use crate::reductions::Reduce;
use crate::reference::folds::total;
use crate::support::{Family::*, *};

/// Shapes and axes that reach each strategy: along and across narrow and wide rows, and whole arrays.
const LAYOUTS: [([usize; 2], i32); 6] =
    [([70_001, 1], 0), ([70_001, 3], 0), ([3, 70_001], 1), ([3000, 101], 0), ([3000, 101], 1), ([20_000, 7], 1)];

#[test]
fn two_to_the_26_ones_sum_exactly() {
    let (ones, sum) = (Array::full(F32, &[1 << 25, 2], 1), Reduce::plain(ReduceSame, "Sum"));
    sum.run(&ones, &[0], F32).assert_is([1 << 25; 2]);
    sum.run(&ones, WHOLE, F32).assert_is([1 << 26]);
    sum.run(&ones.view(0, &[2, 1 << 25], &[1 << 25, 1]), &[1], F32).assert_is([1 << 25; 2]);
    sum.run(&ones.view(0, &[1 << 25], &[2]), WHOLE, F32).assert_is([1 << 25]);
}

#[test]
fn sums_of_a_tenth_do_not_drift() {
    each(pairs([F32, F64], LAYOUTS), |&(dtype, (shape, axis))| {
        let z = Reduce::plain(ReduceSame, "Sum").run(&Array::full(dtype, &shape, 0.1), &[axis], dtype);
        let sum = dtype.cast(0.1).real() * shape[axis as usize] as f64;
        z.assert_is(vec![Expect::Within(sum, 64.0 * dtype.epsilon() * sum); z.len()]);
    });
}

#[test]
fn narrow_dtypes_accumulate_wide() {
    let mean = Reduce::plain(ReduceFloat, "Mean");
    each(pairs([F16, Bf16], LAYOUTS), |&(dtype, (shape, axis))| {
        let z = mean.run(&Array::full(dtype, &shape, 1), &[axis], dtype);
        z.assert_is(vec![1; z.len()]);
    });
    mean.run(&vector(I8, &[100, 100]), WHOLE, F32).assert_is([100]);
    mean.run(&Array::full(I8, &[2, 3], 100), &[0], F32).assert_is([100; 3]);
    mean.run(&Array::full(I64, &[4], i64::MAX), WHOLE, F64).assert_is([i64::MAX]);
    Reduce::plain(ReduceSame, "Sum").run(&Array::full(F16, &[4096], 1), WHOLE, F16).assert_is([4096]);
    Reduce::plain(ReduceSame, "Sum").run(&Array::full(Bool, &[512], 1), WHOLE, Bool).assert_is([true]);
    Reduce::plain(ReduceLong, "CountZero").run(&Array::zeros(I8, &[70_000, 2]), &[0], I64).assert_is([70_000; 2]);
}

#[test]
fn norm2_survives_squares_that_overflow_or_vanish() {
    let scales = [(F32, 1e20), (F32, 1e-25), (F64, 1e200), (F64, 1e-200)];
    each(pairs(scales, LAYOUTS), |&((dtype, scale), (shape, axis))| {
        let x = Array::zeros(dtype, &shape);
        let (along, across) = (x.strides[axis as usize], x.strides[1 - axis as usize]);
        for tad in 0..shape[1 - axis as usize] as i64 {
            x.set(tad * across, 3.0 * scale);
            x.set(tad * across + along * (shape[axis as usize] as i64 - 1), -4.0 * scale);
        }
        let z = Reduce::plain(ReduceFloat, "Norm2").run(&x, &[axis], dtype);
        z.assert_is(vec![Expect::Within(5.0 * scale, 20.0 * dtype.epsilon() * scale); z.len()]);
    });
}

#[test]
fn squares_survive_any_number_of_repeats() {
    each(pairs([5e11, 1e25], [1 << 40, 1 << 60]), |&(value, times)| {
        let (x, value) = (vector(F32, &[value, -value]).broadcast(&[times, 2]), F32.cast(value).real());
        let near = |want: f64| [Expect::Within(want, 4.0 * F32.epsilon() * want)];
        let norm = value * (2.0 * times as f64).sqrt();
        Reduce::plain(ReduceFloat, "Norm2").run(&x, WHOLE, F32).assert_is(near(norm));
        Reduce::plain(SummaryStats, "SummaryStatsStandardDeviation").run(&x, WHOLE, F32).assert_is(near(value));
    });
}

#[test]
fn variance_survives_a_large_mean() {
    cases_of(pairs([(F32, 1e6), (F64, 1e12), (I32, 2e9)], LAYOUTS), 1, |r, &((dtype, mean), (shape, axis))| {
        let x = array(dtype, &shape, &r.list(length(&shape), |r| mean + r.signed(8) as f64));
        let expected = x.tads(&[axis]).into_iter().map(|tad| {
            let (n, shifted) = (tad.len() as f64, || tad.iter().map(|v| v.real() - mean));
            let variance = (total(shifted().map(|v| v * v)) - total(shifted()).powi(2) / n) / (n - 1.0);
            Expect::Within(variance, 1e-4 * variance)
        });
        Reduce::plain(SummaryStats, "SummaryStatsVariance").run(&x, &[axis], dtype.real_type()).assert_is(expected);
    });
}

#[test]
fn constant_data_has_no_variance() {
    each(pairs(FLOATS, LAYOUTS), |&(dtype, (shape, axis))| {
        let x = Array::full(dtype, &shape, 1234.567);
        let z = Reduce::plain(SummaryStats, "SummaryStatsVariance").run(&x, &[axis], dtype);
        z.assert_is(vec![0; z.len()]);
    });
}

#[test]
fn a_half_deviation_outlasts_its_variance() {
    let deviation = Reduce { corrected: false, ..Reduce::plain(SummaryStats, "SummaryStatsStandardDeviation") };
    deviation.run(&vector(F16, &[-1000, 1000]), WHOLE, F16).assert_is([1000]);
}

/// Ones with `value` at two places of each TAD, and the first place in each.
fn marked_twice(r: &mut Random, dtype: Dtype, (shape, axis): ([usize; 2], i32), value: f64) -> (Array, Vec<usize>) {
    let (x, axis) = (Array::full(dtype, &shape, 1), axis as usize);
    let mark = |tad: usize| {
        let places = [r.below(shape[axis]), r.below(shape[axis])];
        places.iter().for_each(|&i| x.set(tad as i64 * x.strides[1 - axis] + i as i64 * x.strides[axis], value));
        places[0].min(places[1])
    };
    let firsts = (0..shape[1 - axis]).map(mark).collect();
    (x, firsts)
}

#[test]
fn nan_propagates_from_any_position() {
    cases_of(pairs(FLOATS, LAYOUTS), 1, |r, &(dtype, layout)| {
        let (x, firsts) = marked_twice(r, dtype, layout, f64::NAN);
        for name in ["Sum", "Max", "Min", "AMax", "AMin"] {
            Reduce::plain(ReduceSame, name).run(&x, &[layout.1], dtype).assert_is(vec![f64::NAN; firsts.len()]);
        }
        Reduce::plain(ReduceFloat, "NormMax").run(&x, &[layout.1], dtype).assert_is(vec![f64::NAN; firsts.len()]);
        for name in ["IndexMax", "IndexMin", "IndexAbsoluteMax", "IndexAbsoluteMin"] {
            Reduce::plain(IndexReduce, name).run(&x, &[layout.1], I64).assert_is(firsts.iter().copied());
        }
    });
}

#[test]
fn ties_give_the_first_index_at_every_thread_count() {
    cases_of(pairs([F16, F32, F64, U8, I64], LAYOUTS), 1, |r, &(dtype, layout)| {
        let (name, value) = r.pick(&[("IndexMax", 2.0), ("IndexMin", 0.0)]);
        let ((x, firsts), reduce) = (marked_twice(r, dtype, layout, value), Reduce::plain(IndexReduce, name));
        let z = Array::blank(I64, &[firsts.len()]);
        same_at_every_thread_count(&[&z], || reduce.along(&x, &z, &[layout.1], NO_TADS));
        z.assert_is(firsts);
    });
}

#[test]
fn extremes_start_from_no_value_of_their_own() {
    each(DTYPES, |&dtype| {
        let least = if dtype.is_float() { Real(f64::NEG_INFINITY) } else { dtype.lowest() };
        Reduce::plain(ReduceSame, "Max").run(&vector(dtype, &[least; 2]), WHOLE, dtype).assert_is([least]);
        Reduce::plain(IndexReduce, "IndexMax").run(&vector(dtype, &[least; 2]), WHOLE, I64).assert_is([0]);
        Reduce::plain(IndexReduce, "IndexMax").run(&vector(dtype, &[0, 1]), WHOLE, I64).assert_is([1]);
    });
    Reduce::plain(IndexReduce, "IndexMax").run(&vector(F32, &[-0.0, 0.0]), WHOLE, I64).assert_is([0]);
}

#[test]
fn indices_are_logical_whatever_the_memory_order() {
    let x = vector(F32, &[1, 9, 9, 4, 2, 5]).view(0, &[2, 3], &[1, 2]);
    Reduce::plain(IndexReduce, "IndexMax").run(&x, WHOLE, I64).assert_is([1]);
    Reduce::plain(IndexReduce, "IndexMax").run(&x.view(5, &[6], &[-1]), WHOLE, I32).assert_is([3]);
}
