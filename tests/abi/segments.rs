//! The segment reductions and the gradient of the sorted range ones.

use crate::ragged::*;
use crate::reference::folds::*;
use crate::support::*;
use crate::vectors::{Case, replay_ragged};
use Source::*;

const REDUCERS: [&str; 7] = ["sum", "mean", "max", "min", "prod", "logsumexp", "logmeanexp"];
pub const SUM: i32 = 0;
pub const MEAN: i32 = 1;
pub const MAX: i32 = 2;
pub const MIN: i32 = 3;
pub const PROD: i32 = 4;
pub const LOGSUMEXP: i32 = 5;
pub const LOGMEANEXP: i32 = 6;

/// What tells an operator which rows form a segment.
#[derive(Debug)]
pub enum Source {
    Range(Array),
    Sorted(Array),
    Unsorted(Array, i64),
    Lengths(Array),
    Sparse { indices: Array, lengths: Array, weights: Option<Array> },
}

pub const KINDS: [&str; 5] = ["SortedSegmentRange", "Segment", "UnsortedSegment", "Lengths", "SparseLengths"];

impl Source {
    pub fn write(&self, reducer: i32, x: &Array, z: &Array) -> Outcome {
        match self {
            Range(ids) => ndx!(ndx_sortedSegmentRange(reducer, A(x), A(ids), A(z))),
            Sorted(ids) => ndx!(ndx_sortedSegment(reducer, A(x), A(ids), A(z))),
            Unsorted(ids, _) => ndx!(ndx_unsortedSegment(reducer, A(x), A(ids), A(z))),
            Lengths(lengths) => ndx!(ndx_lengthsReduce(reducer, A(x), A(lengths), A(z))),
            Sparse { indices, lengths, weights } => {
                ndx!(ndx_sparseLengthsReduce(reducer, A(x), A(indices), A(lengths), A(weights), A(z)))
            }
        }
    }

    pub fn shape(&self, x: &Array, z: *mut i64) -> Outcome {
        match self {
            Range(ids) | Sorted(ids) => ndx!(ndx_sortedSegmentShape(x.info(), A(ids), z)),
            Unsorted(ids, count) => ndx!(ndx_unsortedSegmentShape(x.info(), ids.info(), *count, z)),
            Lengths(lengths) => ndx!(ndx_lengthsReduceShape(x.info(), lengths.info(), z)),
            Sparse { lengths, .. } => ndx!(ndx_sparseLengthsReduceShape(x.info(), lengths.info(), z)),
        }
    }

    /// The result in a new array. A half-precision table gives f32.
    pub fn run(&self, r: &mut Random, reducer: i32, x: &Array) -> Outcome<Array> {
        let (dtype, shape) = query(|z| self.shape(x, z))?;
        let widens = matches!(self, Sparse { .. }) && matches!(x.dtype, F16 | Bf16);
        assert!(dtype == x.dtype || widens && dtype == F32);
        let z = r.output(if widens { F32 } else { dtype }, &shape);
        self.write(reducer, x, &z).inspect_err(|failure| assert!(z.is_blank(), "{failure:?} wrote z"))?;
        Ok(z)
    }

    /// A source of `kind` for `rows` rows in runs of `lengths`, and the rows of each of its segments.
    fn random(r: &mut Random, kind: &str, rows: usize, lengths: &[usize]) -> (Source, Vec<Vec<usize>>) {
        let mut lengths = lengths.to_vec();
        if kind == "SortedSegmentRange" {
            lengths.retain(|&n| n > 0);
        }
        while kind == "Segment" && lengths.pop_if(|n| *n == 0).is_some() {}
        let order = match kind {
            "UnsortedSegment" => r.shuffled(0..rows),
            "SparseLengths" => r.list(rows, |r| r.below(rows)),
            _ => (0..rows).collect(),
        };
        let mut segments: Vec<Vec<usize>> = sequences(&order, &lengths).into_iter().map(<[usize]>::to_vec).collect();
        let mut ids = vec![0; rows];
        segments.iter().enumerate().for_each(|(id, members)| members.iter().for_each(|&row| ids[row] = id));
        let source = match kind {
            "SortedSegmentRange" => Range(integer_vector(r, &ids, 0)),
            "Segment" => Sorted(integer_vector(r, &ids, 0)),
            "Lengths" => Lengths(integer_vector(r, &lengths, 0)),
            "SparseLengths" => {
                Sparse { indices: integer_vector(r, &order, 0), lengths: integer_vector(r, &lengths, 0), weights: None }
            }
            _ if r.one_in(2) => Unsorted(integer_vector(r, &ids, 0), segments.len() as i64),
            _ => {
                let dropped = |row: usize| row % 5 == 3;
                segments.iter_mut().for_each(|members| members.retain(|&row| !dropped(row)));
                let ids = (0..rows).map(|row| if dropped(row) { -(row as i64) } else { ids[row] as i64 });
                Unsorted(r.output(I32, &[rows]).holding(ids), segments.len() as i64)
            }
        };
        (source, segments)
    }

