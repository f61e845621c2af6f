//! The 13 element types.

use half::{bf16, f16};

use crate::error::{Result, error};

/// Numbered as libnd4j's `DataType`.
#[derive(Clone, Copy, PartialEq, Eq, Debug)]
#[repr(u8)]
pub enum DType {
    Bool = 1,
    F16 = 3,
    F32 = 5,
    F64 = 6,
    I8 = 7,
    I16 = 8,
    I32 = 9,
    I64 = 10,
    U8 = 11,
    U16 = 12,
    U32 = 13,
    U64 = 14,
    BF16 = 17,
}

use DType::{BF16, F16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64};

impl DType {
    pub const ALL: [Self; 13] = [Self::Bool, F16, BF16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64];

    pub fn from_number(number: i32) -> Result<Self> {
        let found = Self::ALL.into_iter().find(|&dtype| dtype as i32 == number);
        found.ok_or_else(|| error!(NDX_STATUS_BAD_ARGUMENTS, "dtype = {number} is unknown"))
    }

    #[inline(always)]
    pub const fn size(self) -> usize {
        match self {
            Self::Bool | I8 | U8 => 1,
            F16 | BF16 | I16 | U16 => 2,
            F32 | I32 | U32 => 4,
            F64 | I64 | U64 => 8,
        }
    }

    pub const fn is_float(self) -> bool {
        matches!(self, F16 | BF16 | F32 | F64)
    }

    pub const fn is_signed_integer(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub const fn is_integer(self) -> bool {
        self.is_signed_integer() || matches!(self, U8 | U16 | U32 | U64)
    }

    pub const fn top_bit(self) -> u64 {
        1 << (8 * self.size() - 1)
    }

    /// The bit pattern of positive infinity, for floats.
    pub const fn infinity_bits(self) -> Option<u64> {
        match self {
            F16 => Some(f16::INFINITY.to_bits() as u64),
            BF16 => Some(bf16::INFINITY.to_bits() as u64),
            F32 => Some(f32::INFINITY.to_bits() as u64),
            F64 => Some(f64::INFINITY.to_bits()),
            _ => None,
        }
    }

    /// For floats.
    pub const fn largest_finite(self) -> f64 {
        match self {
            F16 => f16::MAX.to_f64_const(),
            BF16 => bf16::MAX.to_f64_const(),
            F32 => f32::MAX as f64,
            _ => f64::MAX,
        }
    }

    /// For integers, and at most `i64::MAX`.
    pub const fn largest_integer(self) -> i64 {
        let bits = 8 * self.size() as u32 - self.is_signed_integer() as u32;
        i64::MAX >> 63u32.saturating_sub(bits)
    }

    /// The type that arithmetic on this dtype is done in.
    pub const fn compute(self) -> Self {
        match self {
            Self::Bool => U8,
            F16 | BF16 => F32,
            other => other,
        }
    }

    /// The signed integer of the same width, for an unsigned one.
    pub const fn signed(self) -> Self {
        match self {
            U8 => I8,
            U16 => I16,
            U32 => I32,
            U64 => I64,
            other => other,
        }
    }

    /// Whether a cast between the two leaves the bits as they are.
    #[inline(always)]
    pub fn has_bits_of(self, other: Self) -> bool {
        // The usual case goes first, for the sake of small calls.
        self == other || self.signed() == other.signed()
    }

    /// Whether an i32 holds each of its values.
    pub const fn fits_i32(self) -> bool {
        matches!(self, Self::Bool | I8 | I16 | I32 | U8 | U16)
    }

    /// The type that formulas on real numbers are done in.
    pub const fn real(self) -> Self {
        if self.is_float() { self.compute() } else { F64 }
    }
}

impl std::fmt::Display for DType {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        let kind = match self {
            Self::Bool => return out.write_str("bool"),
            BF16 => "bf",
            _ if self.is_float() => "f",
            _ if self.is_signed_integer() => "i",
            _ => "u",
        };
        write!(out, "{kind}{}", 8 * self.size())
    }
}

/// A host's bool: any byte but 0 is true.
#[derive(Clone, Copy, Default, PartialEq)]
#[repr(transparent)]
pub struct Bool(pub u8);

impl From<bool> for Bool {
    #[inline(always)]
    fn from(value: bool) -> Self {
        Self(value.into())
    }
}

/// The Rust type of a dtype. Every bit pattern is a valid value.
pub trait Element: Copy + Default + PartialEq + Send + Sync + 'static {
    const DTYPE: DType;
}

macro_rules! elements {
    ($($element:ty: $dtype:ident),+) => {
        $(impl Element for $element { const DTYPE: DType = DType::$dtype; })+
    };
}

elements!(Bool: Bool, f16: F16, bf16: BF16, f32: F32, f64: F64);
elements!(i8: I8, i16: I16, i32: I32, i64: I64, u8: U8, u16: U16, u32: U32, u64: U64);

/// Evaluates `$body` with `$T` naming whichever of the listed types has the dtype, or else `$other`.
macro_rules! by_dtype {
    ($dtype:expr, $T:ident: floats => $($rest:tt)+) => {
        $crate::array::by_dtype!($dtype, $T: [f32, f64] => $($rest)+)
    };
    ($dtype:expr, $T:ident: integers => $($rest:tt)+) => {
        $crate::array::by_dtype!($dtype, $T: [i8, i16, i32, i64, u8, u16, u32, u64] => $($rest)+)
    };
    ($dtype:expr, $T:ident: numbers => $($rest:tt)+) => {
        $crate::array::by_dtype!($dtype, $T: [f32, f64, i8, i16, i32, i64, u8, u16, u32, u64] => $($rest)+)
    };
    ($dtype:expr, $T:ident: [$($element:ty),+] => $body:expr) => {
        $crate::array::by_dtype!($dtype, $T: [$($element),+] => $body, unreachable!("no kernel for this dtype"))
    };
    ($dtype:expr, $T:ident: [$($element:ty),+] => $body:expr, $other:expr) => {
        match $dtype {
            $(<$element as $crate::array::Element>::DTYPE => {
                type $T = $element;
                $body
            })+
            #[allow(unreachable_patterns)]
            _ => $other,
        }
    };
}

pub(crate) use by_dtype;
