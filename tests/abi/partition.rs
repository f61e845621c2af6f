//! Dynamic partition.

use crate::ragged::*;
use crate::support::*;
use crate::vectors::replay_ragged;

pub fn partition_into(x: &Array, ids: &Array, parts: &[Array]) -> Outcome {
    let (data, infos) = pointers(parts);
    ndx!(ndx_dynamicPartition(A(x), A(ids), parts.len() as i32, data.as_ptr(), infos.as_ptr()))
}

/// Counts, asks for each shape and partitions, as a host does.
pub fn partition(r: &mut Random, x: &Array, ids: &Array, count: usize) -> Outcome<Vec<Array>> {
    let counts = Array::blank(I64, &[count]);
    ndx!(ndx_dynamicPartitionCounts(A(ids), count as i32, counts.data().cast()))?;
    let mut parts = vec![];
    for rows in counts.bits() {
        let (dtype, shape) = query(|z| ndx!(ndx_dynamicPartitionShape(x.info(), ids.info(), rows as i64, z)))?;
        parts.push(r.output(dtype, &shape));
    }
    partition_into(x, ids, &parts).map(|()| parts)
}

fn check(x: &Array, ids: &Array, parts: &[Array]) {
    let mut expected = vec![vec![]; parts.len()];
    for (row, id) in x.rows(ids.rank()).into_iter().zip(ids.values()) {
        expected[id.int() as usize].push(row);
    }
    for (part, rows) in parts.iter().zip(expected) {
        assert_eq!((part.dtype, &part.shape), (x.dtype, &stacked(rows.len(), &x.shape[ids.rank()..])));
        part.assert_explained(rows.concat(), |_| format!("{x:?} by {ids:?}"));
    }
}

/// Ids that change at every row, or that come in runs.
pub fn random_ids(r: &mut Random, shape: &[usize], count: usize) -> Array {
    let (run, mut id) = (r.pick(&[1, 1, 30]), r.below(count));
    let ids = r.list(length(shape), |r| {
        if r.one_in(run) {
            id = r.below(count);
        }
        id
    });
    r.integers(shape, &ids, count - 1)
}

#[test]
fn recorded_calls() {
    replay_ragged("DynamicPartition", |r, case| {
        let (x, ids) = (case.input(r, "data"), case.input(r, "partitions"));
        partition(r, &x, &ids, case.int("num_partitions") as usize)
    });
}

pub fn check_random_view(r: &mut Random, dtype: Dtype) {
    let row = row_shape(r);
    let ids_shape = if r.one_in(4) && length(&row) < 100 { r.small_shape(0..=3) } else { vec![row_count(r, &row)] };
    let count = r.pick(&[1, 2, 2, 2, 3, 4, 7, 17, 60]);
    let (x, ids) = (r.input(dtype, &[&ids_shape[..], &row].concat()), random_ids(r, &ids_shape, count));
    check(&x, &ids, &partition(r, &x, &ids, count).unwrap());
}

#[test]
fn random_views_keep_their_order() {
    cases_of(DTYPES, 50, |r, &dtype| check_random_view(r, dtype));
}

#[test]
fn two_way_splits_of_every_tail_length() {
    cases_of(pairs([U8, F16, F32, I64], 0..=130), 1, |r, &(dtype, n)| {
        let (x, ids) = (iota(dtype, &[n]), vector(I32, &r.list(n, |r| r.below(2))));
        let ones = ids.values().iter().filter(|id| id.is_true()).count();
        let parts = [n - ones, ones].map(|rows| Array::blank(dtype, &[rows]));
        partition_into(&x, &ids, &parts).unwrap();
        check(&x, &ids, &parts);
    });
}

#[test]
fn large_arrays_at_every_thread_count() {
    let sizes = [(F32, 1, 2), (F64, 1, 1000), (F32, 3, 5), (U8, 7, 2), (F16, 100, 60), (I64, 40_000, 3)];
    cases_of(sizes, 1, |r, &(dtype, width, count)| {
        let rows = threaded_rows(dtype, &[width]);
        let (x, ids) = (r.input(dtype, &[rows, width]), random_ids(r, &[rows], count));
        let parts = partition(r, &x, &ids, count).unwrap();
        same_at_every_thread_count(&parts.iter().collect::<Vec<_>>(), || partition_into(&x, &ids, &parts));
        check(&x, &ids, &parts);
    });
}

