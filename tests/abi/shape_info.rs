//! Building, reading and refusing shape infos.

use crate::support::*;
use ndexec::NdxShape;
use proptest::prelude::*;
use proptest::test_runner::TestRunner;

/// Reads a shape info that ends at an inaccessible page.
fn read(words: &[i64]) -> Outcome<NdxShape> {
    let fenced = vector(I64, words);
    // SAFETY: the struct is made of integers.
    let mut shape: NdxShape = unsafe { std::mem::zeroed() };
    ndx!(ndx_shapeInfoRead(fenced.data().cast(), &mut shape)).map(|()| shape)
}

fn build(dtype: Dtype, extents: &[i64], strides: *const i64) -> Vec<i64> {
    let (rank, words) = (extents.len(), Array::blank(I64, &[2 * extents.len() + 4]));
    ndx!(ndx_shapeInfoBuild(dtype as i32, rank as i32, extents.as_ptr(), strides, words.data().cast())).unwrap();
    words.bits().into_iter().map(|word| word as i64).collect()
}

#[test]
fn built_words_are_libnd4js() {
    assert_eq!(build(F32, &[2, 3], null()), [2, 2, 3, 3, 1, 8192, 1, 99]);
    assert_eq!(build(F32, &[2, 3], [1, 2].as_ptr()), [2, 2, 3, 1, 2, 8192, 1, 102]);
    assert_eq!(build(F64, &[], null()), [0, 16384, 1, 99]);
    assert_eq!(build(F32, &[2, 0], null())[5], 8200);
    let extras = [4096, 2048, 8192, 16384, 32768, 65536, 131072, 262144, 8421376, 8454144, 8519680, 8650752, 524288];
    assert_eq!(DTYPES.map(|dtype| build(dtype, &[3], null())[3]), extras);
}

#[test]
fn what_is_built_reads_back() {
    let axes = prop::collection::vec((1..=3i64, -1000..=1000i64), 0..=32);
    let arrays = (prop::sample::select(DTYPES.to_vec()), axes);
    let round_trip = |(dtype, axes): (Dtype, Vec<(i64, i64)>)| {
        let (extents, strides): (Vec<i64>, Vec<i64>) = axes.into_iter().unzip();
        let (shape, rank) = (read(&build(dtype, &extents, strides.as_ptr())).unwrap(), extents.len());
        prop_assert_eq!((shape.dtype, shape.rank as usize), (dtype as i32, rank));
        prop_assert_eq!(shape.length, extents.iter().product::<i64>());
        prop_assert_eq!(&shape.extents[..rank], &extents[..]);
        prop_assert!((0..rank).all(|axis| extents[axis] == 1 || shape.strides[axis] == strides[axis]));
        Ok(())
    };
    TestRunner::deterministic().run(&arrays, round_trip).unwrap();
}

#[test]
fn words_that_do_not_address_are_ignored() {
    cases_of(DTYPES, 20, |r, &dtype| {
        let extents = r.shape();
        let x = r.output(dtype, &extents);
        let shape = read(&x.words).unwrap();
        assert_eq!((shape.dtype, shape.rank as usize), (dtype as i32, x.rank()));
        assert_eq!(shape.length as usize, x.len());
    });
}

#[test]
fn rank_zero_has_two_layouts_and_may_be_empty() {
    each(pairs(DTYPES, [(0, 1), (EMPTY_BIT, 0)]), |&(dtype, (flag, length))| {
        let extras = dtype.extras() | flag;
        for words in [&[0, extras, 1, 99][..], &[0, 0, 1, extras, 1, 99]] {
            let shape = read(words).unwrap();
            assert_eq!((shape.dtype, shape.length), (dtype as i32, length));
        }
    });
}

#[test]
fn corrupt_shape_infos_are_refused() {
    let (x, z) = (iota(F32, &[4]), Array::blank(Bool, &[]));
    let corrupt: [(&[i64], Statuses, &[&str]); 11] = [
        (&[33], BAD_RANK, &["33"]),
        (&[-1], BAD_RANK, &["-1"]),
        (&[1 << 32 | 1], BAD_RANK, &["4294967297"]),
        (&[1, -4, 1, 8192, 1, 99], BAD_SHAPE, &["-4"]),
        (&[1, 4, 1, 0, 1, 99], BAD_SHAPE, &[]),
        (&[1, 4, 1, 8192 | 16384, 1, 99], BAD_SHAPE, &[]),
        (&[1, 4, 1, 1 << 20, 1, 99], BAD_SHAPE, &[]),
        (&[2, 1 << 40, 1 << 40, 0, 0, 8192, 1, 99], BAD_SHAPE, &[]),
        (&[1, 4, i64::MAX / 2, 8192, 1, 99], BAD_SHAPE, &[]),
        (&[1, 2, i64::MIN, 8192, 1, 99], BAD_SHAPE, &[]),
        (&[1, 2, 1 << 62, 8192, 1, 99], BAD_SHAPE, &[]),
    ];
    each(corrupt, |&(words, status, named)| {
        refused(read(words), status, named, &[]);
        let fenced = vector(I64, words);
        let outcome = ndx!(ndx_execReduceBoolScalar(0, x.data(), fenced.data().cast(), null(), A(z)));
        refused(outcome, status, named, &[&z]);
    });
}

#[test]
fn bad_builds_and_reads_are_refused() {
    let words = Array::blank(I64, &[70]);
    let build = |dtype, rank, extents| ndx!(ndx_shapeInfoBuild(dtype, rank, extents, null(), words.data().cast()));
    refused(build(99, 1, [2].as_ptr()), BAD_ARGUMENTS, &["dtype", "99"], &[&words]);
    refused(build(5, 33, [1; 33].as_ptr()), BAD_RANK, &["33"], &[&words]);
    refused(build(5, -1, [1].as_ptr()), BAD_RANK, &["-1"], &[&words]);
    refused(build(5, 1, [-7].as_ptr()), BAD_SHAPE, &["-7"], &[&words]);
    refused(build(5, 2, [1 << 40; 2].as_ptr()), BAD_SHAPE, &[], &[&words]);
    refused(build(5, 1, null()), BAD_INPUT, &["extents"], &[&words]);
    refused(ndx!(ndx_shapeInfoBuild(5, 1, [2].as_ptr(), null(), null_mut())), BAD_INPUT, &[], &[]);
    refused(ndx!(ndx_shapeInfoRead(null(), words.data().cast())), BAD_INPUT, &[], &[&words]);
    refused(ndx!(ndx_shapeInfoRead(words.info(), null_mut())), BAD_INPUT, &[], &[]);
}
