//! The reductions of two inputs.

use crate::catalog::*;
use crate::reductions::{moderate, stepped_rows};
use crate::reference::reductions::Reduction;
use crate::support::{Family::Reduce3, *};
use crate::vectors::replay_libnd4j;

/// An input on which `op`, over TADs of `n` elements, is well conditioned.
fn input_for(r: &mut Random, op: Op, dtype: Dtype, shape: &[usize], n: usize) -> Array {
    r.input_of(dtype, shape, |r| match moderate(r.term(dtype, 2 * n)) {
        Real(v) if v.is_infinite() => Real(f64::NAN),
        Real(v) if op.name == "EqualsWithEps" => Real((v * 4.0).round() / 4.0),
        v if op.name == "JaccardDistance" && v < Int(0) => r.tame(dtype).abs(),
        v => v,
    })
}

struct Setup {
    reference: Reduction,
    params: Option<Array>,
    z: Array,
}

impl Setup {
    fn new(r: &mut Random, op: Op, x: Dtype, z_shape: &[usize]) -> Setup {
        let (z, z_shape) = (op.result(r, x), r.reshaped(z_shape));
        let params = op.params(r, x, z);
        let reference = Reduction { op, x, z, params: values_of(&params), corrected: false };
        Setup { reference, params, z: r.output(z, &z_shape) }
    }

    fn check<'a>(&self, pairs: impl IntoIterator<Item = (&'a Vec<Num>, &'a Vec<Num>)>, x: &Array, y: &Array) {
        let expected = pairs.into_iter().map(|(x, y)| self.reference.of_pair(x, y));
        self.z.assert_explained(expected, |_| format!("{:?} of {x:?} and {y:?}", self.reference));
    }
}

#[test]
fn recorded_calls() {
    replay_libnd4j(&[Reduce3], |c| match &c.axes {
        Some(axes) => ndx!(ndx_execReduce3(c.op, A(c.x), c.params.data(), A(c.y), A(c.z), DIMS(axes))),
        None => ndx!(ndx_execReduce3Scalar(c.op, A(c.x), c.params.data(), A(c.y), A(c.z))),
    });
}

#[test]
fn whole_arrays_pair_by_logical_index() {
    cases_of(typed_ops(&[Reduce3]), 8, |r, &(op, dtype)| {
        let shape = r.nonempty_shape();
        let (y_shape, n) = (r.shuffled(shape.clone()), length(&shape));
        let (x, y) = (input_for(r, op, dtype, &shape, n), input_for(r, op, dtype, &y_shape, n));
        let setup = Setup::new(r, op, dtype, &[]);
        ndx!(ndx_execReduce3Scalar(op.number, A(x), setup.params.data(), A(y), A(setup.z))).unwrap();
        setup.check([(&x.values(), &y.values())], &x, &y);
    });
}

#[test]
fn along_every_second_element() {
    cases_of(typed_ops(&[Reduce3]), 3, |r, &(op, dtype)| {
        let (shape, strides) = stepped_rows(r, dtype);
        let [x, y] = [Fence::Before, Fence::After].map(|fence| {
            Array::strided(dtype, &shape, &strides, fence).holding(input_for(r, op, dtype, &shape, shape[2]).values())
        });
        let (setup, axes) = (Setup::new(r, op, dtype, &shape[..2]), &[2][..]);
        ndx!(ndx_execReduce3(op.number, A(x), setup.params.data(), A(y), A(setup.z), DIMS(axes))).unwrap();
        setup.check(x.tads(axes).iter().zip(&y.tads(axes)), &x, &y);
    });
}