#[test]
fn the_first_bad_id_is_named_by_its_coordinates() {
    let mut late = vec![0; 400_000];
    (late[250_000], late[399_999]) = (2, 3);
    let bad = [
        (array(I32, &[2, 2], &[0, 1, 9, 8]), "ids[1,0] = 9 is not in [0, 2)"),
        (vector(I8, &[0, -1]), "ids[1] = -1 is not in [0, 2)"),
        (vector(I64, &[1i64 << 32]), "ids[0] = 4294967296 is not in [0, 2)"),
        (vector(U64, &[-1]), "ids[0] = 18446744073709551615 is not in [0, 2)"),
        (scalar(I32, 2), "ids = 2 is not in [0, 2)"),
        (ints(&late), "ids[250000] = 2 is not in [0, 2)"),
    ];
    each(pairs(&bad, [0, 1]), |&((ids, message), width)| {
        let (x, counts) = (Array::zeros(F32, &[&ids.shape[..], &[width]].concat()), Array::blank(I64, &[2]));
        let parts = [ids.len(), 0].map(|rows| Array::blank(F32, &[rows, width]));
        refused(ndx!(ndx_dynamicPartitionCounts(A(ids), 2, counts.data().cast())), BAD_INPUT, &[message], &[&counts]);
        refused(partition_into(&x, ids, &parts), BAD_INPUT, &[message], &[&parts[0]]);
    });
}

#[test]
fn an_id_whose_low_bits_are_valid_is_refused_wherever_it_lies() {
    let bad = [(I32, 256), (I32, -256), (I32, 1 << 16), (I32, i32::MIN.into()), (U32, 1 << 31), (I64, 1i64 << 32)];
    cases_of(pairs(bad, [1, 7, 64, 65]), 4, |r, &((dtype, id), partitions)| {
        let (mut ids, at) = (r.list(3000, |r| r.below(partitions) as i64), r.below(3000));
        ids[at] = id;
        let (ids, counts) = (vector(dtype, &ids), Array::blank(I64, &[partitions]));
        let outcome = ndx!(ndx_dynamicPartitionCounts(A(ids), partitions as _, counts.data().cast()));
        refused(outcome, BAD_INPUT, &[&format!("ids[{at}] = {id} ")], &[&counts]);
    });
}

#[test]
fn bad_arguments_are_refused() {
    let (x, ids) = (iota(F32, &[3, 2]), ints(&[0, 1, 1]));
    let first = Array::blank(F32, &[1, 2]);
    let check = |ids: &Array, second: Array, status, named: &[&str]| {
        let parts = [first.alias(), second];
        refused(partition_into(&x, ids, &parts), status, named, &[&parts[0], &parts[1]]);
    };
    check(&ids, Array::blank(F32, &[1, 2]), MISFIT, &["z[1]"]);
    check(&ids, Array::blank(F32, &[3, 2]), MISFIT, &["z[1]"]);
    check(&ids, Array::blank(F32, &[2, 3]), MISFIT, &["z[1]"]);
    check(&ids, Array::blank(I32, &[2, 2]), BAD_ARGUMENTS, &["z[1]", "i32"]);
    check(&ids, Array::blank(F32, &[4]).view(0, &[2, 2], &[1, 1]), BAD_OUTPUT, &["z[1]"]);
    check(&ints(&[0, 1]), Array::blank(F32, &[1, 2]), MISFIT, &["ids"]);
    check(&vector(F32, &[0, 1, 1]), Array::blank(F32, &[2, 2]), BAD_ARGUMENTS, &["ids", "f32"]);

    let shared = Array::blank(F32, &[6]);
    let overlapping = [shared.view(3, &[1, 2], &[2, 1]), shared.view(0, &[2, 2], &[2, 1])];
    refused(partition_into(&x, &ids, &overlapping), BAD_OUTPUT, &["z["], &[&shared]);

    let (data, infos) = pointers(&overlapping);
    for count in [0, -1] {
        let outcome = ndx!(ndx_dynamicPartition(A(x), A(ids), count, data.as_ptr(), infos.as_ptr()));
        refused(outcome, BAD_PARAMS, &["numPartitions", &count.to_string()], &[&shared]);
    }
    refused(ndx!(ndx_dynamicPartition(A(x), A(ids), 2, null(), infos.as_ptr())), BAD_INPUT, &["z"], &[]);
    refused(ndx!(ndx_dynamicPartition(A(x), A(ids), 2, data.as_ptr(), null())), BAD_INPUT, &["z"], &[&shared]);
    refused(ndx!(ndx_dynamicPartitionCounts(A(ids), 2, null_mut())), BAD_INPUT, &["counts"], &[]);
    refused(query(|z| ndx!(ndx_dynamicPartitionShape(x.info(), ids.info(), -1, z))), BAD_PARAMS, &["-1"], &[]);
}

#[test]
fn outputs_may_overwrite_the_inputs() {
    cases(40, |r| {
        let n = r.pick(&[5, 100, 5000]);
        let (x, ids) = (iota(I32, &[n]), vector(I32, &r.list(n, |r| r.below(2))));
        let (x_before, ids_before) = (x.copy(), ids.copy());
        let ones = ids.values().iter().filter(|id| id.is_true()).count();
        let victim = r.pick(&[&x, &ids]);
        let parts = [victim.view(ones as i64, &[n - ones], &[1]), victim.view(0, &[ones], &[1])];
        partition_into(&x, &ids, &parts).unwrap();
        check(&x_before, &ids_before, &parts);
    });
}
