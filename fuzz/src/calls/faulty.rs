//! Calls whose arguments may be wrong. Whatever the library accepts must still give the right answer.

use crate::binary_ops::{Binary, Form};
use crate::catalog::{Op, values_of};
use crate::faults::Faults;
use crate::ragged_call::RaggedCall;
use crate::reductions::{self, Reduce};
use crate::reference::reductions::Reduction;
use crate::sort::sorted;
use crate::support::*;
use crate::transforms;

pub const CASES: &[fn(&mut Random)] = &[transform, binary, binary, reduce, reduce_pair, sort, ragged, ragged];

/// The values of each TAD of an accepted input.
fn read_tads(f: &mut Faults, x: &Array, axes: &[i32], tads: &Option<Tads>) -> Vec<Vec<Num>> {
    let Some(tads) = tads else { return x.tads(axes) };
    let ((_, shape, strides), elements) = (parse_shape_info(&tads.words), x.offsets());
    let mut read = |offset| {
        // A TAD may pass through a gap of x, whose guard bytes are an extreme value.
        f.unspecified |= !elements.contains(&offset);
        x.get(offset)
    };
    let within = offsets(&shape, &strides);
    tads.starts.bits().into_iter().map(|start| within.iter().map(|at| read(start as i64 + at)).collect()).collect()
}

/// An input on which the reduction `op` is well conditioned.
fn terms(f: &mut Faults, op: Op, dtype: Dtype, shape: &[usize]) -> Array {
    let only_bits = op.name == "Prod" || op.name.ends_with("Entropy");
    f.input_of(dtype, shape, |r, _| if only_bits { (!r.one_in(8)).into() } else { r.below(5).into() })
}

fn transform(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (op, dtype, shape) = (f.op(&transforms::FAMILIES), f.r.pick(&DTYPES), f.r.small_shape(0..=3));
    let z_dtype = op.result(f.r, dtype);
    let (x, z) = (&f.input(dtype, &shape), &f.output(z_dtype, &shape));
    let params = &f.params(op, x, z);
    if f.attempt(&[x], &[z], || transforms::transform(op, x, z, params)) && !f.unspecified {
        transforms::check(op, x, z, params);
    }
}

fn binary(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (form, dtype, shape) = (f.r.pick(&Form::ALL), f.r.pick(&DTYPES), f.r.small_shape(0..=3));
    let (op, axes) = (f.op(form.families()), f.r.axes(shape.len()));
    let ([x_shape, y_shape, z_shape], z_dtype) = (form.shapes(f.r, &shape, &axes), op.result(f.r, dtype));
    let (x, y, z) = (&f.input(dtype, &x_shape), &f.input(dtype, &y_shape), &f.output(z_dtype, &z_shape));
    let params = f.params(op, x, z);
    let binary = Binary { op, x, y, z, params: params.as_ref() };
    let (axes, tads) = &match form {
        Form::Scalar | Form::Pairwise | Form::NumPy => (vec![], [NO_TADS; 2]),
        Form::ScalarPerTad | Form::Broadcast => (f.axes(&axes), [f.tads(x, &axes), f.tads(z, &axes)]),
        Form::InverseBroadcast => (f.axes(&axes), [f.tads(y, &axes), f.tads(z, &axes)]),
    };
    let call = || match form {
        Form::Scalar | Form::Pairwise | Form::NumPy => binary.plain(),
        Form::ScalarPerTad | Form::Broadcast => binary.along(axes, tads),
        Form::InverseBroadcast => binary.inverse(axes, tads),
    };
    if !f.attempt(&[x, y], &[z], call) || z.is_empty() {
        return;
    }
    let (xs, ys) = match form {
        Form::Scalar | Form::Pairwise => (x.values(), y.values()),
        Form::ScalarPerTad => {
            let spread = |v| std::iter::repeat_n(v, z.len() / y.len());
            (read_tads(f, x, axes, &tads[0]).concat(), y.values().into_iter().flat_map(spread).collect())
        }
        Form::Broadcast => (read_tads(f, x, axes, &tads[0]).concat(), y.values()),
        Form::InverseBroadcast => (x.values(), read_tads(f, y, axes, &tads[0]).concat()),
        Form::NumPy => {
            let (_, shape) = query(|z| ndx!(ndx_broadcastShape(x.info(), y.info(), z_dtype as i32, z))).unwrap();
            (x.broadcast(&shape).values(), y.broadcast(&shape).values())
        }
    };
    if !f.unspecified {
        binary.check(xs, ys, axes, call);
    }
}

