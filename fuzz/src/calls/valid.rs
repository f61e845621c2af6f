//! Calls that must succeed: the suite's random cases, each checked against the reference.

use crate::binary_ops::{self, Form};
use crate::catalog::{Op, typed_ops};
use crate::segments::{DIFFERENTIABLE, KINDS, LOGSUMEXP};
use crate::support::*;
use crate::{add_padding, padding, partition, reduce3, reductions, segments, sort, stitch, transforms};

pub const CASES: &[fn(&mut Random)] =
    &[transform, binary, binary_ops::check_overlap, reduce, reduce_pair, rows, segment];

fn typed_op(r: &mut Random, families: &[Family]) -> (Op, Dtype) {
    r.pick(&typed_ops(families))
}

fn transform(r: &mut Random) {
    let ((op, dtype), shape) = (typed_op(r, &transforms::FAMILIES), r.shape());
    let z_dtype = op.result(r, dtype);
    transforms::random_case(r, op, dtype, z_dtype, &shape);
}

fn binary(r: &mut Random) {
    let form = r.pick(&Form::ALL);
    let ((op, dtype), shape) = (typed_op(r, form.families()), r.shape());
    form.check(r, op, dtype, &shape);
}

fn reduce(r: &mut Random) {
    let (op, dtype) = typed_op(r, &reductions::FAMILIES);
    reductions::check_random_view(r, op, dtype);
}

fn reduce_pair(r: &mut Random) {
    let (op, dtype) = typed_op(r, &[Family::Reduce3]);
    if r.one_in(3) {
        let (counts, n) = ([r.range(1..=20), r.range(1..=20)], r.range(1..=70));
        reduce3::all_pairs(r, op, dtype, counts, n);
    } else {
        let shape = r.nonempty_shape();
        reduce3::along_axes(r, op, dtype, &shape);
    }
}

/// The calls that move elements or rows about.
fn rows(r: &mut Random) {
    let (kind, dtype, numeric, shape) = (r.below(8), r.pick(&DTYPES), r.pick(&NUMERIC), r.shape());
    match kind {
        0 => sort::check(r, dtype, &shape),
        1 => partition::check_random_view(r, dtype),
        2 => stitch::check_random_views(r, dtype),
        3 => add_padding::check_random_view(r, dtype),
        4 => padding::check_remove(r, dtype),
        5 => padding::check_gather(r, numeric),
        6 => padding::check_pad_empty(r, dtype),
        _ => {
            let mode = r.pick(&[padding::CONSTANT, padding::REFLECT, padding::SYMMETRIC]);
            padding::check_pad(r, dtype, mode, &shape);
        }
    }
}

fn segment(r: &mut Random) {
    if r.one_in(6) {
        let (reducer, dtype) = (r.pick(&DIFFERENTIABLE), r.pick(&FLOATS));
        return segments::check_gradient(r, reducer, dtype);
    }
    let (kind, reducer) = (r.pick(&KINDS), r.below(7) as i32);
    let dtype = r.pick(if reducer < LOGSUMEXP { &NUMERIC[..] } else { &FLOATS });
    segments::check_random_view(r, kind, reducer, dtype);
}
