//! Sorting.

use std::ffi::{c_int, c_void};

use super::args::{Dims, Host, NO_TADS, Raw, RawTads, WHOLE, export};
use crate::engine::sort;
use crate::error::{NdxStatus, Result};

fn sort_tads(host: Host, x: Raw, dims: Dims, tads: RawTads, descending: bool) -> Result {
    let x = host.output("x", x)?;
    let axes = host.axes(dims, x.rank())?;
    host.own_tads(&x, axes, tads)?;
    sort(&x, axes, descending, host.arena)
}

/// Sorts x in place, in logical order. NaN comes last in either direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execSort(x: *mut c_void, x_shape_info: *const i64, descending: bool) -> NdxStatus {
    export!(ndx_execSort, |host| sort_tads(host, (x.cast_const(), x_shape_info), WHOLE, NO_TADS, descending))
}

/// Sorts each TAD of x in place. NaN comes last in either direction.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execSortTad(
    x: *mut c_void,
    x_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
    descending: bool,
) -> NdxStatus {
    export!(ndx_execSortTad, |host| sort_tads(
        host,
        (x.cast_const(), x_shape_info),
        (dimension, dimension_length),
        (tad_shape_info, tad_offsets),
        descending
    ))
}
