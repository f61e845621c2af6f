//! Element-wise ops that repeat an operand: along axes, or as NumPy does.

use std::ffi::{c_int, c_void};
use std::ptr::null;

use super::args::{Dims, Export, Op, Raw, RawTads, export, step};
use super::shortcut;
use crate::engine::Step;
use crate::engine::forms::{self, Spread};
use crate::error::{NDX_STATUS_OK, NdxStatus};
use crate::ops::Family;

/// How the operands of a call along axes are named and paired: the large one, then the small one.
struct Form([&'static str; 2], Spread, bool);

const SCALARS: Form = Form(["x", "scalars"], Spread::OverTads, false);
const BROADCAST: Form = Form(["x", "y"], Spread::WithinTads, false);
const INVERSE: Form = Form(["y", "x"], Spread::WithinTads, true);

fn along(
    export: Export,
    op: Op,
    Form(names, spread, reversed): Form,
    arrays @ [large, small, z]: [Raw; 3],
    dims: Dims,
    [tads, z_tads]: [RawTads; 2],
) -> NdxStatus {
    if export.takes(|| shortcut::along(export, op, (spread, reversed), arrays, dims, [tads, z_tads])) {
        return NDX_STATUS_OK;
    }
    export.run(|host| {
        let (large, small, z) = (host.input(names[0], large)?, host.input(names[1], small)?, host.output("z", z)?);
        let (step, axes) = (Step { reversed, ..step(op, Some(&small))? }, host.axes(dims, large.rank())?);
        let custom = host.custom_tads(&large, axes, tads)?;
        // Arrays that do not match are refused next, with a better message.
        if z.has_extents(large.extents) {
            host.own_tads(&z, axes, z_tads)?;
        }
        forms::along(&step, spread, &large, &z, axes, custom, host.arena)
    })
}

fn broadcast(export: Export, op: Op, arrays @ [x, y, z]: [Raw; 3]) -> NdxStatus {
    if export.takes(|| shortcut::broadcast(export, op, arrays)) {
        return NDX_STATUS_OK;
    }
    export.run(|host| {
        forms::broadcast(
            &step(op, None)?,
            &host.input("x", x)?,
            &host.input("y", y)?,
            &host.output("z", z)?,
            host.arena,
        )
    })
}

/// TAD t of z = op(TAD t of x, scalars[t]). All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalarTad(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalars: *const c_void,
    scalars_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execScalarTad),
        (Family::Scalar, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execBroadcast(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execBroadcast),
        (Family::Broadcast, op_num, null()),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execInverseBroadcast(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    y_tad_shape_info: *const i64,
    y_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execInverseBroadcast),
        (Family::Broadcast, op_num, null()),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast. All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTrueBroadcast(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    broadcast(
        export!(ndx_execTrueBroadcast),
        (Family::Broadcast, op_num, null()),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
    )
}

/// TAD t of z = op(TAD t of x, scalars[t]). The operands have one dtype, and z is bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalarBoolTad(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalars: *const c_void,
    scalars_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execScalarBoolTad),
        (Family::ScalarBool, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. The operands have one dtype, and z is
/// bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execBroadcastBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execBroadcastBool),
        (Family::BroadcastBool, op_num, extra_params),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. The operands have one dtype, and z is
/// bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execInverseBroadcastBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    dimension: *const c_int,
    dimension_length: c_int,
    y_tad_shape_info: *const i64,
    y_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execInverseBroadcastBool),
        (Family::BroadcastBool, op_num, extra_params),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast_bool. The operands have one dtype, and
/// z is bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTrueBroadcastBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    broadcast(
        export!(ndx_execTrueBroadcastBool),
        (Family::BroadcastBool, op_num, extra_params),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
    )
}

/// TAD t of z = op(TAD t of x, scalars[t]). All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalarIntTad(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    extra_params: *const c_void,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalars: *const c_void,
    scalars_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execScalarIntTad),
        (Family::ScalarInt, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execBroadcastInt(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    x_tad_shape_info: *const i64,
    x_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execBroadcastInt),
        (Family::BroadcastInt, op_num, null()),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execInverseBroadcastInt(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    dimension: *const c_int,
    dimension_length: c_int,
    y_tad_shape_info: *const i64,
    y_tad_offsets: *const i64,
    z_tad_shape_info: *const i64,
    z_tad_offsets: *const i64,
) -> NdxStatus {
    along(
        export!(ndx_execInverseBroadcastInt),
        (Family::BroadcastInt, op_num, null()),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)],
    )
}

/// z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast_int. All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTrueBroadcastInt(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
) -> NdxStatus {
    broadcast(
        export!(ndx_execTrueBroadcastInt),
        (Family::BroadcastInt, op_num, null()),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
    )
}
