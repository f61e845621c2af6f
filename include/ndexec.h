/* ndexec: CPU tensor kernels behind a C ABI that mirrors libnd4j's NativeOpExecutioner.
 *
 * Arrays   An array is a pointer to element zero and a shape info (see ndx_shapeInfoBuild). The host owns all
 *          array memory. Any strides work: negative ones too, and zero on inputs. An optional array that is left
 *          out is two NULLs.
 * Pointers Each is NULL, or points to as much memory as its shape info or count describes. No other thread may
 *          write that memory during the call.
 * Errors   A call returns NDX_STATUS_OK, or another status with its outputs untouched. ndx_lastErrorMessage then
 *          names the call, the argument and the value.
 * Overlap  z may overlap the inputs in any way, and gets what separate buffers would give. Outputs may overlap
 *          neither themselves nor each other.
 * Axes     They may be negative, unsorted or repeated. NULL, no axes or {INT32_MAX} mean the whole array.
 * TADs     The shape info and the offsets are both NULL, which is fastest, or both given.
 * Shapes   A query whose name ends in Shape writes at most NDX_MAX_SHAPE_INFO_LENGTH words.
 * Threads  Any number of threads may call at once, also after fork.
 *
 * Generated from the Rust source; do not edit. To regenerate: NDEXEC_UPDATE=1 cargo test --release --test generated
 */

#ifndef NDEXEC_H
#define NDEXEC_H

#include <stdbool.h>
#include <stdint.h>

/* The version of this header; ndx_version gives that of the library. */
#define NDX_VERSION "0.1.0"
#define NDX_VERSION_MAJOR 0
#define NDX_VERSION_MINOR 1
#define NDX_VERSION_PATCH 0

/* The op numbers of NDX_FAMILY_TRANSFORM_SAME. */
#define NDX_TRANSFORM_SAME_ABS 0
#define NDX_TRANSFORM_SAME_SIGN 1
#define NDX_TRANSFORM_SAME_ONES 2
#define NDX_TRANSFORM_SAME_NEG 3
#define NDX_TRANSFORM_SAME_ROUND 4
#define NDX_TRANSFORM_SAME_TIMES_ONE_MINUS 5
#define NDX_TRANSFORM_SAME_CUBE 6
#define NDX_TRANSFORM_SAME_ONE_MINUS 7
#define NDX_TRANSFORM_SAME_RECIPROCAL 11
#define NDX_TRANSFORM_SAME_SQUARE 12
#define NDX_TRANSFORM_SAME_COMPARE_AND_SET_TRANSFORM 13
#define NDX_TRANSFORM_SAME_IDENTITY 15
#define NDX_TRANSFORM_SAME_CEILING 17
#define NDX_TRANSFORM_SAME_FLOOR 18
#define NDX_TRANSFORM_SAME_CLIP_BY_VALUE 19
#define NDX_TRANSFORM_SAME_COPY 21

/* The op numbers of NDX_FAMILY_TRANSFORM_STRICT. */
#define NDX_TRANSFORM_STRICT_SCALED_TANH 2
#define NDX_TRANSFORM_STRICT_AFFINE 3
#define NDX_TRANSFORM_STRICT_TANH_DERIVATIVE 4
#define NDX_TRANSFORM_STRICT_HARD_TANH_DERIVATIVE 5
#define NDX_TRANSFORM_STRICT_SIGMOID_DERIVATIVE 6
#define NDX_TRANSFORM_STRICT_SOFT_SIGN_DERIVATIVE 7
#define NDX_TRANSFORM_STRICT_TAN_DERIVATIVE 8
#define NDX_TRANSFORM_STRICT_SELU_DERIVATIVE 9
#define NDX_TRANSFORM_STRICT_HARD_SIGMOID_DERIVATIVE 10
#define NDX_TRANSFORM_STRICT_RATIONAL_TANH_DERIVATIVE 11
#define NDX_TRANSFORM_STRICT_RECTIFIED_TANH_DERIVATIVE 12
#define NDX_TRANSFORM_STRICT_SWISH_DERIVATIVE 13
#define NDX_TRANSFORM_STRICT_ACOSH_DERIVATIVE 14
#define NDX_TRANSFORM_STRICT_ASINH_DERIVATIVE 15
#define NDX_TRANSFORM_STRICT_SINH_DERIVATIVE 16
#define NDX_TRANSFORM_STRICT_LOG_SIGMOID_DERIVATIVE 17
#define NDX_TRANSFORM_STRICT_SPECIAL_DERIVATIVE 18
#define NDX_TRANSFORM_STRICT_STABILIZE 19
#define NDX_TRANSFORM_STRICT_STABILIZE_FP16 20
#define NDX_TRANSFORM_STRICT_CUBE_DERIVATIVE 21
#define NDX_TRANSFORM_STRICT_COSINE 22
#define NDX_TRANSFORM_STRICT_EXP 23
#define NDX_TRANSFORM_STRICT_LOG 24
#define NDX_TRANSFORM_STRICT_SET_RANGE 25
#define NDX_TRANSFORM_STRICT_SIGMOID 26
#define NDX_TRANSFORM_STRICT_SIN 27
#define NDX_TRANSFORM_STRICT_SOFT_PLUS 28
#define NDX_TRANSFORM_STRICT_TANH 29
#define NDX_TRANSFORM_STRICT_ACOS 30
#define NDX_TRANSFORM_STRICT_ASIN 31
#define NDX_TRANSFORM_STRICT_ATAN 32
#define NDX_TRANSFORM_STRICT_HARD_TANH 33
#define NDX_TRANSFORM_STRICT_SOFT_SIGN 34
#define NDX_TRANSFORM_STRICT_HARD_SIGMOID 36
#define NDX_TRANSFORM_STRICT_RATIONAL_TANH 37
#define NDX_TRANSFORM_STRICT_RECTIFIED_TANH 38
#define NDX_TRANSFORM_STRICT_SINH 39
#define NDX_TRANSFORM_STRICT_COSH 40
#define NDX_TRANSFORM_STRICT_TAN 41
#define NDX_TRANSFORM_STRICT_SELU 42
#define NDX_TRANSFORM_STRICT_SWISH 43
#define NDX_TRANSFORM_STRICT_LOG1P 44
#define NDX_TRANSFORM_STRICT_ERF 45
#define NDX_TRANSFORM_STRICT_ACOSH 46
#define NDX_TRANSFORM_STRICT_ASINH 47
#define NDX_TRANSFORM_STRICT_RINT 48
#define NDX_TRANSFORM_STRICT_LOG_SIGMOID 49
#define NDX_TRANSFORM_STRICT_ERFC 50
#define NDX_TRANSFORM_STRICT_EXPM1 51
#define NDX_TRANSFORM_STRICT_ATANH 52
#define NDX_TRANSFORM_STRICT_GELU 53
#define NDX_TRANSFORM_STRICT_GELU_DERIVATIVE 54
#define NDX_TRANSFORM_STRICT_PRECISE_GELU 55
#define NDX_TRANSFORM_STRICT_PRECISE_GELU_DERIVATIVE 56
#define NDX_TRANSFORM_STRICT_MISH 57
#define NDX_TRANSFORM_STRICT_MISH_DERIVATIVE 58

