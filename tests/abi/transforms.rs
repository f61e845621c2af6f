//! The element-wise ops of one operand, and casts.

use crate::catalog::*;
use crate::reference::unary::unary;
use crate::support::{Family::*, *};
use crate::vectors::replay_libnd4j;

pub const FAMILIES: [Family; 5] = [TransformSame, TransformStrict, TransformFloat, TransformBool, TransformAny];

pub fn transform(op: Op, x: &Array, z: &Array, params: &Option<Array>) -> Outcome {
    let (number, ep) = (op.number, params.data());
    match op.family {
        TransformSame => ndx!(ndx_execTransformSame(number, A(x), A(z), ep, TAD(NO_TADS))),
        TransformStrict => ndx!(ndx_execTransformStrict(number, A(x), A(z), ep, TAD(NO_TADS))),
        TransformFloat => ndx!(ndx_execTransformFloat(number, A(x), A(z), ep, TAD(NO_TADS))),
        TransformBool => ndx!(ndx_execTransformBool(number, A(x), A(z), ep, TAD(NO_TADS))),
        _ => ndx!(ndx_execTransformAny(number, A(x), A(z), ep, TAD(NO_TADS))),
    }
}

/// `x` cast to `dtype`, in a new c-order array.
pub fn cast(x: &Array, dtype: Dtype) -> Array {
    let z = Array::blank(dtype, &x.shape);
    ndx!(ndx_execTransformAny(0, A(x), A(z), null(), TAD(NO_TADS))).unwrap();
    z
}

/// Every bit pattern of a 16-bit dtype.
pub fn every_value(dtype: Dtype) -> Array {
    iota(U16, &[1 << 16]).memory_as(dtype)
}

pub fn check(op: Op, x: &Array, z: &Array, params: &Option<Array>) {
    let (before, e) = (x.values(), values_of(params));
    if x.len() * x.dtype.size() > THREADED_BYTES {
        same_at_every_thread_count(&[z], || transform(op, x, z, params));
    } else {
        transform(op, x, z, params).unwrap();
    }
    let expected = before.iter().map(|&v| unary(op, x.dtype, z.dtype, v, &e));
    z.assert_explained(expected, |i| format!("{op:?} of {:?} with {e:?}; x is {x:?}", before[i]));
}

pub fn random_case(r: &mut Random, op: Op, dtype: Dtype, z_dtype: Dtype, shape: &[usize]) {
    let (x, z_shape) = (r.input(dtype, shape), r.reshaped(shape));
    check(op, &x, &r.output(z_dtype, &z_shape), &op.params(r, dtype, z_dtype));
}

#[test]
fn recorded_calls() {
    replay_libnd4j(&FAMILIES, |c| transform(Op { family: c.family, number: c.op, name: "" }, &c.x, &c.z, &c.params));
}

#[test]
fn every_op_and_dtype_on_random_views() {
    cases_of(typed_ops(&FAMILIES), 6, |r, &(op, dtype)| {
        let (z_dtype, shape) = (op.result(r, dtype), r.shape());
        random_case(r, op, dtype, z_dtype, &shape);
    });
}

#[test]
fn every_op_at_every_tail_length() {
    cases_of(typed_ops(&FAMILIES), 1, |r, &(op, dtype)| {
        let (z_dtype, longest) = (op.result(r, dtype), 64 / dtype.size() + 2);
        let params = op.params(r, dtype, z_dtype);
        for fence in [Fence::Before, Fence::After] {
            let [x, z] = [dtype, z_dtype].map(|dtype| Array::strided(dtype, &[longest], &[1], fence));
            x.fill(r.list(longest, |r| r.value(dtype)));
            for n in 1..=longest {
                let start = if matches!(fence, Fence::After) { (longest - n) as i64 } else { 0 };
                check(op, &x.view(start, &[n], &[1]), &z.view(start, &[n], &[1]), &params);
            }
        }
    });
}

#[test]
fn long_rows_of_every_second_element() {
    cases_of(typed_ops(&FAMILIES), 1, |r, &(op, dtype)| {
        let (width, fence) = (r.range(512..=1200) / dtype.size(), r.pick(&[Fence::Before, Fence::After]));
        let (shape, z_dtype) = ([2, width], op.result(r, dtype));
        let x = Array::strided(dtype, &shape, &[2 * width as i64 + 1, 2], fence);
        x.fill(r.list(2 * width, |r| r.value(dtype)));
        check(op, &x, &Array::blank(z_dtype, &shape), &op.params(r, dtype, z_dtype));
    });
}

#[test]
fn in_place_on_views_leaves_the_gaps_alone() {
    cases_of(typed_ops(&[TransformSame, TransformStrict]), 1, |r, &(op, dtype)| {
        let shape = r.shape();
        let x = r.output(dtype, &shape).holding(std::iter::repeat_with(|| r.value(dtype)));
        check(op, &x, &x, &op.params(r, dtype, dtype));
    });
}

