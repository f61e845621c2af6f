//! Fused chains, against the same calls made one by one.

use crate::binary_ops::{Binary, PAIRWISE, SCALAR};
use crate::catalog::*;
use crate::reductions::{self, Reduce};
use crate::support::{Family::*, *};
use crate::transforms::{self, cast, transform};
use ndexec::NdxStep;

#[derive(Debug)]
pub struct Step {
    pub op: Op,
    pub y: Option<Array>,
    pub params: Option<Array>,
    pub reversed: bool,
    pub uncorrected: bool,
    pub dtype: Option<Dtype>,
}

pub fn step(family: Family, name: &str, y: impl Into<Option<Array>>) -> Step {
    Step { op: op(family, name), y: y.into(), params: None, reversed: false, uncorrected: false, dtype: None }
}

impl Step {
    pub fn raw(&self) -> NdxStep {
        NdxStep {
            family: self.op.family as i32,
            op_num: self.op.number,
            y: self.y.data(),
            y_shape_info: self.y.info(),
            extra_params: self.params.data(),
            reversed: self.reversed,
            uncorrected: self.uncorrected,
            dtype: self.dtype.map_or(0, |dtype| dtype as i32),
        }
    }

    /// The step as calls of its own.
    fn unfused(&self, value: &Array, axes: &[i32]) -> Array {
        let (op, params, dtype) = (self.op, self.params.as_ref(), default_dtype(self.op.family, value.dtype));
        let z =
            Array::blank(dtype, &if is_reduction(op.family) { value.split_shape(axes).0 } else { value.shape.clone() });
        match &self.y.as_ref().map(|y| y.broadcast(&value.shape)) {
            Some(y) if op.family == Reduce3 => {
                ndx!(ndx_execReduce3(op.number, A(value), params.data(), A(y), A(z), DIMS(axes)))
            }
            Some(stretched) => {
                let y = if SCALAR.contains(&op.family) { self.y.as_ref().unwrap() } else { stretched };
                let (x, y) = if self.reversed { (y, value) } else { (value, y) };
                Binary { op, x, y, z: &z, params }.plain()
            }
            None if is_reduction(op.family) => {
                Reduce { op, params, corrected: !self.uncorrected }.along(value, &z, axes, NO_TADS)
            }
            None => transform(op, value, &z, &self.params),
        }
        .unwrap();
        cast(&z, self.dtype.unwrap_or(dtype))
    }
}

pub fn fused(steps: &[Step], x: &Array, z: &Array, axes: &[i32]) -> Outcome {
    let raw: Vec<NdxStep> = steps.iter().map(Step::raw).collect();
    ndx!(ndx_execFused(raw.as_ptr(), raw.len() as i32, A(x), A(z), DIMS(axes)))
}

pub fn is_reduction(family: Family) -> bool {
    family == Reduce3 || reductions::FAMILIES.contains(&family)
}

pub fn default_dtype(family: Family, x: Dtype) -> Dtype {
    match family {
        TransformBool | ScalarBool | PairwiseBool | BroadcastBool | ReduceBool => Bool,
        ReduceLong | IndexReduce => I64,
        TransformFloat | ReduceFloat | SummaryStats | Reduce3 if !x.is_float() => F32,
        _ => x,
    }
}

pub fn element_wise_ops() -> Vec<Op> {
    ops(&[&transforms::FAMILIES[..], &SCALAR, &PAIRWISE, &[Broadcast, BroadcastBool, BroadcastInt]].concat())
}

/// A step of one of `ops` that takes `value`.
fn random_step(r: &mut Random, ops: &[Op], value: &Array) -> Step {
    let op = r.pick(&ops.iter().copied().filter(|op| takes(op.family, value.dtype)).collect::<Vec<_>>());
    let y_shape = match op.family {
        Reduce3 => Some(value.shape.clone()),
        family if transforms::FAMILIES.contains(&family) || is_reduction(family) => None,
        family if SCALAR.contains(&family) => Some(vec![]),
        _ => Some(r.shrunk(&value.shape)),
    };
    let y = y_shape.map(|shape| r.input_of(value.dtype, &shape, |r| r.tame(value.dtype)));
    let reversed = op.family != Reduce3 && !SCALAR.contains(&op.family) && r.one_in(3);
    // A float family's result takes its dtype directly, with no rounding on the way for a cast to mirror.
    let casts = !is_reduction(op.family) && op.family != TransformFloat && r.one_in(4);
    let params = op.params(r, value.dtype, default_dtype(op.family, value.dtype));
    Step { op, y, params, reversed, uncorrected: r.one_in(2), dtype: casts.then(|| r.pick(&DTYPES)) }
}

