//! Outputs so large that they are written past the caches, against the same work done in halves that are not.

use crate::fusion::{Step, fused, step};
use crate::support::{Family::*, *};

const HUGE_BYTES: usize = 32 << 20;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layout {
    Dense,
    BroadcastY,
    TransposedX,
    /// Too wide for a tile to hold whole rows.
    WideTransposedX,
}

/// Some rows of a matrix. A vector stands for any number of rows.
fn rows_of(array: &Array, first: usize, count: usize) -> Array {
    match array.shape[..] {
        [_, width] => array.view(first as i64 * array.strides[0], &[count, width], &array.strides),
        _ => array.alias(),
    }
}

#[test]
fn any_alignment_and_any_row_length() {
    type Chain = fn(Array) -> Vec<Step>;
    let chains: [(Dtype, Dtype, Chain); 5] = [
        (F32, F32, |y| vec![step(Pairwise, "Subtract", y)]),
        (F64, F64, |y| vec![step(Pairwise, "Multiply", y), step(TransformSame, "OneMinus", None)]),
        (U8, Bool, |y| vec![step(PairwiseBool, "GreaterThan", y)]),
        (F16, F64, |_| vec![step(TransformAny, "Assign", None)]),
        (I64, I64, |_| vec![step(TransformAny, "Assign", None)]),
    ];
    let layouts = [Layout::Dense, Layout::BroadcastY, Layout::TransposedX, Layout::WideTransposedX];
    cases_of(pairs(0..chains.len(), layouts), 1, |r, &(index, layout)| {
        let (dtype, z_dtype, chain) = chains[index];
        let width = if layout == Layout::WideTransposedX { r.range(1600..=3000) } else { r.range(3..=999) };
        let rows = HUGE_BYTES / z_dtype.size() / width + r.range(1..=9);
        let (len, strides, skipped) = (rows * width, [width as i64, 1], r.below(64));
        let period = r.list(1009, |r| dtype.encode(r.tame(dtype)));
        let memory = Array::zeros(dtype, &[len + 7]);
        (0..len as i64 + 7).zip(period.iter().cycle()).for_each(|(offset, &bits)| memory.store(offset, bits));
        let x = match layout {
            Layout::Dense | Layout::BroadcastY => memory.view(0, &[rows, width], &strides),
            Layout::TransposedX | Layout::WideTransposedX => memory.view(0, &[rows, width], &[1, rows as i64]),
        };
        let y = match layout {
            Layout::BroadcastY => memory.view(7, &[width], &[1]),
            _ => memory.view(7, &x.shape, &strides),
        };

        let [whole, halves] = [1, 2].map(|parts| {
            let z = Array::blank(z_dtype, &[skipped + len]).view(skipped as i64, &x.shape, &strides);
            for first in (0..rows).step_by(rows.div_ceil(parts)) {
                let [x, y, z] = [&x, &y, &z].map(|array| rows_of(array, first, rows.div_ceil(parts).min(rows - first)));
                fused(&chain(y), &x, &z, WHOLE).unwrap();
            }
            z.view(-(skipped as i64), &[skipped + len], &[1])
        });
        let differing = (0..whole.len() as i64).find(|&offset| whole.load(offset) != halves.load(offset));
        assert_eq!(differing, None, "{x:?} at {skipped}");
    });
}
