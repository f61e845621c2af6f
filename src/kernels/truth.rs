//! Formulas from bools to bools. Each has four cases at most, so one kernel that looks them up serves all.

use super::line::{HALF, LINE, Line, Stored};
use super::map::{CHUNK, Chunks, Input, Mapper};
use super::simd::dispatch;
use super::{Params, cast};
use crate::array::{Address, DType};

/// Takes two chunks at a time, as one is only half a line.
unsafe fn look_up(chunks: &Chunks) {
    const { assert!(CHUNK == HALF) };
    let Chunks { x, y, z, count, params } = *chunks;
    dispatch!(|simd| {
        let splat = std::convert::identity(
            #[inline(always)]
            |slot: usize| Line::splat(simd, params.get::<u32>(0).to_ne_bytes()[slot]),
        );
        let (always, with_y, with_x, with_both) = (splat(0), splat(1), splat(2), splat(3));
        // Given a constant, the compiler would compare and blend.
        let one = always.like(params.get(1));
        let load = std::convert::identity(
            #[inline(always)]
            |input: Input, offset: usize, whole: bool| {
                let from = input.skip(offset).start;
                // SAFETY: the operand has these chunks, or repeats one.
                unsafe { if whole && !input.repeats { u8::load(simd, from) } else { u8::load_half(simd, from) } }
            },
        );
        let compute = std::convert::identity(
            #[inline(always)]
            |offset: usize, whole: bool| {
                let (x, y) = (load(x, offset, whole).min(one), load(y, offset, whole).min(one));
                // Any such function is an exclusive or of products.
                (always ^ (y & with_y)) ^ (x & (with_x ^ (y & with_both)))
            },
        );
        // SAFETY: z has `count` chunks.
        unsafe {
            for offset in (0..count / 2).map(|line| line * LINE) {
                compute(offset, true).store(z + offset);
            }
            if count % 2 == 1 {
                compute(count / 2 * LINE, false).store_half(z + count / 2 * LINE);
            }
        }
    })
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
    let (dtype, blind) = (DType::Bool, table == [neither; CASES]);
    (Mapper { chunks: look_up, input: dtype, output: dtype, cost: 1, basic: None, blind }, params)
}
