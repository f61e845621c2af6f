//! Seeded random shapes, layouts and values.

use super::*;
use rand::TryRng;
use rand::prelude::*;
use rand_chacha::ChaCha8Rng;
use std::convert::Infallible;
use std::fmt::Debug;
use std::ops::RangeInclusive;

/// Enough bytes for a call to be split between threads.
pub const THREADED_BYTES: usize = 1_200_000;

pub struct Random(Draws);

/// A seeded stream, whose first draws take their top byte from a script.
struct Draws {
    script: std::vec::IntoIter<u8>,
    stream: ChaCha8Rng,
}

impl TryRng for Draws {
    type Error = Infallible;

    fn try_next_u32(&mut self) -> Result<u32, Infallible> {
        let bits = self.stream.next_u32();
        Ok(self.script.next().map_or(bits, |top| u32::from(top) << 24 | bits >> 8))
    }

    fn try_next_u64(&mut self) -> Result<u64, Infallible> {
        let bits = self.stream.next_u64();
        Ok(self.script.next().map_or(bits, |top| u64::from(top) << 56 | bits >> 8))
    }

    fn try_fill_bytes(&mut self, bytes: &mut [u8]) -> Result<(), Infallible> {
        rand::rand_core::utils::fill_bytes_via_next_word(bytes, || self.try_next_u64())
    }
}

/// Checks `count` random cases of each item. `NDEXEC_TEST_SEED` picks another set of cases.
#[track_caller]
pub fn cases_of<T: Debug>(items: impl IntoIterator<Item = T>, count: usize, check: impl Fn(&mut Random, &T)) {
    let base: u64 = std::env::var("NDEXEC_TEST_SEED").map_or(0, |seed| seed.parse().unwrap());
    each((base << 32..).zip(items), |(seed, item)| {
        let mut random = Random::new(*seed);
        (0..count).for_each(|_| check(&mut random, item));
    });
}

#[track_caller]
pub fn cases(count: usize, check: impl Fn(&mut Random)) {
    cases_of(0..count, 1, |random, _| check(random));
}

impl Random {
    pub fn new(seed: u64) -> Random {
        Random::scripted(seed, vec![])
    }

    /// Each byte of `script` steers one choice, so that a fuzzer's small edits make small changes.
    pub fn scripted(seed: u64, script: Vec<u8>) -> Random {
        Random(Draws { script: script.into_iter(), stream: ChaCha8Rng::seed_from_u64(seed) })
    }

    pub fn bits(&mut self) -> u64 {
        self.0.random()
    }

    pub fn range(&mut self, range: RangeInclusive<usize>) -> usize {
        self.0.random_range(range)
    }

    pub fn below(&mut self, limit: usize) -> usize {
        self.range(0..=limit - 1)
    }

    pub fn signed(&mut self, limit: i64) -> i64 {
        self.0.random_range(-limit..=limit)
    }

    pub fn uniform(&mut self, low: f64, high: f64) -> f64 {
        self.0.random_range(low..high)
    }

    pub fn one_in(&mut self, n: usize) -> bool {
        self.below(n.max(1)) == 0
    }

    pub fn pick<T: Clone>(&mut self, items: &[T]) -> T {
        items[self.below(items.len())].clone()
    }

    pub fn shuffled<T>(&mut self, items: impl IntoIterator<Item = T>) -> Vec<T> {
        let mut items: Vec<T> = items.into_iter().collect();
        items.shuffle(&mut self.0);
        items
    }

    pub fn list<T>(&mut self, count: usize, mut item: impl FnMut(&mut Random) -> T) -> Vec<T> {
        (0..count).map(|_| item(self)).collect()
    }

    /// A shape of a rank in `ranks` with extents up to 5.
    pub fn small_shape(&mut self, ranks: RangeInclusive<usize>) -> Vec<usize> {
        let rank = self.range(ranks);
        self.list(rank, |r| r.range(1..=5))
    }