    fn reference(&self, reducer: i32, dtype: Dtype, values: &[Num]) -> Expect {
        let (n, reals) = (values.len() as f64, || values.iter().map(|v| v.real()));
        match (reducer, self) {
            (MEAN, _) | (MAX | MIN, Sorted(_)) | (MAX, Lengths(_)) if values.is_empty() => 0.into(),
            (MAX, Unsorted(..)) if values.is_empty() => dtype.lowest().into(),
            (MIN, Unsorted(..)) if values.is_empty() => dtype.highest().into(),
            (SUM, _) => sum(dtype, values),
            (MEAN, _) if dtype.is_float() => scaled_sum(reals(), n, dtype.epsilon()),
            (MEAN, _) => Int(values.iter().map(|v| v.int()).sum::<i128>() / values.len() as i128).into(),
            (MAX | MIN, _) => extreme(dtype, values, reducer == MAX).into(),
            (PROD, _) => product(dtype, values),
            _ => {
                let top = extreme(dtype, values, true).real();
                let mass = total(reals().map(|v| (v - top).exp())) / if reducer == LOGMEANEXP { n } else { 1.0 };
                let value = if top.is_finite() { top + mass.ln() } else { top };
                Expect::Within(value, SUM_ROUNDINGS * dtype.epsilon() * (1.0 + top.abs()))
            }
        }
    }
}

fn check(r: &mut Random, kind: &str, reducer: i32, dtype: Dtype, row: &[usize], lengths: &[usize]) {
    let (rows, longest) = (lengths.iter().sum(), lengths.iter().copied().max().unwrap_or(1));
    let shape = stacked(rows, row);
    let x = if reducer == PROD {
        r.factors(dtype, &shape, longest)
    } else {
        r.input_of(dtype, &shape, |r| r.term(dtype, longest))
    };
    let (mut source, segments) = Source::random(r, kind, rows, lengths);
    let mut factors = vec![];
    if let Sparse { weights, .. } = &mut source
        && reducer == SUM
        && dtype.is_float()
        && r.one_in(2)
    {
        factors = weights.insert(r.input_of(dtype.real_type(), &[rows], |r| r.tame(F32))).reals();
    }
    let z = source.run(r, reducer, &x).unwrap();
    if x.len() * dtype.size() > THREADED_BYTES {
        same_at_every_thread_count(&[&z], || source.write(reducer, &x, &z));
    }
    let (values, width, mut expected, mut position) = (x.values(), length(row), vec![], 0);
    for members in &segments {
        for column in 0..width {
            let weigh = |i: usize, v: Num| factors.get(position + i).map_or(v, |weight| Real(weight * v.real()));
            let terms: Vec<Num> =
                members.iter().enumerate().map(|(i, row)| weigh(i, values[row * width + column])).collect();
            expected.push(source.reference(reducer, dtype, &terms));
        }
        position += members.len();
    }
    assert_eq!(z.shape, stacked(segments.len(), row));
    z.assert_explained(expected, |_| format!("reducer {reducer} of {x:?} by {source:?}"));
}

fn recorded_reducer(case: &Case) -> i32 {
    REDUCERS.iter().position(|name| case.attribute("reducer") == name).unwrap() as i32
}

#[test]
fn recorded_calls() {
    for kind in KINDS {
        replay_ragged(kind, |r, case| {
            let source = match kind {
                "SortedSegmentRange" => Range(case.input(r, "segment_ids")),
                "Segment" => Sorted(case.input(r, "segment_ids")),
                "UnsortedSegment" => Unsorted(case.input(r, "segment_ids"), case.int("num_segments").into()),
                "Lengths" => Lengths(case.input(r, "lengths")),
                _ => Sparse {
                    indices: case.input(r, "indices"),
                    lengths: case.input(r, "lengths"),
                    weights: case.optional(r, "weights"),
                },
            };
            let x = case.input(r, "data");
            Ok(vec![source.run(r, recorded_reducer(case), &x)?])
        });
    }
}

