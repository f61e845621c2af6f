//! AddPadding.

use crate::ragged::*;
use crate::support::*;
use crate::vectors::replay_ragged;

/// The arguments of a call.
#[derive(Debug)]
pub struct Padding {
    pub x: Array,
    pub lengths: Option<Array>,
    pub widths: (i32, i32),
    pub start_row: Option<Array>,
    pub end_row: Option<Array>,
}

impl Padding {
    fn plain(x: Array, lengths: Array, widths: (i32, i32)) -> Padding {
        Padding { x, lengths: Some(lengths), widths, start_row: None, end_row: None }
    }

    pub fn random(r: &mut Random, dtype: Dtype, rows: usize, row: &[usize]) -> Padding {
        let lengths = ragged_lengths(r, rows, 0);
        let mut padding_row = || {
            let shape = r.reshaped(row);
            r.one_in(2).then(|| r.input(dtype, &shape))
        };
        Padding {
            start_row: padding_row(),
            end_row: padding_row(),
            x: r.input(dtype, &stacked(rows, row)),
            lengths: (!r.one_in(6)).then(|| integer_vector(r, &lengths, 6)),
            widths: (r.below(4) as i32, r.below(4) as i32),
        }
    }

    pub fn sequence_lengths(&self) -> Vec<usize> {
        let listed = |lengths: &Array| lengths.values().iter().map(|n| n.int() as usize).collect();
        self.lengths.as_ref().map_or_else(|| vec![self.x.shape[0]], listed)
    }

    fn write(&self, z: &Array, z_lengths: Option<&Array>) -> Outcome {
        let (start, end) = self.widths;
        ndx!(ndx_addPadding(
            A(self.x),
            A(self.lengths),
            start,
            end,
            A(self.start_row),
            A(self.end_row),
            A(z),
            A(z_lengths)
        ))
    }

    fn shape(&self, z: *mut i64) -> Outcome {
        ndx!(ndx_addPaddingShape(self.x.info(), A(self.lengths), self.widths.0, self.widths.1, z))
    }

    /// The padded rows and their lengths.
    pub fn run(&self, r: &mut Random) -> Outcome<Vec<Array>> {
        let z_lengths = new_lengths(r, &self.lengths);
        let z = produce(r, |z| self.shape(z), |z| self.write(z, Some(&z_lengths)))?;
        Ok(vec![z, z_lengths])
    }

    fn check(&self, z: &Array, z_lengths: &Array) {
        let (start, end) = (self.widths.0 as usize, self.widths.1 as usize);
        let (rows, lengths) = (self.x.rows(1), self.sequence_lengths());
        let zeros = vec![Int(0); length(&self.x.shape[1..])];
        let start_row = self.start_row.as_ref().map_or(zeros, Array::values);
        let end_row = self.end_row.as_ref().map_or(start_row.clone(), Array::values);
        let padded = |rows: &[Vec<Num>]| [start_row.repeat(start), rows.concat(), end_row.repeat(end)].concat();
        assert_eq!(z.shape, stacked(rows.len() + lengths.len() * (start + end), &self.x.shape[1..]));
        z.assert_explained(sequences(&rows, &lengths).into_iter().flat_map(padded), |_| format!("{self:?}"));
        z_lengths.assert_is(lengths.iter().map(|n| n + start + end));
    }
}

/// A blank array for the lengths that a padding call gives back.
pub fn new_lengths(r: &mut Random, lengths: &Option<Array>) -> Array {
    let (dtype, count) = lengths.as_ref().map_or((I32, 1), |lengths| (lengths.dtype, lengths.len()));
    r.output(dtype, &[count])
}

#[test]
fn recorded_calls() {
    replay_ragged("AddPadding", |r, case| {
        let padding = Padding {
            x: case.input(r, "data"),
            lengths: case.optional(r, "lengths"),
            widths: (case.int("start_width"), case.int("end_width")),
            start_row: case.optional(r, "start_padding"),
            end_row: case.optional(r, "end_padding"),
        };
        padding.run(r)
    });
}

pub fn check_random_view(r: &mut Random, dtype: Dtype) {
    let row = row_shape(r);
    let rows = row_count(r, &row);
    let padding = Padding::random(r, dtype, rows, &row);
    let outputs = padding.run(r).unwrap();
    padding.check(&outputs[0], &outputs[1]);
}

#[test]
fn random_views() {
    cases_of(DTYPES, 50, |r, &dtype| check_random_view(r, dtype));
}

#[test]
fn large_arrays_at_every_thread_count() {
    cases_of([(F64, 1), (F32, 3), (U8, 50), (F16, 300), (I64, 40_000)], 1, |r, &(dtype, width)| {
        let padding = Padding::random(r, dtype, threaded_rows(dtype, &[width]), &[width]);
        let outputs = padding.run(r).unwrap();
        let (z, z_lengths) = (&outputs[0], &outputs[1]);
        same_at_every_thread_count(&[z, z_lengths], || padding.write(z, Some(z_lengths)));
        padding.check(z, z_lengths);
    });
}

#[test]
fn lengths_of_any_rank_are_flattened_and_new_lengths_are_optional() {
    let z = Array::blank(I32, &[8]);
    Padding::plain(ints(&[1, 2, 3, 4]), array(I32, &[2, 2], &[1, 0, 2, 1]), (1, 0)).write(&z, None).unwrap();
    z.assert_is([0, 1, 0, 0, 2, 3, 0, 4]);
}

