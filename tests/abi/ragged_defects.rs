//! Inputs on which Caffe2 or TensorFlow crash or answer wrongly. AddPadding's are in `add_padding`.

use crate::padding::*;
use crate::segments::{Source::*, *};
use crate::support::*;

const INF: f64 = f64::INFINITY;
const NAN: f64 = f64::NAN;

fn random() -> Random {
    Random::new(0)
}

/// Reduces `values` as the one segment of each of the three kinds of ids or lengths.
fn assert_reduces(reducer: i32, x: Array, expected: impl Into<Expect> + Copy) {
    let (n, ids) = (x.len(), || Array::zeros(I32, &x.shape));
    for source in [Range(ids()), Sorted(ids()), Unsorted(ids(), 1), Lengths(vector(I32, &[n]))] {
        source.run(&mut random(), reducer, &x).unwrap().assert_explained([expected], |_| format!("{source:?}"));
    }
}

#[test]
fn range_ids_that_rise_and_fall_back_are_refused() {
    let z = Array::blank(F32, &[1]);
    refused(Range(ints(&[0, 1, 2, 3, 4, 0])).write(SUM, &iota(F32, &[6]), &z), BAD_INPUT, &["ids[5] = 0"], &[&z]);
    refused(Range(ints(&[0, -1])).write(SUM, &iota(F32, &[2]), &z), BAD_INPUT, &["ids[1] = -1"], &[&z]);
}

#[test]
fn a_gradient_checks_every_shape() {
    let (rows, segments, small) = (&iota(F32, &[3, 2]), &iota(F32, &[2, 2]), &iota(F32, &[1, 2]));
    let (ids, dx) = (&ints(&[0, 1, 1]), Array::blank(F32, &[3, 2]));
    for inputs in [[small, segments, segments, ids], [rows, small, segments, ids], [rows, segments, small, ids]] {
        refused(gradient(MAX, inputs, &dx), MISFIT, &[], &[&dx]);
    }
}

#[test]
fn logsumexp_of_infinity_is_infinity() {
    for reducer in [LOGSUMEXP, LOGMEANEXP] {
        assert_reduces(reducer, vector(F32, &[1.0, INF, INF]), INF);
        assert_reduces(reducer, vector(F32, &[INF, NAN]), NAN);
        assert_reduces(reducer, vector(F32, &[-INF, -INF]), -INF);
    }
}

#[test]
fn max_propagates_nan_from_any_row() {
    assert_reduces(MAX, vector(F32, &[NAN, 1.0]), NAN);
    assert_reduces(MAX, vector(F32, &[1.0, NAN]), NAN);
    assert_reduces(MAX, vector(F32, &[NAN]), NAN);
}

#[test]
fn an_infinity_alone_is_its_own_extreme_and_takes_the_gradient() {
    assert_reduces(MAX, vector(F32, &[-INF, -INF]), -INF);
    assert_reduces(MIN, vector(F16, &[INF]), INF);
    let (x, dx) = (vector(F32, &[-INF]), Array::blank(F32, &[1]));
    gradient(MAX, [&x, &x, &vector(F32, &[5]), &ints(&[0])], &dx).unwrap();
    dx.assert_is([5]);
    Unsorted(ints(&[1]), 2).run(&mut random(), MAX, &x).unwrap().assert_is([F32.lowest(), Real(-INF)]);
}

fn assert_lengths_refused(lengths: &[i32], width: i32, status: Statuses, named: &str) {
    let (x, lengths) = (iota(F32, &[6]), ints(lengths));
    let (z, z_lengths) = (Array::blank(F32, &[6 - 4 * width as usize]), Array::blank(I32, &[2]));
    refused(
        ndx!(ndx_removePadding(A(x), A(lengths), width, width, A(z), A(z_lengths))),
        status,
        &[named],
        &[&z, &z_lengths],
    );
    refused(gather(&mut random(), &x, &Some(lengths), (width, width)), status, &[named], &[]);
}

#[test]
fn lengths_short_of_the_row_count_are_refused() {
    assert_lengths_refused(&[2, 3], 1, BAD_TOTAL, "lengths");
}