pub fn check_random_view(r: &mut Random, kind: &str, reducer: i32, dtype: Dtype) {
    let row = row_shape(r);
    let rows = row_count(r, &row);
    let lengths = ragged_lengths(r, rows, 0);
    check(r, kind, reducer, dtype, &row, &lengths);
}

#[test]
fn every_operator_reducer_and_dtype_on_random_views() {
    let reducers = pairs(0..7, NUMERIC).into_iter().filter(|(reducer, dtype)| *reducer < LOGSUMEXP || dtype.is_float());
    cases_of(pairs(KINDS, reducers), 8, |r, &(kind, (reducer, dtype))| check_random_view(r, kind, reducer, dtype));
}

#[test]
fn a_giant_segment_among_small_ones_at_every_thread_count() {
    cases_of(pairs(KINDS, [SUM, MEAN, MAX, LOGSUMEXP]), 1, |r, &(kind, reducer)| {
        let (dtype, row) = (r.pick(&[F32, F64]), [r.pick(&[1, 5, 64, 256])]);
        let rows = threaded_rows(dtype, &row) / 2 + 1;
        let lengths = [ragged_lengths(r, rows, 0), vec![rows]].concat();
        let lengths = r.shuffled(lengths);
        check(r, kind, reducer, dtype, &row, &lengths);
    });
}

#[test]
fn every_row_width_in_short_and_long_segments() {
    cases_of(pairs([F16, F32, F64, I8], (1..=72).chain([129, 263, 1027, 2050])), 1, |r, &(dtype, width)| {
        let (kind, reducer) = (r.pick(&KINDS), r.pick(&[SUM, MEAN, MAX]));
        let lengths = [r.list(12, |r| r.below(6)), vec![r.range(1..=20_000 / width)]].concat();
        let lengths = r.shuffled(lengths);
        check(r, kind, reducer, dtype, &[width], &lengths);
    });
}

#[test]
fn thousands_of_segments_of_which_many_are_empty() {
    cases_of(pairs(KINDS, [1, 3, 9]), 1, |r, &(kind, width)| {
        let lengths = [vec![0; 1500], r.list(3000, |r| r.below(3)), vec![0; 2100], vec![2]].concat();
        check(r, kind, MAX, F32, &[width], &lengths);
    });
}

#[test]
fn a_nan_stays_in_its_own_segment() {
    cases_of(pairs([SUM, MEAN, MAX, MIN], [1, 3, 8]), 1, |r, &(reducer, width)| {
        let lengths: Vec<i32> = (1..=20).flat_map(|length| [length, 1]).collect();
        let segments = (1..=20).flat_map(|length| [vec![0.0; length * width], vec![f64::NAN; width]]);
        let x = Array::blank(F32, &[230, width]).holding(segments.flatten());
        let expected = [vec![0.0; width], vec![f64::NAN; width]].concat().repeat(20);
        Lengths(ints(&lengths)).run(r, reducer, &x).unwrap().assert_is(expected);
    });
}

#[test]
fn equal_narrow_segments_have_equal_sums_up_to_the_end_of_x() {
    cases_of([4, 8, 12, 20], 1, |r, &length| {
        let values = (0..9 * length * 4).map(|index| [1e8, 1.0, -1e8, 1.0][index / 4 % 4]);
        let x = Array::blank(F32, &[9 * length, 4]).holding(values);
        let sums = Lengths(ints(&[length as i32; 9])).run(r, SUM, &x).unwrap().reals();
        assert_eq!(sums, [sums[0]; 36]);
    });
}

#[test]
fn a_mean_survives_a_sum_that_overflows() {
    cases_of(pairs(KINDS, [1, 3, 21]), 1, |r, &(kind, width)| {
        let (lengths, large) = ([4, 1, 8, 512], 2f64.powi(127));
        let x = Array::blank(F32, &[525, width]).holding(vec![large; 525 * width]);
        let z = Source::random(r, kind, 525, &lengths).0.run(r, MEAN, &x).unwrap();
        let means: Vec<f64> = z.reals().into_iter().filter(|&mean| mean != 0.0).collect();
        assert!(means.len() >= 3 * width && means.iter().all(|mean| (mean / large - 1.0).abs() < 1e-5), "{z:?}");
    });
}

