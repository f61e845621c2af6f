//! libnd4j's shape-info buffer: `rank, extents.., strides.., extras, ews, order`.

use super::{Address, DType, Dense, MAX_RANK, Shape};
use crate::error::{Result, ensure, error};

const EMPTY: i64 = 1 << 3;
const UNSIGNED: i64 = 1 << 23;
/// One bit each for bf16, f16, f32, f64, the four integer widths, and bool.
const TYPE_BITS: i64 = 0x1ff << 11;
/// Sparse, compressed, ragged, complex, quantized and string arrays, whose memory is not a plain grid of numbers.
const FOREIGN: i64 = 0b110_1111_0110 | 1 << 20 | 1 << 22 | 1 << 24;

#[inline(always)]
pub const fn type_bits(dtype: DType) -> i64 {
    match dtype {
        DType::BF16 => 1 << 11,
        DType::F16 => 1 << 12,
        DType::F32 => 1 << 13,
        DType::F64 => 1 << 14,
        DType::Bool => 1 << 19,
        signed if signed.is_signed_integer() => (signed.size() as i64) << 15,
        unsigned => (unsigned.size() as i64) << 15 | UNSIGNED,
    }
}

/// Dtypes by their lowest type bit, the unsigned ones 16 further on, each with the exact bits that it has.
const BY_TYPE_BIT: [(i64, DType); 32] = {
    let mut table = [(-1, DType::Bool); 32];
    let mut index = 0;
    while index < DType::ALL.len() {
        let dtype = DType::ALL[index];
        table[slot(type_bits(dtype))] = (type_bits(dtype), dtype);
        index += 1;
    }
    table
};

const fn slot(extras: i64) -> usize {
    ((extras >> 11 | 1 << 15).trailing_zeros() as i64 | (extras & UNSIGNED) >> 19) as usize
}

/// The dtype, if there is exactly one and no bit of `refused` is set.
#[inline(always)]
fn dtype_in(extras: i64, refused: i64) -> Option<DType> {
    let (bits, dtype) = BY_TYPE_BIT[slot(extras) % 32];
    (extras & (TYPE_BITS | UNSIGNED | refused) == bits).then_some(dtype)
}

/// The extents, strides and extras word.
///
/// # Safety
/// `words` is a shape info of this rank.
#[inline(always)]
unsafe fn fields<'a>(words: *const i64, rank: usize) -> (&'a [usize], &'a [isize], i64) {
    // SAFETY: the rank says that these words exist. Rank 0 has at least four; its long layout has extras in word 3.
    unsafe {
        let extras = *words.add(2 * rank + 1);
        (
            std::slice::from_raw_parts(words.add(1).cast(), rank),
            std::slice::from_raw_parts(words.add(1 + rank).cast(), rank),
            if rank == 0 && extras & TYPE_BITS == 0 { *words.add(3) } else { extras },
        )
    }
}

/// Reads an array if it is valid, small and dense, in few instructions.
///
/// # Safety
/// As [`read`] and [`super::View::input`].
#[inline(always)]
pub unsafe fn read_dense<'a>(data: Address, words: *const i64) -> Option<Dense<'a>> {
    // SAFETY: passed on from the caller, and every layout has a rank word.
    let (extents, strides, extras) = unsafe {
        (is_placed(Address::of(words), size_of::<i64>()) && *words as usize <= MAX_RANK)
            .then(|| fields(words, *words as usize))?
    };
    let (dtype, mut len) = (dtype_in(extras, FOREIGN | EMPTY)?, 1usize);
    for (&extent, &stride) in extents.iter().zip(strides).rev() {
        if stride as usize != len && extent != 1 {
            return None;
        }
        len = len.checked_mul(extent)?;
    }
    (is_placed(data, dtype.size()) && (1..=Dense::MAX_LEN).contains(&len)).then_some(Dense {
        data,
        extents,
        len,
        dtype,
    })
}

/// Whether an address is aligned to a power of two, and is neither null nor in the upper half of the address space.
#[inline(always)]
fn is_placed(address: Address, alignment: usize) -> bool {
    address.value() as isize > 0 && address.value() & (alignment - 1) == 0
}

/// Reads a host's shape info. `ews` and the order word are never consulted.
///
/// # Safety
/// `words` is null, or points to as many words as its rank calls for, unchanged during `'a`.
#[inline(always)]
pub unsafe fn read<'a>(name: &'static str, words: *const i64) -> Result<Shape<'a>> {
    ensure!(!words.is_null(), NDX_STATUS_BAD_INPUT, "the shape info of {} is null", { name });
    ensure!(words.is_aligned(), NDX_STATUS_BAD_INPUT, "the shape info of {} is misaligned at {:p}", { name }, {
        words
    });
    // SAFETY: every layout has a rank word.
    let rank = unsafe { *words } as usize;
    ensure!(rank <= MAX_RANK, NDX_STATUS_BAD_RANK, "{} has rank {}, not in [0, {MAX_RANK}]", { name }, rank as i64);
    // SAFETY: passed on from the caller.
    let (extents, strides, extras) = unsafe { fields(words, rank) };
    let Some(dtype) = dtype_in(extras, FOREIGN) else {
        return Err(error!(NDX_STATUS_BAD_SHAPE, "{} has extras = {}, which is no dense dtype", { name }, { extras }));
    };
    let shape = Shape::new(name, dtype, extents, strides)?;
    Ok(if rank == 0 && extras & EMPTY != 0 { Shape { len: 0, high: 0, ..shape } } else { shape })
}

/// Writes the `2 * rank + 4` words that describe a shape.
///
/// # Safety
/// `words` is null, or has room for them.
pub unsafe fn write(shape: &Shape, words: *mut i64) -> Result {
    let (name, rank) = (shape.name, shape.rank());
    ensure!(!words.is_null() && words.is_aligned(), NDX_STATUS_BAD_INPUT, "{name}ShapeInfo is null or misaligned");
    ensure!(rank <= MAX_RANK, NDX_STATUS_BAD_RANK, "{name} would have rank {rank}, over {MAX_RANK}");
    let (ews, order) = match (even_step(shape.long_axes().rev()), even_step(shape.long_axes())) {
        (None, Some(step)) => (step, b'f'),
        (step, _) => (step.unwrap_or(0), b'c'),
    };
    let extras = type_bits(shape.dtype) | if shape.len == 0 { EMPTY } else { 0 };
    // Gathered first, as the shape may borrow from the words it overwrites.
    let mut all = arrayvec::ArrayVec::<i64, { 2 * MAX_RANK + 4 }>::new();
    all.push(rank as i64);
    all.extend(shape.extents.iter().map(|&extent| extent as i64));
    all.extend(shape.strides.iter().map(|&stride| stride as i64));
    all.extend([extras, ews as i64, order.into()]);
    // SAFETY: the caller gives room for `2 * rank + 4` words.
    unsafe { words.copy_from_nonoverlapping(all.as_ptr(), all.len()) };
    Ok(())
}

/// The positive distance between consecutive elements of a walk over `axes`, innermost first, if it is constant.
fn even_step(mut axes: impl Iterator<Item = (usize, isize)>) -> Option<isize> {
    let Some((extent, step)) = axes.next() else { return Some(1) };
    let mut expected = step.wrapping_mul(extent as isize);
    let even =
        axes.all(|(extent, stride)| std::mem::replace(&mut expected, stride.wrapping_mul(extent as isize)) == stride);
    (even && step > 0).then_some(step)
}
