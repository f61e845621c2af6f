//! The boolean reductions, through each call that reaches them.

use crate::reference::predicates::{BOOL_REDUCTIONS, reduce_bool};
use crate::support::*;
use crate::vectors::replay_libnd4j;

const FAMILY: i32 = Family::ReduceBool as i32;
const ANY: i32 = 0;

fn expected(op: i32, tads: &[Vec<Num>]) -> Vec<bool> {
    tads.iter().map(|tad| reduce_bool(BOOL_REDUCTIONS[op as usize], tad)).collect()
}

/// Values that leave the op's answer as it is for no values, and values that change it.
fn hay_and_needles(op: i32, dtype: Dtype) -> (Vec<Num>, Vec<Num>) {
    let reals = [0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(|v| dtype.cast(v));
    let sign = 1 << (dtype.bits() - 1);
    let infinity = dtype.encode(Real(f64::INFINITY));
    // The least magnitudes, and NaNs of either sign with a payload.
    let patterns = [1, sign | 1, sign, infinity.wrapping_add(1), u64::MAX].map(|bits| dtype.decode(bits));
    let all = [&reals[..], &patterns, &[dtype.lowest(), dtype.highest()]].concat();
    let name = BOOL_REDUCTIONS[op as usize];
    all.into_iter().partition(|&v| reduce_bool(name, &[v]) == reduce_bool(name, &[]))
}

/// An array in which about half of the TADs of `n` elements hold a value that decides the answer.
fn haystack(r: &mut Random, op: i32, dtype: Dtype, shape: &[usize], n: usize) -> Array {
    let (hay, needles) = hay_and_needles(op, dtype);
    r.input_of(dtype, shape, |r| {
        if !needles.is_empty() && r.one_in(n + n / 2 + 1) { r.pick(&needles) } else { r.pick(&hay) }
    })
}

fn random_case(r: &mut Random, op: i32, dtype: Dtype, shape: &[usize]) -> (Array, Vec<i32>, Array) {
    let axes = r.axes(shape.len());
    let (kept, spanned) = split_axes(shape.len(), &axes);
    let x = haystack(r, op, dtype, shape, length(&select(shape, &spanned)));
    let z_shape = r.reshaped(&select(shape, &kept));
    (x, axes, r.output(Bool, &z_shape))
}

#[test]
fn recorded_calls() {
    for host_tads in [false, true] {
        replay_libnd4j(&[Family::ReduceBool], |c| match &c.axes {
            Some(axes) => {
                let tads = Tads::of(&c.x, axes).filter(|_| host_tads);
                ndx!(ndx_execReduceBool(c.op, A(c.x), null(), A(c.z), DIMS(axes), TAD(tads)))
            }
            None => ndx!(ndx_execReduceBoolScalar(c.op, A(c.x), null(), A(c.z))),
        });
    }
}

#[test]
fn random_views_along_random_axes() {
    cases_of(pairs(0..8, DTYPES), 20, |r, &(op, dtype)| {
        let shape = r.shape();
        let (x, axes, z) = random_case(r, op, dtype, &shape);
        if r.one_in(3) {
            let axes_dtype = if axes == [i32::MAX] { I32 } else { r.pick(&[I8, I16, I32, I64]) };
            let listed = (!axes.is_empty() || r.one_in(2))
                .then(|| r.output(axes_dtype, &[axes.len()]).holding(axes.iter().copied()));
            ndx!(ndx_reduce(FAMILY, op, A(x), A(listed), null(), A(z))).unwrap();
        } else {
            let tads = r.tads(&x, &axes);
            ndx!(ndx_execReduceBool(op, A(x), null(), A(z), DIMS(axes), TAD(tads))).unwrap();
        }
        z.assert_explained(expected(op, &x.tads(&axes)), |_| format!("{x:?} along {axes:?}"));
    });
}

#[test]
fn one_value_decides_from_any_position_at_any_tail_length() {
    cases_of(pairs(0..8, DTYPES), 1, |r, &(op, dtype)| {
        let (hay, needles) = hay_and_needles(op, dtype);
        let (undecided, z) = (expected(op, &[vec![]])[0], Array::blank(Bool, &[]));
        for fence in [Fence::Before, Fence::After] {
            let buffer = Array::strided(dtype, &[260], &[1], fence).holding(r.list(260, |r| r.pick(&hay)));
            for n in 1..=260 {
                let x = buffer.view(if matches!(fence, Fence::After) { 260 - n as i64 } else { 0 }, &[n], &[1]);
                let answer = || ndx!(ndx_execReduceBoolScalar(op, A(x), null(), A(z))).map(|()| z.load(0));
                assert_eq!(answer().unwrap(), u64::from(undecided), "{n} values");
                for at in [0, r.below(n), n - 1].into_iter().filter(|_| !needles.is_empty()) {
                    x.set(at as i64, r.pick(&needles));
                    assert_eq!(answer().unwrap(), u64::from(!undecided), "{:?} at {at} of {n}", x.get(at as i64));
                    x.set(at as i64, r.pick(&hay));
                }
            }
        }
    });
}

#[test]
fn large_arrays_at_every_thread_count() {
    cases_of([Bool, F16, F32, F32, F64, F64, I32, I64], 2, |r, &dtype| {
        let (op, shape) = (r.below(8) as i32, r.large_shape(dtype));
        let (x, axes, z) = random_case(r, op, dtype, &shape);
        let tads = r.tads(&x, &axes);
        same_at_every_thread_count(&[&z], || ndx!(ndx_execReduceBool(op, A(x), null(), A(z), DIMS(axes), TAD(tads))));
        z.assert_explained(expected(op, &x.tads(&axes)), |_| format!("op {op} of {x:?} along {axes:?}"));
    });
}

#[test]
fn the_hosts_own_tads_are_honoured() {
    cases_of(pairs(0..8, DTYPES), 3, |r, &(op, dtype)| {
        let (count, n) = (r.range(2..=40), r.range(2..=70));
        let x = array(dtype, &[count, n], &haystack(r, op, dtype, &[count, n], n).values());
        let stride = r.pick(&[1, 2, -1, 0]);
        let reach = (n as i64 - 1) * stride;
        let starts = r.list(count, |r| r.below(x.len() - reach.unsigned_abs() as usize) as i64 - reach.min(0));
        let (tads, z) = (Tads::new(dtype, &[n], &[stride], &starts), r.output(Bool, &[count]));
        ndx!(ndx_execReduceBool(op, A(x), null(), A(z), DIMS([1]), TAD(tads))).unwrap();
        let windows: Vec<_> = starts.iter().map(|&start| x.view(start, &[n], &[stride]).values()).collect();
        z.assert_is(expected(op, &windows));
    });
}

#[test]
fn a_null_axis_list_means_the_whole_array() {
    let (x, z) = (array(F32, &[2, 2], &[0, 0, 0, 1]), Array::blank(Bool, &[1, 1, 1]));
    ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), null(), 0, TAD(NO_TADS))).unwrap();
    z.assert_is([true]);
}