    /// Scalars, empty arrays, SIMD tails, narrow and wide rows, and several tiles.
    pub fn shape(&mut self) -> Vec<usize> {
        let extents = match self.below(20) {
            0 => vec![],
            1 => [self.small_shape(0..=2), vec![0]].concat(),
            2..=8 => self.small_shape(1..=5),
            9..=12 => vec![self.range(1..=200)],
            13..=16 => vec![self.range(1..=150), self.range(1..=50)],
            17 => vec![self.range(2..=9), self.range(1..=4), self.range(60..=140)],
            18 => vec![self.range(2..=4), self.range(1000..=4500)],
            _ => vec![self.range(8000..=18_000)],
        };
        self.shuffled(extents)
    }

    pub fn nonempty_shape(&mut self) -> Vec<usize> {
        self.shape().into_iter().map(|n| n.max(1)).collect()
    }

    /// A shape of over [`THREADED_BYTES`].
    pub fn large_shape(&mut self, dtype: Dtype) -> Vec<usize> {
        let mut extents = match self.below(5) {
            0 => vec![],
            1 | 2 => vec![self.range(2..=50)],
            3 => vec![self.range(300..=700)],
            _ => vec![self.range(2..=9), self.range(20..=70)],
        };
        extents.push(THREADED_BYTES / dtype.size() / length(&extents) + self.range(1..=64));
        self.shuffled(extents)
    }

    /// The shape itself, or another of the same length.
    pub fn reshaped(&mut self, shape: &[usize]) -> Vec<usize> {
        match self.below(6) {
            0 => vec![length(shape)],
            1 => self.shuffled([shape, &[1]].concat()),
            _ => shape.to_vec(),
        }
    }

    /// A shape that NumPy's rules stretch to `shape`.
    pub fn shrunk(&mut self, shape: &[usize]) -> Vec<usize> {
        let dropped = if self.one_in(2) { self.range(0..=shape.len()) } else { 0 };
        shape[dropped..].iter().map(|&n| if self.one_in(3) { 1 } else { n }).collect()
    }

    /// A dimension argument: axes that may be negative, unsorted or repeated, or the whole array.
    pub fn axes(&mut self, rank: usize) -> Vec<i32> {
        if rank == 0 || self.one_in(8) {
            return self.pick(&[vec![], vec![i32::MAX]]);
        }
        let count = if self.one_in(2) { 1 } else { self.range(1..=rank) };
        self.list(count, |r| r.below(2 * rank) as i32 - rank as i32)
    }

    /// The library's TADs of `x`, or none.
    pub fn tads(&mut self, x: &Array, axes: &[i32]) -> Option<Tads> {
        if self.one_in(2) { Tads::of(x, axes) } else { None }
    }

    /// Strides under which no two elements share memory.
    pub fn strides(&mut self, shape: &[usize]) -> Vec<i64> {
        let axes = 0..shape.len();
        let (fastest_first, dense): (Vec<usize>, bool) = match self.below(10) {
            0..=3 => (axes.rev().collect(), true),
            4 => (axes.collect(), true),
            5 | 6 => (axes.rev().collect(), false),
            _ => (self.shuffled(axes), self.one_in(3)),
        };
        let mut strides = vec![0; shape.len()];
        let mut step = if dense { 1 } else { self.pick(&[1, 1, 2, 3]) };
        for axis in fastest_first {
            if shape[axis] == 1 {
                strides[axis] = self.signed(50);
                continue;
            }
            strides[axis] = if !dense && self.one_in(4) { -step } else { step };
            step = step * shape[axis] as i64 + if dense { 0 } else { self.pick(&[0, 0, 1, 5]) };
        }
        strides
    }

    /// A blank array whose shape info varies in every word that must not matter.
    fn laid_out(&mut self, dtype: Dtype, shape: &[usize], strides: &[i64]) -> Array {
        let mut array = Array::strided(dtype, shape, strides, self.pick(&[Fence::Before, Fence::After]));
        let extras = 2 * shape.len() + 1;
        array.words[extras] |= self.pick(&[0, 0, 1, 1 << 21, 1 << 25, 1 << 26 | 1 << 37]);
        array.words[extras + 1] = self.pick(&[1, 1, 0, -1, 2]);
        array.words[extras + 2] = self.pick(&[99, 102]);
        if shape.is_empty() && self.one_in(2) {
            array.words.splice(1..1, [0, 1]);
        }
        array
    }

