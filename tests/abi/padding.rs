//! RemovePadding, GatherPadding, PadEmptySamples and Pad.

use crate::add_padding::{Padding, new_lengths};
use crate::ragged::*;
use crate::reference::folds::sum;
use crate::support::*;
use crate::vectors::{Case, list, number, replay_ragged, words};

pub const CONSTANT: i32 = 0;
pub const REFLECT: i32 = 1;
pub const SYMMETRIC: i32 = 2;

pub fn remove(r: &mut Random, x: &Array, lengths: &Option<Array>, (start, end): (i32, i32)) -> Outcome<Vec<Array>> {
    let z_lengths = new_lengths(r, lengths);
    let shape = |z| ndx!(ndx_removePaddingShape(x.info(), A(lengths), start, end, z));
    let z = produce(r, shape, |z| ndx!(ndx_removePadding(A(x), A(lengths), start, end, A(z), A(z_lengths))))?;
    Ok(vec![z, z_lengths])
}

pub fn gather(r: &mut Random, x: &Array, lengths: &Option<Array>, (start, end): (i32, i32)) -> Outcome<Vec<Array>> {
    let (dtype, shape) = query(|z| ndx!(ndx_gatherPaddingShape(x.info(), z)))?;
    let z = vec![r.output(dtype, &shape), r.output(dtype, &shape)];
    let outcome = ndx!(ndx_gatherPadding(A(x), A(lengths), start, end, A(z[0]), A(z[1])));
    outcome.inspect_err(|_| assert!(z.iter().all(Array::is_blank))).map(|()| z)
}

/// The new lengths, then the rows.
pub fn pad_empty(r: &mut Random, x: &Array, lengths: &Array) -> Outcome<Vec<Array>> {
    let z_lengths = r.output(lengths.dtype, &lengths.shape);
    let shape = |z| ndx!(ndx_padEmptySamplesShape(x.info(), A(lengths), z));
    let z = produce(r, shape, |z| ndx!(ndx_padEmptySamples(A(x), A(lengths), A(z), A(z_lengths))))?;
    Ok(vec![z_lengths, z])
}

pub fn pad(r: &mut Random, x: &Array, paddings: &[i64], mode: i32, constant: Option<Array>) -> Outcome<Array> {
    let shape = |z| ndx!(ndx_padShape(x.info(), paddings.as_ptr(), mode, z));
    produce(r, shape, |z| ndx!(ndx_pad(A(x), paddings.as_ptr(), mode, constant.data(), A(z))))
}

#[test]
fn recorded_calls() {
    let widths = |case: &Case| (case.int("start_width"), case.int("end_width"));
    let inputs = |r: &mut Random, case: &Case| (case.input(r, "data"), case.optional(r, "lengths"));
    for op in ["RemovePadding", "GatherPadding", "PadEmptySamples"] {
        replay_ragged(op, |r, case| match (op, inputs(r, case)) {
            ("RemovePadding", (x, lengths)) => remove(r, &x, &lengths, widths(case)),
            ("GatherPadding", (x, lengths)) => gather(r, &x, &lengths, widths(case)),
            (_, (x, lengths)) => pad_empty(r, &x, &lengths.unwrap()),
        });
    }
    replay_ragged("Pad", |r, case| {
        let x = case.input(r, "data");
        let paddings: Vec<i64> = list(case.attribute("paddings")).iter().flat_map(words).collect();
        let mode = ["CONSTANT", "REFLECT", "SYMMETRIC"].iter().position(|name| case.attribute("mode") == name);
        let constant = scalar(x.dtype, number(case.attribute("constant")));
        Ok(vec![pad(r, &x, &paddings, mode.unwrap() as i32, Some(constant))?])
    });
}

/// A row count and a row shape, now and then large enough for threads.
fn random_rows(r: &mut Random, dtype: Dtype) -> (usize, Vec<usize>) {
    let row = row_shape(r);
    let large = r.one_in(30) && dtype.size() >= 4 && length(&row) > 0;
    (if large { threaded_rows(dtype, &row) } else { row_count(r, &row) }, row)
}

