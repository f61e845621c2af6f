//! Element-wise ops, and sorting.

use std::ffi::{c_int, c_void};
use std::ptr::null;

use super::args::{Dims, Host, NO_TADS, Raw, RawTads, WHOLE, export};
use super::reduce::{Op, step};
use super::shortcut;
use crate::engine::forms::{self, Spread};
use crate::engine::{Step, sort};
use crate::error::{NdxStatus, Result};
use crate::ops::Family;

/// A transform has no y, and the y of a scalar family has one element.
#[inline(always)]
fn pairwise(host: Host, op: Op, x: Raw, y: Option<Raw>, z: Raw) -> Result {
    if shortcut::map(host, op, x, y, z).is_some() { Ok(()) } else { pairwise_any(host, op, x, y, z) }
}

#[inline(never)]
fn pairwise_any(host: Host, op: Op, x: Raw, y: Option<Raw>, z: Raw) -> Result {
    let is_scalar = op.0.is_scalar();
    let (x, z, operand) = (host.input("x", x)?, host.output("z", z)?, &mut None);
    if let Some(y) = y {
        let y = operand.insert(host.input(if is_scalar { "scalar" } else { "y" }, y)?);
        if is_scalar && (x.len > 0 || y.len > 0) {
            y.expect_len(1)?;
        }
    }
    forms::pairwise(&step(op, operand.as_ref())?, &x, &z, host.arena)
}

/// How the operands of a call along axes are named and paired: the large one, then the small one.
struct Form([&'static str; 2], Spread, bool);

const SCALARS: Form = Form(["x", "scalars"], Spread::OverTads, false);
const BROADCAST: Form = Form(["x", "y"], Spread::WithinTads, false);
const INVERSE: Form = Form(["y", "x"], Spread::WithinTads, true);

fn along(
    host: Host,
    op: Op,
    Form(names, spread, reversed): Form,
    [large, small, z]: [Raw; 3],
    dims: Dims,
    [tads, z_tads]: [RawTads; 2],
) -> Result {
    let (large, small, z) = (host.input(names[0], large)?, host.input(names[1], small)?, host.output("z", z)?);
    let (step, axes) = (Step { reversed, ..step(op, Some(&small))? }, host.axes(dims, large.rank())?);
    let custom = host.custom_tads(&large, axes, tads)?;
    // Arrays that do not match are refused next, with a better message.
    if z.has_extents(large.extents) {
        host.own_tads(&z, axes, z_tads)?;
    }
    forms::along(&step, spread, &large, &z, axes, custom, host.arena)
}

fn broadcast(host: Host, op: Op, [x, y, z]: [Raw; 3]) -> Result {
    forms::broadcast(&step(op, None)?, &host.input("x", x)?, &host.input("y", y)?, &host.output("z", z)?, host.arena)
}

fn sort_tads(host: Host, x: Raw, dims: Dims, tads: RawTads, descending: bool) -> Result {
    let x = host.output("x", x)?;
    let axes = host.axes(dims, x.rank())?;
    host.own_tads(&x, axes, tads)?;
    sort(&x, axes, descending, host.arena)
}

/// z = op(x), by logical index. z has the dtype of x. The TAD arguments are ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTransformSame(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execTransformSame, |host| {
        let _ = (tad_shape_info, tad_offsets);
        pairwise(
            host,
            (Family::TransformSame, op_num, extra_params),
            (x, x_shape_info),
            None,
            (z.cast_const(), z_shape_info),
        )
    })
}

/// z = op(x), by logical index. x is a float, and z has its dtype. The TAD arguments are ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTransformStrict(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execTransformStrict, |host| {
        let _ = (tad_shape_info, tad_offsets);
        pairwise(
            host,
            (Family::TransformStrict, op_num, extra_params),
            (x, x_shape_info),
            None,
            (z.cast_const(), z_shape_info),
        )
    })
}

/// z = op(x), by logical index. z is any float dtype. The TAD arguments are ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTransformFloat(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execTransformFloat, |host| {
        let _ = (tad_shape_info, tad_offsets);
        pairwise(
            host,
            (Family::TransformFloat, op_num, extra_params),
            (x, x_shape_info),
            None,
            (z.cast_const(), z_shape_info),
        )
    })
}

