//! The boolean reductions.
//!
//! Each asks whether any element's bits, under a mask, lie in a range. So one kernel for each element width serves
//! every op and dtype, at the speed of the loads.

use std::ops::RangeInclusive;

use super::Kernels::Reduce;
use super::folds::Min;
use super::{Recipe, table};
use crate::array::{Bool, DType};
use crate::kernels::Params;
use crate::kernels::fold::{Finish, Fold, Reducer, Run};
use crate::kernels::line::{Lane, Line};
use crate::kernels::simd::{Level, Mode};

table! {
    Any: ReduceBool 0 => Reduce(|request| any(request.dtype));
    All: ReduceBool 1 => Reduce(|request| all(request.dtype));
    IsFinite: ReduceBool 2 => Reduce(|request| Bits::of(request.dtype).non_finite(|inf, top| inf..=top, false));
    IsInfOrNan: ReduceBool 3 => Reduce(|request| Bits::of(request.dtype).non_finite(|inf, top| inf..=top, true));
    IsNan: ReduceBool 4 => Reduce(|request| Bits::of(request.dtype).non_finite(|inf, top| inf + 1..=top, true));
    IsInf: ReduceBool 5 => Reduce(|request| Bits::of(request.dtype).non_finite(|inf, _| inf..=inf, true));
    IsPositive: ReduceBool 6 => Reduce(|request| Bits::of(request.dtype).positive());
    IsNegative: ReduceBool 7 => Reduce(|request| Bits::of(request.dtype).negative());
}

#[inline(always)]
pub fn any(dtype: DType) -> Recipe {
    let bits = Bits::of(dtype);
    bits.search(bits.magnitude, 1..=bits.magnitude, true)
}

#[inline(always)]
pub fn all(dtype: DType) -> Recipe {
    let bits = Bits::of(dtype);
    bits.search(bits.magnitude, 0..=0, false)
}

/// The landmarks of a dtype's bit patterns.
#[derive(Clone, Copy)]
struct Bits {
    dtype: DType,
    top_bit: u64,
    /// The bits that tell a value from zero.
    magnitude: u64,
}

impl Bits {
    #[inline(always)]
    fn of(dtype: DType) -> Self {
        const ALL: [(u64, u64); DType::BF16 as usize + 1] = {
            let (mut all, mut index) = ([(0, 0); _], 0);
            while index < DType::ALL.len() {
                let (dtype, top_bit) = (DType::ALL[index], DType::ALL[index].top_bit());
                all[dtype as usize] = (top_bit, if dtype.is_float() { top_bit - 1 } else { top_bit | (top_bit - 1) });
                index += 1;
            }
            all
        };
        let (top_bit, magnitude) = ALL[dtype as usize];
        Self { dtype, top_bit, magnitude }
    }

    fn ones(self) -> u64 {
        self.top_bit | self.magnitude
    }

    fn non_finite(self, range: impl Fn(u64, u64) -> RangeInclusive<u64>, if_found: bool) -> Recipe {
        match self.dtype.infinity_bits() {
            Some(infinity) => self.search(self.magnitude, range(infinity, self.magnitude), if_found),
            None => self.never(if_found),
        }
    }

    fn positive(self) -> Recipe {
        let largest = self.dtype.infinity_bits().unwrap_or(self.ones() >> u32::from(self.dtype.is_signed_integer()));
        self.search(self.ones(), 1..=largest, true)
    }

    fn negative(self) -> Recipe {
        match self.dtype.infinity_bits() {
            Some(infinity) => self.search(self.ones(), self.top_bit + 1..=self.top_bit + infinity, true),
            None if self.dtype.is_signed_integer() => self.search(self.ones(), self.top_bit..=self.ones(), true),
            None => self.never(true),
        }
    }

    fn never(self, if_found: bool) -> Recipe {
        Recipe { blind: true, ..self.search(0, 1..=1, if_found) }
    }

    /// Moves the range to the bottom of the signed integers, where a minimum finds it.
    #[inline(always)]
    fn search(self, mask: u64, range: RangeInclusive<u64>, if_found: bool) -> Recipe {
        let reducer = match self.dtype.size() {
            1 => Reducer::of::<Search, Search, i8, 1>(),
            2 => Reducer::of::<Search, Search, i16, 1>(),
            4 => Reducer::of::<Search, Search, i32, 1>(),
            _ => Reducer::of::<Search, Search, i64, 1>(),
        };
        let (bias, limit) =
            (self.top_bit.wrapping_sub(*range.start()), self.top_bit.wrapping_add(range.end() - range.start()));
        // Narrower kernels read the low bytes.
        const { assert!(cfg!(target_endian = "little")) };
        let params =
            Params::NONE.with(MASK, mask).with(BIAS, bias).with(LIMIT, limit).with(IF_FOUND, u8::from(if_found));
        Recipe { params, reads_bits: true, ..reducer.into() }
    }
}

const MASK: usize = 0;
const BIAS: usize = 1;
const LIMIT: usize = 2;
const IF_FOUND: usize = 3;

struct Search;

impl<T: Lane> Fold<T, 1> for Search {
    const SKIPS_GAPS: bool = true;

    #[inline(always)]
    fn fold<S: Level>(run: &impl Run<S, T>, params: &Params) -> [Line<S, T>; 1] {
        let (mask, bias) = (Line::splat(run.simd(), params.get(MASK)), Line::splat(run.simd(), params.get(BIAS)));
        run.reduce::<Min, T, 1>(
            #[inline(always)]
            |item| [(item.x & mask) + bias],
        )
    }

    #[inline(always)]
    fn merge<S: Level>([a]: [Line<S, T>; 1], [b]: [Line<S, T>; 1], _: Line<S, T::Int>) -> [Line<S, T>; 1] {
        [a.min(b)]
    }
}

impl<T: Lane> Finish<T, 1> for Search {
    type Output = Bool;
    const SETTLES: bool = true;

    #[inline(always)]
    fn finish<M: Mode>(state: [T; 1], _: f64, params: &Params) -> Bool {
        (Self::settled(state, params) == (params.get::<u8>(IF_FOUND) != 0)).into()
    }

    #[inline(always)]
    fn settled([least]: [T; 1], params: &Params) -> bool {
        least <= params.get(LIMIT)
    }
}
