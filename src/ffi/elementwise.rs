//! Element-wise ops that pair by logical index.

use std::ffi::{c_int, c_void};

use super::args::{Export, Op, Raw, export, step};
use super::shortcut;
use crate::engine::forms;
use crate::error::{NDX_STATUS_OK, NdxStatus};
use crate::ops::Family;

/// A transform has no y, and the y of a scalar family has one element.
/// The export comes in a closure, so that each gets its own copy of the shortcut, with its constants folded in.
#[inline(always)]
fn pairwise(export: impl Fn() -> Export, op: Op, x: Raw, y: Option<Raw>, z: Raw) -> NdxStatus {
    let export = export();
    match export.takes(
        #[inline(always)]
        || shortcut::map(export, op, x, y, z),
    ) {
        true => NDX_STATUS_OK,
        false => pairwise_any(export, op, x, y, z),
    }
}

#[inline(never)]
fn pairwise_any(export: Export, op: Op, x: Raw, y: Option<Raw>, z: Raw) -> NdxStatus {
    export.run(|host| {
        let is_scalar = op.0.is_scalar();
        let (x, z, operand) = (host.input("x", x)?, host.output("z", z)?, &mut None);
        if let Some(y) = y {
            let y = operand.insert(host.input(if is_scalar { "scalar" } else { "y" }, y)?);
            if is_scalar && (x.len > 0 || y.len > 0) {
                y.expect_len(1)?;
            }
        }
        forms::pairwise(&step(op, operand.as_ref())?, &x, &z, host.arena)
    })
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
    let _ = (tad_shape_info, tad_offsets);
    pairwise(
        || export!(ndx_execTransformSame),
        (Family::TransformSame, op_num, extra_params),
        (x, x_shape_info),
        None,
        (z.cast_const(), z_shape_info),
    )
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
    let _ = (tad_shape_info, tad_offsets);
    pairwise(
        || export!(ndx_execTransformStrict),
        (Family::TransformStrict, op_num, extra_params),
        (x, x_shape_info),
        None,
        (z.cast_const(), z_shape_info),
    )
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
    let _ = (tad_shape_info, tad_offsets);
    pairwise(
        || export!(ndx_execTransformFloat),
        (Family::TransformFloat, op_num, extra_params),
        (x, x_shape_info),
        None,
        (z.cast_const(), z_shape_info),
    )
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
    let _ = (tad_shape_info, tad_offsets);
    pairwise(
        || export!(ndx_execTransformBool),
        (Family::TransformBool, op_num, extra_params),
        (x, x_shape_info),
        None,
        (z.cast_const(), z_shape_info),
    )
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
    let _ = (tad_shape_info, tad_offsets);
    pairwise(
        || export!(ndx_execTransformAny),
        (Family::TransformAny, op_num, extra_params),
        (x, x_shape_info),
        None,
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execScalar),
        (Family::Scalar, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execPairwiseTransform),
        (Family::Pairwise, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execScalarBool),
        (Family::ScalarBool, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execPairwiseBoolTransform),
        (Family::PairwiseBool, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execScalarInt),
        (Family::ScalarInt, op_num, extra_params),
        (x, x_shape_info),
        Some((scalar, scalar_shape_info)),
        (z.cast_const(), z_shape_info),
    )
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
    pairwise(
        || export!(ndx_execPairwiseIntTransform),
        (Family::PairwiseInt, op_num, extra_params),
        (x, x_shape_info),
        Some((y, y_shape_info)),
        (z.cast_const(), z_shape_info),
    )
}