fn reduce(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (op, dtype, shape) = (f.op(&reductions::FAMILIES), f.r.pick(&DTYPES), f.r.small_shape(0..=3));
    let (axes, z_dtype) = (f.r.axes(shape.len()), op.result(f.r, dtype));
    let (x, z) = (&terms(f, op, dtype, &shape), &f.output(z_dtype, &select(&shape, &split_axes(shape.len(), &axes).0)));
    let (params, axes) = (f.params(op, x, z), &f.axes(&axes));
    let tads = if op.family == Family::SummaryStats { NO_TADS } else { f.tads(x, axes) };
    let lent = tads.as_ref().map(|tads| Tads { words: tads.words.clone(), starts: tads.starts.alias() });
    let reduce = Reduce { op, params: params.as_ref(), corrected: f.r.one_in(2) };
    if f.attempt(&[x], &[z], || reduce.along(x, z, axes, lent)) && !z.is_empty() {
        let (values, reference) = (read_tads(f, x, axes, &tads), reduce.reference(x.dtype, z.dtype));
        if !f.unspecified {
            let explain = |_| format!("{reference:?} of {x:?} along {axes:?} with {tads:?}");
            z.assert_explained(values.iter().map(|tad| reference.of(tad)), explain);
        }
    }
}

fn reduce_pair(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (op, dtype, shape) = (f.op(&[Family::Reduce3]), f.r.pick(&DTYPES), f.r.small_shape(0..=3));
    let (axes, z_dtype, all_pairs) = (f.r.axes(shape.len()), op.result(f.r, dtype), f.r.one_in(2));
    let count = length(&select(&shape, &split_axes(shape.len(), &axes).0));
    let (x, y) = (&terms(f, op, dtype, &shape), &terms(f, op, dtype, &shape));
    let z = &f.output(z_dtype, &[count, if all_pairs { count } else { 1 }]);
    let (params, axes) = (f.params(op, x, z), &f.axes(&axes));
    let [x_tads, y_tads] = [x, y].map(|array| if all_pairs { f.tads(array, axes) } else { NO_TADS });
    let call = || match all_pairs {
        true => {
            ndx!(ndx_execReduce3All(op.number, A(x), params.data(), A(y), A(z), DIMS(axes), TAD(x_tads), TAD(y_tads)))
        }
        false => ndx!(ndx_execReduce3(op.number, A(x), params.data(), A(y), A(z), DIMS(axes))),
    };
    if !f.attempt(&[x, y], &[z], call) || z.is_empty() {
        return;
    }
    let mut read = |array: &Array, other: &Array, tads| {
        read_tads(f, array, if !all_pairs && array.len() < other.len() { WHOLE } else { axes }, tads)
    };
    // Equal lengths pair by logical index if y has no TADs of its own that match those of x.
    let tad_length = |array: &Array| {
        let rank = array.shape.len() as i32;
        let has_axes = *axes == [i32::MAX] || axes.iter().all(|axis| (-rank..rank).contains(axis));
        has_axes.then(|| length(&select(&array.shape, &split_axes(array.shape.len(), axes).1)))
    };
    let reshapes = !all_pairs && x.len() == y.len() && tad_length(x) != tad_length(y);
    let reshaped = reshapes.then(|| Array::blank(y.dtype, &x.shape).holding(y.values()));
    let (xs, ys) = (read(x, y, &x_tads), read(reshaped.as_ref().unwrap_or(y), x, &y_tads));
    let operands =
        if all_pairs { pairs(&xs, &ys) } else { xs.iter().cycle().zip(ys.iter().cycle()).take(z.len()).collect() };
    let reference = Reduction { op, x: x.dtype, z: z.dtype, params: values_of(&params), corrected: false };
    if !f.unspecified {
        let explain = |_| format!("{reference:?} of {x:?} and {y:?} along {axes:?}");
        z.assert_explained(operands.into_iter().map(|(x, y)| reference.of_pair(x, y)), explain);
    }
}

fn sort(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (dtype, shape, descending) = (f.r.pick(&DTYPES), f.r.small_shape(0..=3), f.r.one_in(2));
    let (x, axes) = (&f.input(dtype, &shape), f.r.axes(shape.len()));
    let (before, tads, axes) = (x.copy(), f.tads(x, &axes), &f.axes(&axes));
    if f.attempt(&[], &[x], || ndx!(ndx_execSortTad(A(x), DIMS(axes), TAD(tads), descending))) && !x.is_empty() {
        x.by_tad(axes).assert_is(before.tads(axes).into_iter().flat_map(|tad| sorted(tad, descending)));
    }
}

/// What is accepted must match the same call on dense copies, which the valid cases hold to the reference.
fn ragged(r: &mut Random) {
    let f = &mut Faults::new(r);
    let call = RaggedCall::random(f);
    if call.attempt(f, RaggedCall::run) {
        let dense = call.dense_twin();
        dense.run().unwrap();
        call.assert_matches(&dense);
    }
}
