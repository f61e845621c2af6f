package ndexec;

/** An element-wise op of two inputs: the scalar, pairwise and broadcast families. */
public interface Binary {
    /** The entry of the op table. */
    Kernel kernel();

    /** The same op with its extra parameters. */
    default Binary with(Number... extras) {
        Kernel kernel = kernel().with(extras);
        return () -> kernel;
    }

    /**
     * Sets z = op(x, y) and returns z. A scalar op takes a y of one element, a pairwise op pairs by logical index, and
     * a broadcast op aligns shapes as NumPy does.
     */
    default NdArray apply(NdArray x, NdArray y, NdArray z) {
        return kernel().run(Kernel.Form.PLAIN, x, y, z, Kernel.NO_AXES);
    }

    /** Sets z = op(x, y) and returns z. The number is first cast to the dtype of x. */
    default NdArray apply(NdArray x, Number y, NdArray z) {
        return kernel().run(x, y, z);
    }

    /**
     * Applies the op to each sub-array of x along the axes, and returns z. For a broadcast op y has the length of a
     * sub-array, and for a scalar op it has one element for each.
     */
    default NdArray along(NdArray x, NdArray y, NdArray z, int... axes) {
        return kernel().run(Kernel.Form.ALONG, x, y, z, axes);
    }

    /** Applies a broadcast op to x and each sub-array of y along the axes, and returns z. */
    default NdArray inverseAlong(NdArray x, NdArray y, NdArray z, int... axes) {
        return kernel().run(Kernel.Form.INVERSE, x, y, z, axes);
    }
}
