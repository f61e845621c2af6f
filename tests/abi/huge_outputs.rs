//! Outputs so large that they are written past the caches.

use crate::fusion::{Step, fused, step};
use crate::partition::partition_into;
use crate::ragged::*;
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

/// Against the same work done in halves that are not.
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

/// Rows of bytes that differ from their neighbours.
fn byte_rows(rows: usize, width: usize) -> (Array, Vec<u8>) {
    let (x, bytes) = (Array::zeros(U8, &[rows, width]), Vec::from_iter((0..rows * width).map(|at| (at % 251) as u8)));
    (0..).zip(&bytes).for_each(|(offset, &byte)| x.store(offset, byte.into()));
    (x, bytes)
}

/// Has `write` fill rows that start anywhere in a line, and checks them and the bytes around them.
fn check_rows(r: &mut Random, expected: &[u8], write: impl FnOnce(&Array)) {
    let (skipped, len) = (r.below(64), expected.len());
    let memory = Array::blank(U8, &[skipped + len + 64]);
    let (guard, z) = (memory.load(0), memory.view(skipped as i64, &[len], &[1]));
    write(&z);
    let wanted = |offset: i64| expected.get(offset as usize).map_or(guard, |&byte| byte.into());
    assert_eq!((-(skipped as i64)..len as i64 + 64).find(|&offset| z.load(offset) != wanted(offset)), None);
}

#[test]
fn partitions() {
    cases_of([(33, 900), (64, 2), (201, 40), (2048, 7)], 1, |r, &(width, count)| {
        let rows = HUGE_BYTES / width + 1;
        // The first partition is empty, and the second has one row.
        let ids = [r.list(rows - 1, |r| 2 + r.below(count)), vec![1]].concat();
        let ((x, bytes), mut parts) = (byte_rows(rows, width), vec![vec![]; count + 2]);
        bytes.chunks(width).zip(&ids).for_each(|(row, &id)| parts[id].extend_from_slice(row));
        check_rows(r, &parts.concat(), |z| {
            let mut end = 0;
            let views = Vec::from_iter(parts.iter().map(|part| {
                end += part.len();
                z.view((end - part.len()) as i64, &[part.len() / width, width], &[width as i64, 1])
            }));
            partition_into(&x, &vector(I32, &ids), &views).unwrap();
        });
    });
}

#[test]
fn sequences_with_padding_put_in_and_left_out() {
    cases_of([(1, 70), (13, 9), (40, 200), (300, 3)], 1, |r, &(width, longest)| {
        let lengths = r.list(HUGE_BYTES / width / longest * 21 / 10, |r| r.below(longest + 1));
        let (rows, start_row) = (lengths.iter().sum(), Array::full(U8, &[width], 255));
        let ((x, bytes), sizes) = (byte_rows(rows, width), Vec::from_iter(lengths.iter().map(|rows| rows * width)));
        let (padding, absent) = (vec![255; width], None::<Array>);
        let padded =
            Vec::from_iter(sequences(&bytes, &sizes).into_iter().flat_map(|rows| [&padding[..], rows])).concat();
        let (lengths, new_lengths) = (vector(I32, &lengths), Array::blank(I32, &[lengths.len()]));
        let as_rows = |z: &Array| z.view(0, &[z.len() / width, width], &[width as i64, 1]);
        let mut other = Random::new(r.bits());
        assert!(bytes.len() >= HUGE_BYTES);
        check_rows(r, &padded, |z| {
            let z = as_rows(z);
            ndx!(ndx_addPadding(A(x), A(lengths), 1, 0, A(start_row), A(absent), A(z), A(new_lengths))).unwrap();
            check_rows(&mut other, &bytes, |back| {
                ndx!(ndx_removePadding(A(z), A(new_lengths), 1, 0, A(as_rows(back)), A(absent))).unwrap();
            });
        });
    });
}
