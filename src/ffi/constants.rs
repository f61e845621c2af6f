//! Names for the numbers that hosts pass. Op numbers come from the op table, and are added to the header from there.

/// libnd4j's DataType numbers. A bool is one byte, and any value but 0 is true.
pub const NDX_DTYPE_BOOL: i32 = 1;
/// IEEE half precision.
pub const NDX_DTYPE_F16: i32 = 3;
/// float.
pub const NDX_DTYPE_F32: i32 = 5;
/// double.
pub const NDX_DTYPE_F64: i32 = 6;
/// int8_t.
pub const NDX_DTYPE_I8: i32 = 7;
/// int16_t.
pub const NDX_DTYPE_I16: i32 = 8;
/// int32_t.
pub const NDX_DTYPE_I32: i32 = 9;
/// int64_t.
pub const NDX_DTYPE_I64: i32 = 10;
/// uint8_t.
pub const NDX_DTYPE_U8: i32 = 11;
/// uint16_t.
pub const NDX_DTYPE_U16: i32 = 12;
/// uint32_t.
pub const NDX_DTYPE_U32: i32 = 13;
/// uint64_t.
pub const NDX_DTYPE_U64: i32 = 14;
/// bfloat16.
pub const NDX_DTYPE_BF16: i32 = 17;

/// The ops of ndx_execTransformSame.
pub const NDX_FAMILY_TRANSFORM_SAME: i32 = 0;
/// The ops of ndx_execTransformStrict.
pub const NDX_FAMILY_TRANSFORM_STRICT: i32 = 1;
/// The ops of ndx_execTransformFloat.
pub const NDX_FAMILY_TRANSFORM_FLOAT: i32 = 2;
/// The ops of ndx_execTransformBool.
pub const NDX_FAMILY_TRANSFORM_BOOL: i32 = 3;
/// The ops of ndx_execTransformAny.
pub const NDX_FAMILY_TRANSFORM_ANY: i32 = 4;
/// The ops of ndx_execScalar.
pub const NDX_FAMILY_SCALAR: i32 = 5;
/// The ops of ndx_execScalarBool.
pub const NDX_FAMILY_SCALAR_BOOL: i32 = 6;
/// The ops of ndx_execScalarInt.
pub const NDX_FAMILY_SCALAR_INT: i32 = 7;
/// The ops of ndx_execPairwiseTransform.
pub const NDX_FAMILY_PAIRWISE: i32 = 8;
/// The ops of ndx_execPairwiseBoolTransform.
pub const NDX_FAMILY_PAIRWISE_BOOL: i32 = 9;
/// The ops of ndx_execPairwiseIntTransform.
pub const NDX_FAMILY_PAIRWISE_INT: i32 = 10;
/// The ops of ndx_execReduceSame.
pub const NDX_FAMILY_REDUCE_SAME: i32 = 11;
/// The ops of ndx_execReduceFloat.
pub const NDX_FAMILY_REDUCE_FLOAT: i32 = 12;
/// The ops of ndx_execReduceBool.
pub const NDX_FAMILY_REDUCE_BOOL: i32 = 13;
/// The ops of ndx_execReduceLong.
pub const NDX_FAMILY_REDUCE_LONG: i32 = 14;
/// The ops of ndx_execIndexReduce.
pub const NDX_FAMILY_INDEX_REDUCE: i32 = 15;
/// The ops of ndx_execSummaryStats.
pub const NDX_FAMILY_SUMMARY_STATS: i32 = 16;
/// The ops of ndx_execReduce3.
pub const NDX_FAMILY_REDUCE3: i32 = 17;
/// The ops of ndx_execBroadcast.
pub const NDX_FAMILY_BROADCAST: i32 = 18;
/// The ops of ndx_execBroadcastBool.
pub const NDX_FAMILY_BROADCAST_BOOL: i32 = 19;
/// The ops of ndx_execBroadcastInt.
pub const NDX_FAMILY_BROADCAST_INT: i32 = 20;

/// Integers wrap.
pub const NDX_REDUCER_SUM: i32 = 0;
/// Integers are summed exactly, and the mean is truncated.
pub const NDX_REDUCER_MEAN: i32 = 1;
/// NaN propagates.
pub const NDX_REDUCER_MAX: i32 = 2;
/// NaN propagates.
pub const NDX_REDUCER_MIN: i32 = 3;
/// Integers wrap.
pub const NDX_REDUCER_PROD: i32 = 4;
/// ln(sum(exp(x))), for floats.
pub const NDX_REDUCER_LOGSUMEXP: i32 = 5;
/// ln(mean(exp(x))), for floats.
pub const NDX_REDUCER_LOGMEANEXP: i32 = 6;

/// Pads 1 2 3 to c c 1 2 3 c c.
pub const NDX_PAD_CONSTANT: i32 = 0;
/// Pads 1 2 3 to 3 2 1 2 3 2 1.
pub const NDX_PAD_REFLECT: i32 = 1;
/// Pads 1 2 3 to 2 1 1 2 3 3 2.
pub const NDX_PAD_SYMMETRIC: i32 = 2;

/// Inputs: x, ids; outputs: one for each partition.
pub const NDX_RAGGED_DYNAMIC_PARTITION: i32 = 0;
/// Inputs: indices and x in turn, for each pair; outputs: z.
pub const NDX_RAGGED_DYNAMIC_STITCH: i32 = 1;
/// Inputs: x, lengths, startRow, endRow; outputs: z, zLengths; args: startWidth, endWidth.
pub const NDX_RAGGED_ADD_PADDING: i32 = 2;
/// Inputs: x, lengths; outputs: z, zLengths; args: startWidth, endWidth.
pub const NDX_RAGGED_REMOVE_PADDING: i32 = 3;
/// Inputs: x, lengths; outputs: zStart, zEnd; args: startWidth, endWidth.
pub const NDX_RAGGED_GATHER_PADDING: i32 = 4;
/// Inputs: x, lengths; outputs: z, zLengths.
pub const NDX_RAGGED_PAD_EMPTY_SAMPLES: i32 = 5;
/// Inputs: x, constant (one element, optional); outputs: z; args: mode, then the paddings.
pub const NDX_RAGGED_PAD: i32 = 6;
/// Inputs: x, ids; outputs: z; args: reducer.
pub const NDX_RAGGED_SORTED_SEGMENT_RANGE: i32 = 7;
/// Inputs: x, y, dy, ids; outputs: dx; args: reducer.
pub const NDX_RAGGED_SORTED_SEGMENT_RANGE_GRADIENT: i32 = 8;
/// Inputs: x, ids; outputs: z; args: reducer.
pub const NDX_RAGGED_SORTED_SEGMENT: i32 = 9;
/// Inputs: x, ids; outputs: z; args: reducer.
pub const NDX_RAGGED_UNSORTED_SEGMENT: i32 = 10;
/// Inputs: x, lengths; outputs: z; args: reducer.
pub const NDX_RAGGED_LENGTHS_REDUCE: i32 = 11;
/// Inputs: x, indices, lengths, weights; outputs: z; args: reducer.
pub const NDX_RAGGED_SPARSE_LENGTHS_REDUCE: i32 = 12;