/* The op numbers of NDX_FAMILY_TRANSFORM_FLOAT. */
#define NDX_TRANSFORM_FLOAT_SQRT 1
#define NDX_TRANSFORM_FLOAT_RSQRT 3

/* The op numbers of NDX_FAMILY_TRANSFORM_BOOL. */
#define NDX_TRANSFORM_BOOL_IS_INF 1
#define NDX_TRANSFORM_BOOL_IS_NAN 2
#define NDX_TRANSFORM_BOOL_IS_FINITE 3
#define NDX_TRANSFORM_BOOL_IS_INF_OR_NAN 4
#define NDX_TRANSFORM_BOOL_MATCH_CONDITION_BOOL 5
#define NDX_TRANSFORM_BOOL_IS_POSITIVE 6
#define NDX_TRANSFORM_BOOL_NOT 7
#define NDX_TRANSFORM_BOOL_IS_NEGATIVE 8

/* The op numbers of NDX_FAMILY_TRANSFORM_ANY. */
#define NDX_TRANSFORM_ANY_ASSIGN 0

/* The op numbers of NDX_FAMILY_SCALAR. */
#define NDX_SCALAR_ADD 0
#define NDX_SCALAR_SUBTRACT 1
#define NDX_SCALAR_MULTIPLY 2
#define NDX_SCALAR_DIVIDE 3
#define NDX_SCALAR_REVERSE_DIVIDE 4
#define NDX_SCALAR_REVERSE_SUBTRACT 5
#define NDX_SCALAR_MAX_PAIRWISE 6
#define NDX_SCALAR_ELU 7
#define NDX_SCALAR_ELU_DERIVATIVE 8
#define NDX_SCALAR_MIN_PAIRWISE 13
#define NDX_SCALAR_COPY_PWS 14
#define NDX_SCALAR_MOD 15
#define NDX_SCALAR_REVERSE_MOD 16
#define NDX_SCALAR_REMAINDER 17
#define NDX_SCALAR_FMOD 18
#define NDX_SCALAR_TRUNCATE_DIV 19
#define NDX_SCALAR_FLOOR_DIV 20
#define NDX_SCALAR_FLOOR_MOD 21
#define NDX_SCALAR_SQUARED_SUBTRACT 22
#define NDX_SCALAR_SAFE_DIVIDE 23
#define NDX_SCALAR_AMAX_PAIRWISE 24
#define NDX_SCALAR_AMIN_PAIRWISE 25
#define NDX_SCALAR_ATAN2 26
#define NDX_SCALAR_LOGICAL_OR 27
#define NDX_SCALAR_LOGICAL_XOR 28
#define NDX_SCALAR_LOGICAL_NOT 29
#define NDX_SCALAR_LOGICAL_AND 30
#define NDX_SCALAR_POW 31
#define NDX_SCALAR_POW_DERIVATIVE 32
#define NDX_SCALAR_COMPARE_AND_SET 33
#define NDX_SCALAR_SXE_LOGITS_SMOOTHER 34
#define NDX_SCALAR_LEAKY_RELU 35
#define NDX_SCALAR_LEAKY_RELU_DERIVATIVE 36
#define NDX_SCALAR_REPLACE_NANS 37
#define NDX_SCALAR_LOG_X 38
#define NDX_SCALAR_RELU 39
#define NDX_SCALAR_RELU6 40
#define NDX_SCALAR_STEP 41
#define NDX_SCALAR_LSTM_CLIP 42
#define NDX_SCALAR_TRUNCATE_MOD 43
#define NDX_SCALAR_SQUARED_REVERSE_SUBTRACT 44
#define NDX_SCALAR_REVERSE_POW 45
#define NDX_SCALAR_DIVIDE_NO_NAN 46
#define NDX_SCALAR_IGAMMA 47
#define NDX_SCALAR_IGAMMAC 48
#define NDX_SCALAR_RELU_DERIVATIVE 49
#define NDX_SCALAR_XDIVY 50
#define NDX_SCALAR_XLOGY 51
#define NDX_SCALAR_XLOG1PY 52

/* The op numbers of NDX_FAMILY_SCALAR_BOOL. */
#define NDX_SCALAR_BOOL_EQUAL_TO 0
#define NDX_SCALAR_BOOL_GREATER_THAN 1
#define NDX_SCALAR_BOOL_LESS_THAN 2
#define NDX_SCALAR_BOOL_EPSILON 3
#define NDX_SCALAR_BOOL_GREATER_THAN_OR_EQUAL 4
#define NDX_SCALAR_BOOL_MATCH_CONDITION 5
#define NDX_SCALAR_BOOL_NOT_EQUAL_TO 6
#define NDX_SCALAR_BOOL_AND 7
#define NDX_SCALAR_BOOL_OR 8
#define NDX_SCALAR_BOOL_XOR 9
#define NDX_SCALAR_BOOL_NOT 10
#define NDX_SCALAR_BOOL_LESS_THAN_OR_EQUAL 11

/* The op numbers of NDX_FAMILY_SCALAR_INT. */
#define NDX_SCALAR_INT_SHIFT_LEFT 0
#define NDX_SCALAR_INT_SHIFT_RIGHT 1
#define NDX_SCALAR_INT_CYCLIC_SHIFT_LEFT 2
#define NDX_SCALAR_INT_CYCLIC_SHIFT_RIGHT 3
#define NDX_SCALAR_INT_INT_AND 4
#define NDX_SCALAR_INT_INT_OR 5
#define NDX_SCALAR_INT_INT_XOR 6

/* The op numbers of NDX_FAMILY_PAIRWISE. */
#define NDX_PAIRWISE_ADD 0
#define NDX_PAIRWISE_COPY_PWS 1
#define NDX_PAIRWISE_DIVIDE 2
#define NDX_PAIRWISE_MULTIPLY 3
#define NDX_PAIRWISE_POW 4
#define NDX_PAIRWISE_REVERSE_SUBTRACT 5
#define NDX_PAIRWISE_SUBTRACT 6
#define NDX_PAIRWISE_MAX_PAIRWISE 7
#define NDX_PAIRWISE_MIN_PAIRWISE 8
#define NDX_PAIRWISE_COPY2 9
#define NDX_PAIRWISE_AXPY 10
#define NDX_PAIRWISE_REVERSE_DIVIDE 11
#define NDX_PAIRWISE_COMPARE_AND_SET 12
#define NDX_PAIRWISE_COMPARE_AND_REPLACE 13
#define NDX_PAIRWISE_REMAINDER 14
#define NDX_PAIRWISE_FMOD 15
#define NDX_PAIRWISE_ATAN2 16
#define NDX_PAIRWISE_TRUNCATE_DIV 17
#define NDX_PAIRWISE_FLOOR_DIV 18
#define NDX_PAIRWISE_FLOOR_MOD 19
#define NDX_PAIRWISE_SQUARED_SUBTRACT 20
#define NDX_PAIRWISE_REVERSE_MOD 21
#define NDX_PAIRWISE_SAFE_DIVIDE 22
#define NDX_PAIRWISE_MOD 23
#define NDX_PAIRWISE_RELATIVE_ERROR 24
#define NDX_PAIRWISE_BINARY_RELATIVE_ERROR 25
#define NDX_PAIRWISE_BINARY_MINIMUM_ABSOLUTE_RELATIVE_ERROR 26
#define NDX_PAIRWISE_LOGICAL_OR 27
#define NDX_PAIRWISE_LOGICAL_XOR 28
#define NDX_PAIRWISE_LOGICAL_NOT 29
#define NDX_PAIRWISE_LOGICAL_AND 30
#define NDX_PAIRWISE_POW_DERIVATIVE 31
#define NDX_PAIRWISE_LOG_POISSON_LOSS 32
#define NDX_PAIRWISE_LOG_POISSON_LOSS_FULL 33
#define NDX_PAIRWISE_AMAX_PAIRWISE 34
#define NDX_PAIRWISE_AMIN_PAIRWISE 35
#define NDX_PAIRWISE_TRUNCATE_MOD 36
#define NDX_PAIRWISE_REPLACE_NANS 37
#define NDX_PAIRWISE_DIVIDE_NO_NAN 38
#define NDX_PAIRWISE_IGAMMA 39
#define NDX_PAIRWISE_IGAMMAC 40
#define NDX_PAIRWISE_XDIVY 41
#define NDX_PAIRWISE_XLOGY 42
#define NDX_PAIRWISE_XLOG1PY 43

