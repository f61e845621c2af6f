//! [`Basic`] formulas on planes of strided arrays, for the layouts in which computing on the way is faster than
//! packing, computing and unpacking:
//!
//! - A strided z takes one store for each element whatever we do.
//! - A strided operand of eight bytes is as quick to gather into a vector as to pack.
//! - An operand with one value for each row stays in a register.
//! - Rows of half a line or more are read as they lie.

use super::basic::Basic;
use super::copy::AHEAD;
use super::number::{Num, Number};
use super::simd::{Careful, Mode, dispatch, one_at_a_time, prefetch};
use crate::array::{Address, DType, by_dtype};

/// The first element, and the bytes from each row and each element to the next.
#[derive(Clone, Copy, PartialEq)]
pub struct Plane {
    pub start: Address,
    pub pitch: isize,
    pub step: isize,
    /// Whether it comes from memory. Otherwise prefetching only takes turns from the loads.
    pub is_far: bool,
}

/// Takes x, y and z, and the numbers of rows and of elements in each.
pub type Kernel = unsafe fn(Basic, [Plane; 3], [usize; 2]);

/// Half floats have none, as converting them one by one is slow, and the other integers are too rare.
pub fn kernel(dtype: DType) -> Option<Kernel> {
    by_dtype!(dtype, T: [f32, f64, i32, i64, u8] => Some(run::<T> as Kernel), None)
}

/// # Safety
/// The elements exist, and z overlaps no input unless it is that input.
unsafe fn run<T: Number>(basic: Basic, planes: [Plane; 3], counts: [usize; 2]) {
    /// Steps that the compiler knows let it use whole vectors.
    macro_rules! in_vectors {
        ($x:expr, $y:expr, $gathers:literal) => {
            dispatch!(|simd| vectors_at::<_, T, $gathers>(simd, basic, planes, [$x, $y, size::<T>()], counts))
        };
    }
    let [x, y, z] = planes.map(|plane| plane.step);
    let vectors = z == size::<T>() && counts[1] >= T::LANES;
    let gathers = vectors && T::DTYPE == DType::F64;
    // SAFETY: passed on from the caller.
    unsafe {
        match (x, y) {
            (_, 0) if vectors && x == z => in_vectors!(size::<T>(), 0, false),
            (0, _) if vectors && y == z => in_vectors!(0, size::<T>(), false),
            _ if vectors && x == z && y == z => in_vectors!(size::<T>(), size::<T>(), false),
            (_, 0) if gathers => in_vectors!(x, 0, true),
            _ if gathers && y == z => in_vectors!(x, size::<T>(), true),
            _ if gathers => in_vectors!(x, y, true),
            _ => scalars::<T>(basic, planes, counts),
        }
    }
}

#[inline(always)]
unsafe fn vectors_at<M: Mode, T: Number, const GATHERS: bool>(
    _: M,
    basic: Basic,
    planes: [Plane; 3],
    steps: [isize; 3],
    counts: [usize; 2],
) {
    basic.as_constant(
        #[inline(always)]
        // SAFETY: passed on from the caller.
        |basic| unsafe {
            match T::LANES {
                _ if !M::TUNED || (GATHERS && basic.may_branch()) => scalars::<T>(basic, planes, counts),
                8 => walk::<T, 8, true>(basic, planes, steps, counts, !GATHERS),
                16 => walk::<T, 16, true>(basic, planes, steps, counts, !GATHERS),
                _ => walk::<T, 64, true>(basic, planes, steps, counts, !GATHERS),
            }
        },
    )
}

#[inline(never)]
unsafe fn scalars<T: Number>(basic: Basic, planes: [Plane; 3], counts: [usize; 2]) {
    basic.as_constant(
        #[inline(always)]
        // SAFETY: passed on from the caller.
        |basic| unsafe {
            match planes.map(|plane| plane.step) {
                [x, 0, z] => walk::<T, 8, false>(basic, planes, [x, 0, z], counts, false),
                steps => walk::<T, 8, false>(basic, planes, steps, counts, false),
            }
        },
    )
}

const fn size<T>() -> isize {
    size_of::<T>() as isize
}

/// Reads a `GROUP` of elements before it writes any, as a load that follows a store must wait for that one's address.
/// With `VECTORS`, a row has at least a group, and ends with one that overlaps the one before.
#[inline(always)]
unsafe fn walk<T: Number, const GROUP: usize, const VECTORS: bool>(
    basic: Basic,
    planes: [Plane; 3],
    [x_step, y_step, z_step]: [isize; 3],
    [rows, len]: [usize; 2],
    prefetches: bool,
) {
    let prefetches = prefetches && planes.iter().any(|plane| plane.is_far);
    // SAFETY: passed on from the caller.
    unsafe {
        for row in 0..rows {
            let start = |plane: Plane| plane.start.step(row, plane.pitch);
            let (mut x, mut y, mut z) = (start(planes[0]), start(planes[1]), start(planes[2]));
            // The last group comes first, while a z that is also an input is still as it was.
            let skipped = len.wrapping_sub(GROUP);
            let last = match VECTORS {
                true => Some(compute::<T, GROUP>(
                    basic,
                    (x.step(skipped, x_step), x_step),
                    (y.step(skipped, y_step), y_step),
                )),
                false => None,
            };
            for _ in 0..(len - usize::from(VECTORS)) / GROUP {
                write(compute::<T, GROUP>(basic, (x, x_step), (y, y_step)), z, z_step);
                one_at_a_time();
                if prefetches {
                    // Hardware loses track of rows whose end is read first.
                    [x, y, z].into_iter().for_each(|start| prefetch(start + AHEAD));
                }
                (x, y, z) = (x.step(GROUP, x_step), y.step(GROUP, y_step), z.step(GROUP, z_step));
            }
            match last {
                Some(last) => write(last, start(planes[2]).step(skipped, z_step), z_step),
                None => {
                    for at in 0..len % GROUP {
                        write(
                            compute::<T, 1>(basic, (x.step(at, x_step), 0), (y.step(at, y_step), 0)),
                            z.step(at, z_step),
                            0,
                        );
                    }
                }
            }
        }
    }
}

/// Each operand is its first element and its step.
#[inline(always)]
unsafe fn compute<T: Number, const N: usize>(basic: Basic, x: (Address, isize), y: (Address, isize)) -> [T; N] {
    let mut results = [T::default(); N];
    for (index, result) in results.iter_mut().enumerate() {
        // SAFETY: passed on from the caller.
        let (x, y) = unsafe { (*x.0.step(index, x.1).cast(), *y.0.step(index, y.1).cast()) };
        *result = basic.apply(Num::<Careful, T>::new(x), Num::new(y)).0;
    }
    results
}

#[inline(always)]
unsafe fn write<T, const N: usize>(results: [T; N], z: Address, step: isize) {
    for (index, result) in results.into_iter().enumerate() {
        // SAFETY: passed on from the caller.
        unsafe { z.step(index, step).cast::<T>().write(result) };
    }
}
