//! Arguments that are now and then wrong, and what must hold of any call that takes them.
//!
//! A description that is valid always has the memory that it claims. One that cannot be valid dooms the call.

use crate::catalog::{Op, ops};
use crate::support::*;

/// One argument in this many is wrong, so that most calls get past their first checks.
const RARITY: usize = 16;
const WILD: [i64; 10] = [-1, -2, 0, 7, 1 << 24, i32::MAX as i64, 1 << 32, 1 << 62, i64::MAX, i64::MIN];

pub struct Faults<'a> {
    pub r: &'a mut Random,
    /// The call must be refused.
    pub doomed: bool,
    /// The call may succeed on values for which the reference has no answer.
    pub unspecified: bool,
}

impl Faults<'_> {
    pub fn new(r: &mut Random) -> Faults<'_> {
        Faults { r, doomed: false, unspecified: false }
    }

    pub fn strikes(&mut self) -> bool {
        self.r.one_in(RARITY)
    }

    /// Whether to put in a fault that no call may accept.
    pub fn dooms(&mut self) -> bool {
        let dooms = self.r.one_in(2 * RARITY);
        self.doomed |= dooms;
        dooms
    }

    /// `good`, a neighbour of it, or an extreme.
    pub fn number(&mut self, good: i64) -> i64 {
        match self.strikes() {
            true if self.r.one_in(2) => good + self.r.signed(2),
            true => self.r.pick(&WILD),
            false => good,
        }
    }

    /// `good`, or a number that names no op, family or dtype.
    pub fn code(&mut self, good: i32) -> i32 {
        if self.dooms() { self.r.pick(&[-1, 64, 99, 256 + good, i32::MAX, i32::MIN]) } else { good }
    }

    pub fn op(&mut self, families: &[Family]) -> Op {
        let op = self.r.pick(&ops(families));
        Op { number: self.code(op.number), ..op }
    }

    /// The op's parameters, none, or as many of any value.
    pub fn params(&mut self, op: Op, x: &Array, z: &Array) -> Option<Array> {
        let params = op.params(self.r, x.dtype, z.dtype).filter(|_| !self.strikes())?;
        if self.r.one_in(4) {
            params.fill(self.r.list(params.len(), |r| r.value(params.dtype)));
            self.unspecified = true;
        }
        Some(params)
    }

    pub fn axes(&mut self, good: &[i32]) -> Vec<i32> {
        let mut axes = good.to_vec();
        if self.strikes() {
            axes.push(self.r.signed(4) as i32);
        }
        if self.dooms() {
            axes.push(self.r.pick(&[32, -33, 64, i32::MAX - 1, i32::MIN]));
        }
        axes
    }

    fn shape(&mut self, good: &[usize]) -> Vec<usize> {
        match self.strikes().then(|| self.r.below(5)) {
            None => good.to_vec(),
            Some(0) => self.r.small_shape(0..=3),
            Some(1) => self.r.shuffled(good.to_vec()),
            Some(2) => [vec![1; ndexec::NDX_MAX_RANK - good.len()], good.to_vec()].concat(),
            Some(3) => vec![0, self.r.pick(&[1, 3, 1 << 40])],
            _ => good.iter().map(|&n| n.saturating_add_signed(self.r.signed(1) as isize)).collect(),
        }
    }

    /// Strides that may overlap, and that are extreme where they move nothing.
    fn strides(&mut self, shape: &[usize]) -> Vec<i64> {
        if !self.strikes() {
            return self.r.strides(shape);
        }
        shape.iter().map(|&n| if n == 1 { self.r.pick(&WILD) } else { self.r.signed(6) }).collect()
    }

    fn dtype(&mut self, good: Dtype) -> Dtype {
        if self.strikes() { self.r.pick(&DTYPES) } else { good }
    }

    /// A shape info that describes no array.
    fn corrupt(&mut self, dtype: Dtype) -> Vec<i64> {
        let with = |at: usize, word: i64| {
            let mut words = shape_info(dtype, &[2, 2], &[2, 1]);
            words[at] = word;
            words
        };
        match self.r.below(5) {
            0 => with(0, self.r.pick(&[-1, 33, (1 << 32) + 2, i64::MAX, i64::MIN])),
            1 => with(self.r.range(1..=2), self.r.pick(&[-1, -2, i64::MAX, i64::MIN])),
            2 => with(self.r.range(3..=4), self.r.pick(&[i64::MAX, -i64::MAX, i64::MIN])),
            3 => with(5, self.r.pick(&[0, -1, F32.extras() | I32.extras(), dtype.extras() | 1 << 20])),
            _ => shape_info(dtype, &[1 << 32, 1 << 32], &[0, 0]),
        }
    }

    /// An array whose shape info is corrupt, or whose data is null or misaligned.
    fn broken(&mut self, dtype: Dtype) -> Array {
        let pair = shape_info(dtype, &[2], &[1]);
        let (mut array, words) = match self.r.below(5) {
            0 => (Array::blank(dtype, &[0]), pair),
            1 if dtype.size() > 1 => (Array::strided(U8, &[17], &[1], Fence::Before).view(1, &[16], &[1]), pair),
            _ => (Array::blank(dtype, &[2, 2]), self.corrupt(dtype)),
        };
        array.words = words;
        array
    }

    /// A blank array, mostly of this dtype and shape.
    pub fn output(&mut self, dtype: Dtype, shape: &[usize]) -> Array {
        if self.dooms() {
            return self.broken(dtype);
        }
        let (dtype, shape) = (self.dtype(dtype), self.shape(shape));
        Array::strided(dtype, &shape, &self.strides(&shape), self.r.pick(&[Fence::Before, Fence::After]))
    }

    pub fn input_of(&mut self, dtype: Dtype, shape: &[usize], value: impl Fn(&mut Random, Dtype) -> Num) -> Array {
        let array = self.output(dtype, shape);
        array.fill(self.r.list(array.len(), |r| value(r, array.dtype)));
        array
    }

    pub fn input(&mut self, dtype: Dtype, shape: &[usize]) -> Array {
        self.input_of(dtype, shape, Random::tame)
    }

    /// No TADs, those of `x`, or a host's own, which may lie anywhere.
    pub fn tads(&mut self, x: &Array, axes: &[i32]) -> Option<Tads> {
        if x.is_empty() || self.r.one_in(2) {
            return None;
        }
        let (kept, spanned) = split_axes(x.rank(), axes);
        let shape = self.shape(&select(&x.shape, &spanned));
        let is_own = shape == select(&x.shape, &spanned) && !self.r.one_in(4);
        let strides = if is_own { select(&x.strides, &spanned) } else { self.r.list(shape.len(), |r| r.signed(2)) };
        let mut starts = offsets(&select(&x.shape, &kept), &select(&x.strides, &kept));
        if self.r.one_in(4) {
            starts = self.r.shuffled(starts);
        }
        starts.resize(x.len().checked_div(length(&shape)).unwrap_or(1), 0);
        if let Some(last) = starts.last_mut() {
            *last = self.number(*last);
        }
        let mut tads = Tads::new(self.dtype(x.dtype), &shape, &strides, &starts)?;
        if self.dooms() {
            tads.words = self.corrupt(x.dtype);
        }
        Some(tads)
    }

    /// Makes the call and tells whether it succeeded. It may never change `inputs`, nor `outputs` if it fails.
    #[track_caller]
    pub fn attempt(&self, inputs: &[&Array], outputs: &[&Array], call: impl FnOnce() -> Outcome) -> bool {
        let bytes = |arrays: &[&Array]| arrays.iter().map(|array| array.memory_as(U8).bits()).collect::<Vec<_>>();
        let (inputs_before, outputs_before) = (bytes(inputs), bytes(outputs));
        let outcome = call();
        assert!(bytes(inputs) == inputs_before, "{outcome:?} changed one of {inputs:?}");
        match &outcome {
            Ok(()) => assert!(!self.doomed, "a bad argument was accepted with {inputs:?} and {outputs:?}"),
            Err(failure) => {
                assert!(bytes(outputs) == outputs_before, "{failure:?} wrote one of {outputs:?}");
                assert!(failure.message.starts_with(failure.call), "{failure:?} does not name the call");
            }
        }
        outcome.is_ok()
    }
}