/* The op numbers of NDX_FAMILY_PAIRWISE_BOOL. */
#define NDX_PAIRWISE_BOOL_EQUAL_TO 0
#define NDX_PAIRWISE_BOOL_GREATER_THAN 1
#define NDX_PAIRWISE_BOOL_LESS_THAN 2
#define NDX_PAIRWISE_BOOL_EPSILON 3
#define NDX_PAIRWISE_BOOL_GREATER_THAN_OR_EQUAL 4
#define NDX_PAIRWISE_BOOL_MATCH_CONDITION 5
#define NDX_PAIRWISE_BOOL_NOT_EQUAL_TO 6
#define NDX_PAIRWISE_BOOL_AND 7
#define NDX_PAIRWISE_BOOL_OR 8
#define NDX_PAIRWISE_BOOL_XOR 9
#define NDX_PAIRWISE_BOOL_NOT 10
#define NDX_PAIRWISE_BOOL_LESS_THAN_OR_EQUAL 11

/* The op numbers of NDX_FAMILY_PAIRWISE_INT. */
#define NDX_PAIRWISE_INT_SHIFT_LEFT 0
#define NDX_PAIRWISE_INT_SHIFT_RIGHT 1
#define NDX_PAIRWISE_INT_CYCLIC_SHIFT_LEFT 2
#define NDX_PAIRWISE_INT_CYCLIC_SHIFT_RIGHT 3
#define NDX_PAIRWISE_INT_INT_AND 4
#define NDX_PAIRWISE_INT_INT_OR 5
#define NDX_PAIRWISE_INT_INT_XOR 6

/* The op numbers of NDX_FAMILY_REDUCE_SAME. */
#define NDX_REDUCE_SAME_SUM 0
#define NDX_REDUCE_SAME_MAX 1
#define NDX_REDUCE_SAME_MIN 2
#define NDX_REDUCE_SAME_PROD 3
#define NDX_REDUCE_SAME_ASUM 4
#define NDX_REDUCE_SAME_AMAX 5
#define NDX_REDUCE_SAME_AMIN 6

/* The op numbers of NDX_FAMILY_REDUCE_FLOAT. */
#define NDX_REDUCE_FLOAT_MEAN 0
#define NDX_REDUCE_FLOAT_AMEAN 1
#define NDX_REDUCE_FLOAT_NORM1 2
#define NDX_REDUCE_FLOAT_NORM2 3
#define NDX_REDUCE_FLOAT_NORM_MAX 4
#define NDX_REDUCE_FLOAT_NORM_FROBENIUS 5
#define NDX_REDUCE_FLOAT_NORM_P 6
#define NDX_REDUCE_FLOAT_SQUARED_NORM 7
#define NDX_REDUCE_FLOAT_ENTROPY 8
#define NDX_REDUCE_FLOAT_LOG_ENTROPY 9
#define NDX_REDUCE_FLOAT_SHANNON_ENTROPY 10

/* The op numbers of NDX_FAMILY_REDUCE_BOOL. */
#define NDX_REDUCE_BOOL_ANY 0
#define NDX_REDUCE_BOOL_ALL 1
#define NDX_REDUCE_BOOL_IS_FINITE 2
#define NDX_REDUCE_BOOL_IS_INF_OR_NAN 3
#define NDX_REDUCE_BOOL_IS_NAN 4
#define NDX_REDUCE_BOOL_IS_INF 5
#define NDX_REDUCE_BOOL_IS_POSITIVE 6
#define NDX_REDUCE_BOOL_IS_NEGATIVE 7

/* The op numbers of NDX_FAMILY_REDUCE_LONG. */
#define NDX_REDUCE_LONG_COUNT_NON_ZERO 0
#define NDX_REDUCE_LONG_COUNT_ZERO 1
#define NDX_REDUCE_LONG_MATCH_CONDITION 2

/* The op numbers of NDX_FAMILY_INDEX_REDUCE. */
#define NDX_INDEX_REDUCE_INDEX_MAX 0
#define NDX_INDEX_REDUCE_INDEX_MIN 1
#define NDX_INDEX_REDUCE_INDEX_ABSOLUTE_MAX 2
#define NDX_INDEX_REDUCE_INDEX_ABSOLUTE_MIN 3
#define NDX_INDEX_REDUCE_FIRST_INDEX 4
#define NDX_INDEX_REDUCE_LAST_INDEX 5

/* The op numbers of NDX_FAMILY_SUMMARY_STATS. */
#define NDX_SUMMARY_STATS_SUMMARY_STATS_VARIANCE 0
#define NDX_SUMMARY_STATS_SUMMARY_STATS_STANDARD_DEVIATION 1

/* The op numbers of NDX_FAMILY_REDUCE3. */
#define NDX_REDUCE3_MANHATTAN_DISTANCE 0
#define NDX_REDUCE3_EUCLIDEAN_DISTANCE 1
#define NDX_REDUCE3_COSINE_SIMILARITY 2
#define NDX_REDUCE3_DOT 3
#define NDX_REDUCE3_EQUALS_WITH_EPS 4
#define NDX_REDUCE3_COSINE_DISTANCE 5
#define NDX_REDUCE3_JACCARD_DISTANCE 6
#define NDX_REDUCE3_SIMPLE_HAMMING_DISTANCE 7