#[test]
fn large_arrays_at_every_thread_count() {
    let sample = [
        (TransformStrict, "Tanh", F32),
        (TransformStrict, "Exp", F16),
        (TransformStrict, "Sin", F64),
        (TransformSame, "Abs", I32),
        (TransformBool, "IsNan", F64),
        (TransformAny, "Assign", F32),
        (TransformAny, "Assign", I64),
    ];
    cases_of(sample, 1, |r, &(family, name, dtype)| {
        let (op, shape) = (op(family, name), r.large_shape(dtype));
        let z_dtype = op.result(r, dtype);
        random_case(r, op, dtype, z_dtype, &shape);
    });
}

#[test]
fn every_half_float_through_every_op() {
    let halves = typed_ops(&FAMILIES).into_iter().filter(|(_, dtype)| matches!(dtype, F16 | Bf16));
    cases_of(halves, 1, |r, &(op, dtype)| {
        let z_dtype = if op.family == TransformBool { Bool } else { dtype };
        check(op, &every_value(dtype), &Array::blank(z_dtype, &[1 << 16]), &op.params(r, dtype, z_dtype));
    });
}

#[test]
fn casts_between_all_dtypes_and_layouts() {
    let assign = op(TransformAny, "Assign");
    cases_of(pairs(DTYPES, DTYPES), 5, |r, &(from, to)| {
        let shape = r.shape();
        random_case(r, assign, from, to, &shape);
    });
}

#[test]
fn casts_at_the_edges_of_every_dtype() {
    let assign = op(TransformAny, "Assign");
    cases_of(pairs(DTYPES, DTYPES), 1, |r, &(from, to)| {
        let mut values = r.list(300, |r| from.decode(r.bits()));
        for edge in pairs(0..=64, [1, -1]).into_iter().map(|(bit, sign)| sign << bit) {
            values.extend([-1, 0, 1].map(|step| Int(edge + step)));
            values.extend([-0.5, 0.5].map(|step| Real(edge as f64 + step)));
            // Either side of a tie in bf16 and in f16, which rounding twice would get wrong.
            values.extend(pairs([8, 11], [-1, 0, 1]).into_iter().map(|(bit, step)| Int(edge + (edge >> bit) + step)));
            let bits = from.encode(Int(edge));
            values.extend([bits.wrapping_sub(1), bits.wrapping_add(1)].map(|bits| from.decode(bits)));
        }
        values.extend([65_519.0, 65_520.0, 6e-8, 1e-40, 1e300, f64::INFINITY, f64::NEG_INFINITY, f64::NAN].map(Real));
        check(assign, &vector(from, &values), &Array::blank(to, &[values.len()]), &None);
    });
}

/// Whole chunks that need no saturation take a shorter way.
#[test]
fn casts_of_runs_at_the_limits_of_integers() {
    let integers = DTYPES.into_iter().filter(|dtype| !dtype.is_float());
    cases_of(pairs(FLOATS, integers), 1, |_, &(from, to)| {
        let edges = pairs([0, 7, 8, 15, 16, 31, 32, 63, 64], [1.0, -1.0, 0.999_999_9, -0.999_999_9, 0.0]);
        let values = Vec::from_iter(edges.into_iter().flat_map(|(bit, factor)| [factor * 2f64.powi(bit); 64]));
        check(op(TransformAny, "Assign"), &vector(from, &values), &Array::blank(to, &[values.len()]), &None);
    });
}

#[test]
fn large_integers_are_rounded_once() {
    each([I32, U32, I64, U64], |&dtype| {
        let mut held: Vec<i128> = every_value(Bf16).reals().iter().map(|&value| value as i128).collect();
        held.retain(|&value| value.abs() >= 1 << 9 && (dtype.lowest().int()..=dtype.highest().int()).contains(&value));
        held.sort_unstable();
        let neighbours = || held.windows(2).filter(|pair| pair[0].signum() == pair[1].signum());
        let beside_ties =
            Vec::from_iter(neighbours().flat_map(|pair| [-1, 1].map(|side| Int((pair[0] + pair[1]) / 2 + side))));
        cast(&vector(dtype, &beside_ties), Bf16).assert_is(neighbours().flatten().map(|&value| value as f64));
    });
    let values = Random::new(0).list(5000, |r| r.bits() as i64 >> r.below(16));
    cast(&vector(I64, &values), F64).assert_is(values.iter().map(|&value| value as f64));
}

#[test]
fn halves_widen_exactly_and_narrow_to_even() {
    each([F16, Bf16], |&dtype| {
        let halves = every_value(dtype).reals();
        cast(&every_value(dtype), F32).assert_is(halves.iter().copied());
        let midpoints = halves.windows(2).map(|pair| ((pair[0] + pair[1]) / 2.0) as f32);
        let around: Vec<f64> = midpoints.flat_map(|v| [v.next_down(), v, v.next_up()].map(f64::from)).collect();
        cast(&vector(F32, &around), dtype).assert_is(around);
    });
}

