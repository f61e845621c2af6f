//! [`Basic`] formulas on strided arrays. A strided z takes one store for each element whatever we do, and a strided x
//! of eight bytes is nearly as slow to pack. So for these it is faster to compute on the way than to pack, compute and
//! unpack.

use super::basic::Basic;
use super::number::{Num, Number};
use super::simd::Careful;
use crate::array::{Address, DType, by_dtype};

/// Elements that are read before any is written, as a load that follows a store must wait for that one's address.
const GROUP: usize = 8;

/// The first element of x, y and z, and the bytes from each to the next.
pub type Runs = [(Address, isize); 3];

/// Computes the given number of elements.
pub type Kernel = unsafe fn(Basic, Runs, usize);

/// Half floats have none, as converting them one by one is slow.
pub fn kernel(dtype: DType) -> Option<Kernel> {
    by_dtype!(dtype, T: [f32, f64, i32, i64] => Some(run::<T> as Kernel), None)
}

/// # Safety
/// The elements exist, and z overlaps no input unless it is that input.
unsafe fn run<T: Number>(basic: Basic, [(x, x_step), (y, y_step), (z, z_step)]: Runs, len: usize) {
    // SAFETY: passed on from the caller.
    basic.as_constant(
        #[inline(always)]
        |basic| unsafe {
            let result = std::convert::identity(
                #[inline(always)]
                |x: Address, y: Address| basic.apply(Num::<Careful, T>::new(*x.cast()), Num::new(*y.cast())).0,
            );
            let (mut x, mut y, mut z) = (x, y, z);
            for _ in 0..len / GROUP {
                let mut results = [T::default(); GROUP];
                for (index, value) in results.iter_mut().enumerate() {
                    *value = result(x.step(index, x_step), y.step(index, y_step));
                }
                results.into_iter().enumerate().for_each(|(index, value)| *z.step(index, z_step).cast() = value);
                (x, y, z) = (x.step(GROUP, x_step), y.step(GROUP, y_step), z.step(GROUP, z_step));
            }
            for index in 0..len % GROUP {
                *z.step(index, z_step).cast() = result(x.step(index, x_step), y.step(index, y_step));
            }
        },
    )
}
