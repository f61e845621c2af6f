package ndexec;

import java.lang.ref.Reference;
import java.util.Optional;

/**
 * An entry of the op table, with its extra parameters. The enums of {@code ndexec.ops} are typed handles on kernels;
 * use this class directly when an op is known only at run time.
 */
public final class Kernel {
    /** How a call pairs its operands. */
    public enum Form {
        /** The family's usual call. */
        PLAIN,
        /** Along axes, for the scalar and broadcast families: see {@link Binary#along}. */
        ALONG,
        /** As {@link #ALONG} for the broadcast families, with y as the large operand. */
        INVERSE,
        /** For reduce3: every sub-array of x against every sub-array of y. */
        ALL_PAIRS;

        boolean fits(Family family) {
            return this == PLAIN || (this == ALL_PAIRS ? family == Family.REDUCE3 : family.isBroadcast())
                    || (this == ALONG && family.isScalar());
        }
    }

    static final int[] NO_AXES = {};
    private static final Kernel[][] TABLE = new Kernel[Family.values().length][256];

    static {
        for (int index = 0, info; (info = Native.opInfo(index)) >= 0; index++) {
            int number = info >> 8 & 0xff;
            TABLE[info >> 16][number] =
                    new Kernel(Family.values()[info >> 16], number, info & 0xff, new Number[0], true);
        }
    }

    final Number[] extras;
    final boolean corrected;
    private final Family family;
    private final int number;
    private final int extraCount;

    private Kernel(Family family, int number, int extraCount, Number[] extras, boolean corrected) {
        this.family = family;
        this.number = number;
        this.extraCount = extraCount;
        this.extras = extras;
        this.corrected = corrected;
    }

    /** The op that has libnd4j's number in a family, if there is one. */
    public static Optional<Kernel> find(Family family, int number) {
        Kernel[] ops = TABLE[family.ordinal()];
        return Optional.ofNullable(number >= 0 && number < ops.length ? ops[number] : null);
    }

    /** The family that it belongs to. */
    public Family family() {
        return family;
    }

    /** Its number in that family. */
    public int number() {
        return number;
    }

    /** How many extra parameters it takes. */
    public int extraCount() {
        return extraCount;
    }

    /** The same op with its extra parameters. A call casts them to the dtype that the op reads them in. */
    public Kernel with(Number... extras) {
        if (extras.length != extraCount) {
            throw new IllegalArgumentException(
                    this + " takes " + extraCount + " extra parameters, not " + extras.length);
        }
        Number[] values = new Number[extraCount];
        for (int i = 0; i < extraCount; i++) {
            values[i] = plain(extras[i]);
        }
        return new Kernel(family, number, extraCount, values, corrected);
    }

    /** The same op; if it is a variance or deviation, it divides by n and not by n - 1. */
    public Kernel uncorrected() {
        return new Kernel(family, number, extraCount, extras, false);
    }

    /** Runs the op and returns z. y is null for an op of one input, and no axes mean the whole array. */
    public NdArray run(Form form, NdArray x, NdArray y, NdArray z, int... axes) {
        if (!form.fits(family)) {
            throw new IllegalArgumentException(this + " has no form " + form);
        }
        Frame frame = axes.length > 0 || extras.length > 0 ? Frame.open() : null;
        int status = y == null ? exec(frame, form, x, 0, 0, z, axes)
                               : exec(frame, form, x, y.forReading(), y.shapeInfoAddress, z, axes);
        Reference.reachabilityFence(y);
        Native.check(status);
        return z;
    }

    NdArray run(NdArray x, Number y, NdArray z) {
        Number value = plain(y);
        Frame frame = Frame.open();
        long scalar = frame.constants(x.dtype(), value);
        Native.check(exec(frame, Form.PLAIN, x, scalar, x.dtype().scalarShapeInfo(), z, NO_AXES));
        return z;
    }

    private int exec(Frame frame, Form form, NdArray x, long y, long yShapeInfo, NdArray z, int[] axes) {
        long constants = extras.length == 0 ? 0 : frame.constants((family.isReal() ? z : x).dtype(), extras);
        int status = Native.exec(family.ordinal(), number, form.ordinal(), x.forReading(), x.shapeInfoAddress, y,
                yShapeInfo, z.forWriting(), z.shapeInfoAddress, constants, axes.length == 0 ? 0 : frame.ints(axes),
                axes.length, corrected);
        Reference.reachabilityFence(x);
        Reference.reachabilityFence(z);
        return status;
    }

    /** A number of the JDK's own, so that no code of the caller's runs while a frame is being filled. */
    static Number plain(Number value) {
        if (value instanceof Double || value instanceof Float || value instanceof Integer || value instanceof Long) {
            return value;
        }
        double real = value.doubleValue();
        long whole = value.longValue();
        return real == whole ? (Number) whole : (Number) real;
    }

    @Override
    public String toString() {
        return family + " op " + number;
    }
}
