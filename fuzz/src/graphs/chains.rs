//! Chains: valid ones against their steps made one by one, and faulty ones as a call and as a node.

use crate::catalog::{Op, ops};
use crate::faults::Faults;
use crate::fusion::{Step, check_chain, check_reduction, default_dtype, element_wise_ops, is_reduction};
use crate::graph_handle::Graph;
use crate::support::*;
use crate::{reductions, transforms};
use ndexec::NdxStep;

fn reduction_ops() -> Vec<Op> {
    ops(&[&reductions::FAMILIES[..], &[Family::Reduce3]].concat())
}

pub fn element_wise(r: &mut Random) {
    let all = element_wise_ops();
    let first = r.pick(&all);
    check_chain(r, first, &all);
}

pub fn reducing(r: &mut Random) {
    let (op, dtype) = (r.pick(&reduction_ops()), r.pick(&[F32, F64, I32]));
    // A long float product overflows, or not, by the order of its factors.
    let shape = if op.name == "Prod" { r.small_shape(1..=1) } else { r.nonempty_shape() };
    check_reduction(r, op, dtype, &shape);
}

fn faulty_step(f: &mut Faults, op: Op, dtype: Dtype, shape: &[usize]) -> Step {
    let is_unary = transforms::FAMILIES.contains(&op.family) || reductions::FAMILIES.contains(&op.family);
    let y_shape = f.r.shrunk(shape);
    // Four of the widest elements are enough for any op, whichever dtype it reads them as.
    let params = vector(I64, &f.r.list(4, |r| if r.one_in(8) { r.value(I64) } else { Int(0) }));
    Step {
        op: Op { number: f.code(op.number), ..op },
        y: (!is_unary && !f.strikes()).then(|| f.input(dtype, &y_shape)),
        params: (!f.strikes()).then_some(params),
        reversed: f.r.one_in(4),
        uncorrected: f.r.one_in(2),
        dtype: f.r.one_in(4).then(|| f.r.pick(&DTYPES)),
    }
}

pub fn faulty(r: &mut Random) {
    let f = &mut Faults::new(r);
    let (mut dtype, mut shape, mut steps) = (f.r.pick(&DTYPES), f.r.small_shape(0..=3), vec![]);
    let (x, axes) = (f.input(dtype, &shape), f.r.axes(shape.len()));
    for _ in 0..f.r.below(5) {
        let candidates = if f.r.one_in(4) { reduction_ops() } else { element_wise_ops() };
        let op = f.r.pick(&candidates);
        let step = faulty_step(f, op, dtype, &shape);
        dtype = step.dtype.unwrap_or(default_dtype(op.family, dtype));
        if is_reduction(op.family) {
            shape = select(&shape, &split_axes(shape.len(), &axes).0);
        }
        steps.push(step);
    }
    let mut raw: Vec<NdxStep> = steps.iter().map(Step::raw).collect();
    if let Some(last) = raw.last_mut() {
        (last.family, last.dtype) = (f.code(last.family), f.code(last.dtype));
    }
    // Only a reduction reads the axes.
    let axes = if steps.iter().any(|step| is_reduction(step.op.family)) { f.axes(&axes) } else { axes };
    let (z, graph) = (f.output(dtype, &shape), Graph::new());
    let inputs = Vec::from_iter(steps.iter().flat_map(|step| &step.y).chain([&x]));

    let called = f.attempt(&inputs, &[&z], || ndx!(ndx_execFused(DIMS(raw), A(x), A(z), DIMS(axes))));
    let expected = z.values();
    z.offsets().into_iter().for_each(|at| z.store(at, u64::from_le_bytes([GUARD; 8])));
    let committed = f.attempt(&inputs, &[&z], || {
        ndx!(ndx_graphAdd(graph.raw, DIMS(raw), A(x), A(z), DIMS(axes), &mut 0))?;
        graph.commit_all().map(drop)
    });
    assert_eq!(called, committed, "{steps:?} of {x:?} along {axes:?} into {z:?}");
    if committed {
        z.assert_explained(expected, |_| format!("{steps:?} of {x:?} along {axes:?}"));
    }
}