#[test]
fn negative_padding_lengths_are_refused() {
    assert_lengths_refused(&[-1, 7], 1, BAD_INPUT, "lengths[0] = -1");
    refused(pad_empty(&mut random(), &iota(F32, &[6]), &ints(&[-1, 7])), BAD_INPUT, &["lengths[0] = -1"], &[]);
}

#[test]
fn lengths_shorter_than_the_padding_are_refused() {
    assert_lengths_refused(&[5, 1], 1, BAD_INPUT, "lengths[1] = 1");
    assert_lengths_refused(&[0, 6], 1, BAD_INPUT, "lengths[0] = 0");
}

#[test]
fn zero_widths_still_check_the_lengths() {
    assert_lengths_refused(&[2, 3], 0, BAD_TOTAL, "lengths");
    remove(&mut random(), &iota(F32, &[6]), &None, (0, 0)).unwrap()[1].assert_is([6]);
}

#[test]
fn gathering_no_padding_gives_rows_of_zeros() {
    for z in gather(&mut random(), &iota(F32, &[4, 3]), &Some(ints(&[4])), (0, 0)).unwrap() {
        assert_eq!((z.dtype, &z.shape[..]), (F32, &[3][..]));
        z.assert_is([0; 3]);
    }
}

#[test]
fn gathering_needs_no_lengths() {
    let sums = gather(&mut random(), &iota(F32, &[5]), &None, (2, 1)).unwrap();
    sums[0].assert_is([1]);
    sums[1].assert_is([4]);
}

#[test]
fn a_negative_segment_length_is_refused() {
    refused(Lengths(ints(&[-1, 3])).run(&mut random(), SUM, &iota(F32, &[3])), BAD_INPUT, &["lengths[0] = -1"], &[]);
}

#[test]
fn sparse_lengths_are_checked_without_indices() {
    let run = |lengths| Sparse { indices: ints(&[]), lengths, weights: None }.run(&mut random(), SUM, &iota(F32, &[3]));
    refused(run(ints(&[2, -1])), BAD_TOTAL, &["lengths"], &[]);
    run(ints(&[0, 0])).unwrap().assert_is([0, 0]);
}

#[test]
fn sparse_lengths_take_empty_rows() {
    let source = Sparse { indices: ints(&[0, 2]), lengths: ints(&[1, 1]), weights: None };
    assert_eq!(source.run(&mut random(), SUM, &iota(F32, &[3, 0])).unwrap().shape, [2, 0]);
}

#[test]
fn an_integer_mean_sums_wide() {
    assert_reduces(MEAN, vector(I8, &[100, 100]), 100);
    assert_reduces(MEAN, vector(I64, &[i64::MAX; 3]), i64::MAX);
    assert_reduces(MEAN, ints(&[-7, 2]), -2);
}

#[test]
fn an_integer_mean_divides_by_the_true_count() {
    each(pairs([I8, U8], [255, 256]), |&(dtype, n)| assert_reduces(MEAN, Array::full(dtype, &[n], 3), 3));
}

#[test]
fn half_floats_are_rounded_once() {
    assert_reduces(SUM, Array::full(F16, &[3000], 1), 3000);
    assert_reduces(MEAN, Array::full(F16, &[3000], 1), 1);
    assert_reduces(SUM, Array::full(Bf16, &[600], 1), 600);
}

#[test]
fn ids_of_empty_rows_are_checked() {
    refused(Unsorted(ints(&[0, 5]), 2).run(&mut random(), SUM, &iota(F32, &[2, 0])), BAD_INPUT, &["ids[1] = 5"], &[]);
}

#[test]
fn an_empty_axis_may_be_reflected_by_nothing() {
    assert_eq!(pad(&mut random(), &iota(F32, &[0, 3]), &[0, 0, 1, 1], REFLECT, None).unwrap().shape, [0, 5]);
}

#[test]
fn sizes_that_overflow_are_refused() {
    let x = iota(F32, &[2]);
    refused(pad(&mut random(), &x, &[i64::MAX; 2], CONSTANT, Some(scalar(F32, 0))), TOO_LARGE, &[], &[]);
    refused(pad_empty(&mut random(), &x, &ints(&[i32::MAX, i32::MAX, 4])), TOO_LARGE, &["lengths"], &[]);
    refused(pad_empty(&mut random(), &x, &vector(I64, &[i64::MAX, i64::MAX, 4])), TOO_LARGE, &["lengths"], &[]);
}
