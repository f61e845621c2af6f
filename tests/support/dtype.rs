//! The 13 dtypes, and one number type that holds any of their values exactly.

use half::{bf16, f16};
use std::cmp::Ordering;
use {Dtype::*, Num::*};

/// The discriminants are libnd4j's `DataType` numbers.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Dtype {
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
    Bf16 = 17,
}

pub const DTYPES: [Dtype; 13] = [F16, Bf16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64, Bool];
pub const NUMERIC: [Dtype; 12] = [F16, Bf16, F32, F64, I8, I16, I32, I64, U8, U16, U32, U64];
pub const FLOATS: [Dtype; 4] = [F16, Bf16, F32, F64];
pub const INTEGERS: [Dtype; 8] = [I8, I16, I32, I64, U8, U16, U32, U64];

/// A value of any dtype. Booleans are the integers 0 and 1.
#[derive(Clone, Copy, Debug)]
pub enum Num {
    Int(i128),
    Real(f64),
}

impl Num {
    pub fn real(self) -> f64 {
        match self {
            Int(v) => v as f64,
            Real(v) => v,
        }
    }

    pub fn int(self) -> i128 {
        match self {
            Int(v) => v,
            Real(v) => v as i128,
        }
    }

    /// The true magnitude, also of the most negative integer.
    pub fn abs(self) -> Num {
        match self {
            Int(v) => Int(v.abs()),
            Real(v) => Real(v.abs()),
        }
    }

    pub fn is_nan(self) -> bool {
        matches!(self, Real(v) if v.is_nan())
    }

    pub fn is_true(self) -> bool {
        self != Int(0)
    }
}

impl PartialEq for Num {
    fn eq(&self, other: &Num) -> bool {
        self.partial_cmp(other) == Some(Ordering::Equal)
    }
}

impl PartialOrd for Num {
    fn partial_cmp(&self, other: &Num) -> Option<Ordering> {
        match (self, other) {
            (Int(a), Int(b)) => a.partial_cmp(b),
            _ => self.real().partial_cmp(&other.real()),
        }
    }
}

impl From<f64> for Num {
    fn from(v: f64) -> Num {
        Real(v)
    }
}

macro_rules! num_from_integer {
    ($($type:ty),*) => {$(
        impl From<$type> for Num {
            fn from(v: $type) -> Num {
                Int(v as i128)
            }
        }
    )*};
}
num_from_integer!(bool, i32, i64, usize);

impl Dtype {
    pub fn from_code(code: i32) -> Dtype {
        DTYPES.into_iter().find(|&d| d as i32 == code).expect("a DataType number")
    }

    pub fn from_extras(extras: i64) -> Dtype {
        let type_bits = extras & (0x1ff << 11 | 1 << 23);
        DTYPES.into_iter().find(|d| d.extras() == type_bits).expect("a dtype's bits")
    }

    /// The dtype's bits in the extras word of a shape info.
    pub fn extras(self) -> i64 {
        let bit = match self {
            Bf16 => 11,
            F16 => 12,
            F32 => 13,
            F64 => 14,
            Bool => 19,
            _ => 15 + self.size().ilog2(),
        };
        1 << bit | i64::from(self.is_unsigned()) << 23
    }

    pub fn size(self) -> usize {
        match self {
            Bool | I8 | U8 => 1,
            F16 | Bf16 | I16 | U16 => 2,
            F32 | I32 | U32 => 4,
            F64 | I64 | U64 => 8,
        }
    }

    pub fn bits(self) -> u32 {
        8 * self.size() as u32
    }

    pub fn is_float(self) -> bool {
        matches!(self, F16 | Bf16 | F32 | F64)
    }

    pub fn is_signed(self) -> bool {
        matches!(self, I8 | I16 | I32 | I64)
    }

    pub fn is_unsigned(self) -> bool {
        matches!(self, U8 | U16 | U32 | U64)
    }

    /// The type in which real arithmetic on this dtype is done.
    pub fn real_type(self) -> Dtype {
        if matches!(self, F16 | Bf16 | F32) { F32 } else { F64 }
    }

    /// The machine epsilon of [`Dtype::real_type`].
    pub fn epsilon(self) -> f64 {
        if self.real_type() == F32 { f32::EPSILON.into() } else { f64::EPSILON }
    }

    /// The highest finite value.
    pub fn highest(self) -> Num {
        match self {
            F16 => Real(f16::MAX.into()),
            Bf16 => Real(bf16::MAX.into()),
            F32 => Real(f32::MAX.into()),
            F64 => Real(f64::MAX),
            Bool => Int(1),
            _ => Int((1 << (self.bits() - u32::from(self.is_signed()))) - 1),
        }
    }

    /// The lowest finite value.
    pub fn lowest(self) -> Num {
        match self.highest() {
            Real(v) => Real(-v),
            Int(v) if self.is_signed() => Int(-v - 1),
            Int(_) => Int(0),
        }
    }

    /// Floats round, integers wrap, and a float truncates and saturates on its way to an integer.
    pub fn cast(self, v: impl Into<Num>) -> Num {
        self.decode(self.encode(v.into()))
    }

    /// The bits of `v` cast to this dtype, in the low bytes.
    pub fn encode(self, v: Num) -> u64 {
        let single = || match v {
            Int(v) => v as f32,
            Real(v) => v as f32,
        };
        match (self, v) {
            (Bool, _) => v.is_true().into(),
            (F16, _) => f16::from_f32(single()).to_bits().into(),
            (Bf16, _) => bf16::from_f32(single()).to_bits().into(),
            (F32, _) => single().to_bits().into(),
            (F64, _) => v.real().to_bits(),
            (_, Int(v)) => v as u64,
            (_, Real(_)) => v.int().clamp(self.lowest().int(), self.highest().int()) as u64,
        }
    }

    pub fn decode(self, bits: u64) -> Num {
        let spare = 64 - self.bits();
        match self {
            Bool => (bits as u8 != 0).into(),
            F16 => Real(f16::from_bits(bits as u16).into()),
            Bf16 => Real(bf16::from_bits(bits as u16).into()),
            F32 => Real(f32::from_bits(bits as u32).into()),
            F64 => Real(f64::from_bits(bits)),
            _ if self.is_signed() => Int(((bits << spare) as i64 >> spare).into()),
            _ => Int((bits << spare >> spare).into()),
        }
    }
}
