//! One prepared call of each kind, at any size.

use crate::support::*;
use ndexec::NdxStep;

pub struct Job {
    pub name: &'static str,
    pub z: Array,
    call: Box<dyn Fn(&Array) -> Outcome + Send + Sync>,
}

impl Job {
    pub fn new(name: &'static str, z: Array, call: impl Fn(&Array) -> Outcome + Send + Sync + 'static) -> Job {
        Job { name, z, call: Box::new(call) }
    }

    pub fn run(&self) -> Outcome {
        (self.call)(&self.z)
    }

    /// The bits that the call writes into a z of guard bytes.
    pub fn result(&self) -> Vec<u64> {
        self.z.offsets().into_iter().for_each(|at| self.z.store(at, u64::from_le_bytes([GUARD; 8])));
        self.run().unwrap();
        self.z.bits()
    }
}

pub fn step(family: Family, op_num: i32, y: Option<&Array>) -> NdxStep {
    let (family, extra_params) = (family as i32, null());
    NdxStep {
        family,
        op_num,
        y: y.data(),
        y_shape_info: y.info(),
        extra_params,
        reversed: false,
        uncorrected: false,
        dtype: 0,
    }
}

/// Rows of 8 f32 values. The first column is subnormal, so that flushing to zero would show.
fn matrix(rows: usize) -> Array {
    let value = |i: usize| (i * 37 % 101 + 1) as f64 * if i.is_multiple_of(8) { 1e-42 } else { 0.013 };
    Array::blank(F32, &[rows, 8]).holding((0..rows * 8).map(value))
}

/// Executioner calls on a matrix of `rows` rows.
pub fn dense_jobs(rows: usize) -> Vec<Job> {
    let x = matrix(rows);
    let job = |name, dtype, shape: &[usize], call: fn(&Array, &Array) -> Outcome| {
        let x = x.alias();
        Job::new(name, Array::blank(dtype, shape), move |z| call(&x, z))
    };
    let (by_rows, by_columns) = (x.alias(), x.view(0, &[rows, 8], &[1, rows as i64]));
    vec![
        job("all", Bool, &[], |x, z| ndx!(ndx_execReduceBoolScalar(1, A(x), null(), A(z)))),
        job("all of rows", Bool, &[rows], |x, z| {
            ndx!(ndx_execReduceBool(1, A(x), null(), A(z), DIMS([1]), TAD(NO_TADS)))
        }),
        job("positive columns", Bool, &[8], |x, z| {
            ndx!(ndx_execReduceBool(6, A(x), null(), A(z), DIMS([0]), TAD(NO_TADS)))
        }),
        job("column sums", F32, &[8], |x, z| ndx!(ndx_execReduceSame(0, A(x), null(), A(z), DIMS([0]), TAD(NO_TADS)))),
        job("argmin of columns", I64, &[8], |x, z| {
            ndx!(ndx_execIndexReduce(1, A(x), null(), A(z), DIMS([0]), TAD(NO_TADS)))
        }),
        job("row variances", F32, &[rows], |x, z| ndx!(ndx_execSummaryStats(0, A(x), null(), A(z), DIMS([1]), true))),
        job("cosines", F32, &[rows], |x, z| ndx!(ndx_execReduce3(2, A(x), null(), A(x), A(z), DIMS([1])))),
        job("tanh", F32, &[rows, 8], |x, z| ndx!(ndx_execTransformStrict(29, A(x), A(z), null(), TAD(NO_TADS)))),
        job("cast", F64, &[8, rows], |x, z| ndx!(ndx_execTransformAny(0, A(x), A(z), null(), TAD(NO_TADS)))),
        job("add", F32, &[rows, 8], |x, z| ndx!(ndx_execPairwiseTransform(0, A(x), A(x), A(z), null()))),
        Job::new("transposed add", Array::blank(F32, &[rows, 8]), move |z| {
            ndx!(ndx_execPairwiseTransform(0, A(by_rows), A(by_columns), A(z), null()))
        }),
        job("chain", F32, &[8], |x, z| {
            let steps = [
                step(Family::Pairwise, 0, Some(x)),
                step(Family::TransformStrict, 27, None),
                step(Family::ReduceSame, 0, None),
            ];
            ndx!(ndx_execFused(steps.as_ptr(), 3, A(x), A(z), DIMS([0])))
        }),
    ]
}

/// Ragged calls on a matrix of `rows` rows, a multiple of 4, in sequences of 4.
pub fn ragged_jobs(rows: usize) -> Vec<Job> {
    let listed = |count: usize, value: fn(usize) -> usize| Array::blank(I32, &[count]).holding((0..count).map(value));
    let (x, count) = (matrix(rows), rows / 4);
    let job = |name, z_rows, index: Array, call: fn(&Array, &Array, &Array) -> Outcome| {
        let x = x.alias();
        Job::new(name, Array::blank(F32, &[z_rows, 8]), move |z| call(&x, &index, z))
    };
    let (input, ids, z) = (x.alias(), listed(rows, |i| i % 2), Array::blank(F32, &[rows, 8]));
    let halves = [0, rows as i64 * 4].map(|start| z.view(start, &[rows / 2, 8], &[8, 1]));
    let [table, padded] = [0; 2].map(|_| x.view(0, &[rows, 8], &[1, rows as i64]));
    let [lengths, padded_lengths] = [0; 2].map(|_| listed(count, |_| 4));
    let (indices, weights, sums) = (listed(rows, |i| i / 2), x.view(0, &[rows], &[8]), Array::blank(F32, &[2, 8]));
    let [start, end] = [0, 8].map(|at| sums.view(at, &[8], &[1]));
    vec![
        Job::new("partition", z, move |_| {
            let (data, infos) = (halves.each_ref().map(Array::data), halves.each_ref().map(Array::info));
            ndx!(ndx_dynamicPartition(A(input), A(ids), 2, data.as_ptr(), infos.as_ptr()))
        }),
        job("add padding", rows + 2 * count, listed(count, |_| 4), |x, lengths, z| {
            ndx!(ndx_addPadding(A(x), A(lengths), 1, 1, A(ABSENT), A(ABSENT), A(z), A(ABSENT)))
        }),
        job("logsumexp", count, listed(rows, |i| i / 4), |x, ids, z| {
            ndx!(ndx_sortedSegmentRange(5, A(x), A(ids), A(z)))
        }),
        Job::new("sparse", Array::blank(F32, &[count, 8]), move |z| {
            ndx!(ndx_sparseLengthsReduce(0, A(table), A(indices), A(lengths), A(weights), A(z)))
        }),
        // Rows that are not dense take the deepest path of all.
        Job::new("gather padding", sums, move |_| {
            ndx!(ndx_gatherPadding(A(padded), A(padded_lengths), 1, 2, A(start), A(end)))
        }),
        job("means", count, listed(count, |_| 4), |x, lengths, z| ndx!(ndx_lengthsReduce(1, A(x), A(lengths), A(z)))),
    ]
}

pub fn all_jobs(rows: usize) -> Vec<Job> {
    dense_jobs(rows).into_iter().chain(ragged_jobs(rows)).collect()
}

/// Enough rows for every job to use threads.
pub const MANY_ROWS: usize = 48_000;

pub fn results(jobs: &[Job]) -> Vec<Vec<u64>> {
    jobs.iter().map(Job::result).collect()
}

#[track_caller]
pub fn assert_results(jobs: &[Job], expected: &[Vec<u64>]) {
    jobs.iter().zip(expected).for_each(|(job, bits)| assert!(job.result() == *bits, "{} changed", job.name));
}
