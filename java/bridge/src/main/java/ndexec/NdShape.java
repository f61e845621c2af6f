package ndexec;

import java.util.Arrays;

/** The dtype and extents of a result, for callers that allocate it themselves. */
public final class NdShape {
    private final DType dtype;
    private final long[] extents;

    NdShape(DType dtype, long... extents) {
        this.dtype = dtype;
        this.extents = extents;
    }

    /** The element type. */
    public DType dtype() {
        return dtype;
    }

    /** The size of each axis. */
    public long[] extents() {
        return extents.clone();
    }

    /** A new array of this shape, full of zeros. */
    public NdArray allocate() {
        return NdArray.allocate(dtype, extents);
    }

    @Override
    public String toString() {
        return dtype + Arrays.toString(extents);
    }
}
