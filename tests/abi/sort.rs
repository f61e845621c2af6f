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
fn many_short_tads_of_every_length() {
    cases_of([U8, F16, F32, I64], 1, |r, &dtype| {
        for len in 1..200 / dtype.size().max(2) + 32 {
            let (count, descending) = (r.range(32..=if len < 8 { 3000 } else { 130 }), r.one_in(2));
            let values = r.list(count * len, |r| dtype.decode(r.bits()));
            let x = r.output(dtype, &[count, len]).holding(values);
            let expected: Vec<Num> = x.tads(&[1]).into_iter().flat_map(|tad| sorted(tad, descending)).collect();
            ndx!(ndx_execSortTad(A(x), DIMS([1]), TAD(NO_TADS), descending)).unwrap();
            x.assert_is(expected);
        }
    });
}

/// The keys are `key(index, len)`, which is cut to the dtype's width.
fn check_keys(dtype: Dtype, len: usize, fence: Fence, mut key: impl FnMut(u64, u64) -> u64) {
    let values: Vec<Num> = (0..len as u64).map(|index| dtype.decode(key(index, len as u64))).collect();
    let x = Array::strided(dtype, &[len], &[1], fence).holding(values.iter().copied());
    ndx!(ndx_execSort(A(x), false)).unwrap();
    x.assert_is(sorted(values, false));
}

#[test]
fn every_length_up_to_two_networks_stays_inside_its_array() {
    cases_of(pairs([U32, U64], [Fence::Before, Fence::After]), 1, |r, &(dtype, fence)| {
        (0..600).for_each(|len| check_keys(dtype, len, fence, |_, _| r.bits()));
    });
}

#[test]
fn orders_that_give_poor_pivots() {
    let orders: [fn(u64, u64) -> u64; 8] = [
        |index, _| index,
        |index, len| len - index,
        |index, len| index.min(len - index),
        |index, len| index % (len / 9),
        |index, len| if index % (len / 9) == len / 18 { 0 } else { index },
        |index, _| [0, u64::MAX, 1, u64::MAX - 1][(index * index / 3 % 4) as usize],
        |index, _| u64::from(index % 100 == 0),
        |_, _| u64::MAX,
    ];
    cases_of(pairs([U8, U16, U32, U64], [300, 40_000]), 1, |_, &(dtype, len)| {
        orders.iter().for_each(|order| check_keys(dtype, len, Fence::After, order));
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