/* The op numbers of NDX_FAMILY_BROADCAST. */
#define NDX_BROADCAST_ADD 0
#define NDX_BROADCAST_SUBTRACT 1
#define NDX_BROADCAST_MULTIPLY 2
#define NDX_BROADCAST_DIVIDE 3
#define NDX_BROADCAST_REVERSE_DIVIDE 4
#define NDX_BROADCAST_REVERSE_SUBTRACT 5
#define NDX_BROADCAST_COPY_PWS 6
#define NDX_BROADCAST_POW 7
#define NDX_BROADCAST_MIN_PAIRWISE 13
#define NDX_BROADCAST_MAX_PAIRWISE 14
#define NDX_BROADCAST_AMIN_PAIRWISE 15
#define NDX_BROADCAST_AMAX_PAIRWISE 16
#define NDX_BROADCAST_SQUARED_SUBTRACT 17
#define NDX_BROADCAST_FLOOR_MOD 18
#define NDX_BROADCAST_FLOOR_DIV 19
#define NDX_BROADCAST_REVERSE_MOD 20
#define NDX_BROADCAST_SAFE_DIVIDE 21
#define NDX_BROADCAST_MOD 22
#define NDX_BROADCAST_TRUNCATE_DIV 23
#define NDX_BROADCAST_ATAN2 26
#define NDX_BROADCAST_LOGICAL_OR 27
#define NDX_BROADCAST_LOGICAL_XOR 28
#define NDX_BROADCAST_LOGICAL_NOT 29
#define NDX_BROADCAST_LOGICAL_AND 30
#define NDX_BROADCAST_DIVIDE_NO_NAN 31
#define NDX_BROADCAST_IGAMMA 32
#define NDX_BROADCAST_IGAMMAC 33
#define NDX_BROADCAST_POW_DERIVATIVE 34
#define NDX_BROADCAST_XDIVY 35
#define NDX_BROADCAST_XLOGY 36
#define NDX_BROADCAST_XLOG1PY 37

/* The op numbers of NDX_FAMILY_BROADCAST_BOOL. */
#define NDX_BROADCAST_BOOL_EQUAL_TO 0
#define NDX_BROADCAST_BOOL_GREATER_THAN 1
#define NDX_BROADCAST_BOOL_LESS_THAN 2
#define NDX_BROADCAST_BOOL_EPSILON 3
#define NDX_BROADCAST_BOOL_GREATER_THAN_OR_EQUAL 4
#define NDX_BROADCAST_BOOL_MATCH_CONDITION 5
#define NDX_BROADCAST_BOOL_NOT_EQUAL_TO 6
#define NDX_BROADCAST_BOOL_AND 7
#define NDX_BROADCAST_BOOL_OR 8
#define NDX_BROADCAST_BOOL_XOR 9
#define NDX_BROADCAST_BOOL_NOT 10
#define NDX_BROADCAST_BOOL_LESS_THAN_OR_EQUAL 11

/* The op numbers of NDX_FAMILY_BROADCAST_INT. */
#define NDX_BROADCAST_INT_SHIFT_LEFT 0
#define NDX_BROADCAST_INT_SHIFT_RIGHT 1
#define NDX_BROADCAST_INT_CYCLIC_SHIFT_LEFT 2
#define NDX_BROADCAST_INT_CYCLIC_SHIFT_RIGHT 3
#define NDX_BROADCAST_INT_INT_AND 4
#define NDX_BROADCAST_INT_INT_OR 5
#define NDX_BROADCAST_INT_INT_XOR 6



/**
 * libnd4j's DataType numbers. A bool is one byte, and any value but 0 is true.
 */
#define NDX_DTYPE_BOOL 1

/**
 * IEEE half precision.
 */
#define NDX_DTYPE_F16 3

/**
 * float.
 */
#define NDX_DTYPE_F32 5

/**
 * double.
 */
#define NDX_DTYPE_F64 6

/**
 * int8_t.
 */
#define NDX_DTYPE_I8 7

/**
 * int16_t.
 */
#define NDX_DTYPE_I16 8

/**
 * int32_t.
 */
#define NDX_DTYPE_I32 9

/**
 * int64_t.
 */
#define NDX_DTYPE_I64 10

/**
 * uint8_t.
 */
#define NDX_DTYPE_U8 11

/**
 * uint16_t.
 */
#define NDX_DTYPE_U16 12

/**
 * uint32_t.
 */
#define NDX_DTYPE_U32 13

/**
 * uint64_t.
 */
#define NDX_DTYPE_U64 14

/**
 * bfloat16.
 */
#define NDX_DTYPE_BF16 17

/**
 * The ops of ndx_execTransformSame.
 */
#define NDX_FAMILY_TRANSFORM_SAME 0

/**
 * The ops of ndx_execTransformStrict.
 */
#define NDX_FAMILY_TRANSFORM_STRICT 1

/**
 * The ops of ndx_execTransformFloat.
 */
#define NDX_FAMILY_TRANSFORM_FLOAT 2

/**
 * The ops of ndx_execTransformBool.
 */
#define NDX_FAMILY_TRANSFORM_BOOL 3

/**
 * The ops of ndx_execTransformAny.
 */
#define NDX_FAMILY_TRANSFORM_ANY 4

/**
 * The ops of ndx_execScalar.
 */
#define NDX_FAMILY_SCALAR 5

/**
 * The ops of ndx_execScalarBool.
 */
#define NDX_FAMILY_SCALAR_BOOL 6

/**
 * The ops of ndx_execScalarInt.
 */
#define NDX_FAMILY_SCALAR_INT 7

/**
 * The ops of ndx_execPairwiseTransform.
 */
#define NDX_FAMILY_PAIRWISE 8

/**
 * The ops of ndx_execPairwiseBoolTransform.
 */
#define NDX_FAMILY_PAIRWISE_BOOL 9

/**
 * The ops of ndx_execPairwiseIntTransform.
 */
#define NDX_FAMILY_PAIRWISE_INT 10

/**
 * The ops of ndx_execReduceSame.
 */
#define NDX_FAMILY_REDUCE_SAME 11

/**
 * The ops of ndx_execReduceFloat.
 */
#define NDX_FAMILY_REDUCE_FLOAT 12

/**
 * The ops of ndx_execReduceBool.
 */
#define NDX_FAMILY_REDUCE_BOOL 13

/**
 * The ops of ndx_execReduceLong.
 */
#define NDX_FAMILY_REDUCE_LONG 14

/**
 * The ops of ndx_execIndexReduce.
 */
#define NDX_FAMILY_INDEX_REDUCE 15

/**
 * The ops of ndx_execSummaryStats.
 */
#define NDX_FAMILY_SUMMARY_STATS 16

/**
 * The ops of ndx_execReduce3.
 */
#define NDX_FAMILY_REDUCE3 17

/**
 * The ops of ndx_execBroadcast.
 */
#define NDX_FAMILY_BROADCAST 18

/**
 * The ops of ndx_execBroadcastBool.
 */
#define NDX_FAMILY_BROADCAST_BOOL 19

/**
 * The ops of ndx_execBroadcastInt.
 */
#define NDX_FAMILY_BROADCAST_INT 20

/**
 * Integers wrap.
 */
#define NDX_REDUCER_SUM 0

/**
 * Integers are summed exactly, and the mean is truncated.
 */
#define NDX_REDUCER_MEAN 1

/**
 * NaN propagates.
 */
#define NDX_REDUCER_MAX 2

/**
 * NaN propagates.
 */
#define NDX_REDUCER_MIN 3

/**
 * Integers wrap.
 */
#define NDX_REDUCER_PROD 4

/**
 * ln(sum(exp(x))), for floats.
 */
#define NDX_REDUCER_LOGSUMEXP 5

/**
 * ln(mean(exp(x))), for floats.
 */