/// Extends `steps` by `count` of `ops`, and gives the value after them.
fn extend(r: &mut Random, steps: &mut Vec<Step>, value: Array, ops: &[Op], count: usize, axes: &[i32]) -> Array {
    (0..count).fold(value, |value, _| {
        steps.push(random_step(r, ops, &value));
        steps[steps.len() - 1].unfused(&value, axes)
    })
}

fn check_map(r: &mut Random, steps: &[Step], x: &Array, value: &Array) {
    let z = r.output(value.dtype, &value.shape);
    fused(steps, x, &z, WHOLE).unwrap();
    z.assert_explained(value.values(), |_| format!("{steps:#?} of {x:?}"));
}

pub fn check_chain(r: &mut Random, first: Op, others: &[Op]) {
    let (shape, mut steps) = (r.shape(), vec![]);
    let dtype = r.shuffled(DTYPES).into_iter().find(|&dtype| takes(first.family, dtype)).unwrap();
    let (x, more) = (r.input_of(dtype, &shape, |r| r.tame(dtype)), r.pick(&[0, 1, 1, 2, 3, 5, 20]));
    let value = extend(r, &mut steps, x.alias(), &[first], 1, WHOLE);
    let value = extend(r, &mut steps, value, others, more, WHOLE);
    check_map(r, &steps, &x, &value);
}

#[test]
fn every_element_wise_op_is_a_step() {
    let all = element_wise_ops();
    cases_of(all.clone(), 3, |r, &op| check_chain(r, op, &all));
}

fn named(families: &[Family], names: &[&str]) -> Vec<Op> {
    ops(families).into_iter().filter(|op| names.contains(&op.name)).collect()
}

/// The steps before the reduction keep values small and whole, so that any order of summing agrees closely.
pub fn check_reduction(r: &mut Random, reduction: Op, dtype: Dtype, shape: &[usize]) {
    let gentle = named(&[TransformSame, Scalar, Pairwise], &["Abs", "Add", "MaxPairwise", "MinPairwise", "Square"]);
    let (x, axes, mut steps) = (r.input_of(dtype, shape, |r| r.below(4).into()), r.axes(shape.len()), vec![]);
    let mut value = x.alias();
    for _ in 0..r.below(3) {
        let step = Step { dtype: None, ..random_step(r, &gentle, &value) };
        step.y.iter().for_each(|y| y.fill(r.list(y.len(), |r| r.below(3))));
        value = step.unfused(&value, &axes);
        steps.push(step);
    }
    let reduced = extend(r, &mut steps, value, &[reduction], 1, &axes);
    let z = r.output(reduced.dtype, &reduced.shape);
    let context = |_| format!("{steps:#?} of {x:?} along {axes:?}");
    if x.len() * dtype.size() > THREADED_BYTES {
        same_at_every_thread_count(&[&z], || fused(&steps, &x, &z, &axes));
    }
    fused(&steps, &x, &z, &axes).unwrap();
    let close = |v: Num| {
        if z.dtype.is_float() {
            Expect::Within(v.real(), 128.0 * z.dtype.epsilon() * (1.0 + v.real().abs()))
        } else {
            v.into()
        }
    };
    z.assert_explained(reduced.values().into_iter().map(close), context);

    // The steps after it start from the fused value, so they must agree exactly.
    let (count, len) = (r.range(1..=2), steps.len());
    let (value, z) = if matches!(reduction.family, ReduceFloat | SummaryStats | Reduce3) {
        // These sums round, in an order that depends on the layouts of z and of later operands. So the fused value
        // comes from steps that take the same ones and change nothing.
        let after = r.list(count, |r| Step { dtype: None, ..random_step(r, &gentle, &z) });
        let operands = after.iter().filter_map(|later| later.y.as_ref());
        steps.extend(operands.map(|y| Step { reversed: true, ..step(Pairwise, "CopyPws", y.alias()) }));
        fused(&steps, &x, &z, &axes).unwrap();
        let value = after.iter().fold(z.copy(), |value, later| later.unfused(&value, &axes));
        steps.splice(len.., after);
        (value, z)
    } else {
        let value = extend(r, &mut steps, z.alias(), &gentle, count, &axes);
        let z = r.output(value.dtype, &value.shape);
        (value, z)
    };
    fused(&steps, &x, &z, &axes).unwrap();
    z.assert_explained(value.values(), |_| format!("{steps:#?} of {x:?} along {axes:?}"));
}