#[test]
fn transposes_of_every_element_width() {
    cases_of(
        pairs([U8, F16, F32, F64], [[8, 8], [33, 65], [257, 130], [3, 2000], [2000, 3]]),
        1,
        |r, &(dtype, shape)| {
            let x = array(dtype, &shape, &r.list(length(&shape), |r| r.value(dtype))).permuted(&[1, 0]);
            cast(&x, dtype).assert_is(x.values());
        },
    );
}

/// Short rows are read or written with their neighbours.
#[test]
fn transposes_to_and_from_every_short_row() {
    cases_of(pairs(pairs([U8, F16, F32, F64], 2..=33), [false, true]), 1, |r, &((dtype, short), to_short)| {
        let long = r.range(1..=200);
        let shape = if to_short { [long, short] } else { [short, long] };
        let x = Array::strided(dtype, &shape, &[1, shape[0] as i64], Fence::After)
            .holding(std::iter::repeat_with(|| r.value(dtype)));
        let z = Array::strided(dtype, &shape, &c_strides(&shape), Fence::After);
        transform(op(TransformAny, "Assign"), &x, &z, &None).unwrap();
        z.assert_is(x.values());
    });
}

/// Several axes make up each run that is transposed.
#[test]
fn permutations_of_short_axes() {
    cases_of([U8, F16, F32, F64], 60, |r, &dtype| {
        let (rank, long) = (r.range(3..=5), r.pick(&[7, 40, 300]));
        let extents = [r.list(rank - 2, |r| r.range(2..=5)), vec![long, r.range(2..=40)]].concat();
        let (shape, order, fence) = (r.shuffled(extents), r.shuffled(0..rank), r.pick(&[Fence::Before, Fence::After]));
        let fenced = |shape: &[usize]| Array::strided(dtype, shape, &c_strides(shape), fence);
        let x = fenced(&shape).holding(std::iter::repeat_with(|| r.value(dtype))).permuted(&order);
        let (op, z) = (r.pick(&[op(TransformAny, "Assign"), op(TransformSame, "Abs")]), fenced(&x.shape));
        transform(op, &x, &z, &None).unwrap();
        check(op, &x, &z, &None);
    });
}

#[test]
fn a_cast_may_overlap_its_input() {
    cases_of(pairs([I16, F32, I64], [U8, I32, F64]), 4, |r, &(from, to)| {
        let (memory, n) = (Array::zeros(U8, &[80_000]), r.range(1..=9000));
        let [x, z] = [from, to].map(|dtype| memory.memory_as(dtype).view(r.pick(&[0, 0, 1, 700]), &[n], &[1]));
        x.fill(0..n);
        check(op(TransformAny, "Assign"), &x, &z, &None);
    });
}

#[test]
fn tad_arguments_are_ignored() {
    let (x, z, stray) = (vector(F32, &[-1, 2]), Array::blank(F32, &[2]), Tads::new(F64, &[9], &[9], &[99]));
    ndx!(ndx_execTransformSame(op(TransformSame, "Abs").number, A(x), A(z), null(), TAD(stray))).unwrap();
    z.assert_is([1, 2]);
}

#[test]
fn bad_arguments_are_refused() {
    cases_of(ops(&FAMILIES), 1, |r, &op| {
        let (x, z_dtype) = (iota(F32, &[4]), op.result(r, F32));
        let (z, params) = (Array::blank(z_dtype, &[4]), op.params(r, F32, z_dtype));
        refused(transform(Op { number: 99, ..op }, &x, &z, &params), BAD_PARAMS, &["99"], &[&z]);
        refused(transform(op, &x, &z.view(0, &[3], &[1]), &params), MISFIT, &["z"], &[&z]);
        refused(transform(op, &x, &z.view(0, &[2, 2], &[1, 1]), &params), BAD_OUTPUT, &["z"], &[&z]);
        let integers = Array::blank(I32, &[4]);
        if op.family != TransformAny {
            refused(transform(op, &x, &integers, &params), BAD_ARGUMENTS, &["z", "i32"], &[&integers]);
        }
        if op.family == TransformStrict {
            refused(transform(op, &iota(I32, &[4]), &integers, &params), BAD_ARGUMENTS, &["i32"], &[&integers]);
        }
        if let Some(values) = &params {
            refused(transform(op, &x, &z, &None), BAD_PARAMS, &["extraParams"], &[&z]);
            if values.len() > 2 {
                values.set(values.len() as i64 - 1, 16);
                refused(transform(op, &x, &z, &params), BAD_PARAMS, &["mode", "16"], &[&z]);
            }
        }
    });
}
