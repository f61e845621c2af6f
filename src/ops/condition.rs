//! libnd4j's 16 condition modes, as one branch-free test whose mode is data.

use crate::error::{Result, ensure};
use crate::kernels::Params;
use crate::kernels::number::{Num, Number};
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
    UNORDERED << CLASS,
    EQUAL << VALUE,
    (LESS | GREATER | UNORDERED) << VALUE,
    (GREATER | EQUAL) << MAGNITUDE,
    (LESS | EQUAL) << MAGNITUDE,
    LESS << CLASS,
    (EQUAL | UNORDERED) << CLASS,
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
    pub fn holds<M: Mode, T: Number>(self, v: Num<M, T>, c: Num<M, T>, eps: Num<M, T>) -> bool {
        let asks = |pair: u32| self.0 >> pair & 15 != 0;
        let outcomes = (self.0 | self.0 >> DISTANCE | self.0 >> MAGNITUDE | self.0 >> CLASS) & 15;
        let left = if asks(DISTANCE) { v.distance(c) } else { v.magnitude() };
        let right = if asks(DISTANCE) { eps } else { c };
        let bound = if asks(CLASS) { T::UNBOUNDED } else { right.magnitude() };
        // No integer is infinite, and every magnitude is above a negative bound.
        let always_less = asks(CLASS) & !T::DTYPE.is_float();
        let always_greater = !asks(CLASS) & (right < 0.0) & left.partial_cmp(&left).is_some();
        let forced = always_less | always_greater;
        let (less, equal, greater) = match asks(VALUE) {
            true => (v < c, v == c, v > c),
            false => (
                always_less | (!forced & (left < bound)),
                !forced & (left == bound),
                always_greater | (!forced & (left > bound)),
            ),
        };
        let wanted = |outcome: u16| outcomes & outcome != 0;
        (less & wanted(LESS))
            | (equal & wanted(EQUAL))
            | (greater & wanted(GREATER))
            | (!(less | equal | greater) & wanted(UNORDERED))
    }
}