#[test]
fn every_reduction_takes_steps_before_and_after() {
    let reductions = ops(&[&reductions::FAMILIES[..], &[Reduce3]].concat());
    cases_of(pairs(reductions, [F32, F64, I32]), 4, |r, &(op, dtype)| {
        // A long float product overflows, or not, by the order of its factors.
        let shape = if op.name == "Prod" { r.small_shape(1..=1) } else { r.nonempty_shape() };
        check_reduction(r, op, dtype, &shape);
    });
}

#[test]
fn steps_after_a_sum_that_rounds() {
    cases(200, |r| check_reduction(r, op(ReduceFloat, "ShannonEntropy"), F64, &[65, 3, 2]));
}

#[test]
fn large_reductions_at_every_thread_count() {
    cases_of(named(&[ReduceSame, IndexReduce, Reduce3], &["Sum", "IndexMax", "EuclideanDistance"]), 1, |r, &op| {
        let shape = r.large_shape(F64);
        check_reduction(r, op, F64, &shape);
    });
}

#[test]
fn a_reduction_starts_from_its_own_identity() {
    let (x, z) = (vector(F32, &[2, 3]), Array::blank(F32, &[]));
    for (name, expected) in [("Max", -2), ("Prod", 6), ("AMin", 2)] {
        fused(&[step(TransformSame, "Neg", None), step(ReduceSame, name, None)], &x, &z, WHOLE).unwrap();
        z.assert_is([expected]);
    }
    fused(&[step(ReduceSame, "Sum", None), step(TransformStrict, "Exp", None)], &iota(F32, &[0]), &z, WHOLE).unwrap();
    z.assert_is([1]);
}

#[test]
fn each_step_rounds_to_its_dtype_and_a_scalar_step_reverses() {
    let (x, z) = (vector(F16, &[2048]), Array::blank(F16, &[1]));
    let reversed = Step { reversed: true, ..step(Scalar, "Subtract", scalar(F16, 2050)) };
    fused(&[step(Scalar, "Add", scalar(F16, 1)), reversed], &x, &z, WHOLE).unwrap();
    z.assert_is([2]);
}

#[test]
fn z_may_overlap_any_operand() {
    cases_of([3, 200, 600], 4, |r, &n| {
        let z = iota(F32, &[n, n]);
        let views = [z.alias(), z.permuted(&[1, 0]), z.view(0, &[n], &[1]).broadcast(&[n, n])];
        let [x, first, last] = [0; 3].map(|_| r.pick(&views.each_ref()).alias());
        let steps = [step(Pairwise, "Subtract", first), step(TransformSame, "Abs", None), step(Pairwise, "Add", last)];
        let expected = steps.iter().fold(x.copy(), |value, step| step.unfused(&value, WHOLE));
        fused(&steps, &x, &z, WHOLE).unwrap();
        z.assert_is(expected.values());
    });
}

