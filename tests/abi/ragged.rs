//! Random inputs for the operators on rows.

use crate::support::*;

/// The shape of one row: none, empty, narrow, wide or of several axes.
pub fn row_shape(r: &mut Random) -> Vec<usize> {
    match r.below(12) {
        0 | 1 => vec![],
        2 if r.one_in(2) => vec![2, 0],
        3 => vec![r.range(60..=300)],
        4 if r.one_in(3) => vec![r.range(1000..=2500)],
        5 | 6 => r.small_shape(2..=3),
        _ => vec![r.range(1..=50)],
    }
}

/// The shape of `count` rows.
pub fn stacked(count: usize, row: &[usize]) -> Vec<usize> {
    [&[count], row].concat()
}

/// The number of rows of shape `row` that make an array large enough for threads.
pub fn threaded_rows(dtype: Dtype, row: &[usize]) -> usize {
    THREADED_BYTES / dtype.size() / length(row) + 7
}

/// A row count that keeps the array to a few tiles.
pub fn row_count(r: &mut Random, row: &[usize]) -> usize {
    let most = r.pick(&[4, 40, 40, 600, 5000]).min(12_000 / length(row).max(1));
    r.range(0..=most)
}

/// Ragged lengths of at least `shortest` that sum to `total`, or just over it.
pub fn ragged_lengths(r: &mut Random, total: usize, shortest: usize) -> Vec<usize> {
    let longest = r.pick(&[2, 6, 40, 1000]);
    let (mut lengths, mut left) = (vec![], total);
    while left > 0 || r.one_in(4) {
        let n = r.range(0..=longest).min(left).max(shortest);
        lengths.push(n);
        left = left.saturating_sub(n);
    }
    lengths
}

/// A vector of `values`, in a random layout and an integer dtype that holds each plus `room`.
pub fn integer_vector(r: &mut Random, values: &[usize], room: usize) -> Array {
    r.integers(&[values.len()], values, values.iter().max().unwrap_or(&0) + room)
}

/// `rows` cut into runs of `lengths`.
pub fn sequences<'a, T>(mut rows: &'a [T], lengths: &[usize]) -> Vec<&'a [T]> {
    lengths.iter().map(|&n| rows.split_off(..n).unwrap()).collect()
}

/// Makes the output that a shape query asks for, in a random layout, and has `call` fill it.
pub fn produce(
    r: &mut Random,
    shape_query: impl FnOnce(*mut i64) -> Outcome,
    call: impl FnOnce(&Array) -> Outcome,
) -> Outcome<Array> {
    let (dtype, shape) = query(shape_query)?;
    let z = r.output(dtype, &shape);
    call(&z).inspect_err(|failure| assert!(z.is_blank(), "{failure:?} wrote z"))?;
    Ok(z)
}
