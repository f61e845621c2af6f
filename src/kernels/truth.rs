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
        // Any such function is an exclusive or of products. Given a constant, the compiler would compare and blend.
        let ([always, with_y, with_x, with_both], one) = (table.get::<u32>(0).to_ne_bytes(), table.get::<u8>(1));
        let (x, y) = (x.0.min(one), y.0.min(one));
        Bool((always ^ (y & with_y)) ^ (x & (with_x ^ (y & with_both))))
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
    let [neither, only_y, only_x, both] = table;
    let terms = [neither, neither ^ only_y, neither ^ only_x, neither ^ only_y ^ only_x ^ both];
    let params = Params::NONE.with(0, u32::from_ne_bytes(terms)).with(1, 1u8);
    (Mapper { blind: table == [neither; CASES], ..Mapper::of::<Lookup, Bool>(1) }, params)
}
