//! Sorts integers: a quicksort that splits whole vectors, and ends in a bitonic network that runs in registers.

use std::mem::MaybeUninit;

use fearless_simd::prelude::*;
use num_traits::{PrimInt, WrappingAdd, WrappingSub};

use super::line::Lane;
use super::simd::{Level, dispatch, has_long_vectors};

/// Vectors that a split reads from one end at a time, which spreads the cost of choosing the end.
const ABREAST: usize = 4;
/// The most vectors in a network. That is half of AVX-512's registers, and all of AVX2's.
const MAX_VECTORS: usize = 16;

pub trait Key: Lane + PrimInt + WrappingAdd + WrappingSub {
    /// One register of keys.
    type Register<S: Level>: SimdBase<S, Element = Self>;
}

macro_rules! keys {
    ($($key:ty: $register:ident),+) => {$(
        impl Key for $key {
            type Register<S: Level> = S::$register;
        }
    )+};
}

keys!(i8: i8s, i16: i16s, i32: i32s, i64: i64s);

/// Evaluates `$vectors` where they pay, and compiles it nowhere else. Short registers and short keys have no cheap way
/// to pack chosen lanes together.
macro_rules! in_vectors {
    ($Key:ty, |$simd:ident| $vectors:expr, $otherwise:expr) => {
        match size_of::<$Key>() >= 4 && has_long_vectors() {
            true => dispatch!(|$simd| if $simd.is_long() { $vectors } else { unreachable!() }),
            false => $otherwise,
        }
    };
}

pub fn sort<K: Key>(keys: &mut [K]) {
    quicksort(keys, 2 * keys.len().max(1).ilog2() + 4);
}

/// After too many `levels` of poor pivots, the standard library's bound on time takes over.
fn quicksort<K: Key>(mut keys: &mut [K], levels: u32) {
    for levels in (0..levels).rev() {
        if sort_at_once(keys) {
            return;
        }
        let pivot = ninther(keys);
        match split(keys, pivot) {
            0 => keys = after_least(keys, pivot),
            below => {
                let (low, high) = keys.split_at_mut(below);
                quicksort(low, levels);
                keys = high;
            }
        }
    }
    keys.sort_unstable();
}

/// Sorts the keys and returns true, unless they are better split first.
fn sort_at_once<K: Key>(keys: &mut [K]) -> bool {
    in_vectors!(K, |simd| sort_if_short(simd, keys), {
        if has_long_vectors() {
            return sort_widened(keys);
        }
        keys.sort_unstable();
        true
    })
}

/// The same, for short keys, as keys of four bytes. Never inlined, so that those take no stack in the recursion.
#[inline(never)]
fn sort_widened<K: Key>(keys: &mut [K]) -> bool {
    let mut room = [MaybeUninit::<i32>::uninit(); 2048];
    let Some(wide) = room.get_mut(..keys.len()) else { return false };
    wide.iter_mut().zip(&*keys).for_each(|(wide, key)| _ = wide.write(key.as_() as i32));
    // SAFETY: each was just written.
    let wide = unsafe { wide.assume_init_mut() };
    sort(wide);
    keys.iter_mut().zip(&*wide).for_each(|(key, &wide)| *key = K::from_i64(wide.into()));
    true
}

/// Moves the keys that are below a pivot to the front, and counts them. There are too many for a network.
pub fn split<K: Key>(keys: &mut [K], pivot: K) -> usize {
    in_vectors!(K, |simd| split_vectors(simd, keys, pivot), {
        let mut below = 0;
        for index in 0..keys.len() {
            keys.swap(index, below);
            below += usize::from(keys[below] < pivot);
        }
        below
    })
}

/// Moves the least keys to the front, where they are in their places, and returns the others.
pub fn after_least<K: Key>(keys: &mut [K], least: K) -> &mut [K] {
    let placed = if least == K::HIGHEST { keys.len() } else { split(keys, least + K::one()) };
    &mut keys[placed..]
}

