//! Runs any element-wise kernel on operands that have every second element. They are packed together, a few lines at
//! a time and in turn with the kernel, so that all of their streams from memory stay busy.

use std::mem::MaybeUninit;

use super::Params;
use super::copy::{self, Axis};
use super::line::{LINE, Lane};
use super::map::{self, Input, Mapper};
use super::simd::{dispatch, one_at_a_time};
use super::strided::Plane;
use crate::array::Address;

/// Bytes that are packed at once, of each operand. The last piece of a row has up to twice as many.
pub const PIECE: usize = 512;

#[repr(C, align(64))]
struct Buffer([u8; 2 * PIECE]);

/// Takes x, y and z, and the numbers of rows and of elements in each. A kernel of one operand is given x for y.
///
/// # Safety
/// As [`Mapper::run`], for each row. Along those, z is contiguous, and the operands step by none, one or two elements.
pub unsafe fn run(mapper: &Mapper, params: &Params, planes: [Plane; 3], counts: [usize; 2]) {
    let run = [run_as::<u8>, run_as::<u16>, run_as::<u32>, run_as::<u64>][mapper.input.size().ilog2() as usize];
    // SAFETY: passed on from the caller.
    unsafe { run(mapper, params, planes, counts) }
}

unsafe fn run_as<T: Lane>(mapper: &Mapper, params: &Params, [x, y, z]: [Plane; 3], [rows, len]: [usize; 2]) {
    let mut buffers = [const { MaybeUninit::<Buffer>::uninit() }; 2];
    let [x_buffer, y_buffer] = buffers.each_mut().map(|buffer| Address::of(buffer.as_mut_ptr()));
    let (x_packs, y_packs) = (x.step > size_of::<T>() as isize, y.step > size_of::<T>() as isize && y != x);
    let y_buffer = if y == x { x_buffer } else { y_buffer };
    // SAFETY: passed on from the caller. Each gap that is read lies between two elements of a row.
    dispatch!(|simd| unsafe {
        let size = size_of::<T>();
        let input = std::convert::identity(
            #[inline(always)]
            |from: Address, step: isize, buffer: Address| match step {
                0 => Input { start: map::repeat(size, from, buffer), repeats: true },
                _ => Input::run(if step == size as isize { from } else { buffer }),
            },
        );
        // A line is taken with the gaps that follow its elements, or else with those that come before.
        let pack = std::convert::identity(
            #[inline(always)]
            |from: Address, to: Address, ends_row: bool| {
                let from = if ends_row { from.offset(-(size as isize)) } else { from };
                let (low, high) = (T::load(simd, from), T::load(simd, from + LINE));
                if ends_row { low.odds(high) } else { low.evens(high) }.store(to);
            },
        );
        for row in 0..rows {
            let [mut x_at, mut y_at, mut z_at] = [x, y, z].map(|plane| plane.start.step(row, plane.pitch));
            let mut left = len * size;
            while left > 0 {
                let pack_both = std::convert::identity(
                    #[inline(always)]
                    |offset: usize, ends_row: bool| {
                        if x_packs {
                            pack(x_at + 2 * offset, x_buffer + offset, ends_row);
                        }
                        if y_packs {
                            pack(y_at + 2 * offset, y_buffer + offset, ends_row);
                        }
                        one_at_a_time();
                    },
                );
                let bytes = if left < 2 * PIECE { left } else { PIECE };
                for line in 0..bytes.min(left - size) / LINE {
                    pack_both(line * LINE, false);
                }
                if len <= T::LANES {
                    pack_short::<T>(x_packs, x_at, x_buffer, len);
                    pack_short::<T>(y_packs, y_at, y_buffer, len);
                } else if bytes == left {
                    pack_both(bytes - LINE, true);
                }
                let count = bytes / size;
                mapper.run(input(x_at, x.step, x_buffer), input(y_at, y.step, y_buffer), z_at, count, params);
                (x_at, y_at, z_at) = (x_at.step(count, x.step), y_at.step(count, y.step), z_at.step(count, z.step));
                left -= bytes;
            }
        }
    })
}

/// A row that is too short to be read in lines, as the last window along a long one may be.
#[cold]
unsafe fn pack_short<T: Lane>(is_stepped: bool, from: Address, to: Address, count: usize) {
    let axis = Axis { count, from: 2 * size_of::<T>() as isize, to: size_of::<T>() as isize };
    if is_stepped {
        // SAFETY: passed on from the caller.
        unsafe { copy::elements::<T>(Axis::UNIT, axis, from, to) }
    }
}