#[test]
fn an_empty_rank_zero_array_gives_the_identity() {
    each(0..8, |&op| {
        let z = Array::blank(Bool, &[]);
        ndx!(ndx_execReduceBoolScalar(op, null(), [0, 8200, 1, 99].as_ptr(), null(), A(z))).unwrap();
        z.assert_is([op == 1 || op == 2]);
    });
}

#[test]
fn rank_32_works() {
    cases(8, |r| {
        let shape = r.shuffled([vec![2; 10], vec![1; 22]].concat());
        let (x, axes) = (haystack(r, ANY, F32, &shape, 16), r.axes(32));
        let z = r.output(Bool, &x.split_shape(&axes).0);
        ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), DIMS(axes), TAD(NO_TADS))).unwrap();
        z.assert_is(expected(ANY, &x.tads(&axes)));
    });
}

#[test]
fn bad_arguments_are_refused_and_the_next_call_works() {
    let (x, z) = (iota(F32, &[2, 3]), Array::blank(Bool, &[2]));
    let along = |op, z: &Array, axis| ndx!(ndx_execReduceBool(op, A(x), null(), A(z), DIMS([axis]), TAD(NO_TADS)));
    refused(along(8, &z, 1), BAD_PARAMS, &["8"], &[&z]);
    refused(along(-1, &z, 1), BAD_PARAMS, &["-1"], &[&z]);
    refused(along(ANY, &z, 2), BAD_DIMENSIONS, &["2"], &[&z]);
    refused(along(ANY, &z, -3), BAD_DIMENSIONS, &["-3"], &[&z]);
    refused(along(ANY, &z, 0), BAD_LENGTH, &["z", "2", "3"], &[&z]);
    refused(along(ANY, &z.view(0, &[2], &[0]), 1), BAD_OUTPUT, &["z"], &[&z]);
    let bytes = Array::blank(U8, &[2]);
    refused(along(ANY, &bytes, 1), BAD_ARGUMENTS, &["z", "u8"], &[&bytes]);
    refused(ndx!(ndx_execReduceBoolScalar(ANY, A(x), null(), A(z))), BAD_LENGTH, &["z", "2"], &[&z]);
    let negative_count = ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), [1].as_ptr(), -1, TAD(NO_TADS)));
    refused(negative_count, &[4, 32], &["-1"], &[&z]);
    along(ANY, &z, 1).unwrap();
    z.assert_is([true, true]);
}

