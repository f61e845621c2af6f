package ndexec;

/** A reduction of two inputs, such as a distance: the reduce3 family. */
public interface PairReduction {
    /** The entry of the op table. */
    Kernel kernel();

    /** The same op with its extra parameters. */
    default PairReduction with(Number... extras) {
        Kernel kernel = kernel().with(extras);
        return () -> kernel;
    }

    /** Reduces x and y along the axes, or all of them for none, and returns z. y may be as short as one sub-array. */
    default NdArray apply(NdArray x, NdArray y, NdArray z, int... axes) {
        return kernel().run(Kernel.Form.PLAIN, x, y, z, axes);
    }

    /** Reduces sub-array i of x against sub-array j of y into z[i, j], and returns z. */
    default NdArray allPairs(NdArray x, NdArray y, NdArray z, int... axes) {
        return kernel().run(Kernel.Form.ALL_PAIRS, x, y, z, axes);
    }
}