#define NDX_REDUCER_LOGMEANEXP 6

/**
 * Pads 1 2 3 to c c 1 2 3 c c.
 */
#define NDX_PAD_CONSTANT 0

/**
 * Pads 1 2 3 to 3 2 1 2 3 2 1.
 */
#define NDX_PAD_REFLECT 1

/**
 * Pads 1 2 3 to 2 1 1 2 3 3 2.
 */
#define NDX_PAD_SYMMETRIC 2

/**
 * Inputs: x, ids; outputs: one for each partition.
 */
#define NDX_RAGGED_DYNAMIC_PARTITION 0

/**
 * Inputs: indices and x in turn, for each pair; outputs: z.
 */
#define NDX_RAGGED_DYNAMIC_STITCH 1

/**
 * Inputs: x, lengths, startRow, endRow; outputs: z, zLengths; args: startWidth, endWidth.
 */
#define NDX_RAGGED_ADD_PADDING 2

/**
 * Inputs: x, lengths; outputs: z, zLengths; args: startWidth, endWidth.
 */
#define NDX_RAGGED_REMOVE_PADDING 3

/**
 * Inputs: x, lengths; outputs: zStart, zEnd; args: startWidth, endWidth.
 */
#define NDX_RAGGED_GATHER_PADDING 4

/**
 * Inputs: x, lengths; outputs: z, zLengths.
 */
#define NDX_RAGGED_PAD_EMPTY_SAMPLES 5

/**
 * Inputs: x, constant (one element, optional); outputs: z; args: mode, then the paddings.
 */
#define NDX_RAGGED_PAD 6

/**
 * Inputs: x, ids; outputs: z; args: reducer.
 */
#define NDX_RAGGED_SORTED_SEGMENT_RANGE 7

/**
 * Inputs: x, y, dy, ids; outputs: dx; args: reducer.
 */
#define NDX_RAGGED_SORTED_SEGMENT_RANGE_GRADIENT 8

/**
 * Inputs: x, ids; outputs: z; args: reducer.
 */
#define NDX_RAGGED_SORTED_SEGMENT 9

/**
 * Inputs: x, ids; outputs: z; args: reducer.
 */
#define NDX_RAGGED_UNSORTED_SEGMENT 10

/**
 * Inputs: x, lengths; outputs: z; args: reducer.
 */
#define NDX_RAGGED_LENGTHS_REDUCE 11

/**
 * Inputs: x, indices, lengths, weights; outputs: z; args: reducer.
 */
#define NDX_RAGGED_SPARSE_LENGTHS_REDUCE 12

/**
 * The most steps in one chain.
 */
#define NDX_MAX_STEPS 4096

/**
 * The highest rank.
 */
#define NDX_MAX_RANK 32

/**
 * Words in the longest shape info. One of rank r has 2 * r + 4.
 */
#define NDX_MAX_SHAPE_INFO_LENGTH 68

/**
 * A graph of ops, recorded once and committed any number of times. One thread may use it at a time.
 */
typedef struct NdxGraph NdxGraph;

/**
 * What a call returns: `NDX_STATUS_OK`, or libnd4j's status number for the fault.
 */
typedef int32_t NdxStatus;

/**
 * One op of a chain. It takes the value so far as its x.
 */
typedef struct NdxStep {
  /**
   * One of NDX_FAMILY_*.
   */
  int32_t family;
  /**
   * An op of that family.
   */
  int32_t opNum;
  /**
   * The scalar or second operand, of the value's dtype, broadcast as NumPy does. NULL if the op has none.
   */
  const void *y;
  /**
   * NULL if the op has no y.
   */
  const int64_t *yShapeInfo;
  /**
   * This step's own, in the dtype that the family's direct call takes them in.
   */
  const void *extraParams;
  /**
   * Computes op(y, value) in place of op(value, y).
   */
  bool reversed;
  /**
   * Variance and deviation divide by n, not n - 1.
   */
  bool uncorrected;
  /**
   * The NDX_DTYPE_* that the result is rounded to. 0 means that of z for the last step, and otherwise the
   * family's own.
   */
  int32_t dtype;
} NdxStep;

/**
 * An array as one value, for the calls that take lists of arrays.
 */
typedef struct NdxArray {
  /**
   * Element zero.
   */
  void *data;
  /**
   * NULL, with a NULL `data`, for an optional array that is left out.
   */
  const int64_t *shapeInfo;
} NdxArray;

/**
 * A host's node. It runs on the committing thread, may link and schedule, and must not throw or jump out.
 * Any status but NDX_STATUS_OK stops the commit, which then returns it.
 */
typedef NdxStatus (*NdxCallback)(struct NdxGraph *graph, void *user);

/**
 * One op in one family.
 */
typedef struct NdxOpInfo {
  /**
   * One of NDX_FAMILY_*.
   */
  int32_t family;
  /**
   * Its number in that family.
   */
  int32_t opNum;
  /**
   * libnd4j's name for it. The string is static.
   */
  const char *name;
  /**
   * Bit n is set if x may have the NDX_DTYPE_* with the value n.
   */
  uint32_t dtypes;
  /**
   * How many values extraParams holds.
   */
  int32_t extraParams;
} NdxOpInfo;

/**
 * A shape info, unpacked.
 */
typedef struct NdxShape {
  /**
   * One of NDX_DTYPE_*.
   */
  int32_t dtype;
  /**
   * How many of the extents and strides count. The others are 0.
   */
  int32_t rank;
  /**
   * The number of elements.
   */
  int64_t length;
  /**
   * The size of each axis.
   */
  int64_t extents[NDX_MAX_RANK];
  /**
   * In elements.
   */
  int64_t strides[NDX_MAX_RANK];
} NdxShape;



/**
 * The call succeeded.
 */
#define NDX_STATUS_OK 0

/**
 * A pointer is null or misaligned, or an id, index, length or TAD offset is out of range.
 */
#define NDX_STATUS_BAD_INPUT 1

/**
 * A shape info is corrupt, a size overflows, or shapes do not fit each other.
 */
#define NDX_STATUS_BAD_SHAPE 2

/**
 * An array has a rank that the call does not take.
 */
#define NDX_STATUS_BAD_RANK 3

/**
 * An op, family, reducer or mode is unknown, or a parameter is missing or out of range.
 */
#define NDX_STATUS_BAD_PARAMS 4

/**
 * An output overlaps itself or another output.
 */
#define NDX_STATUS_BAD_OUTPUT 5

/**
 * A graph call names an unknown node, would close a cycle, or finds the graph in use.
 */
#define NDX_STATUS_BAD_GRAPH 30

/**
 * An array has the wrong number of elements.
 */
#define NDX_STATUS_BAD_LENGTH 31

/**
 * An axis is out of range.
 */
#define NDX_STATUS_BAD_DIMENSIONS 32

/**
 * An array has a dtype that the call does not take.
 */
#define NDX_STATUS_BAD_ARGUMENTS 34

/**
 * Working memory could not be allocated, or ndexec has a bug.
 */
#define NDX_STATUS_KERNEL_FAILURE 50