/// TAD against TAD, or each TAD of either operand against the whole of the other.
pub fn along_axes(r: &mut Random, op: Op, dtype: Dtype, shape: &[usize]) {
    let axes = r.axes(shape.len());
    let (kept, spanned) = split_axes(shape.len(), &axes);
    let (kept, tad) = (select(shape, &kept), select(shape, &spanned));
    let operand = |r: &mut Random, single: bool| {
        let shape = if single { r.reshaped(&tad) } else { shape.to_vec() };
        let array = input_for(r, op, dtype, &shape, length(&tad));
        let tads = array.tads(if single { WHOLE } else { &axes });
        (array, tads)
    };
    let single = if length(&kept) > 1 { r.below(4) } else { 2 };
    let ((x, x_tads), (y, y_tads)) = (operand(r, single == 0), operand(r, single == 1));
    let setup = Setup::new(r, op, dtype, &kept);
    let (ep, z, plain) = (setup.params.data(), &setup.z, r.one_in(2));
    let call = || match plain {
        true => ndx!(ndx_execReduce3(op.number, A(x), ep, A(y), A(z), DIMS(axes))),
        false => ndx!(ndx_execReduce3TAD(op.number, A(x), ep, A(y), A(z), DIMS(axes), TAD(NO_TADS))),
    };
    if length(shape) * dtype.size() > THREADED_BYTES {
        same_at_every_thread_count(&[z], call)
    } else {
        call().unwrap()
    }
    setup.check(x_tads.iter().cycle().zip(y_tads.iter().cycle()).take(z.len()), &x, &y);
}

#[test]
fn every_op_and_dtype_along_axes() {
    cases_of(typed_ops(&[Reduce3]), 14, |r, &(op, dtype)| {
        let shape = r.nonempty_shape();
        along_axes(r, op, dtype, &shape);
    });
}

/// Each block then spans the tightest axis of both.
#[test]
fn operands_in_different_orders() {
    cases_of(pairs(ops(&[Reduce3]), [Bool, F16, F32, F64]), 3, |r, &(op, dtype)| {
        let shape = [r.range(16..=70), r.range(1..=3), r.range(16..=40), r.range(1..=3)];
        let (shape, axes) = (r.shuffled(shape), r.axes(4));
        let (kept, spanned) = split_axes(4, &axes);
        let [x, y] = [(); 2].map(|()| {
            let order = r.shuffled(0..4);
            let strides = c_strides(&select(&shape, &order));
            let strides = Vec::from_iter((0..4).map(|axis| strides[order.iter().position(|&at| at == axis).unwrap()]));
            let values = input_for(r, op, dtype, &shape, length(&select(&shape, &spanned))).values();
            Array::strided(dtype, &shape, &strides, Fence::After).holding(values)
        });
        let setup = Setup::new(r, op, dtype, &select(&shape, &kept));
        ndx!(ndx_execReduce3(op.number, A(x), setup.params.data(), A(y), A(setup.z), DIMS(axes))).unwrap();
        setup.check(x.tads(&axes).iter().zip(&y.tads(&axes)), &x, &y);
    });
}

#[test]
fn equal_lengths_whose_tads_differ_pair_by_logical_index() {
    let (x, y, z) = (iota(F32, &[2, 3]), iota(F32, &[1, 6]), Array::blank(F32, &[3]));
    ndx!(ndx_execReduce3(3, A(x), null(), A(y), A(z), DIMS([0]))).unwrap();
    z.assert_is([9, 17, 29]);
}

#[test]
fn large_arrays_at_every_thread_count() {
    cases_of(ops(&[Reduce3]), 1, |r, &op| {
        let dtype = r.pick(&[F32, F64]);
        let shape = r.large_shape(dtype);
        along_axes(r, op, dtype, &shape);
    });
}

pub fn all_pairs(r: &mut Random, op: Op, dtype: Dtype, counts: [usize; 2], n: usize) {
    let axis = r.below(2);
    let [x, y] = counts.map(|count| input_for(r, op, dtype, &if axis == 1 { [count, n] } else { [n, count] }, n));
    let (axes, setup) = ([axis as i32], Setup::new(r, op, dtype, &counts));
    let (x_tads, y_tads, z) = (r.tads(&x, &axes), r.tads(&y, &axes), &setup.z);
    let call = || {
        ndx!(ndx_execReduce3All(op.number, A(x), setup.params.data(), A(y), A(z), DIMS(axes), TAD(x_tads), TAD(y_tads)))
    };
    if z.len() * n > 1 << 20 {
        same_at_every_thread_count(&[z], call)
    } else {
        call().unwrap()
    }
    setup.check(pairs(&x.tads(&axes), &y.tads(&axes)), &x, &y);
}

#[test]
fn all_pairs_of_every_op_and_dtype() {
    cases_of(typed_ops(&[Reduce3]), 4, |r, &(op, dtype)| {
        let (most, longest) = r.pick(&[(40, 8), (20, 70), (20, 70), (3, 5000)]);
        let (counts, n) = ([r.range(1..=most), r.range(1..=most)], r.range(1..=longest));
        all_pairs(r, op, dtype, counts, n);
    });
}

