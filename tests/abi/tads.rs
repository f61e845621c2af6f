//! TAD shape infos and offsets, and the shapes of reductions.

use crate::support::*;
use crate::vectors::{load, words};

/// What a shape info means: the stride of a unit axis is arbitrary.
fn meaning(info: &[i64]) -> (Dtype, Vec<(usize, i64)>) {
    let (dtype, shape, strides) = parse_shape_info(info);
    (dtype, shape.into_iter().zip(strides).map(|(n, s)| (n, if n == 1 { 0 } else { s })).collect())
}

#[test]
fn recorded_tads() {
    each(load("libnd4j-tad"), |case| {
        let (dtype, shape, strides) = parse_shape_info(&words(&case.0["shapeInfo"]));
        let mut x = Array::strided(dtype, &shape, &strides, Fence::After);
        x.words = words(&case.0["shapeInfo"]);
        let axes: Vec<i32> = words(&case.0["dimensions"]).iter().map(|&axis| axis as i32).collect();
        let tads = Tads::of(&x, &axes).unwrap();
        assert_eq!(meaning(&tads.words), meaning(&words(&case.0["tadShapeInfo"])));
        tads.starts.assert_is(words(&case.0["tadOffsets"]));
    });
}

#[test]
fn tads_of_random_views() {
    cases_of(DTYPES, 40, |r, &dtype| {
        let shape = r.nonempty_shape();
        let (x, axes) = (r.input(dtype, &shape), r.axes(shape.len()));
        let (kept, spanned) = split_axes(x.rank(), &axes);
        let tads = Tads::of(&x, &axes).unwrap();
        let tad = shape_info(dtype, &select(&shape, &spanned), &select(&x.strides, &spanned));
        assert_eq!(meaning(&tads.words), meaning(&tad), "{x:?} along {axes:?}");
        tads.starts.assert_is(offsets(&select(&shape, &kept), &select(&x.strides, &kept)));
    });
}

#[test]
fn result_shapes_drop_or_keep_the_reduced_axes() {
    cases_of(DTYPES, 20, |r, &dtype| {
        let shape = r.shape();
        let (x, axes) = (r.output(F32, &shape), r.axes(shape.len()));
        let result = |keep| query(|z| ndx!(ndx_reduceShape(x.info(), DIMS(axes), keep, dtype as i32, z))).unwrap();
        let mut with_ones = shape.clone();
        split_axes(x.rank(), &axes).1.into_iter().for_each(|axis| with_ones[axis] = 1);
        assert_eq!(result(false), (dtype, x.split_shape(&axes).0));
        assert_eq!(result(true), (dtype, with_ones));
    });
}

#[test]
fn bad_axes_and_null_pointers_are_refused() {
    let (x, out) = (iota(F32, &[2, 3]), Array::blank(I64, &[68]));
    let words = out.data().cast();
    each([2, -3, i32::MIN], |&axis| {
        let check = |outcome| refused(outcome, BAD_DIMENSIONS, &[&axis.to_string()], &[&out]);
        check(ndx!(ndx_tadCount(x.info(), DIMS([0, axis]), words)));
        check(ndx!(ndx_tadPack(x.info(), DIMS([axis]), words, words.wrapping_add(8))));
        check(ndx!(ndx_reduceShape(x.info(), DIMS([axis]), false, 1, words)));
    });
    refused(ndx!(ndx_tadCount(null(), DIMS([0]), words)), BAD_INPUT, &[], &[&out]);
    refused(ndx!(ndx_tadCount(x.info(), DIMS([0]), null_mut())), BAD_INPUT, &["count"], &[]);
    refused(ndx!(ndx_tadPack(x.info(), DIMS([0]), words, null_mut())), BAD_INPUT, &["tadOffsets"], &[&out]);
    refused(ndx!(ndx_tadPack(x.info(), DIMS([0]), null_mut(), words)), BAD_INPUT, &["tadShapeInfo"], &[&out]);
    refused(ndx!(ndx_reduceShape(x.info(), DIMS([0]), false, 99, words)), BAD_ARGUMENTS, &["99"], &[&out]);
}