#[test]
fn a_bad_step_is_named() {
    let (x, z) = (iota(F32, &[2, 3]), Array::blank(F32, &[2, 3]));
    let abs = || step(TransformSame, "Abs", None);
    let bad = [
        (Step { op: Op { number: 99, ..abs().op }, ..abs() }, BAD_PARAMS),
        (step(TransformSame, "ClipByValue", None), BAD_PARAMS),
        (step(Pairwise, "Add", None), &[1, 4][..]),
        (step(Pairwise, "Add", iota(F64, &[3])), BAD_ARGUMENTS),
        (step(PairwiseInt, "IntAnd", iota(F32, &[3])), BAD_ARGUMENTS),
        (step(Pairwise, "Add", iota(F32, &[2])), MISFIT),
        (step(Pairwise, "Add", iota(F32, &[4, 2, 3])), MISFIT),
    ];
    for (bad, status) in bad {
        refused(fused(&[abs(), bad, abs()], &x, &z, WHOLE), status, &["step", "1"], &[&z]);
    }
    let (sum, one) = (|| step(ReduceSame, "Sum", None), z.view(0, &[], &[]));
    refused(fused(&[sum(), sum()], &x, &one, WHOLE), BAD_PARAMS, &["step", "1"], &[&z]);
    refused(fused(&[sum()], &x, &one, &[2]), BAD_DIMENSIONS, &["2"], &[&z]);
    refused(fused(&[abs()], &x, &one, WHOLE), MISFIT, &["z"], &[&z]);
    refused(fused(&[abs()], &x, &z.memory_as(I32), WHOLE), BAD_ARGUMENTS, &["i32"], &[&z]);
    let raw = |steps, count| ndx!(ndx_execFused(steps, count, A(x), A(z), DIMS(WHOLE)));
    refused(raw(null(), 1), BAD_INPUT, &["steps"], &[&z]);
    refused(raw(&abs().raw(), -1), BAD_PARAMS, &["stepCount", "-1"], &[&z]);
    refused(raw(&NdxStep { family: 21, ..abs().raw() }, 1), BAD_PARAMS, &["21"], &[&z]);
    refused(raw(&NdxStep { dtype: 99, ..abs().raw() }, 1), BAD_ARGUMENTS, &["99"], &[&z]);
}

/// Steps that keep a float dtype run in registers, in blocks, with tiles for at most a few broadcast operands.
#[test]
fn chains_of_cheap_float_steps_on_many_blocks() {
    let arithmetic = ["Add", "Subtract", "Multiply", "Divide", "Square", "OneMinus"];
    let choices = ["MaxPairwise", "MinPairwise", "RELU", "LeakyRELU", "Abs", "Neg"];
    let called = ["AMaxPairwise", "Sigmoid", "Axpy", "Ones"];
    let ops =
        named(&[TransformSame, TransformStrict, Scalar, Pairwise], &[&arithmetic[..], &choices, &called].concat());
    cases_of(FLOATS, 40, |r, &dtype| {
        let shape = [r.range(1..=90), r.pick(&[1, 3, 47, 64, 700])];
        let mut steps = vec![];
        let x = r.input_of(dtype, &shape, |r| if r.one_in(30) { dtype.decode(r.bits()) } else { r.tame(dtype) });
        let value = (0..r.range(2..=12)).fold(x.copy(), |value, _| {
            steps.push(Step { dtype: None, ..random_step(r, &ops, &value) });
            steps[steps.len() - 1].unfused(&value, WHOLE)
        });
        check_map(r, &steps, &x, &value);
        // Where rows have gaps between them, long ones are written one by one.
        let in_place =
            Array::strided(dtype, &shape, &[(shape[1] + r.below(2)) as i64, 1], Fence::After).holding(x.values());
        fused(&steps, &in_place, &in_place, WHOLE).unwrap();
        in_place.assert_is(value.values());
    });
}

/// Sums and means take these steps into their own kernels.
#[test]
fn losses_and_dot_products_are_exact_on_whole_numbers() {
    let chains = [&["Abs"][..], &["Square"], &["Multiply"], &["Subtract", "Abs"], &["Subtract", "Square"]];
    let reductions = [op(ReduceSame, "Sum"), op(ReduceFloat, "Mean")];
    cases_of(pairs(pairs(chains, reductions), [F32, F64]), 24, |r, &((names, reduction), dtype)| {
        let shape = if r.one_in(6) { r.large_shape(dtype) } else { r.nonempty_shape() };
        let y_shape = if r.one_in(2) { r.shrunk(&shape) } else { shape.clone() };
        let [x, y] = [&shape, &y_shape].map(|shape| r.input_of(dtype, shape, |r| r.signed(2).into()));
        let (axes, reversed) = (r.axes(shape.len()), r.one_in(2));
        let mut steps = Vec::from_iter(names.iter().map(|&name| match name {
            "Abs" | "Square" => step(TransformSame, name, None),
            _ => Step { reversed, ..step(Pairwise, name, y.alias()) },
        }));
        steps.push(step(reduction.family, reduction.name, None));
        let value = steps.iter().fold(x.alias(), |value, step| step.unfused(&value, &axes));
        let z = r.output(dtype, &value.shape);
        fused(&steps, &x, &z, &axes).unwrap();
        assert!(z.reals() == value.reals(), "{steps:#?} of {x:?} along {axes:?}");
    });
}
