//! Formulas from bools to bools. Each has four cases at most, so one kernel that looks them up serves all.

use super::map::{Formula, Input, Mapper};
use super::simd::Mode;
use super::{Params, cast};
use crate::array::{Address, Bool, DType};

struct Lookup;

impl Formula<Bool> for Lookup {
    type Output = Bool;
    const PAIRED: bool = true;

    #[inline(always)]
    fn apply<M: Mode>(x: Bool, y: Bool, table: &Params) -> Bool {
        let [neither, only_y, only_x, both]: [u8; 4] = table.get::<u32>(0).to_ne_bytes();
        let pick = std::convert::identity(
            #[inline(always)]
            |by: Bool, no: u8, yes: u8| no ^ (by.0.min(1) & (no ^ yes)),
        );
        Bool(pick(x, pick(y, neither, only_y), pick(y, only_x, both)))
    }
}

/// A kernel on bools as they are, with its parameters, that gives what `mapper` gives between casts.
pub fn tabulate(mapper: &Mapper, params: &Params) -> (Mapper, Params) {
    const CASES: usize = 4;
    let (pairs, mut table) = ([0u8, 0, 1, 1, 0, 1, 0, 1], [0u8; CASES]);
    let mut buffers = [[0u64; 2 * CASES]; 2];
    let [operands, results] = buffers.each_mut().map(|buffer| Address::of(buffer.as_mut_ptr()));
    // SAFETY: each buffer holds the pairs in any dtype, and the table a bool for each.
    unsafe {
        cast::run(&cast::mapper(DType::Bool, mapper.input), Address::of(&pairs), operands, 2 * CASES);
        mapper.run(Input::run(operands), Input::run(operands + CASES * mapper.input.size()), results, CASES, params);
        cast::run(&cast::mapper(mapper.output, DType::Bool), results, Address::of(table.as_mut_ptr()), CASES);
    }
    let blind = table == [table[0]; CASES];
    (Mapper { blind, ..Mapper::of::<Lookup, Bool>(1) }, Params::default().with(0, u32::from_ne_bytes(table)))
}
