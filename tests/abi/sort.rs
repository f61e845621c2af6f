//! Sorting, of whole arrays and of each TAD.

use crate::support::*;

pub fn sorted(mut values: Vec<Num>, descending: bool) -> Vec<Num> {
    values.sort_by(|a, b| {
        let order = if descending { b.partial_cmp(a) } else { a.partial_cmp(b) };
        order.unwrap_or_else(|| a.is_nan().cmp(&b.is_nan()))
    });
    values
}

pub fn check(r: &mut Random, dtype: Dtype, shape: &[usize]) {
    let value = |r: &mut Random| if r.one_in(2) { r.value(dtype) } else { dtype.decode(r.bits()) };
    let values = r.list(length(shape), |r| if dtype == Bool { r.tame(Bool) } else { value(r) });
    let (x, axes, descending) = (r.output(dtype, shape).holding(values), r.axes(shape.len()), r.one_in(2));
    let expected: Vec<Num> = x.tads(&axes).into_iter().flat_map(|tad| sorted(tad, descending)).collect();
    if axes.is_empty() {
        ndx!(ndx_execSort(A(x), descending)).unwrap();
    } else {
        let tads = r.tads(&x, &axes);
        ndx!(ndx_execSortTad(A(x), DIMS(axes), TAD(tads), descending)).unwrap();
    }
    x.by_tad(&axes).assert_explained(expected, |_| format!("along {axes:?}, descending: {descending}"));
}

#[test]
fn random_views_sort_in_logical_order_with_nan_last() {
    cases_of(DTYPES, 50, |r, &dtype| {
        let shape = r.shape();
        check(r, dtype, &shape);
    });
}

#[test]
fn large_arrays() {
    cases_of([F32, F64, I64], 1, |r, &dtype| {
        let shape = r.large_shape(dtype);
        check(r, dtype, &shape);
    });
}

#[test]
fn a_whole_f_order_matrix_sorts_in_logical_order() {
    let x = vector(F32, &[5, 3, 1, 4, 2, 0]).view(0, &[2, 3], &[1, 2]);
    ndx!(ndx_execSort(A(x), false)).unwrap();
    x.assert_is(0..6);
}

#[test]
fn zeros_and_nans_land_alike_at_every_thread_count() {
    let mut r = Random::new(0);
    let values = r.list(200_000, |r| if r.one_in(4) { F64.decode(r.bits() | 0x7ff8 << 48) } else { r.value(F64) });
    let x = Array::blank(F64, &[values.len()]);
    same_at_every_thread_count(&[&x], || {
        x.fill(values.iter().copied());
        ndx!(ndx_execSort(A(x), false))
    });
}

#[test]
fn bad_arguments_are_refused() {
    let x = array(I32, &[2, 2], &[4, 3, 2, 1]);
    refused(ndx!(ndx_execSort(null_mut(), x.info(), false)), BAD_INPUT, &["x"], &[]);
    refused(ndx!(ndx_execSort(A(x.view(0, &[2, 2], &[1, 1])), false)), BAD_OUTPUT, &["x"], &[]);
    refused(ndx!(ndx_execSortTad(A(x), DIMS([2]), TAD(NO_TADS), false)), BAD_DIMENSIONS, &["2"], &[]);
    let outside = Tads::new(I32, &[2], &[1], &[0, 3]);
    refused(ndx!(ndx_execSortTad(A(x), DIMS([1]), TAD(outside), false)), &[1, 5], &[], &[]);
    x.assert_is([4, 3, 2, 1]);
}
