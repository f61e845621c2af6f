//! The reducers of the segment ops, which are the reductions' own folds.

use half::{bf16, f16};

use super::folds::{Average, LogSumExp, Max, Min, Plain, Product, Sum, Times, Total, Value, WideSum, finish};
use super::reductions::reducer;
use crate::array::{DType, by_dtype};
use crate::error::{Result, ensure, error};
use crate::kernels::fold::Reducer;
use crate::kernels::fold::listed::{self, Listing};
use crate::kernels::number::Number;

#[derive(Clone, Copy, PartialEq, Debug)]
pub enum SegmentReducer {
    Sum,
    Mean,
    Max,
    Min,
    Prod,
    LogSumExp,
    LogMeanExp,
}

finish!(MeanAlone: Real, |[mean, _], _, _| mean);
// A sum is at least 1, unless the largest element is not finite.
finish!(LogOfSum: Real, |[largest, sum, _], _, _| largest + sum.max(1.0).ln());
finish!(LogOfMean: Real, |[largest, sum, count], _, _| largest + (sum.max(1.0) / count.max(1.0)).ln());

pub struct SegmentKernels {
    /// For evenly spaced rows, and for merging and finishing any states.
    pub reducer: &'static Reducer,
    /// Writes the first plane of the same states, for rows that lie anywhere.
    pub accumulate: Option<unsafe fn(&Listing)>,
}

impl From<&'static Reducer> for SegmentKernels {
    fn from(reducer: &'static Reducer) -> Self {
        Self { reducer, accumulate: None }
    }
}

/// For floats and these integers. The `unlisted` ones are too rare to repay the code that lists their rows.
macro_rules! kernels {
    ($Fold:ty, $Finish:ty, $dtype:expr $(, [$($integer:ty),+], unlisted [$($short:ty),+])?) => {
        SegmentKernels {
            reducer: reducer!($Fold, $Finish, $dtype, [f16, bf16, f32, f64 $($(, $integer)+ $(, $short)+)?]),
            accumulate: by_dtype!($dtype, X: [f16, bf16, f32, f64 $($(, $integer)+)?] => Some(listed::kernel::<$Fold, X>()), None),
        }
    };
}

impl SegmentReducer {
    /// In the order of their numbers.
    pub const ALL: [Self; 7] =
        [Self::Sum, Self::Mean, Self::Max, Self::Min, Self::Prod, Self::LogSumExp, Self::LogMeanExp];

    pub fn from_number(number: i64) -> Result<Self> {
        Self::ALL
            .get(number as usize)
            .copied()
            .ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "reducer = {number} is unknown"))
    }

    /// What TensorFlow gives the empty unsorted segments of max and min: the dtype's extreme finite value.
    pub fn finite_identity<T: Number>(self, dtype: DType) -> Option<T> {
        let [lowest, highest] = match dtype {
            _ if dtype.is_float() => [-dtype.largest_finite(), dtype.largest_finite()].map(T::from_f64),
            DType::U64 => [T::LOWEST, T::HIGHEST],
            _ if dtype.is_signed_integer() => [!dtype.largest_integer(), dtype.largest_integer()].map(T::from_i64),
            _ => [0, dtype.largest_integer()].map(T::from_i64),
        };
        match self {
            Self::Max => Some(lowest),
            Self::Min => Some(highest),
            _ => None,
        }
    }

    pub fn kernels(self, dtype: DType, weighted: bool) -> Result<SegmentKernels> {
        ensure!(
            !weighted || self == Self::Sum,
            NDX_STATUS_BAD_PARAMS,
            "weights go with sum only, not with reducer = {}",
            self as u8
        );
        let takes_integers = !weighted && !matches!(self, Self::LogSumExp | Self::LogMeanExp);
        let allowed = dtype.is_float() || (dtype.is_integer() && takes_integers);
        ensure!(
            allowed,
            NDX_STATUS_BAD_ARGUMENTS,
            "x has dtype {dtype}, which {}{self:?} does not take",
            if weighted { "a weighted " } else { "" }
        );
        Ok(match self {
            Self::Sum if weighted => kernels!(Total<Sum, Times>, Plain, dtype),
            Self::Sum => kernels!(Total<Sum, Value>, Plain, dtype.signed(), [i8, i32, i64], unlisted [i16]),
            Self::Prod => {
                reducer!(Total<Product, Value>, Plain, dtype.signed(), [f16, bf16, f32, f64, i8, i16, i32, i64]).into()
            }
            Self::Max => kernels!(Total<Max, Value>, Plain, dtype, [i32, i64, u8, u32, u64], unlisted [i8, i16, u16]),
            Self::Min => kernels!(Total<Min, Value>, Plain, dtype, [i32, i64, u8, u32, u64], unlisted [i8, i16, u16]),
            Self::Mean if dtype.is_float() => kernels!(Average, MeanAlone, dtype),
            Self::Mean => {
                reducer!(WideSum, WideSum, if dtype == DType::U64 { dtype } else { DType::I64 }, [i64, u64]).into()
            }
            Self::LogSumExp => reducer!(LogSumExp, LogOfSum, dtype, [f16, bf16, f32, f64]).into(),
            Self::LogMeanExp => reducer!(LogSumExp, LogOfMean, dtype, [f16, bf16, f32, f64]).into(),
        })
    }
}