/// The median of three medians of three.
fn ninther<K: Key>(keys: &[K]) -> K {
    let median = |[a, b, c]: [K; 3]| a.min(b).max(a.max(b).min(c));
    let spacing = keys.len() / 9;
    median([0, 1, 2].map(|first| median([0, 3, 6].map(|more| keys[(first + more) * spacing + spacing / 2]))))
}

/// Both ends are held in registers until last, which leaves gaps for whole vectors to be written into.
#[inline(always)]
fn split_vectors<S: Level, K: Key>(simd: S, keys: &mut [K], pivot: K) -> usize {
    let (lanes, block) = (K::Register::<S>::LEN, ABREAST * K::Register::<S>::LEN);
    assert!(keys.len() >= 2 * block);
    let (mut unread, mut gap) = (block..keys.len() - block, 0..keys.len());
    let keys = keys.as_mut_ptr();
    // SAFETY: the gaps on either side of the unread keys add up to two blocks. Less than a block is dealt before the
    // first choice of an end, and each choice leaves a block free on both sides.
    unsafe {
        let load = std::convert::identity(
            #[inline(always)]
            |at: usize| K::Register::<S>::from_slice(simd, std::slice::from_raw_parts(keys.add(at), lanes)),
        );
        let load_block = std::convert::identity(
            #[inline(always)]
            |at: usize| -> [_; ABREAST] { [load(at), load(at + lanes), load(at + 2 * lanes), load(at + 3 * lanes)] },
        );
        let ends = [load_block(0), load_block(unread.end)];
        while unread.len() % lanes != 0 {
            let key = *keys.add(unread.start);
            (*keys.add(gap.start), *keys.add(gap.end - 1)) = (key, key);
            gap = gap.start + usize::from(key < pivot)..gap.end - usize::from(key >= pivot);
            unread.start += 1;
        }
        let deal = std::convert::identity(
            #[inline(always)]
            |gap: &mut std::ops::Range<usize>, vector: K::Register<S>| {
                let is_below = vector.simd_lt(pivot);
                let parted = parted(vector, is_below);
                for at in [gap.start, gap.end - lanes] {
                    parted.store_slice(std::slice::from_raw_parts_mut(keys.add(at), lanes));
                }
                let below = is_below.to_bitmask().count_ones() as usize;
                *gap = gap.start + below..gap.end + below - lanes;
            },
        );
        while unread.len() % block != 0 {
            deal(&mut gap, load(unread.start));
            unread.start += lanes;
        }
        while !unread.is_empty() {
            let at;
            (at, unread) = match unread.start - gap.start < block {
                true => (unread.start, unread.start + block..unread.end),
                false => (unread.end - block, unread.start..unread.end - block),
            };
            for vector in load_block(at) {
                deal(&mut gap, vector);
            }
        }
        for &vector in ends.as_flattened() {
            deal(&mut gap, vector);
        }
    }
    gap.start
}

/// The lanes that are below a pivot, and then the others.
#[inline(always)]
fn parted<S: Level, V: SimdBase<S>>(vector: V, is_below: V::Mask) -> V {
    #[cfg(target_arch = "x86_64")]
    if !S::WIDE {
        use std::arch::x86_64::*;
        /// For each mask of 4-byte lanes, where each lane comes from.
        static ORDERS: [[u8; 8]; 256] = {
            let (mut orders, mut index) = ([[0; 8]; 256], 0usize);
            while index < 256 * 8 {
                let (mask, lane) = (index / 8, index % 8);
                let (below, earlier) = (mask.count_ones() as usize, (mask % (1 << lane)).count_ones() as usize);
                orders[mask][if mask >> lane & 1 == 1 { earlier } else { below + lane - earlier }] = lane as u8;
                index += 1;
            }
            orders
        };
        // One permutation in place of three.
        // SAFETY: registers that are long but not wide are AVX2's, whose vectors and masks are 32 plain bytes.
        return unsafe {
            let order = &ORDERS[_mm256_movemask_ps(std::mem::transmute_copy(&is_below)) as usize];
            let order = _mm256_cvtepu8_epi32(_mm_loadl_epi64(order.as_ptr().cast()));
            std::mem::transmute_copy(&_mm256_permutevar8x32_epi32(std::mem::transmute_copy(&vector), order))
        };
    }
    vector.compress_merge(is_below, vector.compress(!is_below).reverse())
}