#[test]
fn null_and_misaligned_pointers_are_refused() {
    let (x, z) = (iota(F32, &[4]), Array::blank(Bool, &[]));
    let any = |x, x_info, z, z_info| ndx!(ndx_execReduceBoolScalar(ANY, x, x_info, null(), z, z_info));
    refused(any(null_mut(), x.info(), z.data(), z.info()), BAD_INPUT, &["x"], &[&z]);
    refused(any(x.data(), null(), z.data(), z.info()), BAD_INPUT, &["x"], &[&z]);
    refused(any(x.data(), x.info(), null_mut(), z.info()), BAD_INPUT, &["z"], &[&z]);
    refused(any(x.data(), x.info(), z.data(), null()), BAD_INPUT, &["z"], &[&z]);
    refused(any(x.data().wrapping_byte_sub(1), x.info(), z.data(), z.info()), BAD_INPUT, &["x"], &[&z]);
    refused(any(x.data(), x.info().wrapping_byte_add(1), z.data(), z.info()), BAD_INPUT, &["x"], &[&z]);
}

#[test]
fn bad_tads_are_refused() {
    let (x, z) = (iota(F32, &[2, 3]), Array::blank(Bool, &[2]));
    let with = |info, starts| ndx!(ndx_execReduceBool(ANY, A(x), null(), A(z), DIMS([1]), info, starts));
    let rows = |dtype, stride, second| {
        let tads = Tads::new(dtype, &[3], &[stride], &[0, second]);
        with(Tads::info(&tads), Tads::offsets(&tads))
    };
    for second in [4, -1, i64::MAX, i64::MIN] {
        refused(rows(F32, 1, second), BAD_INPUT, &["tadOffsets[1]", &second.to_string()], &[&z]);
    }
    refused(rows(F32, 2, 3), BAD_INPUT, &["tadOffsets[1]"], &[&z]);
    refused(rows(F32, -1, 3), BAD_INPUT, &["tadOffsets[0]"], &[&z]);
    refused(rows(F64, 1, 3), BAD_ARGUMENTS, &["f64"], &[&z]);
    let tads = Tads::of(&x, &[1]);
    refused(with(Tads::info(&tads), null()), BAD_INPUT, &["tadOffsets"], &[&z]);
    refused(with(null(), Tads::offsets(&tads)), BAD_INPUT, &["tadShapeInfo"], &[&z]);
}

#[test]
fn reduce_refuses_bad_families_and_axes() {
    let (x, z) = (iota(F32, &[2, 3]), Array::blank(Bool, &[2]));
    let reduce = |family, axes: Array| ndx!(ndx_reduce(family, ANY, A(x), A(axes), null(), A(z)));
    for family in [-1, 21, Family::Pairwise as i32] {
        refused(reduce(family, ints(&[1])), BAD_PARAMS, &["family"], &[&z]);
    }
    refused(reduce(FAMILY, ints(&[2])), BAD_DIMENSIONS, &["axes", "2"], &[&z]);
    refused(reduce(FAMILY, vector(I64, &[1i64 << 32 | 1])), BAD_DIMENSIONS, &["4294967297"], &[&z]);
    refused(reduce(FAMILY, vector(U64, &[-1])), BAD_DIMENSIONS, &["axes"], &[&z]);
    refused(reduce(FAMILY, vector(F32, &[1])), BAD_ARGUMENTS, &["axes", "f32"], &[&z]);
}
