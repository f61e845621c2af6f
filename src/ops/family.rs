//! libnd4j's op families, and the dtypes that each takes and gives.

use crate::array::DType;
use crate::error::{Result, ensure, error};

macro_rules! families {
    ($($Name:ident)+) => {
        #[derive(Clone, Copy, PartialEq, Eq, Debug)]
        pub enum Family {
            $($Name),+
        }

        impl Family {
            /// In the order of their numbers.
            pub const ALL: [Self; [$($Name),+].len()] = [$($Name),+];
        }
    };
}

families! {
    TransformSame TransformStrict TransformFloat TransformBool TransformAny
    Scalar ScalarBool ScalarInt
    Pairwise PairwiseBool PairwiseInt
    ReduceSame ReduceFloat ReduceBool ReduceLong IndexReduce SummaryStats Reduce3
    Broadcast BroadcastBool BroadcastInt
}

use Family::*;

impl Family {
    pub fn from_number(number: i32) -> Result<Self> {
        let found = Self::ALL.get(number as usize).copied();
        found.ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "family = {number} is unknown"))
    }

    pub fn is_reduction(self) -> bool {
        matches!(self, ReduceSame | ReduceFloat | ReduceBool | ReduceLong | IndexReduce | SummaryStats | Reduce3)
    }

    #[inline(always)]
    pub fn is_scalar(self) -> bool {
        matches!(self, Scalar | ScalarBool | ScalarInt)
    }

    pub fn has_y(self) -> bool {
        self == Reduce3
            || !(self.is_reduction()
                || matches!(self, TransformSame | TransformStrict | TransformFloat | TransformBool | TransformAny))
    }

    /// Whether results are floats of the caller's choice, whatever x is. Extra parameters then have z's dtype.
    #[inline(always)]
    pub fn is_real(self) -> bool {
        matches!(self, TransformFloat | ReduceFloat | SummaryStats | Reduce3)
    }

    #[inline(always)]
    pub fn takes(self, x: DType) -> bool {
        match self {
            TransformStrict => x.is_float(),
            ScalarInt | PairwiseInt | BroadcastInt => x.is_integer(),
            _ => true,
        }
    }

    /// The dtype that kernels are asked for. Real-valued families use f64 if z is f64, and to reduce integers.
    #[inline(always)]
    pub fn compute(self, x: DType, z: DType) -> DType {
        match self {
            TransformFloat if !x.is_float() => z.compute(),
            _ if self.is_real() && (z == DType::F64 || !x.is_float()) => DType::F64,
            // A kernel for half floats would round to x's dtype on the way.
            TransformFloat if z != x => x.compute(),
            _ => x,
        }
    }

    /// The same for a reduction of `count` elements. Sums of squares in f32 have room for 2^40 at most.
    #[inline(always)]
    pub fn compute_many(self, compute: DType, count: usize) -> DType {
        if self.is_real() && count > 1 << 40 { DType::F64 } else { compute }
    }

    /// The dtype of the result when nobody asks for another.
    #[inline(always)]
    pub fn result(self, x: DType) -> DType {
        match self {
            TransformBool | ScalarBool | PairwiseBool | BroadcastBool | ReduceBool => DType::Bool,
            ReduceLong | IndexReduce => DType::I64,
            _ if self.is_real() && !x.is_float() => DType::F32,
            _ => x,
        }
    }

    #[inline(always)]
    pub fn gives(self, x: DType, z: DType) -> bool {
        match self {
            TransformAny => true,
            ReduceLong => matches!(z, DType::I64 | DType::U64),
            IndexReduce => matches!(z, DType::I64 | DType::I32),
            _ if self.is_real() => z.is_float(),
            _ => z == self.result(x),
        }
    }

    /// Checks that a reduction of `count` elements has an answer that `z` can hold.
    #[inline(always)]
    pub fn check_count(self, count: usize, z: DType) -> Result {
        if self == IndexReduce {
            ensure!(
                count > 0,
                NDX_STATUS_BAD_LENGTH,
                "x has 0 elements along the reduced axes, so there is no index to give"
            );
            let fits = z == DType::I64 || count - 1 <= i32::MAX as usize;
            ensure!(
                fits,
                NDX_STATUS_BAD_ARGUMENTS,
                "z has dtype {}, too narrow for an index into {} elements",
                { z },
                { count }
            );
        }
        Ok(())
    }
}

/// As libnd4j spells it: `reduce_bool`.
impl std::fmt::Display for Family {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let mut name = arrayvec::ArrayString::<16>::new();
        std::fmt::write(&mut name, format_args!("{self:?}"))?;
        name.char_indices().try_for_each(|(at, letter)| {
            write!(out, "{}{}", if at > 0 && letter.is_uppercase() { "_" } else { "" }, letter.to_ascii_lowercase())
        })
    }
}
