//! Building and reading shape infos, TADs, and the result shapes of the executioner's ops.

use std::ffi::c_int;

use super::args::export;
use crate::array::{DType, MAX_RANK, Offsets, Shape};
use crate::error::{NdxStatus, ensure};

/// The highest rank.
pub const NDX_MAX_RANK: usize = 32;
/// Words in the longest shape info. One of rank r has 2 * r + 4.
pub const NDX_MAX_SHAPE_INFO_LENGTH: usize = 68;

const _: () = assert!(NDX_MAX_RANK == MAX_RANK && NDX_MAX_SHAPE_INFO_LENGTH == 2 * MAX_RANK + 4);

/// A shape info, unpacked.
#[repr(C)]
pub struct NdxShape {
    /// One of NDX_DTYPE_*.
    pub dtype: i32,
    /// How many of the extents and strides count. The others are 0.
    pub rank: i32,
    /// The number of elements.
    pub length: i64,
    /// The size of each axis.
    pub extents: [i64; NDX_MAX_RANK],
    /// In elements.
    pub strides: [i64; NDX_MAX_RANK],
}

/// Writes the 2 * rank + 4 words of a shape info. Strides are in elements; NULL means c order.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_shapeInfoBuild(
    dtype: c_int,
    rank: c_int,
    extents: *const i64,
    strides: *const i64,
    shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_shapeInfoBuild, |host| {
        ensure!(
            (0..=MAX_RANK as c_int).contains(&rank),
            NDX_STATUS_BAD_RANK,
            "rank = {rank} is not in [0, {MAX_RANK}]"
        );
        let (dtype, extents) = (DType::from_number(dtype)?, host.list("extents", extents.cast(), rank as usize)?);
        let shape = match strides.is_null() {
            true => Shape::c_order("the array", dtype, extents, host.arena)?,
            false => Shape::new("the array", dtype, extents, host.list("strides", strides.cast(), rank as usize)?)?,
        };
        host.results("shapeInfo", shape_info, 1)?;
        host.write_shape(&shape, shape_info)
    })
}

/// Checks a shape info and unpacks it.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_shapeInfoRead(shape_info: *const i64, shape: *mut NdxShape) -> NdxStatus {
    export!(ndx_shapeInfoRead, |host| host.give("shape", shape, || {
        let Shape { dtype, extents, strides, len, .. } = host.shape("the array", shape_info)?;
        Ok(NdxShape {
            dtype: dtype as i32,
            rank: extents.len() as i32,
            length: len as i64,
            extents: std::array::from_fn(|axis| extents.get(axis).map_or(0, |&extent| extent as i64)),
            strides: std::array::from_fn(|axis| strides.get(axis).map_or(0, |&stride| stride as i64)),
        })
    }))
}

/// Counts the TADs of x along the given axes.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_tadCount(
    x_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    count: *mut i64,
) -> NdxStatus {
    export!(ndx_tadCount, |host| {
        let x = host.shape("x", x_shape_info)?.explicit();
        let axes = host.axes((dimension, dimension_length), x.rank())?;
        host.give("count", count, || Ok(axes.complement(x.rank()).len_in(x.extents) as i64))
    })
}

/// Writes the shape info that the TADs of x share, in at most 2 * rank + 4 words, and their element offsets, of
/// which ndx_tadCount gives the number.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_tadPack(
    x_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *mut i64,
    tad_offsets: *mut i64,
) -> NdxStatus {
    export!(ndx_tadPack, |host| {
        let x = host.shape("x", x_shape_info)?.explicit();
        let axes = host.axes((dimension, dimension_length), x.rank())?;
        let offsets = Offsets::new(&x, axes.complement(x.rank()), host.arena)?;
        let results = host.results("tadOffsets", tad_offsets, offsets.count)?;
        host.results("tadShapeInfo", tad_shape_info, 1)?;
        // A rank-0 empty array is its own TAD, and the host has room for no more words than it has.
        let given = host.shape("x", x_shape_info)?;
        host.write_shape(&if given.rank() == 0 { given } else { x.select(axes, host.arena)? }, tad_shape_info)?;
        offsets.for_each_run(0..offsets.count, |run, first, step| {
            for (index, result) in (0isize..).zip(&mut results[run]) {
                result.write(first.wrapping_add(index.wrapping_mul(step)) as i64);
            }
        });
        Ok(())
    })
}

/// Writes the c-order shape info of a reduction of x, with the given dtype. If keepDims, the reduced axes stay as
/// 1.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_reduceShape(
    x_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    keep_dims: bool,
    dtype: c_int,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_reduceShape, |host| {
        let x = host.shape("x", x_shape_info)?.explicit();
        let axes = host.axes((dimension, dimension_length), x.rank())?;
        let extents = match keep_dims {
            true => host.arena.slice(x.rank(), |axis| if axes.contains(axis) { 1 } else { x.extents[axis] })?,
            false => x.select(axes.complement(x.rank()), host.arena)?.extents,
        };
        host.write_shape(&Shape::c_order("z", DType::from_number(dtype)?, extents, host.arena)?, z_shape_info)
    })
}

/// Writes the c-order shape info that x and y broadcast to, with the given dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_broadcastShape(
    x_shape_info: *const i64,
    y_shape_info: *const i64,
    dtype: c_int,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_broadcastShape, |host| {
        let (x, y) = (host.shape("x", x_shape_info)?, host.shape("y", y_shape_info)?);
        host.write_shape(&x.broadcast(&y, DType::from_number(dtype)?, host.arena)?, z_shape_info)
    })
}