#[test]
fn all_pairs_across_cache_blocks_and_threads() {
    cases_of(ops(&[Reduce3]), 1, |r, &op| {
        let (counts, n) = r.pick(&[([131, 67], 130), ([3, 1100], 333), ([700, 301], 5)]);
        all_pairs(r, op, F32, counts, n);
    });
}

#[test]
fn all_pairs_honours_the_hosts_own_tads() {
    let (x, y, z) = (iota(F32, &[2, 2]), iota(F32, &[2, 2]), Array::blank(F32, &[2, 2]));
    let (x_tads, y_tads) = (Tads::new(F32, &[2], &[2], &[1, 0]), Tads::new(F32, &[2], &[1], &[2, 1]));
    let dot = op(Reduce3, "Dot").number;
    ndx!(ndx_execReduce3All(dot, A(x), null(), A(y), A(z), DIMS([1]), TAD(x_tads), TAD(y_tads))).unwrap();
    z.assert_is([11, 7, 6, 4]);
}

fn whole(name: &str, x: Array, y: Array, dtype: Dtype) -> Array {
    let z = Array::blank(dtype, &[]);
    ndx!(ndx_execReduce3Scalar(op(Reduce3, name).number, A(x), null(), A(y), A(z))).unwrap();
    z
}

#[test]
fn differences_and_products_are_formed_wide() {
    whole("ManhattanDistance", vector(U8, &[1]), vector(U8, &[2]), F32).assert_is([1]);
    whole("Dot", vector(I8, &[100, 100]), vector(I8, &[100, 100]), F32).assert_is([20_000]);
    whole("EuclideanDistance", vector(F16, &[300, 400]), vector(F16, &[0, 0]), F16).assert_is([500]);
    whole("SimpleHammingDistance", vector(I64, &[i64::MAX]), vector(I64, &[i64::MAX - 1]), F32).assert_is([1]);
}

#[test]
fn equal_infinities_match_and_nan_never_does() {
    let (inf, nan) = (f64::INFINITY, f64::NAN);
    whole("EqualsWithEps", vector(F32, &[inf, -inf, inf, nan]), vector(F32, &[inf, -inf, -inf, nan]), F32)
        .assert_is([2]);
}

#[test]
fn bad_arguments_are_refused() {
    let (x, z) = (iota(F32, &[2, 3]), Array::blank(F32, &[2]));
    let along = |op, y: Array, z: &Array, axis| ndx!(ndx_execReduce3(op, A(x), null(), A(y), A(z), DIMS([axis])));
    refused(along(8, x.alias(), &z, 1), BAD_PARAMS, &["8"], &[&z]);
    refused(along(0, iota(F32, &[4]), &z, 1), MISFIT, &["y", "4"], &[&z]);
    refused(along(0, iota(F64, &[2, 3]), &z, 1), BAD_ARGUMENTS, &["y", "f64"], &[&z]);
    refused(along(0, x.alias(), &z, 0), BAD_LENGTH, &["z"], &[&z]);
    refused(along(0, x.alias(), &z, 2), BAD_DIMENSIONS, &["2"], &[&z]);
    let (integers, one) = (Array::blank(I32, &[2]), Array::blank(F32, &[]));
    refused(along(0, x.alias(), &integers, 1), BAD_ARGUMENTS, &["z", "i32"], &[&integers]);
    for y in [iota(F32, &[5]), scalar(F32, 1)] {
        refused(ndx!(ndx_execReduce3Scalar(0, A(x), null(), A(y), A(one))), MISFIT, &["y"], &[&one]);
    }
    let all =
        |y: Array, y_tads| ndx!(ndx_execReduce3All(0, A(x), null(), A(y), A(z), DIMS([1]), TAD(NO_TADS), TAD(y_tads)));
    refused(all(iota(F32, &[1, 4]), NO_TADS), MISFIT, &["4"], &[&z]);
    refused(all(iota(F32, &[2, 3]), NO_TADS), BAD_LENGTH, &["z"], &[&z]);
    refused(all(iota(F32, &[1, 3]), Tads::new(F32, &[3], &[1], &[1])), BAD_INPUT, &["1"], &[&z]);
}
