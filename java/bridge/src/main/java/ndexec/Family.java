package ndexec;

/** libnd4j's op families, in the order of their numbers. Each has an enum of its ops in {@code ndexec.ops}. */
public enum Family {
    TRANSFORM_SAME,
    TRANSFORM_STRICT,
    TRANSFORM_FLOAT,
    TRANSFORM_BOOL,
    TRANSFORM_ANY,
    SCALAR,
    SCALAR_BOOL,
    SCALAR_INT,
    PAIRWISE,
    PAIRWISE_BOOL,
    PAIRWISE_INT,
    REDUCE_SAME,
    REDUCE_FLOAT,
    REDUCE_BOOL,
    REDUCE_LONG,
    INDEX_REDUCE,
    SUMMARY_STATS,
    REDUCE3,
    BROADCAST,
    BROADCAST_BOOL,
    BROADCAST_INT;

    /** The dtype of the result when nobody asks for another. */
    public DType result(DType x) {
        if (name().endsWith("_BOOL")) {
            return DType.BOOL;
        }
        if (this == REDUCE_LONG || this == INDEX_REDUCE) {
            return DType.I64;
        }
        return isReal() && !x.isFloat() ? DType.F32 : x;
    }

    /** Whether results are floats, whatever x is. Extra parameters then have the result's dtype, not that of x. */
    boolean isReal() {
        return this == TRANSFORM_FLOAT || this == REDUCE_FLOAT || this == SUMMARY_STATS || this == REDUCE3;
    }

    boolean isScalar() {
        return this == SCALAR || this == SCALAR_BOOL || this == SCALAR_INT;
    }

    boolean isBroadcast() {
        return this == BROADCAST || this == BROADCAST_BOOL || this == BROADCAST_INT;
    }
}
