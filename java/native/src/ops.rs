//! Single ops, chains and sorting.

use std::ffi::c_void;
use std::ptr::null;

use jni::EnvUnowned;
use jni::objects::JClass;
use jni::sys::{jboolean, jint};
use ndexec::*;

// The ordinals of `Kernel.Form`.
const PLAIN: jint = 0;
const ALONG: jint = 1;
const INVERSE: jint = 2;
const ALL_PAIRS: jint = 3;

/// Makes the direct call of a family and form, which costs less than a chain of one step.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_exec(
    _: EnvUnowned,
    _: JClass,
    family: jint,
    op: jint,
    form: jint,
    x: *const c_void,
    xs: *const i64,
    y: *const c_void,
    ys: *const i64,
    z: *mut c_void,
    zs: *const i64,
    extra: *const c_void,
    axes: *const jint,
    count: jint,
    corrected: jboolean,
) -> NdxStatus {
    // The library finds TADs itself.
    let no = null();
    // SAFETY: the methods' contract.
    unsafe {
        match (form, family) {
            (PLAIN, NDX_FAMILY_TRANSFORM_SAME) => ndx_execTransformSame(op, x, xs, z, zs, extra, no, no),
            (PLAIN, NDX_FAMILY_TRANSFORM_STRICT) => ndx_execTransformStrict(op, x, xs, z, zs, extra, no, no),
            (PLAIN, NDX_FAMILY_TRANSFORM_FLOAT) => ndx_execTransformFloat(op, x, xs, z, zs, extra, no, no),
            (PLAIN, NDX_FAMILY_TRANSFORM_BOOL) => ndx_execTransformBool(op, x, xs, z, zs, extra, no, no),
            (PLAIN, NDX_FAMILY_TRANSFORM_ANY) => ndx_execTransformAny(op, x, xs, z, zs, extra, no, no),
            (PLAIN, NDX_FAMILY_SCALAR) => ndx_execScalar(op, x, xs, z, zs, y, ys, extra),
            (PLAIN, NDX_FAMILY_SCALAR_BOOL) => ndx_execScalarBool(op, x, xs, z, zs, y, ys, extra),
            (PLAIN, NDX_FAMILY_SCALAR_INT) => ndx_execScalarInt(op, x, xs, z, zs, y, ys, extra),
            (PLAIN, NDX_FAMILY_PAIRWISE) => ndx_execPairwiseTransform(op, x, xs, y, ys, z, zs, extra),
            (PLAIN, NDX_FAMILY_PAIRWISE_BOOL) => ndx_execPairwiseBoolTransform(op, x, xs, y, ys, z, zs, extra),
            (PLAIN, NDX_FAMILY_PAIRWISE_INT) => ndx_execPairwiseIntTransform(op, x, xs, y, ys, z, zs, extra),
            (PLAIN, NDX_FAMILY_BROADCAST) => ndx_execTrueBroadcast(op, x, xs, y, ys, z, zs),
            (PLAIN, NDX_FAMILY_BROADCAST_BOOL) => ndx_execTrueBroadcastBool(op, x, xs, y, ys, z, zs, extra),
            (PLAIN, NDX_FAMILY_BROADCAST_INT) => ndx_execTrueBroadcastInt(op, x, xs, y, ys, z, zs),
            (PLAIN, NDX_FAMILY_REDUCE_SAME) => ndx_execReduceSame(op, x, xs, extra, z, zs, axes, count, no, no),
            (PLAIN, NDX_FAMILY_REDUCE_FLOAT) => ndx_execReduceFloat(op, x, xs, extra, z, zs, axes, count, no, no),
            (PLAIN, NDX_FAMILY_REDUCE_BOOL) => ndx_execReduceBool(op, x, xs, extra, z, zs, axes, count, no, no),
            (PLAIN, NDX_FAMILY_REDUCE_LONG) => ndx_execReduceLong(op, x, xs, extra, z, zs, axes, count, no, no),
            (PLAIN, NDX_FAMILY_INDEX_REDUCE) => ndx_execIndexReduce(op, x, xs, extra, z, zs, axes, count, no, no),
            (PLAIN, NDX_FAMILY_SUMMARY_STATS) => ndx_execSummaryStats(op, x, xs, extra, z, zs, axes, count, corrected),
            (PLAIN, NDX_FAMILY_REDUCE3) => ndx_execReduce3(op, x, xs, extra, y, ys, z, zs, axes, count),
            (ALONG, NDX_FAMILY_SCALAR) => {
                ndx_execScalarTad(op, x, xs, extra, z, zs, y, ys, axes, count, no, no, no, no)
            }
            (ALONG, NDX_FAMILY_SCALAR_BOOL) => {
                ndx_execScalarBoolTad(op, x, xs, extra, z, zs, y, ys, axes, count, no, no, no, no)
            }
            (ALONG, NDX_FAMILY_SCALAR_INT) => {
                ndx_execScalarIntTad(op, x, xs, extra, z, zs, y, ys, axes, count, no, no, no, no)
            }
            (ALONG, NDX_FAMILY_BROADCAST) => ndx_execBroadcast(op, x, xs, y, ys, z, zs, axes, count, no, no, no, no),
            (ALONG, NDX_FAMILY_BROADCAST_BOOL) => {
                ndx_execBroadcastBool(op, x, xs, y, ys, z, zs, extra, axes, count, no, no, no, no)
            }
            (ALONG, NDX_FAMILY_BROADCAST_INT) => {
                ndx_execBroadcastInt(op, x, xs, y, ys, z, zs, axes, count, no, no, no, no)
            }
            (INVERSE, NDX_FAMILY_BROADCAST) => {
                ndx_execInverseBroadcast(op, x, xs, y, ys, z, zs, axes, count, no, no, no, no)
            }
            (INVERSE, NDX_FAMILY_BROADCAST_BOOL) => {
                ndx_execInverseBroadcastBool(op, x, xs, y, ys, z, zs, extra, axes, count, no, no, no, no)
            }
            (INVERSE, NDX_FAMILY_BROADCAST_INT) => {
                ndx_execInverseBroadcastInt(op, x, xs, y, ys, z, zs, axes, count, no, no, no, no)
            }
            (ALL_PAIRS, NDX_FAMILY_REDUCE3) => {
                ndx_execReduce3All(op, x, xs, extra, y, ys, z, zs, axes, count, no, no, no, no)
            }
            // Java lets no other pair through.
            _ => NDX_STATUS_BAD_PARAMS,
        }
    }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_execFused(
    _: EnvUnowned,
    _: JClass,
    steps: *const NdxStep,
    step_count: jint,
    arrays: &[NdxArray; 2],
    axes: *const jint,
    count: jint,
) -> NdxStatus {
    let [x, z] = arrays;
    // SAFETY: the methods' contract.
    unsafe { ndx_execFused(steps, step_count, x.data, x.shape_info, z.data, z.shape_info, axes, count) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_sort(
    _: EnvUnowned,
    _: JClass,
    x: *mut c_void,
    xs: *const i64,
    axes: *const jint,
    count: jint,
    descending: jboolean,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_execSortTad(x, xs, axes, count, null(), null(), descending) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_reduceShape(
    _: EnvUnowned,
    _: JClass,
    xs: *const i64,
    axes: *const jint,
    count: jint,
    dtype: jint,
    zs: *mut i64,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_reduceShape(xs, axes, count, false, dtype, zs) }
}