#ifdef __cplusplus
extern "C" {
#endif // __cplusplus

/**
 * TAD t of z = op(TAD t of x, scalars[t]). All have one dtype.
 */
NdxStatus ndx_execScalarTad(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const void *scalars, const int64_t *scalarsShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. All have one dtype.
 */
NdxStatus ndx_execBroadcast(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. All have one dtype.
 */
NdxStatus ndx_execInverseBroadcast(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *yTadShapeInfo, const int64_t *yTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast. All have one dtype.
 */
NdxStatus ndx_execTrueBroadcast(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * TAD t of z = op(TAD t of x, scalars[t]). The operands have one dtype, and z is bool.
 */
NdxStatus ndx_execScalarBoolTad(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const void *scalars, const int64_t *scalarsShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. The operands have one dtype, and z is
 * bool.
 */
NdxStatus ndx_execBroadcastBool(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. The operands have one dtype, and z is
 * bool.
 */
NdxStatus ndx_execInverseBroadcastBool(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int *dimension, int dimensionLength, const int64_t *yTadShapeInfo, const int64_t *yTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast_bool. The operands have one dtype, and
 * z is bool.
 */
NdxStatus ndx_execTrueBroadcastBool(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams);

/**
 * TAD t of z = op(TAD t of x, scalars[t]). All have one integer dtype.
 */
NdxStatus ndx_execScalarIntTad(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const void *scalars, const int64_t *scalarsShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(that TAD of x, y), where y has the length of a TAD. All have one integer dtype.
 */
NdxStatus ndx_execBroadcastInt(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * Each TAD of z = op(x, that TAD of y), where x has the length of a TAD. All have one integer dtype.
 */
NdxStatus ndx_execInverseBroadcastInt(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *yTadShapeInfo, const int64_t *yTadOffsets, const int64_t *zTadShapeInfo, const int64_t *zTadOffsets);

/**
 * z = op(x, y), broadcast as NumPy does, with the op numbers of broadcast_int. All have one integer dtype.
 */
NdxStatus ndx_execTrueBroadcastInt(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * z = op(x), by logical index. z has the dtype of x. The TAD arguments are ignored, as in libnd4j.
 */
NdxStatus ndx_execTransformSame(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * z = op(x), by logical index. x is a float, and z has its dtype. The TAD arguments are ignored, as in libnd4j.
 */
NdxStatus ndx_execTransformStrict(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * z = op(x), by logical index. z is any float dtype. The TAD arguments are ignored, as in libnd4j.
 */
NdxStatus ndx_execTransformFloat(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * z = op(x), by logical index. z is bool. The TAD arguments are ignored, as in libnd4j.
 */
NdxStatus ndx_execTransformBool(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * z = op(x), by logical index. Copies and casts between any two dtypes and layouts. The TAD arguments are
 * ignored, as in libnd4j.
 */
NdxStatus ndx_execTransformAny(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * z = op(x, scalar), where scalar has one element. All have one dtype.
 */
NdxStatus ndx_execScalar(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *scalar, const int64_t *scalarShapeInfo, const void *extraParams);

/**
 * z = op(x, y), paired by logical index. A y of one element is repeated. All have one dtype.
 */
NdxStatus ndx_execPairwiseTransform(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams);

/**
 * z = op(x, scalar), where scalar has one element. The operands have one dtype, and z is bool.
 */
NdxStatus ndx_execScalarBool(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *scalar, const int64_t *scalarShapeInfo, const void *extraParams);

/**
 * z = op(x, y), paired by logical index. A y of one element is repeated. The operands have one dtype, and z is
 * bool.
 */
NdxStatus ndx_execPairwiseBoolTransform(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams);

/**
 * z = op(x, scalar), where scalar has one element. All have one integer dtype.
 */
NdxStatus ndx_execScalarInt(int opNum, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const void *scalar, const int64_t *scalarShapeInfo, const void *extraParams);

/**
 * z = op(x, y), paired by logical index. A y of one element is repeated. All have one integer dtype.
 */
NdxStatus ndx_execPairwiseIntTransform(int opNum, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const void *extraParams);

/**
 * Runs a chain of steps in one pass over memory. At most one step is a reduction, over the given axes; the steps
 * after it act on the reduced values, and their operands broadcast against the kept axes.
 */
NdxStatus ndx_execFused(const struct NdxStep *steps, int stepCount, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength);

/**
 * Creates an empty graph.
 */
NdxStatus ndx_graphCreate(struct NdxGraph **graph);

/**
 * Frees a graph, or does nothing with NULL. If a commit is running, the graph is freed when that ends.
 */
void ndx_graphDestroy(struct NdxGraph *graph);

/**
 * Adds a chain, as ndx_execFused takes it, and gives its node number. The steps, shape infos and extraParams are
 * copied; array data is read at each commit, and must stay in place. Edges follow from the memory that nodes
 * read and write.
 */
NdxStatus ndx_graphAdd(struct NdxGraph *graph, const struct NdxStep *steps, int stepCount, const void *x, const int64_t *xShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, int64_t *node);

/**
 * Adds a partition, padding or segment operator, as ndx_execRagged takes it. Shapes are checked now; ids,
 * indices and lengths at each commit.
 */
NdxStatus ndx_graphAddRagged(struct NdxGraph *graph, int op, const struct NdxArray *inputs, int inputCount, const struct NdxArray *outputs, int outputCount, const int64_t *args, int argCount, int64_t *node);

/**
 * Adds a node that calls run(graph, user). It has no edges until it is linked.
 */
NdxStatus ndx_graphAddCallback(struct NdxGraph *graph, NdxCallback run, void *user, int64_t *node);

/**
 * Makes the node to run after the node from, and whenever that runs. A link that would close a cycle is refused,
 * as is one made during a commit from a node that is fused into a later one.
 */
NdxStatus ndx_graphLink(struct NdxGraph *graph, int64_t from, int64_t to);

/**
 * Removes a link. Edges that follow from memory stay, and so do ranks.
 */
NdxStatus ndx_graphUnlink(struct NdxGraph *graph, int64_t from, int64_t to);

/**
 * Makes a node, and everything downstream of it, run in the next commit. Inside a commit, that is this one
 * unless the node has already run.
 */
NdxStatus ndx_graphSchedule(struct NdxGraph *graph, int64_t node);

/**
 * Schedules every node, in the order they were added.
 */
NdxStatus ndx_graphScheduleAll(struct NdxGraph *graph);

/**
 * Tells the graph that the host changed x: schedules the nodes that read any of it.
 */
NdxStatus ndx_graphChanged(struct NdxGraph *graph, const void *x, const int64_t *xShapeInfo);

/**
 * Declares that the host never reads x, so that a chain that writes into it may fuse with the one chain that
 * reads the result. Its contents are then unspecified. Fused nodes run together, at the rank of the last.
 */
NdxStatus ndx_graphScratch(struct NdxGraph *graph, const void *x, const int64_t *xShapeInfo);

/**
 * Gives the rank of a node. Every edge leads to a higher rank.
 */
NdxStatus ndx_graphRank(struct NdxGraph *graph, int64_t node, int64_t *rank);

/**
 * Gives the graph as Graphviz text, with its ranks and fused groups. The text is valid until the next
 * ndx_graphDot on this graph, or its destruction.
 */
NdxStatus ndx_graphDot(struct NdxGraph *graph, const char **text);

/**
 * Runs the scheduled nodes and everything downstream: each once, lowest rank first, and ties in the order they
 * were queued. If a node fails, earlier results stay and the rest of the commit is dropped.
 */
NdxStatus ndx_graphCommit(struct NdxGraph *graph);

/**
 * The message of this thread's last failed call, or "". It is valid until the thread's next failure.
 */
const char *ndx_lastErrorMessage(void);

/**
 * The version of the library, to compare with the header's NDX_VERSION.
 */
const char *ndx_version(void);

/**
 * The instruction set in use: "sse2", "avx2", "avx512" or "neon". The variable NDEXEC_SIMD caps it.
 */
const char *ndx_simdLevel(void);

/**
 * How many threads a large call uses, the caller included.
 */
int ndx_threads(void);

/**
 * The number of entries in the op table.
 */
int ndx_opCount(void);

/**
 * Sets the thread count of the process, up to 1024. 0 restores the default: NDEXEC_THREADS, or else the CPUs
 * that the process may use. Results do not depend on it.
 */
NdxStatus ndx_setThreads(int threads);

/**
 * Describes an entry of the op table, which is ordered by family and then by number.
 */
NdxStatus ndx_opInfo(int index, struct NdxOpInfo *info);

/**
 * Counts how many ids name each partition, which gives the shapes that ndx_dynamicPartition needs.
 */
NdxStatus ndx_dynamicPartitionCounts(const void *ids, const int64_t *idsShapeInfo, int numPartitions, int64_t *counts);

/**
 * TensorFlow's DynamicPartition: sends each row of x to z[id], keeping their order. The shape of ids begins that
 * of x, and z[p] has one row for each id that is p.
 */
NdxStatus ndx_dynamicPartition(const void *x, const int64_t *xShapeInfo, const void *ids, const int64_t *idsShapeInfo, int numPartitions, void *const *z, const int64_t *const *zShapeInfo);

/**
 * TensorFlow's DynamicStitch: z[indices[m][i]] = x[m][i]. The last duplicate wins, and rows that no index names
 * are zero. z has one row more than the largest index.
 */
NdxStatus ndx_dynamicStitch(int count, const void *const *indices, const int64_t *const *indicesShapeInfo, const void *const *x, const int64_t *const *xShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * Caffe2's AddPadding: puts startWidth copies of startRow before each sequence of x, and endWidth copies of
 * endRow after it. Optional: lengths (x is then one sequence), startRow (zeros), endRow (startRow) and zLengths.
 */
NdxStatus ndx_addPadding(const void *x, const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int startWidth, int endWidth, const void *startRow, const int64_t *startRowShapeInfo, const void *endRow, const int64_t *endRowShapeInfo, void *z, const int64_t *zShapeInfo, void *zLengths, const int64_t *zLengthsShapeInfo);

/**
 * Caffe2's RemovePadding: drops the first startWidth and last endWidth rows of each sequence. lengths and
 * zLengths are optional.
 */
NdxStatus ndx_removePadding(const void *x, const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int startWidth, int endWidth, void *z, const int64_t *zShapeInfo, void *zLengths, const int64_t *zLengthsShapeInfo);

/**
 * Caffe2's GatherPadding: sums the first startWidth rows of all sequences into zStart, and their last endWidth
 * rows into zEnd. lengths is optional.
 */
NdxStatus ndx_gatherPadding(const void *x, const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int startWidth, int endWidth, void *zStart, const int64_t *zStartShapeInfo, void *zEnd, const int64_t *zEndShapeInfo);

/**
 * Caffe2's PadEmptySamples: gives each empty sequence one row of zeros.
 */
NdxStatus ndx_padEmptySamples(const void *x, const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, void *z, const int64_t *zShapeInfo, void *zLengths, const int64_t *zLengthsShapeInfo);

/**
 * TensorFlow's Pad and MirrorPad. paddings holds the amounts before and after each axis, and mode is one of
 * NDX_PAD_*. constant points to one element of the dtype of x; NULL means zero.
 */
NdxStatus ndx_pad(const void *x, const int64_t *xShapeInfo, const int64_t *paddings, int mode, const void *constant, void *z, const int64_t *zShapeInfo);

/**
 * Caffe2's SortedSegmentRange: reduces the rows that share an id, with one of NDX_REDUCER_*. The ids start at 0
 * and rise by 0 or 1.
 */
NdxStatus ndx_sortedSegmentRange(int reducer, const void *x, const int64_t *xShapeInfo, const void *ids, const int64_t *idsShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * The gradient dx of ndx_sortedSegmentRange, from its result y and the gradient dy of that. Prod has none. Every
 * row that ties for a max or min gets the whole gradient.
 */
NdxStatus ndx_sortedSegmentRangeGradient(int reducer, const void *x, const int64_t *xShapeInfo, const void *y, const int64_t *yShapeInfo, const void *dy, const int64_t *dyShapeInfo, const void *ids, const int64_t *idsShapeInfo, void *dx, const int64_t *dxShapeInfo);

/**
 * TensorFlow's Segment ops: as ndx_sortedSegmentRange, but the ids may have gaps. An empty segment's max and min
 * are 0.
 */
NdxStatus ndx_sortedSegment(int reducer, const void *x, const int64_t *xShapeInfo, const void *ids, const int64_t *idsShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * TensorFlow's UnsortedSegment ops. The first extent of z is the number of segments, and rows with a negative id
 * are dropped. An empty segment's max and min are the dtype's extreme finite values.
 */
NdxStatus ndx_unsortedSegment(int reducer, const void *x, const int64_t *xShapeInfo, const void *ids, const int64_t *idsShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * Caffe2's Lengths ops: row b of z reduces the next lengths[b] rows of x. An empty segment's max is 0.
 */
NdxStatus ndx_lengthsReduce(int reducer, const void *x, const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * Caffe2's SparseLengths ops: as ndx_lengthsReduce over the rows x[indices[i]]. z has the dtype of x, or f32 for
 * a half-precision x. The optional weights go with sum only, and have the dtype of z.
 */
NdxStatus ndx_sparseLengthsReduce(int reducer, const void *x, const int64_t *xShapeInfo, const void *indices, const int64_t *indicesShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, const void *weights, const int64_t *weightsShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * Runs any of the operators above from lists. op is one of NDX_RAGGED_*, whose comment gives the order of its
 * inputs, outputs and args.
 */
NdxStatus ndx_execRagged(int op, const struct NdxArray *inputs, int inputCount, const struct NdxArray *outputs, int outputCount, const int64_t *args, int argCount);

/**
 * The shape of a partition that gets count rows.
 */
NdxStatus ndx_dynamicPartitionShape(const int64_t *xShapeInfo, const int64_t *idsShapeInfo, int64_t count, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_dynamicStitch.
 */
NdxStatus ndx_dynamicStitchShape(int count, const void *const *indices, const int64_t *const *indicesShapeInfo, const int64_t *const *xShapeInfo, int64_t *zShapeInfo);

/**
 * The shape of the z of ndx_addPadding. lengths is optional.
 */
NdxStatus ndx_addPaddingShape(const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int startWidth, int endWidth, int64_t *zShapeInfo);

/**
 * The shape of the z of ndx_removePadding. lengths is optional.
 */
NdxStatus ndx_removePaddingShape(const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int startWidth, int endWidth, int64_t *zShapeInfo);

/**
 * The shape of either result of ndx_gatherPadding: one row of x.
 */
NdxStatus ndx_gatherPaddingShape(const int64_t *xShapeInfo, int64_t *zShapeInfo);

/**
 * The shape of the z of ndx_padEmptySamples.
 */
NdxStatus ndx_padEmptySamplesShape(const int64_t *xShapeInfo, const void *lengths, const int64_t *lengthsShapeInfo, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_pad.
 */
NdxStatus ndx_padShape(const int64_t *xShapeInfo, const int64_t *paddings, int mode, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_sortedSegment and ndx_sortedSegmentRange.
 */
NdxStatus ndx_sortedSegmentShape(const int64_t *xShapeInfo, const void *ids, const int64_t *idsShapeInfo, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_unsortedSegment.
 */
NdxStatus ndx_unsortedSegmentShape(const int64_t *xShapeInfo, const int64_t *idsShapeInfo, int64_t numSegments, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_lengthsReduce.
 */
NdxStatus ndx_lengthsReduceShape(const int64_t *xShapeInfo, const int64_t *lengthsShapeInfo, int64_t *zShapeInfo);

/**
 * The shape of the result of ndx_sparseLengthsReduce. It is f32 for a half-precision x.
 */
NdxStatus ndx_sparseLengthsReduceShape(const int64_t *xShapeInfo, const int64_t *lengthsShapeInfo, int64_t *zShapeInfo);

/**
 * Reduces all of x to one element with a reduce_bool op. z is bool.
 */
NdxStatus ndx_execReduceBoolScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Reduces each TAD of x along the given axes with a reduce_bool op. z is bool.
 */
NdxStatus ndx_execReduceBool(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * Reduces all of x to one element with a reduce_same op. z has the dtype of x.
 */
NdxStatus ndx_execReduceSameScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Reduces each TAD of x along the given axes with a reduce_same op. z has the dtype of x.
 */
NdxStatus ndx_execReduceSame(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * Reduces all of x to one element with a reduce_float op. z is any float dtype, and extraParams have that dtype.
 */
NdxStatus ndx_execReduceFloatScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Reduces each TAD of x along the given axes with a reduce_float op. z is any float dtype, and extraParams have
 * that dtype.
 */
NdxStatus ndx_execReduceFloat(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * Reduces all of x to one element with a reduce_long op. z is i64 or u64.
 */
NdxStatus ndx_execReduceLongScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Reduces each TAD of x along the given axes with a reduce_long op. z is i64 or u64.
 */
NdxStatus ndx_execReduceLong(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * Reduces all of x to one element with a index_reduce op. z is i64 or i32, and gets logical (c-order) indices.
 * Ties give the first.
 */
NdxStatus ndx_execIndexReduceScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Reduces each TAD of x along the given axes with a index_reduce op. z is i64 or i32, and gets logical (c-order)
 * indices. Ties give the first.
 */
NdxStatus ndx_execIndexReduce(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * The variance or standard deviation of all of x. z is any float dtype. If biasCorrected, the divisor is n - 1.
 */
NdxStatus ndx_execSummaryStatsScalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, bool biasCorrected);

/**
 * The variance or standard deviation along the given axes. z is any float dtype. If biasCorrected, the divisor
 * is n - 1.
 */
NdxStatus ndx_execSummaryStats(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, bool biasCorrected);

/**
 * Reduces x and y, paired by logical index, to one element. z is any float dtype, and extraParams have that
 * dtype.
 */
NdxStatus ndx_execReduce3Scalar(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo);

/**
 * Reduces x and y along the given axes: TAD against TAD if their lengths are equal, and otherwise each TAD of
 * the longer against all of the shorter.
 */
NdxStatus ndx_execReduce3(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength);

/**
 * The same as ndx_execReduce3. The TAD arguments are ignored, as in libnd4j.
 */
NdxStatus ndx_execReduce3TAD(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets);

/**
 * Reduces every TAD of x against every TAD of y. The pair (i, j) goes to logical index i * (TADs of y) + j of z.
 */
NdxStatus ndx_execReduce3All(int opNum, const void *x, const int64_t *xShapeInfo, const void *extraParams, const void *y, const int64_t *yShapeInfo, void *z, const int64_t *zShapeInfo, const int *dimension, int dimensionLength, const int64_t *xTadShapeInfo, const int64_t *xTadOffsets, const int64_t *yTadShapeInfo, const int64_t *yTadOffsets);

/**
 * Runs any reduction of one input. The axes come as an array of any integer dtype; two NULLs or no elements mean
 * all of x. Variance and deviation divide by n - 1.
 */
NdxStatus ndx_reduce(int family, int opNum, const void *x, const int64_t *xShapeInfo, const void *axes, const int64_t *axesShapeInfo, const void *extraParams, void *z, const int64_t *zShapeInfo);

/**
 * Writes the 2 * rank + 4 words of a shape info. Strides are in elements; NULL means c order.
 */
NdxStatus ndx_shapeInfoBuild(int dtype, int rank, const int64_t *extents, const int64_t *strides, int64_t *shapeInfo);

/**
 * Checks a shape info and unpacks it.
 */
NdxStatus ndx_shapeInfoRead(const int64_t *shapeInfo, struct NdxShape *shape);

/**
 * Counts the TADs of x along the given axes.
 */
NdxStatus ndx_tadCount(const int64_t *xShapeInfo, const int *dimension, int dimensionLength, int64_t *count);

/**
 * Writes the shape info that the TADs of x share, in at most 2 * rank + 4 words, and their element offsets, of
 * which ndx_tadCount gives the number.
 */
NdxStatus ndx_tadPack(const int64_t *xShapeInfo, const int *dimension, int dimensionLength, int64_t *tadShapeInfo, int64_t *tadOffsets);

/**
 * Writes the c-order shape info of a reduction of x, with the given dtype. If keepDims, the reduced axes stay as
 * 1.
 */
NdxStatus ndx_reduceShape(const int64_t *xShapeInfo, const int *dimension, int dimensionLength, bool keepDims, int dtype, int64_t *zShapeInfo);

/**
 * Writes the c-order shape info that x and y broadcast to, with the given dtype.
 */
NdxStatus ndx_broadcastShape(const int64_t *xShapeInfo, const int64_t *yShapeInfo, int dtype, int64_t *zShapeInfo);

/**
 * Sorts x in place, in logical order. NaN comes last in either direction.
 */
NdxStatus ndx_execSort(void *x, const int64_t *xShapeInfo, bool descending);

/**
 * Sorts each TAD of x in place. NaN comes last in either direction.
 */
NdxStatus ndx_execSortTad(void *x, const int64_t *xShapeInfo, const int *dimension, int dimensionLength, const int64_t *tadShapeInfo, const int64_t *tadOffsets, bool descending);

#ifdef __cplusplus
}  // extern "C"
#endif  // __cplusplus

#endif  /* NDEXEC_H */