pub fn check_remove(r: &mut Random, dtype: Dtype) {
    let (rows, row) = random_rows(r, dtype);
    let padding = Padding::random(r, dtype, rows, &row);
    let padded = padding.run(r).unwrap();
    let restored = remove(r, &padded[0], &padding.lengths.as_ref().map(|_| padded[1].alias()), padding.widths).unwrap();
    assert_eq!(restored[0].shape, padding.x.shape);
    restored[0].assert_is(padding.x.values());
    restored[1].assert_is(padding.sequence_lengths());
}

#[test]
fn remove_undoes_add() {
    cases_of(DTYPES, 30, |r, &dtype| check_remove(r, dtype));
}

pub fn check_gather(r: &mut Random, dtype: Dtype) {
    let ((rows, row), start, end) = (random_rows(r, dtype), r.below(4), r.below(4));
    let lengths = ragged_lengths(r, rows, start + end);
    let x = r.input_of(dtype, &stacked(lengths.iter().sum(), &row), |r| r.term(dtype, rows));
    let (listed, rows) = (Some(integer_vector(r, &lengths, 0)), x.rows(1));
    let sums = gather(r, &x, &listed, (start as i32, end as i32)).unwrap();
    let sequences = sequences(&rows, &lengths);
    let heads: Vec<_> = sequences.iter().flat_map(|rows| &rows[..start]).collect();
    let tails: Vec<_> = sequences.iter().flat_map(|rows| &rows[rows.len() - end..]).collect();
    for (z, rows) in sums.iter().zip([heads, tails]) {
        assert_eq!(z.shape, row);
        z.assert_is((0..z.len()).map(|column| sum(dtype, &rows.iter().map(|row| row[column]).collect::<Vec<_>>())));
    }
}

#[test]
fn gather_sums_the_padding_rows() {
    cases_of(NUMERIC, 30, |r, &dtype| check_gather(r, dtype));
}

#[test]
fn gather_of_many_short_sequences() {
    cases_of(pairs([1, 3], [2, 11]), 1, |r, &(width, columns)| {
        let lengths = r.list(20_000, |r| 2 * width + r.below(3));
        // Each element is its row's place in its sequence.
        let places = lengths.iter().flat_map(|&length| (0..length * columns).map(|index| index / columns));
        let x = Array::blank(I32, &[lengths.iter().sum(), columns]).holding(places);
        let listed = Some(integer_vector(r, &lengths, 0));
        let sums = gather(r, &x, &listed, (width as i32, width as i32)).unwrap();
        sums[0].assert_is(vec![lengths.len() * (0..width).sum::<usize>(); columns]);
        sums[1].assert_is(vec![lengths.iter().flat_map(|&length| length - width..length).sum::<usize>(); columns]);
    });
}

pub fn check_pad_empty(r: &mut Random, dtype: Dtype) {
    let (rows, row) = random_rows(r, dtype);
    let lengths = ragged_lengths(r, rows, 0);
    let (x, listed) = (r.input(dtype, &stacked(rows, &row)), integer_vector(r, &lengths, 0));
    let outputs = pad_empty(r, &x, &listed).unwrap();
    let filled = |rows: &[Vec<Num>]| if rows.is_empty() { vec![Int(0); length(&row)] } else { rows.concat() };
    outputs[0].assert_is(lengths.iter().map(|&n| n.max(1)));
    outputs[1].assert_is(sequences(&x.rows(1), &lengths).into_iter().flat_map(filled));
}

#[test]
fn empty_samples_become_a_row_of_zeros() {
    cases_of(DTYPES, 30, |r, &dtype| check_pad_empty(r, dtype));
}

