package ndexec;

/** An element-wise op of one input: the transform families. */
public interface Unary {
    /** The entry of the op table. */
    Kernel kernel();

    /** The same op with its extra parameters. */
    default Unary with(Number... extras) {
        Kernel kernel = kernel().with(extras);
        return () -> kernel;
    }

    /** Sets z = op(x) and returns z. */
    default NdArray apply(NdArray x, NdArray z) {
        return kernel().run(Kernel.Form.PLAIN, x, null, z, Kernel.NO_AXES);
    }
}
