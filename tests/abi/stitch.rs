//! Dynamic stitch.

use crate::partition::{partition, random_ids};
use crate::ragged::*;
use crate::support::*;
use crate::vectors::replay_ragged;

fn stitch_into(indices: &[Array], x: &[Array], z: &Array) -> Outcome {
    let ((index_data, index_infos), (data, infos)) = (pointers(indices), pointers(x));
    let count = x.len() as i32;
    ndx!(ndx_dynamicStitch(
        count,
        index_data.as_ptr().cast(),
        index_infos.as_ptr(),
        data.as_ptr().cast(),
        infos.as_ptr(),
        A(z)
    ))
}

fn stitch(r: &mut Random, indices: &[Array], x: &[Array]) -> Outcome<Array> {
    let ((data, infos), x_infos) = (pointers(indices), pointers(x).1);
    let shape =
        |z| ndx!(ndx_dynamicStitchShape(x.len() as i32, data.as_ptr().cast(), infos.as_ptr(), x_infos.as_ptr(), z));
    produce(r, shape, |z| stitch_into(indices, x, z))
}

#[test]
fn recorded_calls() {
    replay_ragged("DynamicStitch", |r, case| {
        let (indices, x) = (case.inputs(r, "indices"), case.inputs(r, "data"));
        Ok(vec![stitch(r, &indices, &x)?])
    });
}

#[test]
fn stitch_undoes_partition() {
    cases_of(DTYPES, 20, |r, &dtype| {
        let (row, count) = (row_shape(r), r.range(1..=9));
        let rows = row_count(r, &row);
        let (x, ids) = (r.input(dtype, &stacked(rows, &row)), random_ids(r, &[rows], count));
        let (indices, parts) =
            (partition(r, &iota(I32, &[rows]), &ids, count).unwrap(), partition(r, &x, &ids, count).unwrap());
        let z = stitch(r, &indices, &parts).unwrap();
        assert_eq!(z.shape, x.shape);
        z.assert_is(x.values());
    });
}

fn check(r: &mut Random, dtype: Dtype, index_shapes: &[Vec<usize>], row: &[usize]) {
    let most = index_shapes.iter().map(|shape| length(shape)).sum::<usize>();
    let (mut indices, mut x, mut expected) = (vec![], vec![], vec![]);
    for shape in index_shapes {
        let (targets, rows) = (r.list(length(shape), |r| r.below(most)), r.input(dtype, &[shape, row].concat()));
        for (&target, values) in targets.iter().zip(rows.rows(shape.len())) {
            expected.resize(expected.len().max(target + 1), vec![Int(0); length(row)]);
            expected[target] = values;
        }
        indices.push(r.integers(shape, &targets, most));
        x.push(rows);
    }
    let z = stitch(r, &indices, &x).unwrap();
    if z.len() * dtype.size() > THREADED_BYTES {
        same_at_every_thread_count(&[&z], || stitch_into(&indices, &x, &z));
    }
    assert_eq!(z.shape, stacked(expected.len(), row));
    z.assert_is(expected.concat());
}

pub fn check_random_views(r: &mut Random, dtype: Dtype) {
    let (count, row) = (r.range(1..=4), row_shape(r));
    let shapes = r.list(count, |r| if r.one_in(2) { r.small_shape(0..=2) } else { vec![row_count(r, &row)] });
    check(r, dtype, &shapes, &row);
}

#[test]
fn the_last_duplicate_wins_and_gaps_are_zero() {
    cases_of(DTYPES, 20, |r, &dtype| check_random_views(r, dtype));
}

#[test]
fn large_arrays_at_every_thread_count() {
    cases_of([1, 6, 300], 1, |r, &width| check(r, F64, &vec![vec![threaded_rows(F64, &[width]) / 2]; 3], &[width]));
}

#[test]
fn rising_indices_that_overlap_and_leave_gaps_in_a_large_z() {
    const ROWS: usize = 300_000;
    let targets = [3, 5].map(|step| (0..ROWS as i32).step_by(step).collect::<Vec<_>>());
    let indices = targets.each_ref().map(|targets| ints(targets));
    let x = [(&targets[0], 1), (&targets[1], -1)]
        .map(|(targets, sign)| Array::blank(I64, &[targets.len()]).holding(targets.iter().map(|row| sign * row)));
    let z = Array::blank(I64, &[ROWS - 2]);
    same_at_every_thread_count(&[&z], || stitch_into(&indices, &x, &z));
    z.assert_is((0..ROWS as i32 - 2).map(|row| {
        if row % 5 == 0 {
            -row
        } else if row % 3 == 0 {
            row
        } else {
            0
        }
    }));
}

#[test]
fn a_permutation_may_be_applied_in_place() {
    let x = iota(I32, &[4]);
    stitch_into(&[ints(&[1, 2, 3, 0])], &[x.alias()], &x).unwrap();
    x.assert_is([3, 0, 1, 2]);
}

#[test]
fn bad_arguments_are_refused() {
    let z = Array::blank(F32, &[3, 2]);
    let second = |indices, x| stitch_into(&[ints(&[2]), indices], &[iota(F32, &[1, 2]), x], &z);
    refused(second(ints(&[0, -4]), iota(F32, &[2, 2])), BAD_INPUT, &["indices[1]", "-4"], &[&z]);
    refused(second(ints(&[0, 3]), iota(F32, &[2, 2])), BAD_TOTAL, &[], &[&z]);
    refused(second(vector(I64, &[1i64 << 62]), iota(F32, &[1, 2])), TOO_LARGE, &[], &[&z]);
    refused(second(ints(&[0]), iota(F32, &[2, 2])), MISFIT, &["x[1]"], &[&z]);
    refused(second(ints(&[0]), iota(F32, &[1, 3])), MISFIT, &["x[1]"], &[&z]);
    refused(second(ints(&[0]), iota(I32, &[1, 2])), BAD_ARGUMENTS, &["x[1]", "i32"], &[&z]);
    refused(stitch_into(&[], &[], &z), BAD_PARAMS, &["count", "0"], &[&z]);
    refused(ndx!(ndx_dynamicStitch(1, null(), null(), null(), null(), A(z))), BAD_INPUT, &[], &[&z]);
}