#[inline(always)]
fn sort_if_short<S: Level, K: Key>(simd: S, keys: &mut [K]) -> bool {
    match keys.len().div_ceil(K::Register::<S>::LEN) {
        ..=1 => network::<S, K, 1>(simd, keys),
        2 => network::<S, K, 2>(simd, keys),
        3..=4 => network::<S, K, 4>(simd, keys),
        5..=8 => network::<S, K, 8>(simd, keys),
        9..=MAX_VECTORS => network::<S, K, MAX_VECTORS>(simd, keys),
        _ => return false,
    }
    true
}

/// Repeats a body for each value of a list, so that it is compiled with that as a constant.
macro_rules! unrolled {
    ($name:ident in [$($value:literal),+] $body:block) => {$({
        let $name: usize = $value;
        $body
    })+};
}

/// Place `p` is lane `p / N` of vector `p % N`, as near places are compared most, and whole vectors need no shuffle.
#[inline(always)]
fn network<S: Level, K: Key, const N: usize>(simd: S, keys: &mut [K]) {
    let mut padded = [K::Register::<S>::splat(simd, K::HIGHEST); N];
    // SAFETY: the vectors are plain lanes, and at least as many as the keys.
    unsafe { padded.as_mut_ptr().cast::<K>().copy_from_nonoverlapping(keys.as_ptr(), keys.len()) };
    let mut vectors = padded;
    unrolled!(run in [2, 4, 8, 16, 32, 64, 128, 256] {
        if run <= N * K::Register::<S>::LEN {
            order(&mut vectors, run - 1);
            unrolled!(distance in [64, 32, 16, 8, 4, 2, 1] {
                if distance <= run / 4 {
                    order(&mut vectors, distance);
                }
            });
        }
    });
    // Each perfect shuffle moves one bit of the vector's number into the lane's.
    unrolled!(round in [1, 2, 4, 8] {
        let before = vectors;
        for index in 0..if round < N { N / 2 } else { 0 } {
            (vectors[2 * index], vectors[2 * index + 1]) = before[index].interleave(before[index + N / 2]);
        }
    });
    padded = vectors;
    // SAFETY: as above.
    unsafe { keys.as_mut_ptr().copy_from_nonoverlapping(padded.as_ptr().cast(), keys.len()) };
}

/// Puts the keys at each place `p` and at `p ^ flips` in order.
#[inline(always)]
fn order<S: Level, V: SimdBase<S, Element: Key>, const N: usize>(vectors: &mut [V; N], flips: usize) {
    let (across, within) = (flips % N, flips / N);
    let shuffled = std::convert::identity(
        #[inline(always)]
        |vector: V| {
            let mut shuffled = vector;
            for lane in 0..V::LEN {
                shuffled.as_mut_slice()[lane] = vector.as_slice()[lane ^ within];
            }
            shuffled
        },
    );
    let later_lanes = (0..V::LEN).fold(0, |bits, lane| bits | u64::from(lane ^ within < lane) << lane);
    let is_later = V::Mask::from_bitmask(vectors[0].token(), later_lanes);
    unrolled!(index in [0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15] {
        if index < N && index <= index ^ across {
            let (own, other) = (vectors[index], shuffled(vectors[index ^ across]));
            let (low, high) = (own.min(other), own.max(other));
            vectors[index ^ across] = shuffled(is_later.select(low, high));
            vectors[index] = is_later.select(high, low);
        }
    });
}
