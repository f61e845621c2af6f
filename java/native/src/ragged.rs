//! The partition, padding and segment operators, and the shapes of their results.

use std::ffi::c_void;
use std::slice;

use jni::EnvUnowned;
use jni::objects::JClass;
use jni::sys::{jint, jlong};
use ndexec::*;

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_execRagged(
    _: EnvUnowned,
    _: JClass,
    op: jint,
    inputs: *const NdxArray,
    input_count: jint,
    outputs: *const NdxArray,
    output_count: jint,
    args: *const i64,
    arg_count: jint,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_execRagged(op, inputs, input_count, outputs, output_count, args, arg_count) }
}

#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_partitionCounts(
    _: EnvUnowned,
    _: JClass,
    ids: &NdxArray,
    partitions: jint,
    counts: *mut i64,
) -> NdxStatus {
    // SAFETY: the methods' contract.
    unsafe { ndx_dynamicPartitionCounts(ids.data, ids.shape_info, partitions, counts) }
}

/// The shape of an operator's first output. `rows` is its first extent, where the inputs leave that open.
#[unsafe(no_mangle)]
pub unsafe extern "system" fn Java_ndexec_Native_raggedShape(
    _: EnvUnowned,
    _: JClass,
    op: jint,
    inputs: *const NdxArray,
    input_count: jint,
    args: *const i64,
    rows: jlong,
    zs: *mut i64,
) -> NdxStatus {
    // SAFETY: the methods' contract, and Java passes as many inputs and args as `ndx_execRagged` takes for this op.
    unsafe {
        let inputs = slice::from_raw_parts(inputs, input_count as usize);
        let arg = |index| *args.add(index) as jint;
        let [NdxArray { shape_info: xs, .. }, NdxArray { data: y, shape_info: ys }, ..] = *inputs else {
            return NDX_STATUS_BAD_PARAMS;
        };
        match op {
            NDX_RAGGED_DYNAMIC_PARTITION => ndx_dynamicPartitionShape(xs, ys, rows, zs),
            NDX_RAGGED_DYNAMIC_STITCH => {
                let pairs = inputs.as_chunks::<2>().0;
                let indices: Vec<*const c_void> = pairs.iter().map(|[indices, _]| indices.data.cast_const()).collect();
                let [is, xs] = [0, 1].map(|side| pairs.iter().map(|pair| pair[side].shape_info).collect::<Vec<_>>());
                ndx_dynamicStitchShape(input_count / 2, indices.as_ptr(), is.as_ptr(), xs.as_ptr(), zs)
            }
            NDX_RAGGED_ADD_PADDING => ndx_addPaddingShape(xs, y, ys, arg(0), arg(1), zs),
            NDX_RAGGED_REMOVE_PADDING => ndx_removePaddingShape(xs, y, ys, arg(0), arg(1), zs),
            NDX_RAGGED_GATHER_PADDING => ndx_gatherPaddingShape(xs, zs),
            NDX_RAGGED_PAD_EMPTY_SAMPLES => ndx_padEmptySamplesShape(xs, y, ys, zs),
            NDX_RAGGED_PAD => ndx_padShape(xs, args.add(1), arg(0), zs),
            NDX_RAGGED_SORTED_SEGMENT_RANGE | NDX_RAGGED_SORTED_SEGMENT => ndx_sortedSegmentShape(xs, y, ys, zs),
            NDX_RAGGED_UNSORTED_SEGMENT => ndx_unsortedSegmentShape(xs, ys, rows, zs),
            NDX_RAGGED_LENGTHS_REDUCE => ndx_lengthsReduceShape(xs, ys, zs),
            NDX_RAGGED_SPARSE_LENGTHS_REDUCE => ndx_sparseLengthsReduceShape(xs, inputs[2].shape_info, zs),
            _ => NDX_STATUS_BAD_PARAMS,
        }
    }
}
