package ndexec;

import java.lang.ref.Reference;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import ndexec.ops.TransformAny;

/**
 * Ops that run in one pass over memory, each on the result of the one before. At most one is a reduction. A chain never
 * changes, and reads its arrays each time it is run.
 *
 * <pre>{@code
 * NdArray sums = Chain.of(x).map(Pairwise.SUBTRACT, y).map(TransformStrict.EXP).reduce(ReduceSame.SUM, 1).eval();
 * }</pre>
 */
public final class Chain {
    /** One op with its second operand, which is an array, a number or absent. A null dtype is the default. */
    record Step(Kernel kernel, NdArray y, Number scalar, boolean reversed, DType dtype) {
        DType result(DType input) {
            return dtype != null ? dtype : kernel.family().result(input);
        }
    }

    private final NdArray x;
    private final List<Step> steps;
    /** Null until there is a reduction. */
    private final int[] axes;

    private Chain(NdArray x, List<Step> steps, int[] axes) {
        this.x = x;
        this.steps = steps;
        this.axes = axes;
    }

    /** A chain whose value so far is x. */
    public static Chain of(NdArray x) {
        return new Chain(Objects.requireNonNull(x), List.of(), null);
    }

    /** Then op(value). */
    public Chain map(Unary op) {
        return then(new Step(op.kernel(), null, null, false, null), axes);
    }

    /** Then op(value, y), where y broadcasts to the value as in NumPy. */
    public Chain map(Binary op, NdArray y) {
        return then(new Step(op.kernel(), y, null, false, null), axes);
    }

    /** Then op(value, y), where y is cast to the dtype of the value. */
    public Chain map(Binary op, Number y) {
        return then(new Step(op.kernel(), null, Kernel.plain(y), false, null), axes);
    }

    /** Then op(y, value). */
    public Chain mapReversed(Binary op, NdArray y) {
        return then(new Step(op.kernel(), y, null, true, null), axes);
    }

    /** Then op(y, value). */
    public Chain mapReversed(Binary op, Number y) {
        return then(new Step(op.kernel(), null, Kernel.plain(y), true, null), axes);
    }

    /** Then a reduction along the axes, or of everything for none. Later operands broadcast against the kept axes. */
    public Chain reduce(Reduction op, int... axes) {
        return then(new Step(op.kernel(), null, null, false, null), axes.clone());
    }

    /** Then a reduction of the value and y along the axes, or of everything for none. */
    public Chain reduce(PairReduction op, NdArray y, int... axes) {
        return then(new Step(op.kernel(), y, null, false, null), axes.clone());
    }

    /** Gives the last step's result this dtype. */
    public Chain as(DType dtype) {
        if (steps.isEmpty() || steps.getLast().dtype != null) {
            return map(TransformAny.ASSIGN).as(dtype);
        }
        Step last = steps.getLast();
        return new Chain(x, steps.subList(0, steps.size() - 1), axes)
                .then(new Step(last.kernel, last.y, last.scalar, last.reversed, Objects.requireNonNull(dtype)), axes);
    }

    private Chain then(Step step, int[] reduced) {
        List<Step> longer = new ArrayList<>(steps.size() + 1);
        longer.addAll(steps);
        longer.add(step);
        return new Chain(x, longer, reduced);
    }

    /** The dtype and extents of the result. */
    public NdShape resultShape() {
        DType dtype = x.dtype();
        for (Step step : steps) {
            dtype = step.result(dtype);
        }
        if (axes == null) {
            return new NdShape(dtype, x.shape());
        }
        Frame frame = Frame.open();
        long list = frame.ints(axes);
        long result = frame.shapeInfoResult();
        int status = Native.reduceShape(x.shapeInfoAddress, list, axes.length, dtype.number, result);
        Reference.reachabilityFence(this);
        Native.check(status);
        return new NdShape(dtype, frame.readExtents(result));
    }

    /** Runs the chain into a new array. */
    public NdArray eval() {
        return into(resultShape().allocate());
    }

    /** Runs the chain into z, and returns z. */
    public NdArray into(NdArray z) {
        call(Frame.open(), z, Native::execFused);
        return z;
    }

    /** What receives a chain in its native form, and gives a status. */
    interface Receiver {
        int take(long steps, int stepCount, long xAndZ, long axes, int axisCount);
    }

    void call(Frame frame, NdArray z, Receiver receiver) {
        int[] reduced = axes == null ? Kernel.NO_AXES : axes;
        int status = receiver.take(frame.steps(steps, x.dtype(), z.dtype()), steps.size(), frame.arrays(1, x, z),
                frame.ints(reduced), reduced.length);
        Reference.reachabilityFence(this);
        Reference.reachabilityFence(z);
        Native.check(status);
    }

    /** The arrays that it reads, with a null for each step that has none. */
    List<NdArray> inputs() {
        List<NdArray> inputs = new ArrayList<>(List.of(x));
        steps.forEach(step -> inputs.add(step.y));
        return inputs;
    }
}
