package ndexec;

/** A reduction of one input. */
public interface Reduction {
    /** The entry of the op table. */
    Kernel kernel();

    /** The same op with its extra parameters. */
    default Reduction with(Number... extras) {
        Kernel kernel = kernel().with(extras);
        return () -> kernel;
    }

    /** The same op; if it is a variance or deviation, it divides by n and not by n - 1. */
    default Reduction uncorrected() {
        Kernel kernel = kernel().uncorrected();
        return () -> kernel;
    }

    /** Reduces x along the axes, or all of it for none. Returns z, which has any shape of the right length. */
    default NdArray apply(NdArray x, NdArray z, int... axes) {
        return kernel().run(Kernel.Form.PLAIN, x, null, z, axes);
    }
}
