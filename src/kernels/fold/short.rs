//! Folds many short contiguous runs of one length, where a state is one line.
//!
//! Combining the lanes of each run by itself would take longer than reading it. So each run is folded only down to
//! half a line, and then the lanes of many are combined at once.

use std::mem::MaybeUninit;
use std::ops::Range;

use super::along::along;
use super::single::Single;
use super::{Block, Fold, Item, States};
use crate::array::Address;
use crate::kernels::line::{HALF, LINE, Lane, Line, Stored};
use crate::kernels::simd::{Level, dispatch, one_at_a_time, prefetch};
use crate::kernels::spread;

/// Runs whose lanes are combined at once. Their states are whole lines in any dtype.
const BATCH: usize = 2 * LINE;

#[repr(C, align(64))]
struct Halves([u8; BATCH * HALF + 2 * LINE]);

/// As [`along`], for a block without bounds, whose runs are a line or longer.
pub unsafe fn short<F: Fold<X::Lane, N>, X: Stored, const N: usize>(block: &Block, states: States) {
    let mut halves = MaybeUninit::<Halves>::uninit();
    let halves = Address::of(halves.as_mut_ptr());
    // SAFETY: passed on from the caller.
    dispatch!(|simd| unsafe { batches::<_, F, X, N>(simd, block, halves, states) })
}

#[inline(always)]
unsafe fn batches<S: Level, F: Fold<X::Lane, N>, X: Stored, const N: usize>(
    simd: S,
    block: &Block,
    halves: Address,
    states: States,
) {
    // SAFETY: the groups belong to the block, and their states have a line to spare.
    unsafe {
        if !S::TUNED {
            return along::<F, X, N>(block, states);
        }
        // Merges read whole lines.
        Line::splat(simd, 0u8).store(states.start + block.groups * size_of::<X::Lane>());
        for first in (0..block.groups).step_by(BATCH) {
            let groups = first..block.groups.min(first + BATCH);
            fold_to_halves::<S, F, X, N>(simd, block, groups.clone(), halves);
            collapse::<S, F, X::Lane, N>(simd, halves, groups.len(), states.start + first * size_of::<X::Lane>());
        }
    }
}

#[inline(always)]
unsafe fn fold_to_halves<S: Level, F: Fold<X::Lane, N>, X: Stored, const N: usize>(
    simd: S,
    block: &Block,
    groups: Range<usize>,
    halves: Address,
) {
    // Copies, so that storing a half does not make the compiler load them again.
    let (Block { x, y, rows, ahead, .. }, params) = (*block, *block.params);
    let (zero, last) = (Line::splat(simd, Default::default()), (rows - X::Lane::LANES) * size_of::<X>());
    // The last line ends with its run, and so repeats some lanes of the line before.
    let repeated = Line::first_lanes(simd, rows.wrapping_neg() % X::Lane::LANES);
    let (mut x_run, mut y_run) = (x.start.step(groups.start, x.group), y.start.step(groups.start, y.group));
    let (mut due, is_streamed) = (x_run, block.is_streamed);
    for index in 0..groups.len() {
        while is_streamed && due <= x_run {
            spread::prefetch(due);
            if F::PAIRED {
                spread::prefetch(y_run.offset(x_run.distance_to(due)));
            }
            due = due + spread::PIECE;
        }
        let fold = std::convert::identity(
            #[inline(always)]
            |offset: usize, absent| {
                let load = std::convert::identity(
                    #[inline(always)]
                    |run: Address| {
                        prefetch((run + offset).offset(ahead));
                        // SAFETY: the line belongs to the run.
                        unsafe { X::load(simd, run + offset) }
                    },
                );
                let x = load(x_run);
                let item = Item { x, y: if F::PAIRED { load(y_run) } else { x }, position: zero };
                F::fold(&Single { item, absent }, &params)
            },
        );
        let (mut state, mut offset) = (fold(last, Some(repeated)), 0);
        while offset < last {
            state = F::merge(state, fold(offset, None), zero);
            offset += X::Lane::LANES * size_of::<X>();
            one_at_a_time();
        }
        let both = F::merge([state[0].low_half(); N], [state[0].high_half(); N], zero);
        // SAFETY: passed on from the caller.
        unsafe { both[0].store_half(halves + index * HALF) };
        (x_run, y_run) = (x_run.offset(x.group), y_run.offset(y.group));
    }
}

/// Merges the lanes of each of `count` half lines, and writes those states in whole lines. Never inlined, so that the
/// dtypes which load into the same lanes share it.
#[inline(never)]
unsafe fn collapse<S: Level, F: Fold<T, N>, T: Lane, const N: usize>(
    simd: S,
    halves: Address,
    count: usize,
    to: Address,
) {
    // SAFETY: passed on from the caller. The two spare lines of the halves are filled before any round reads them.
    simd.vectorize(
        #[inline(always)]
        || unsafe {
            let (zero, mut bytes) = (Line::splat(simd, T::Int::default()), count * HALF);
            zero.store(halves + bytes);
            zero.store(halves + bytes + LINE);
            while bytes > count * size_of::<T>() {
                bytes /= 2;
                let to = if bytes == count * size_of::<T>() { to } else { halves };
                for offset in (0..bytes.div_ceil(LINE)).map(|line| line * LINE) {
                    let (a, b) = (T::load(simd, halves + 2 * offset), T::load(simd, halves + 2 * offset + LINE));
                    F::merge([a.evens(b); N], [a.odds(b); N], zero)[0].store(to + offset);
                    one_at_a_time();
                }
            }
        },
    )
}