#[test]
fn outputs_may_overwrite_the_inputs() {
    each([0, 2, 4], |&offset| {
        let (z, lengths) = (iota(I32, &[8]), ints(&[1, 3]));
        let mut padding = Padding::plain(z.view(offset, &[4], &[1]), lengths.alias(), (1, 1));
        padding.start_row = Some(z.view(7, &[], &[]));
        padding.write(&z, Some(&lengths)).unwrap();
        z.assert_is([7, offset, 7, 7, offset + 1, offset + 2, offset + 3, 7]);
        lengths.assert_is([3, 5]);
    });
}

/// Caffe2 leaves rows unwritten, crashes, or with no padding to add checks nothing.
#[test]
fn lengths_that_are_negative_or_miss_the_row_count_are_refused() {
    let bad: [(Array, Statuses, &[&str]); 4] = [
        (ints(&[1, 2]), BAD_TOTAL, &["lengths", "3", "4"]),
        (ints(&[3, 2]), BAD_TOTAL, &["lengths", "4"]),
        (ints(&[-1, 5]), BAD_INPUT, &["lengths[0] = -1"]),
        (vector(U64, &[-1, 5]), TOO_LARGE, &["lengths"]),
    ];
    each(pairs(&bad, [0, 1]), |&((lengths, status, named), width)| {
        let (z, z_lengths) = (Array::blank(F32, &[4 + 4 * width as usize]), Array::blank(lengths.dtype, &[2]));
        let padding = Padding::plain(iota(F32, &[4]), lengths.alias(), (width, width));
        refused(padding.write(&z, Some(&z_lengths)), status, named, &[&z, &z_lengths]);
    });
}

#[test]
fn without_padding_rows_are_still_checked_and_the_length_is_the_row_count() {
    let mut padding = Padding::plain(iota(F32, &[3, 2]), ints(&[3]), (0, 0));
    padding.lengths = None;
    let (z, z_lengths) = (Array::blank(F32, &[3, 2]), Array::blank(I32, &[1]));
    padding.start_row = Some(iota(F32, &[3]));
    refused(padding.write(&z, Some(&z_lengths)), MISFIT, &["startRow"], &[&z, &z_lengths]);
    padding.start_row = None;
    padding.write(&z, Some(&z_lengths)).unwrap();
    z.assert_is(0..6);
    z_lengths.assert_is([3]);
}

#[test]
fn sizes_that_overflow_are_refused() {
    let z = Array::blank(F32, &[2]);
    let wide = Padding::plain(iota(F32, &[2]), ints(&[1, 1]), (1 << 30, 1 << 30));
    assert_eq!(query(|z| wide.shape(z)).unwrap().1, [(1 << 32) + 2]);
    refused(wide.write(&z, None), TOO_LARGE, &[], &[&z]);

    let vast = Padding::plain(scalar(F32, 0).broadcast(&[1, 1 << 40]), ints(&[1]), (i32::MAX, i32::MAX));
    refused(query(|z| vast.shape(z)), TOO_LARGE, &[], &[]);

    let (z, narrow) = (Array::blank(F32, &[129]), Array::blank(I8, &[1]));
    let outgrown = Padding::plain(iota(F32, &[127]), vector(I8, &[127]), (1, 1));
    refused(outgrown.write(&z, Some(&narrow)), &[1, 2, 34], &["zLengths"], &[&z, &narrow]);
}

/// The data of an empty x may be null.
#[test]
fn many_sequences_and_no_rows() {
    let (x, lengths, z) = (Array::blank(F32, &[0, 3]), ints(&[0; 200]), Array::blank(F32, &[600, 3]));
    assert!(x.data().is_null());
    ndx!(ndx_addPadding(A(x), A(lengths), 1, 2, A(ABSENT), A(ABSENT), A(z), A(ABSENT))).unwrap();
    z.assert_is([0.0; 1800]);
}

#[test]
fn bad_arguments_are_refused() {
    let good = || Padding::plain(iota(I32, &[3, 2]), ints(&[1, 2]), (1, 1));
    let z = Array::blank(I32, &[7, 2]);
    let check = |padding: Padding, status, named: &[&str]| refused(padding.write(&z, None), status, named, &[&z]);
    check(Padding { widths: (-1, 1), ..good() }, BAD_PARAMS, &["startWidth", "-1"]);
    check(Padding { widths: (1, -2), ..good() }, BAD_PARAMS, &["endWidth", "-2"]);
    check(Padding { widths: (2, 1), ..good() }, MISFIT, &["z"]);
    check(Padding { x: scalar(I32, 1), ..good() }, BAD_RANK, &["x"]);
    check(Padding { x: iota(F32, &[3, 2]), ..good() }, BAD_ARGUMENTS, &["f32"]);
    check(Padding { lengths: Some(vector(F32, &[1, 2])), ..good() }, BAD_ARGUMENTS, &["lengths", "f32"]);
    check(Padding { start_row: Some(iota(I64, &[2])), ..good() }, BAD_ARGUMENTS, &["startRow", "i64"]);
    check(Padding { end_row: Some(iota(I32, &[1])), ..good() }, MISFIT, &["endRow"]);

    let three = Array::blank(I32, &[3]);
    refused(good().write(&z, Some(&three)), MISFIT, &["zLengths"], &[&z, &three]);
    refused(good().write(&z, Some(&z.view(12, &[2], &[1]))), BAD_OUTPUT, &["zLengths"], &[&z]);
    let (x, lengths) = (iota(I32, &[3, 2]), ints(&[1, 2]));
    let half_given = ndx!(ndx_addPadding(A(x), null(), lengths.info(), 1, 1, A(ABSENT), A(ABSENT), A(z), A(ABSENT)));
    refused(half_given, BAD_INPUT, &["lengths"], &[&z]);
}
