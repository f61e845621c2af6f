//! [`Basic`] formulas on planes of strided arrays, for the layouts in which computing on the way is faster than packing,
//! computing and unpacking:
//!
//! - A strided z takes one store for each element whatever we do.
//! - A strided operand of eight bytes is as quick to gather into a vector as to pack.
//! - An operand with one value for each row stays in a register.

use super::basic::Basic;
use super::number::{Num, Number};
use super::simd::{Careful, dispatch};
use crate::array::{Address, DType, by_dtype};

/// Elements that are read before any is written, as a load that follows a store must wait for that one's address.
const GROUP: usize = 8;

/// The first element, and the bytes from each row and each element to the next.
#[derive(Clone, Copy)]
pub struct Plane {
    pub start: Address,
    pub pitch: isize,
    pub step: isize,
}

/// Takes x, y and z, and the numbers of rows and of elements in each.
pub type Kernel = unsafe fn(Basic, [Plane; 3], [usize; 2]);

/// Half floats have none, as converting them one by one is slow.
pub fn kernel(dtype: DType) -> Option<Kernel> {
    by_dtype!(dtype, T: [f32, f64, i32, i64] => Some(run::<T> as Kernel), None)
}

/// # Safety
/// The elements exist, and z overlaps no input unless it is that input.
unsafe fn run<T: Number>(basic: Basic, planes: [Plane; 3], counts: [usize; 2]) {
    /// Steps that the compiler knows let it use whole vectors.
    macro_rules! in_vectors {
        ($x:expr, $y:expr) => {
            dispatch!(|_| walk::<T, GROUP>(basic, planes, [$x, $y, size::<T>()], counts))
        };
    }
    let ([x, y, z], gathers) = (planes.map(|plane| plane.step), size::<T>() == 8);
    // SAFETY: passed on from the caller.
    unsafe {
        match () {
            _ if counts[1] < GROUP => walk::<T, 1>(basic, planes, [x, y, z], counts),
            _ if !T::DTYPE.is_float() || z != size::<T>() => walk::<T, GROUP>(basic, planes, [x, y, z], counts),
            _ if (x, y) == (z, 0) => in_vectors!(size::<T>(), 0),
            _ if (x, y) == (0, z) => in_vectors!(0, size::<T>()),
            _ if gathers && y == 0 => in_vectors!(x, 0),
            _ if gathers && y == z => in_vectors!(x, size::<T>()),
            _ if gathers => in_vectors!(x, y),
            _ => walk::<T, GROUP>(basic, planes, [x, y, z], counts),
        }
    }
}

const fn size<T>() -> isize {
    size_of::<T>() as isize
}

/// Rows have at least `N` elements.
#[inline(always)]
unsafe fn walk<T: Number, const N: usize>(
    basic: Basic,
    planes: [Plane; 3],
    [x_step, y_step, z_step]: [isize; 3],
    [rows, len]: [usize; 2],
) {
    // SAFETY: passed on from the caller.
    basic.as_constant(
        #[inline(always)]
        |basic| unsafe {
            let compute = std::convert::identity(
                #[inline(always)]
                |x: Address, y: Address| {
                    let mut results = [T::default(); N];
                    for (index, value) in results.iter_mut().enumerate() {
                        let (x, y) = (*x.step(index, x_step).cast(), *y.step(index, y_step).cast());
                        *value = basic.apply(Num::<Careful, T>::new(x), Num::new(y)).0;
                    }
                    results
                },
            );
            let write = std::convert::identity(
                #[inline(always)]
                |z: Address, results: [T; N]| {
                    results.into_iter().enumerate().for_each(|(index, value)| *z.step(index, z_step).cast() = value);
                },
            );
            let [mut x_row, mut y_row, mut z_row] = planes.map(|plane| plane.start);
            for _ in 0..rows {
                // The last group overlaps the one before, so it is computed while z is still as it was.
                let last = compute(x_row.step(len - N, x_step), y_row.step(len - N, y_step));
                let (mut x, mut y, mut z) = (x_row, y_row, z_row);
                for _ in 0..(len - 1) / N {
                    write(z, compute(x, y));
                    (x, y, z) = (x.step(N, x_step), y.step(N, y_step), z.step(N, z_step));
                }
                write(z_row.step(len - N, z_step), last);
                (x_row, y_row, z_row) =
                    (x_row.offset(planes[0].pitch), y_row.offset(planes[1].pitch), z_row.offset(planes[2].pitch));
            }
        },
    )
}