/// z = op(x), by logical index. z is bool. The TAD arguments are ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTransformBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execTransformBool, |host| {
        let _ = (tad_shape_info, tad_offsets);
        pairwise(
            host,
            (Family::TransformBool, op_num, extra_params),
            (x, x_shape_info),
            None,
            (z.cast_const(), z_shape_info),
        )
    })
}

/// z = op(x), by logical index. Copies and casts between any two dtypes and layouts. The TAD arguments are
/// ignored, as in libnd4j.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execTransformAny(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
    tad_shape_info: *const i64,
    tad_offsets: *const i64,
) -> NdxStatus {
    export!(ndx_execTransformAny, |host| {
        let _ = (tad_shape_info, tad_offsets);
        pairwise(
            host,
            (Family::TransformAny, op_num, extra_params),
            (x, x_shape_info),
            None,
            (z.cast_const(), z_shape_info),
        )
    })
}

/// z = op(x, scalar), where scalar has one element. All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalar(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalar: *const c_void,
    scalar_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execScalar, |host| pairwise(
        host,
        (Family::Scalar, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execScalarTad, |host| along(
        host,
        (Family::Scalar, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
}

/// z = op(x, y), paired by logical index. A y of one element is repeated. All have one dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execPairwiseTransform(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execPairwiseTransform, |host| pairwise(
        host,
        (Family::Pairwise, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execBroadcast, |host| along(
        host,
        (Family::Broadcast, op_num, null()),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execInverseBroadcast, |host| along(
        host,
        (Family::Broadcast, op_num, null()),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execTrueBroadcast, |host| broadcast(
        host,
        (Family::Broadcast, op_num, null()),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)]
    ))
}

/// z = op(x, scalar), where scalar has one element. The operands have one dtype, and z is bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalarBool(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalar: *const c_void,
    scalar_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execScalarBool, |host| pairwise(
        host,
        (Family::ScalarBool, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execScalarBoolTad, |host| along(
        host,
        (Family::ScalarBool, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
}

/// z = op(x, y), paired by logical index. A y of one element is repeated. The operands have one dtype, and z is
/// bool.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execPairwiseBoolTransform(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execPairwiseBoolTransform, |host| pairwise(
        host,
        (Family::PairwiseBool, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execBroadcastBool, |host| along(
        host,
        (Family::BroadcastBool, op_num, extra_params),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execInverseBroadcastBool, |host| along(
        host,
        (Family::BroadcastBool, op_num, extra_params),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execTrueBroadcastBool, |host| broadcast(
        host,
        (Family::BroadcastBool, op_num, extra_params),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)]
    ))
}

/// z = op(x, scalar), where scalar has one element. All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execScalarInt(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    scalar: *const c_void,
    scalar_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execScalarInt, |host| pairwise(
        host,
        (Family::ScalarInt, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execScalarIntTad, |host| along(
        host,
        (Family::ScalarInt, op_num, extra_params),
        SCALARS,
        [(x, x_shape_info), (scalars, scalars_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
}

/// z = op(x, y), paired by logical index. A y of one element is repeated. All have one integer dtype.
#[unsafe(no_mangle)]
pub unsafe extern "C" fn ndx_execPairwiseIntTransform(
    op_num: c_int,
    x: *const c_void,
    x_shape_info: *const i64,
    y: *const c_void,
    y_shape_info: *const i64,
    z: *mut c_void,
    z_shape_info: *const i64,
    extra_params: *const c_void,
) -> NdxStatus {
    export!(ndx_execPairwiseIntTransform, |host| pairwise(
        host,
        (Family::PairwiseInt, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info)
    ))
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
    export!(ndx_execBroadcastInt, |host| along(
        host,
        (Family::BroadcastInt, op_num, null()),
        BROADCAST,
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(x_tad_shape_info, x_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execInverseBroadcastInt, |host| along(
        host,
        (Family::BroadcastInt, op_num, null()),
        INVERSE,
        [(y, y_shape_info), (x, x_shape_info), (z.cast_const(), z_shape_info)],
        (dimension, dimension_length),
        [(y_tad_shape_info, y_tad_offsets), (z_tad_shape_info, z_tad_offsets)]
    ))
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
    export!(ndx_execTrueBroadcastInt, |host| broadcast(
        host,
        (Family::BroadcastInt, op_num, null()),
        [(x, x_shape_info), (y, y_shape_info), (z.cast_const(), z_shape_info)]
    ))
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