    /// A blank array in a random layout.
    pub fn output(&mut self, dtype: Dtype, shape: &[usize]) -> Array {
        let strides = self.strides(shape);
        self.laid_out(dtype, shape, &strides)
    }

    /// An array in a random layout, zero strides included, whose true booleans are any non-zero byte.
    pub fn input_of(&mut self, dtype: Dtype, shape: &[usize], mut value: impl FnMut(&mut Random) -> Num) -> Array {
        let stored: Vec<usize> = shape.iter().map(|&n| if self.one_in(16) { n.min(1) } else { n }).collect();
        let axes = self.strides(&stored).into_iter().zip(stored.iter().zip(shape));
        let strides: Vec<i64> = axes.map(|(stride, (stored, n))| if stored < n { 0 } else { stride }).collect();
        let array = self.laid_out(dtype, shape, &strides);
        for offset in offsets(&stored, &strides) {
            let bits = dtype.encode(value(self));
            array.store(offset, if dtype == Bool { bits * self.range(1..=255) as u64 } else { bits });
        }
        array
    }

    pub fn input(&mut self, dtype: Dtype, shape: &[usize]) -> Array {
        self.input_of(dtype, shape, |r| r.value(dtype))
    }

    /// Ids, indices or lengths, in a random layout and any integer dtype that holds 0 to `highest`.
    pub fn integers(&mut self, shape: &[usize], values: &[usize], highest: usize) -> Array {
        let wide: Vec<Dtype> = INTEGERS.into_iter().filter(|d| d.highest() >= highest.into()).collect();
        let dtype = self.pick(&wide);
        self.output(dtype, shape).holding(values.iter().copied())
    }

    /// A finite value of modest size, often a simple one so that ties happen.
    pub fn tame(&mut self, dtype: Dtype) -> Num {
        match dtype {
            Bool => self.one_in(2).into(),
            _ if dtype.is_unsigned() => self.below(13).into(),
            _ if dtype.is_signed() => self.signed(12).into(),
            _ if self.one_in(2) => Real(self.signed(16) as f64 / 4.0),
            _ => dtype.cast(self.uniform(-4.0, 4.0)),
        }
    }

    /// A value at which ops tend to go wrong.
    pub fn special(&mut self, dtype: Dtype) -> Num {
        if dtype.is_float() {
            return Real(self.pick(&[0.0, -0.0, 1.0, -1.0, f64::INFINITY, f64::NEG_INFINITY, f64::NAN]));
        }
        let (any, width) = (dtype.decode(self.bits()), Int(dtype.bits().into()));
        dtype.cast(self.pick(&[Int(0), Int(-1), width, dtype.lowest(), dtype.highest(), any, any]))
    }

    pub fn value(&mut self, dtype: Dtype) -> Num {
        if self.one_in(if dtype.is_float() { 8 } else { 3 }) { self.special(dtype) } else { self.tame(dtype) }
    }

    /// A term of a reduction of `n` values, of which most hold nothing that is not finite.
    pub fn term(&mut self, dtype: Dtype, n: usize) -> Num {
        let rarity = if dtype.is_float() { 2 * n } else { 3 };
        if self.one_in(rarity) { self.special(dtype) } else { self.tame(dtype) }
    }

    /// Factors of products of `n` values. No stride is zero, since a repeated factor could overflow.
    pub fn factors(&mut self, dtype: Dtype, shape: &[usize], n: usize) -> Array {
        self.output(dtype, shape).holding(std::iter::repeat_with(|| self.factor(dtype, n)))
    }

    /// A factor of a product of `n` values, which in any order neither overflows nor vanishes.
    fn factor(&mut self, dtype: Dtype, n: usize) -> Num {
        match dtype {
            Bool => (!self.one_in(2 * n)).into(),
            _ if !dtype.is_float() && self.one_in(n) => self.value(dtype),
            _ if !dtype.is_float() => dtype.cast(Int(self.value(dtype).int() | 1)),
            _ if self.one_in(4 * n) => self.special(dtype),
            _ if self.one_in(n / 8) => dtype.cast(self.uniform(0.6, 1.5)),
            _ => Real(self.pick(&[1.0, -1.0])),
        }
    }
}
