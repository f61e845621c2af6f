//! libnd4j's 16 condition modes, as one branch-free test whose mode is data, and as a range for a fixed comparand.

use std::ops::Neg;

use super::folds::Span;
use crate::array::{DType, by_dtype};
use crate::error::{Result, ensure};
use crate::kernels::Params;
use crate::kernels::number::{Integer, Num, Number, Real};
use crate::kernels::simd::Mode;

/// What is compared, and which outcomes count as true: four bits for each pair of things that can be compared.
#[derive(Clone, Copy)]
pub struct Condition(u16);

const LESS: u16 = 1;
const EQUAL: u16 = 2;
const GREATER: u16 = 4;
const UNORDERED: u16 = 8;

/// v against c.
const VALUE: u32 = 0;
/// |v - c| against eps.
const DISTANCE: u32 = 4;
/// |v| against c.
const MAGNITUDE: u32 = 8;
/// |v| against infinity.
const CLASS: u32 = 12;

/// None wants both `LESS` and `GREATER`, once those that take `UNORDERED` are inverted. Nothing is above infinity, so
/// the modes for NaN can take `GREATER` to that end.
const MODES: [u16; 16] = [
    (LESS | EQUAL) << DISTANCE,
    GREATER << DISTANCE,
    LESS << VALUE,
    GREATER << VALUE,
    (LESS | EQUAL) << VALUE,
    (GREATER | EQUAL) << VALUE,
    LESS << MAGNITUDE,
    GREATER << MAGNITUDE,
    EQUAL << CLASS,
    (GREATER | UNORDERED) << CLASS,
    EQUAL << VALUE,
    (LESS | GREATER | UNORDERED) << VALUE,
    (GREATER | EQUAL) << MAGNITUDE,
    (LESS | EQUAL) << MAGNITUDE,
    LESS << CLASS,
    (EQUAL | GREATER | UNORDERED) << CLASS,
];

impl Condition {
    const SLOT: usize = 3;

    /// Decodes a host's mode into the parameters.
    pub fn store(mode: f64, params: Params) -> Result<Params> {
        ensure!(
            (0.0..16.0).contains(&mode.trunc()),
            NDX_STATUS_BAD_PARAMS,
            "extraParams has mode = {mode}, not in [0, 15]"
        );
        Ok(params.with(Self::SLOT, MODES[mode as usize]))
    }

    #[inline(always)]
    pub fn load(params: &Params) -> Self {
        Self(params.get(Self::SLOT))
    }

    #[inline(always)]
    fn asks(self, pair: u32) -> bool {
        self.0 >> pair & 15 != 0
    }

    #[inline(always)]
    fn outcomes(self) -> u16 {
        (self.0 | self.0 >> DISTANCE | self.0 >> MAGNITUDE | self.0 >> CLASS) & 15
    }

    /// Every comparison with NaN fails, so a condition that takes NaN is tested as the inverse of one that does not.
    #[inline(always)]
    fn is_inverted(self) -> bool {
        self.outcomes() & UNORDERED != 0
    }

    /// Whether that test wants an outcome.
    #[inline(always)]
    fn wants(self, outcome: u16) -> bool {
        (self.outcomes() & outcome != 0) != self.is_inverted()
    }

    #[inline(always)]
    fn passes<C: PartialOrd + Copy>(self, left: C, right: C) -> bool {
        let (low, high) = if self.wants(GREATER) { (right, left) } else { (left, right) };
        let differ = (low < high) & (self.wants(LESS) | self.wants(GREATER));
        (differ | ((left == right) & self.wants(EQUAL))) != self.is_inverted()
    }

    #[inline(always)]
    pub fn holds<M: Mode, T: Number>(self, v: Num<M, T>, c: Num<M, T>, eps: Num<M, T>) -> bool {
        let (origin, right) = if self.asks(DISTANCE) { (c, eps) } else { (0.0.into(), c) };
        if self.asks(VALUE) {
            self.passes(v, c)
        } else if T::DTYPE.is_float() {
            self.passes((v - origin).abs(), if self.asks(CLASS) { f64::INFINITY.into() } else { right })
        } else if self.asks(CLASS) {
            // No integer is infinite.
            self.passes(0, 1)
        } else if right < 0.0 {
            self.passes(1, 0)
        } else {
            self.passes(v.distance(origin), right.magnitude())
        }
    }

    /// The [`Span`] of the values that pass, in lanes of 32 or 64 bits.
    pub fn span(params: &Params, lanes: DType) -> Params {
        let condition = Self::load(params);
        match lanes {
            DType::F32 => condition.real_span(params, f32::next_up),
            DType::F64 => condition.real_span(params, f64::next_up),
            other => by_dtype!(other, T: [i32, i64, u32, u64] => condition.integer_span::<T>(params)),
        }
    }

    /// The least and the greatest left side that pass the test.
    fn range<B: Copy + Neg<Output = B>>(self, [eps, c]: [B; 2], infinity: B, next: impl Fn(B) -> B) -> [B; 2] {
        let right = if self.asks(DISTANCE) { eps } else { c };
        let bound = if self.asks(CLASS) { infinity } else { right };
        let least = |is_open: bool, bound: B| match (is_open, self.wants(EQUAL)) {
            (true, _) => -infinity,
            (false, true) => bound,
            (false, false) => next(bound),
        };
        [least(self.wants(LESS), bound), -least(self.wants(GREATER), -bound)]
    }

    fn real_span<T: Real>(self, params: &Params, next_up: fn(T) -> T) -> Params {
        let (eps, c) = (params.get::<T>(0), params.get(1));
        let next = |bound: T| if bound == T::HIGHEST { T::nan() } else { next_up(bound) };
        let (range, inverted) = (self.range([eps, c], T::HIGHEST, next), self.is_inverted());
        let origin = if self.asks(DISTANCE) { c } else { T::zero() };
        Span { origin, drops_sign: !self.asks(VALUE), range, inverted }.params()
    }

    fn integer_span<T: Integer + Into<i128>>(self, params: &Params) -> Params {
        const INFINITY: i128 = 1 << 80;
        let ([eps, c], [min, max]) =
            ([0, 1].map(|slot| params.get::<T>(slot).into()), [T::LOWEST, T::HIGHEST].map(T::into));
        let ([low, high], inverted) = (self.range([eps, c], INFINITY, |bound| bound + 1), self.is_inverted());
        let centre = if self.asks(DISTANCE) { c } else { 0 };
        // A signed distance may not fit a lane, so its range becomes one of values.
        let (origin, [low, high], inverted) = match low {
            _ if self.asks(VALUE) || min == 0 => (centre, [low, high], inverted),
            _ if low == -INFINITY => (0, [centre - high, centre + high], inverted),
            _ => (0, [centre - low + 1, centre + low - 1], !inverted),
        };
        // The lanes are signed, so unsigned values move down by half their range.
        let (lowered, lane) = (if min == 0 { max / 2 + 1 } else { 0 }, |value: i128| T::from_i64(value as i64));
        let (low, high) = (low.max(min) - lowered, high.min(max) - lowered);
        let range = if low <= high { [low, high] } else { [1, 0] }.map(lane);
        Span { origin: lane(origin + lowered), drops_sign: false, range, inverted }.params()
    }
}
