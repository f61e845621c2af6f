package ndexec;

import java.nio.ByteBuffer;

/** The JNI methods. A {@code long} is mostly a pointer, which nothing checks; an {@code int} result is a status. */
final class Native {
    static {
        Loader.load();
    }

    private Native() {}

    static void check(int status) {
        if (status != 0) {
            throw new NdexecException(status, lastError());
        }
    }

    static native long address(ByteBuffer buffer);

    static native String text(long address);

    static native String lastError();

    static native String version();

    static native String simdLevel();

    static native int threads();

    static native int setThreads(int threads);

    /** An entry of the op table as {@code family << 16 | number << 8 | extra parameters}, or -1 past its end. */
    static native int opInfo(int index);

    static native int buildShapeInfo(int dtype, int rank, long extents, long strides, long shapeInfo);

    static native int exec(int family, int op, int form, long x, long xShapeInfo, long y, long yShapeInfo, long z,
            long zShapeInfo, long extras, long axes, int axisCount, boolean corrected);

    static native int execFused(long steps, int stepCount, long xAndZ, long axes, int axisCount);

    static native int sort(long x, long xShapeInfo, long axes, int axisCount, boolean descending);

    static native int reduceShape(long xShapeInfo, long axes, int axisCount, int dtype, long zShapeInfo);

    static native int execRagged(
            int op, long inputs, int inputCount, long outputs, int outputCount, long args, int argCount);

    static native int partitionCounts(long ids, int partitions, long counts);

    static native int raggedShape(int op, long inputs, int inputCount, long args, long rows, long zShapeInfo);

    static native int graphCall(int call, long graph, long a, long b, long result);

    static native int graphAdd(long graph, long steps, int stepCount, long xAndZ, long axes, int axisCount, long node);

    static native int graphAddRagged(long graph, int op, long inputs, int inputCount, long outputs, int outputCount,
            long args, int argCount, long node);

    static native int graphCommit(long graph, Graph owner);

    static native void graphDestroy(long graph);
}