#[test]
fn logsumexp_of_infinities_and_nan() {
    let (infinity, nan) = (f64::INFINITY, f64::NAN);
    let cases = [(-infinity, -infinity, -infinity), (-infinity, 3.0, 3.0), (1.0, infinity, infinity), (1.0, nan, nan)];
    cases_of(pairs(cases, pairs([2, 100_000], [1, 9])), 1, |r, &((most, one, expected), (rows, width))| {
        let odd = r.below(rows);
        let values = (0..rows * width).map(|index| if index / width == odd { one } else { most });
        let x = Array::blank(F32, &[rows, width]).holding(values);
        Lengths(ints(&[rows as i32])).run(r, LOGSUMEXP, &x).unwrap().assert_is(vec![expected; width]);
    });
}

pub fn gradient(reducer: i32, [x, y, dy, ids]: [&Array; 4], dx: &Array) -> Outcome {
    ndx!(ndx_sortedSegmentRangeGradient(reducer, A(x), A(y), A(dy), A(ids), A(dx)))
}

#[test]
fn recorded_gradients() {
    replay_ragged("SortedSegmentRangeGradient", |r, case| {
        let inputs = ["data", "output", "output_grad", "segment_ids"].map(|name| case.input(r, name));
        let dx = r.output(F32, &inputs[0].shape);
        gradient(recorded_reducer(case), inputs.each_ref(), &dx).inspect_err(|_| assert!(dx.is_blank()))?;
        Ok(vec![dx])
    });
}

pub const DIFFERENTIABLE: [i32; 5] = [SUM, MEAN, MAX, LOGSUMEXP, LOGMEANEXP];

pub fn check_gradient(r: &mut Random, reducer: i32, dtype: Dtype) {
    let (row, large) = (row_shape(r), r.one_in(40));
    let rows = if large && length(&row) > 0 { threaded_rows(dtype, &row) } else { row_count(r, &row) };
    let lengths = ragged_lengths(r, rows, 0);
    let (source, segments) = Source::random(r, "SortedSegmentRange", rows, &lengths);
    let Range(ids) = &source else { unreachable!() };
    let x = r.input_of(dtype, &stacked(rows, &row), |r| r.tame(dtype));
    let y = source.run(r, reducer, &x).unwrap();
    let (dy, dx) = (r.input_of(dtype, &y.shape, |r| r.tame(dtype)), r.output(dtype, &x.shape));
    gradient(reducer, [&x, &y, &dy, ids], &dx).unwrap();
    let (xs, ys, gs, ids, width) = (x.reals(), y.reals(), dy.reals(), ids.bits(), length(&row));
    dx.assert_is((0..x.len()).map(|i| {
        let segment = ids[i / width] as usize;
        let (at, n) = (segment * width + i % width, segments[segment].len() as f64);
        let slope = match reducer {
            SUM | MEAN => 1.0,
            MAX => f64::from(xs[i] == ys[at]),
            _ => (xs[i] - ys[at]).exp(),
        };
        let value = gs[at] * slope / if matches!(reducer, MEAN | LOGMEANEXP) { n } else { 1.0 };
        Expect::Within(value, 32.0 * dtype.epsilon() * value.abs())
    }));
}

#[test]
fn gradients_of_random_views() {
    cases_of(pairs(DIFFERENTIABLE, FLOATS), 12, |r, &(reducer, dtype)| check_gradient(r, reducer, dtype));
}

#[test]
fn gradients_match_finite_differences() {
    const STEP: f64 = 1e-5;
    cases_of(DIFFERENTIABLE, 4, |r, &reducer| {
        // Distinct values keep the step from moving a maximum.
        let x = array(F64, &[7, 3], &r.shuffled((0..21).map(|v| f64::from(v) / 8.0)));
        let (ids, dy) = (ints(&[0, 0, 0, 1, 2, 2, 2]), r.input_of(F64, &[3, 3], |r| r.tame(F64)));
        let (source, dx) = (Range(ids.alias()), Array::blank(F64, &x.shape));
        gradient(reducer, [&x, &source.run(r, reducer, &x).unwrap(), &dy, &ids], &dx).unwrap();
        let mut loss = |at: i64, step: f64| {
            let moved = x.copy();
            moved.set(at, x.get(at).real() + step);
            total(source.run(r, reducer, &moved).unwrap().reals().iter().zip(dy.reals()).map(|(y, g)| y * g))
        };
        dx.assert_is((0..21).map(|at| Expect::Within((loss(at, STEP) - loss(at, -STEP)) / (2.0 * STEP), 1e-7)));
    });
}