pub fn check_pad(r: &mut Random, dtype: Dtype, mode: i32, shape: &[usize]) {
    let limit = |n: usize| if mode == CONSTANT { 3 } else { n.saturating_sub(usize::from(mode == REFLECT)).min(70) };
    let paddings: Vec<i64> =
        shape.iter().flat_map(|&n| r.list(2, |r| (r.range(0..=limit(n)) * r.below(2)) as i64)).collect();
    let (x, constant) = (r.input(dtype, shape), r.value(dtype));
    let z = pad(r, &x, &paddings, mode, Some(scalar(dtype, constant))).unwrap();
    let mut sources = vec![Some(0)];
    for (axis, &n) in shape.iter().enumerate() {
        let (n, edge) = (n as i64, i64::from(mode == SYMMETRIC));
        let source = |i: i64| match i {
            _ if (0..n).contains(&i) => Some(i),
            _ if mode == CONSTANT => None,
            ..0 => Some(-i - edge),
            _ => Some(2 * (n - 1) + edge - i),
        };
        let positions = -paddings[2 * axis]..n + paddings[2 * axis + 1];
        assert_eq!(z.shape[axis], positions.clone().count());
        sources =
            pairs(sources, positions).into_iter().map(|(base, i)| Some(base? + source(i)? * x.strides[axis])).collect();
    }
    let expected = sources.into_iter().map(|offset| offset.map_or(constant, |offset| x.get(offset)));
    z.assert_explained(expected, |_| format!("{x:?} by {paddings:?} in mode {mode}"));
}

#[test]
fn pad_in_every_mode_and_rank() {
    cases_of(pairs(DTYPES, [CONSTANT, REFLECT, SYMMETRIC]), 12, |r, &(dtype, mode)| {
        let shape = if r.one_in(30) { r.list(8, |r| r.range(1..=2)) } else { r.shape() };
        check_pad(r, dtype, mode, &shape);
    });
}

#[test]
fn pad_of_large_arrays() {
    cases_of([CONSTANT, REFLECT, SYMMETRIC], 2, |r, &mode| {
        let shape = r.large_shape(F64);
        check_pad(r, F64, mode, &shape);
    });
}

#[test]
fn padding_may_be_removed_or_added_in_place() {
    let memory = iota(I32, &[8]);
    let (x, lengths) = (memory.view(0, &[4], &[1]), ints(&[3, 5]));
    ndx!(ndx_removePadding(A(memory), A(lengths), 1, 1, A(x), A(lengths))).unwrap();
    x.assert_is([1, 4, 5, 6]);
    lengths.assert_is([1, 3]);
    ndx!(ndx_pad(A(x), [2, 2].as_ptr(), REFLECT, null(), A(memory))).unwrap();
    memory.assert_is([5, 4, 1, 4, 5, 6, 5, 4]);
}

#[test]
fn bad_arguments_are_refused() {
    let (x, z, zero) = (iota(F32, &[3]), Array::blank(F32, &[6]), scalar(F32, 0));
    let pad = |paddings: [i64; 2], mode, z: &Array| ndx!(ndx_pad(A(x), paddings.as_ptr(), mode, zero.data(), A(z)));
    refused(pad([4, -1], CONSTANT, &z), BAD_PARAMS, &["paddings", "-1"], &[&z]);
    refused(pad([3, 0], REFLECT, &z), BAD_PARAMS, &["paddings", "3"], &[&z]);
    refused(pad([1, 2], 3, &z), BAD_PARAMS, &["mode", "3"], &[&z]);
    refused(pad([1, 1], CONSTANT, &z), MISFIT, &["z"], &[&z]);
    refused(pad([1, 2], CONSTANT, &z.memory_as(I32)), BAD_ARGUMENTS, &["z", "i32"], &[&z]);
    refused(ndx!(ndx_pad(A(x), null(), CONSTANT, zero.data(), A(z))), BAD_INPUT, &["paddings"], &[&z]);

    let (one, other) = (z.view(0, &[], &[]), z.view(1, &[], &[]));
    refused(ndx!(ndx_gatherPadding(A(x), A(ABSENT), 1, 1, A(one), A(one))), BAD_OUTPUT, &[], &[&z]);
    refused(ndx!(ndx_gatherPadding(A(x), A(ABSENT), 1, -1, A(one), A(other))), BAD_PARAMS, &["endWidth"], &[&z]);
    refused(ndx!(ndx_removePadding(A(x), A(ABSENT), 1, 1, A(z), A(ABSENT))), MISFIT, &["z"], &[&z]);
    refused(ndx!(ndx_removePadding(A(x), A(ABSENT), i32::MAX, i32::MAX, A(z), A(ABSENT))), TOO_LARGE, &[], &[&z]);
    let z_lengths = Array::blank(I32, &[2]);
    refused(ndx!(ndx_padEmptySamples(A(x), A(ints(&[0, 3])), A(z), A(z_lengths))), MISFIT, &["z"], &[&z, &z_lengths]);
}
