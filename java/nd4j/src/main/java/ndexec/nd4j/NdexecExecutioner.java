package ndexec.nd4j;

import java.util.Locale;
import java.util.Objects;
import java.util.function.Function;
import java.util.function.LongSupplier;
import java.util.function.Supplier;
import ndexec.Ndexec;
import ndexec.NdexecException;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.LoggerFactory;

/**
 * Runs ND4J's ops on ndexec, and hands the rest to the stock executioner that it extends. Choose it with
 * {@code -Dopexec=ndexec.nd4j.NdexecExecutioner}.
 *
 * <p>An op that is wrong in any way is declined too, so that programs see ND4J's own exceptions.
 */
public class NdexecExecutioner extends NativeOpExecutioner {
    /** What to do with an op that ndexec can run. The property {@code ndexec.mode} sets the first mode. */
    public enum Mode {
        /** Run it on ndexec. */
        ON,
        /** Run it on both, log and count any difference, and go on with stock ND4J's result. */
        VERIFY,
        /** Leave it to stock ND4J. */
        OFF
    }

    private final Statistics statistics = new Statistics();
    private final Verifier verifier = new Verifier(statistics);
    private volatile Mode mode = Mode.valueOf(System.getProperty("ndexec.mode", "on").toUpperCase(Locale.ROOT));

    /** For ND4J, which calls it before any array can be made. */
    public NdexecExecutioner() {
        LoggerFactory.getLogger(NdexecExecutioner.class)
                .info("ndexec {}: {}, {} threads", Ndexec.version(), Ndexec.simdLevel(), Ndexec.threads());
        if (Boolean.getBoolean("ndexec.report")) {
            Runtime.getRuntime().addShutdownHook(new Thread(statistics::print));
        }
    }

    /** The executioner that ND4J uses. Throws if that is not ours. */
    public static NdexecExecutioner get() {
        if (!(Nd4j.getExecutioner() instanceof NdexecExecutioner)) {
            throw new IllegalStateException("start the JVM with -Dopexec=" + NdexecExecutioner.class.getName());
        }
        return (NdexecExecutioner) Nd4j.getExecutioner();
    }

    /** The counts of ops taken and declined. */
    public Statistics statistics() {
        return statistics;
    }

    /** Sets the mode, for all threads. */
    public void setMode(Mode mode) {
        this.mode = Objects.requireNonNull(mode);
    }

    /** Transforms have no overload of their own. The superclass sends every other kind to the methods below. */
    @Override
    public INDArray exec(Op op, OpContext context) {
        boolean transform = op instanceof TransformOp && !(op instanceof ScalarOp);
        return transform && take(op, context, LegacyOps::transform) ? op.z() : super.exec(op, context);
    }

    @Override
    public INDArray exec(ScalarOp op, OpContext context) {
        return take(op, context, LegacyOps::scalar) ? getZ(op, context) : super.exec(op, context);
    }

    @Override
    public INDArray exec(BroadcastOp op, OpContext context) {
        return take(op, context, LegacyOps::broadcast) ? getZ(op, context) : super.exec(op, context);
    }

    @Override
    public INDArray exec(ReduceOp op, OpContext context) {
        return take(op, context, LegacyOps::reduction) ? getZ(op, context) : super.exec(op, context);
    }

    @Override
    public INDArray exec(IndexAccumulation op, OpContext context) {
        return take(op, context, LegacyOps::indexReduction) ? getZ(op, context) : super.exec(op, context);
    }

    /** Comes before the superclass builds a native context. That calls the next method, which counts the decline. */
    @Override
    public INDArray[] exec(CustomOp op) {
        INDArray[] outputs = take(op, null);
        return outputs != null ? outputs : super.exec(op);
    }

    @Override
    public INDArray[] exec(CustomOp op, OpContext context) {
        INDArray[] outputs = take(op, Objects.requireNonNull(context));
        if (outputs != null) {
            return outputs;
        }
        statistics.of(op.opName()).declined.increment();
        return super.exec(op, context);
    }

    /** Returns whether the op has been run. */
    private boolean take(Op op, OpContext context, Function<LegacyOps, Job> planner) {
        Mode now = mode;
        INDArray z = getZ(op, context);
        Result result = attempt(now,
                ()
                        -> planner.apply(new LegacyOps(op, context, getX(op, context), getY(op, context), z)),
                () -> profilingConfigurableHookIn(op));
        if (result == null) {
            statistics.of(op.opName()).declined.increment();
            return false;
        }
        statistics.of(op.opName()).taken.increment();
        if (now == Mode.VERIFY) {
            verifier.check(op, context, result.outputs);
            return true;
        }
        if (result.outputs[0] != z) {
            setZ(result.outputs[0], op, context);
        }
        // As in stock ND4J, whose NaN check is itself a reduction.
        if (!(op instanceof ReduceOp || op instanceof BroadcastOp)) {
            profilingConfigurableHookOut(op, context, result.start);
        }
        return true;
    }

    /** Returns the outputs if the op has been run, and otherwise null. */
    private INDArray[] take(CustomOp op, OpContext context) {
        Mode now = mode;
        Result result = attempt(now, () -> CustomOps.plan(op, context), () -> profilingConfigurableHookIn(op, context));
        if (result == null) {
            return null;
        }
        statistics.of(op.opName()).taken.increment();
        if (now == Mode.VERIFY) {
            return verifier.check(op, context, result.outputs);
        }
        if (context == null && op.numOutputArguments() == 0) {
            op.addOutputArgument(result.outputs);
        }
        profilingConfigurableHookOut(op, context, result.start);
        return result.outputs;
    }

    /** The start is when the op began, for ND4J's profiler. */
    private record Result(INDArray[] outputs, long start) {}

    /** Null means that the op is declined, and that nothing has changed. The hook holds ND4J's workspace checks. */
    private Result attempt(Mode now, Supplier<Job> planner, LongSupplier hookIn) {
        try {
            Job job = now == Mode.OFF ? null : planner.get();
            if (job == null) {
                return null;
            }
            long start = hookIn.getAsLong();
            return new Result(now == Mode.VERIFY ? verifier.rehearse(job) : job.run(), start);
        } catch (NdexecException | IllegalArgumentException | IllegalStateException | ND4JIllegalStateException fault) {
            return null;
        }
    }
}