#[test]
fn z_may_overwrite_x() {
    cases_of(KINDS, 3, |r, kind| {
        let (source, x) = (Source::random(r, kind, 600, &[1, 299, 2, 298]).0, iota(I32, &[600, 5]));
        let (separate, z) = (source.run(r, SUM, &x).unwrap(), x.view(r.pick(&[0, 7, 2980]), &[4, 5], &[5, 1]));
        source.write(SUM, &x, &z).unwrap();
        z.assert_is(separate.values());
    });
}

#[test]
fn a_half_table_may_give_its_own_dtype() {
    let (source, z) =
        (Sparse { indices: ints(&[1, 1, 2]), lengths: ints(&[3]), weights: None }, Array::blank(F16, &[1]));
    source.write(SUM, &iota(F16, &[3]), &z).unwrap();
    z.assert_is([4]);
}

#[test]
fn bad_ids_lengths_and_indices_are_named_before_any_write() {
    let sparse =
        |indices: &[i32], lengths: &[i32], weights| Sparse { indices: ints(indices), lengths: ints(lengths), weights };
    let huge = || vector(I64, &[0, 0, 1i64 << 62]);
    let bad: [(Source, Statuses, &str); 18] = [
        (Range(ints(&[1, 1, 1])), BAD_INPUT, "ids[0] = 1"),
        (Range(ints(&[0, 2, 1])), BAD_INPUT, "ids[1] = 2"),
        (Range(huge()), BAD_INPUT, "ids[2] = 4611686018427387904"),
        (Range(ints(&[0, 1])), MISFIT, "ids"),
        (Range(vector(F32, &[0, 1, 1])), BAD_ARGUMENTS, "ids"),
        (Sorted(ints(&[1, 0, 1])), BAD_INPUT, "ids[1] = 0"),
        (Sorted(ints(&[-1, 0, 1])), BAD_INPUT, "ids[0] = -1"),
        (Sorted(huge()), TOO_LARGE, ""),
        (Sorted(ints(&[0, 0, 0])), MISFIT, "z"),
        (Unsorted(ints(&[0, 2, 1]), 2), BAD_INPUT, "ids[1] = 2"),
        (Unsorted(vector(U64, &[0, -1, 1]), 2), BAD_INPUT, "ids[1] = 18446744073709551615"),
        (Lengths(ints(&[1, 1])), BAD_TOTAL, "lengths"),
        (Lengths(ints(&[1, 1, 1])), MISFIT, "z"),
        (sparse(&[0, 3], &[1, 1], None), BAD_INPUT, "indices[1] = 3"),
        (sparse(&[0, -1], &[1, 1], None), BAD_INPUT, "indices[1] = -1"),
        (sparse(&[0, 1], &[1, 2], None), BAD_TOTAL, "lengths"),
        (sparse(&[0, 1], &[1, 1], Some(iota(F32, &[3]))), MISFIT, "weights"),
        (sparse(&[0, 1], &[1, 1], Some(iota(F64, &[2]))), BAD_ARGUMENTS, "weights"),
    ];
    let (x, z) = (iota(F32, &[3, 2]), Array::blank(F32, &[2, 2]));
    each(bad, |(source, status, named)| refused(source.write(SUM, &x, &z), status, &[named], &[&z]));
    refused(sparse(&[0, 1], &[1, 1], Some(iota(F32, &[2]))).write(MEAN, &x, &z), BAD_PARAMS, &["weights"], &[&z]);
}

#[test]
fn bad_reducers_dtypes_and_outputs_are_refused() {
    cases_of(KINDS, 1, |r, kind| {
        let source = Source::random(r, kind, 3, &[1, 2]).0;
        let check = |reducer, x, z: Array, status, named| {
            refused(source.write(reducer, &iota(x, &[3, 2]), &z), status, &[named], &[&z])
        };
        check(7, F32, Array::blank(F32, &[2, 2]), BAD_PARAMS, "7");
        check(-1, F32, Array::blank(F32, &[2, 2]), BAD_PARAMS, "-1");
        check(SUM, Bool, Array::blank(Bool, &[2, 2]), BAD_ARGUMENTS, "bool");
        check(LOGSUMEXP, I32, Array::blank(I32, &[2, 2]), BAD_ARGUMENTS, "i32");
        check(SUM, F32, Array::blank(F64, &[2, 2]), BAD_ARGUMENTS, "f64");
        check(SUM, F32, Array::blank(F32, &[2, 3]), MISFIT, "z");
        check(SUM, F32, Array::blank(F32, &[4]).view(0, &[2, 2], &[1, 1]), BAD_OUTPUT, "z");
    });
}
