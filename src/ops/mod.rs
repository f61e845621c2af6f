//! The op tables. An op is one row: its name, its number in each family, its kernels and its extra parameters.

// Rows are named as libnd4j names its ops.
#![allow(non_upper_case_globals)]

mod binary;
mod condition;
mod extra;
mod family;
mod folds;
mod formula;
mod predicates;
mod reductions;
mod segments;
mod unary;

pub use extra::Extra;
pub use family::Family;
pub use segments::{SegmentKernels, SegmentReducer};

use crate::array::{Address, DType};
use crate::error::{Result, error};
use crate::kernels::Params;
use crate::kernels::basic::Basic;
use crate::kernels::fold::Reducer;
use crate::kernels::map::Mapper;

pub struct Op {
    /// Ends in a NUL, so that C can have it.
    name: &'static str,
    numbers: &'static [(Family, u8)],
    pub kernels: Kernels,
    pub extra: Extra,
}

/// Picks an op's kernels for a dtype. The engine casts to and from the types that they work in.
#[derive(Clone, Copy)]
pub enum Kernels {
    /// Those casts are the whole op.
    Cast,
    /// `swapped` ops take their operands the other way round.
    Map {
        mapper: fn(DType) -> Mapper,
        swapped: bool,
    },
    Reduce(fn(&Request) -> Recipe),
}

impl Kernels {
    /// Of an element-wise op that takes its operands in order.
    fn mapper(self, dtype: DType) -> Mapper {
        let Self::Map { mapper, swapped: false } = self else { unreachable!("a term is element-wise") };
        mapper(dtype)
    }
}

impl Op {
    /// The kernels of the op that takes the same operands the other way round.
    const fn swapped(&self) -> Kernels {
        let Kernels::Map { mapper, swapped } = self.kernels else { panic!("only element-wise ops can be swapped") };
        Kernels::Map { mapper, swapped: !swapped }
    }
}

pub struct Request<'a> {
    /// What to compute in: the dtype of x, or f64 if a real-valued family needs that.
    pub dtype: DType,
    pub x: DType,
    /// Elements that go into each result.
    pub count: usize,
    pub uncorrected: bool,
    /// The extra parameters, in the compute type of `dtype`.
    pub params: &'a Params,
}

impl Request<'_> {
    /// Whether it is for reals, and an i32 holds any value of x.
    #[inline(always)]
    fn widens_integers(&self) -> bool {
        self.dtype == DType::F64 && self.x.fits_i32()
    }

    /// Whether x has bools, and an i32 can count those of each result.
    #[inline(always)]
    fn counts_bools(&self) -> bool {
        self.x == DType::Bool && self.count <= i32::MAX as usize
    }

    /// For terms that compare, which f64 cannot do for every integer.
    fn exact(&self) -> Self {
        Self { dtype: self.x, ..*self }
    }
}

/// How a reduction is computed.
pub struct Recipe {
    /// An element-wise kernel that comes first, and takes the second operand and the extra parameters.
    pub term: Option<Mapper>,
    pub reducer: &'static Reducer,
    pub params: Params,
    /// Whether the reducer takes the bits of its input as they are, in place of a cast.
    pub reads_bits: bool,
    /// Whether the result is always that of no elements, so that none need be read.
    pub blind: bool,
    pub absorb: Option<Absorb>,
}

/// Finds the reducer that does, in one pass, some basic steps on a dtype and then the reduction. It takes the first
/// step's operand as its y, either way round.
pub type Absorb = fn(&[Basic], DType) -> Option<&'static Reducer>;

impl From<&'static Reducer> for Recipe {
    #[inline(always)]
    fn from(reducer: &'static Reducer) -> Self {
        Self { term: None, reducer, params: Params::NONE, reads_bits: false, blind: false, absorb: None }
    }
}

/// Declares a constant for each row, and `TABLE` with all of them.
macro_rules! table {
    ($($name:ident: $($family:ident $number:literal),+ => $kernels:expr $(, $extra:expr)?;)+) => {
        $(pub const $name: $crate::ops::Op = $crate::ops::Op {
            name: concat!(stringify!($name), "\0"),
            numbers: &[$(($crate::ops::Family::$family, $number)),+],
            kernels: $kernels,
            extra: [$($extra,)? $crate::ops::Extra::NONE][0],
        };)+
        pub const TABLE: &[$crate::ops::Op] = &[$($name),+];
    };
}

use table;

const TABLES: [&[Op]; 4] = [predicates::TABLE, reductions::TABLE, unary::TABLE, binary::TABLE];

static BY_NUMBER: [[Option<&Op>; 64]; Family::ALL.len()] = {
    let mut index = [[None; 64]; Family::ALL.len()];
    let mut tables: &[&[Op]] = &TABLES;
    while let [table, other_tables @ ..] = tables {
        let mut ops = *table;
        while let [op, other_ops @ ..] = ops {
            let mut numbers = op.numbers;
            while let [(family, number), other_numbers @ ..] = numbers {
                assert!(index[*family as usize][*number as usize].replace(op).is_none(), "two ops share a number");
                numbers = other_numbers;
            }
            ops = other_ops;
        }
        tables = other_tables;
    }
    index
};

/// An op as a member of one family.
#[derive(Clone, Copy)]
pub struct Entry {
    pub family: Family,
    pub number: u8,
    pub op: &'static Op,
}

impl Entry {
    /// Ops that other operators are built from.
    pub const ASSIGN: Self = Self::of(&unary::Assign);
    pub const DIVIDE: Self = Self::of(&binary::Divide);

    const fn of(op: &'static Op) -> Self {
        Self { family: op.numbers[0].0, number: op.numbers[0].1, op }
    }

    #[inline(always)]
    pub fn get(family: Family, number: i32) -> Option<Self> {
        Some(Self { family, number: number as u8, op: (*BY_NUMBER[family as usize].get(number as usize)?)? })
    }

    pub fn find(family: Family, number: i32) -> Result<Self> {
        Self::get(family, number)
            .ok_or_else(|| error!(NDX_STATUS_BAD_PARAMS, "opNum = {number} is not an op of {family}"))
    }

    /// By family, then by number.
    pub fn all() -> impl Iterator<Item = Self> {
        let numbers = BY_NUMBER[0].len();
        (0..Family::ALL.len() * numbers)
            .filter_map(move |at| Self::get(Family::ALL[at / numbers], (at % numbers) as i32))
    }

    pub fn name(&self) -> &'static str {
        self.op.name.trim_end_matches('\0')
    }

    pub fn c_name(&self) -> *const std::ffi::c_char {
        self.op.name.as_ptr().cast()
    }

    /// Reads the host's extra parameters, held in the given dtype, for a kernel that computes in `compute`.
    #[inline]
    pub fn read_params(&self, (values, dtype): (Address, DType), compute: DType) -> Result<Params> {
        if self.op.extra.count == 0 {
            return Ok(Params::NONE);
        }
        // SAFETY: a step's extra parameters are null, or as many as its op takes.
        unsafe { self.op.extra.read(values, dtype, compute) }.map_err(|fault| fault.within(self))
    }
}

impl std::fmt::Display for Entry {
    fn fmt(&self, out: &mut std::fmt::Formatter) -> std::fmt::Result {
        write!(out, "{} {}", self.family, self.name())
    }
}
