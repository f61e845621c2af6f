//! The result shapes of the partition, padding and segment operators. Each is written in c order.

use std::ffi::{c_int, c_void};

use super::args::{Host, Raw, export};
use super::ragged::pad_args;
use crate::array::Shape;
use crate::error::{NdxStatus, Result};
use crate::ragged::edit::Edit;
use crate::ragged::gather_padding;
use crate::ragged::{pad, partition, segments, stitch, widths};

/// Writes a shape that follows from that of x.
fn derive<'a>(
    host: Host<'a>,
    x: *const i64,
    z: *mut i64,
    shape: impl FnOnce(&Shape<'a>) -> Result<Shape<'a>>,
) -> Result {
    host.write_shape(&shape(&host.shape("x", x)?.explicit())?, z)
}

fn edited(host: Host, edit: Edit, x: *const i64, lengths: Raw, z: *mut i64) -> Result {
    derive(host, x, z, |x| edit.shape(x, host.optional("lengths", lengths)?.as_ref(), host.arena))
}

/// The shape of a partition that gets count rows.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_dynamicPartitionShape(
    x_shape_info: *const i64,
    ids_shape_info: *const i64,
    count: i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_dynamicPartitionShape, |host| derive(host, x_shape_info, z_shape_info, |x| partition::shape(
        x,
        &host.shape("ids", ids_shape_info)?.explicit(),
        count,
        host.arena
    )))
}

/// The shape of the result of ndx_dynamicStitch.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_dynamicStitchShape(
    count: c_int,
    indices: *const *const c_void,
    indices_shape_info: *const *const i64,
    x_shape_info: *const *const i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_dynamicStitchShape, |host| {
        let count = stitch::check_count(count.into())?;
        let (data, words) =
            (host.list("indices", indices, count)?, host.list("indicesShapeInfo", indices_shape_info, count)?);
        let x = host.list("xShapeInfo", x_shape_info, count)?;
        let pairs = host.arena.try_slice(count, |at| {
            Ok((host.input("indices", (data[at], words[at]))?, host.shape("x", x[at])?.explicit()))
        })?;
        host.write_shape(&stitch::shape(pairs, host.arena)?, z_shape_info)
    })
}

/// The shape of the z of ndx_addPadding. lengths is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_addPaddingShape(
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    start_width: c_int,
    end_width: c_int,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_addPaddingShape, |host| {
        let edit = Edit::Add(widths(start_width.into(), end_width.into())?);
        edited(host, edit, x_shape_info, (lengths, lengths_shape_info), z_shape_info)
    })
}

/// The shape of the z of ndx_removePadding. lengths is optional.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_removePaddingShape(
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    start_width: c_int,
    end_width: c_int,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_removePaddingShape, |host| {
        let edit = Edit::Remove(widths(start_width.into(), end_width.into())?);
        edited(host, edit, x_shape_info, (lengths, lengths_shape_info), z_shape_info)
    })
}

/// The shape of either result of ndx_gatherPadding: one row of x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_gatherPaddingShape(x_shape_info: *const i64, z_shape_info: *mut i64) -> NdxStatus {
    export!(ndx_gatherPaddingShape, |host| derive(host, x_shape_info, z_shape_info, |x| gather_padding::shape(
        x, host.arena
    )))
}

/// The shape of the z of ndx_padEmptySamples.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_padEmptySamplesShape(
    x_shape_info: *const i64,
    lengths: *const c_void,
    lengths_shape_info: *const i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_padEmptySamplesShape, |host| derive(host, x_shape_info, z_shape_info, |x| Edit::FillEmpty.shape(
        x,
        Some(&host.input("lengths", (lengths, lengths_shape_info))?),
        host.arena
    )))
}

/// The shape of the result of ndx_pad.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_padShape(
    x_shape_info: *const i64,
    paddings: *const i64,
    mode: c_int,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_padShape, |host| derive(host, x_shape_info, z_shape_info, |x| pad::shape(
        x,
        pad_args(host, x_shape_info, paddings, mode)?,
        host.arena
    )))
}

/// The shape of the result of ndx_sortedSegment and ndx_sortedSegmentRange.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sortedSegmentShape(
    x_shape_info: *const i64,
    ids: *const c_void,
    ids_shape_info: *const i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_sortedSegmentShape, |host| derive(host, x_shape_info, z_shape_info, |x| segments::sorted_shape(
        x,
        &host.input("ids", (ids, ids_shape_info))?,
        host.arena
    )))
}

/// The shape of the result of ndx_unsortedSegment.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_unsortedSegmentShape(
    x_shape_info: *const i64,
    ids_shape_info: *const i64,
    num_segments: i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_unsortedSegmentShape, |host| derive(host, x_shape_info, z_shape_info, |x| segments::unsorted_shape(
        x,
        &host.shape("ids", ids_shape_info)?.explicit(),
        num_segments,
        host.arena
    )))
}

/// The shape of the result of ndx_lengthsReduce.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_lengthsReduceShape(
    x_shape_info: *const i64,
    lengths_shape_info: *const i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_lengthsReduceShape, |host| derive(host, x_shape_info, z_shape_info, |x| segments::lengths_shape(
        x,
        &host.shape("lengths", lengths_shape_info)?.explicit(),
        host.arena
    )))
}

/// The shape of the result of ndx_sparseLengthsReduce. It is f32 for a half-precision x.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_sparseLengthsReduceShape(
    x_shape_info: *const i64,
    lengths_shape_info: *const i64,
    z_shape_info: *mut i64,
) -> NdxStatus {
    export!(ndx_sparseLengthsReduceShape, |host| derive(host, x_shape_info, z_shape_info, |x| {
        segments::sparse_lengths_shape(x, &host.shape("lengths", lengths_shape_info)?.explicit(), host.arena)
    }))
}
