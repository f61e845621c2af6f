package ndexec.nd4j;

import java.util.Arrays;
import java.util.Optional;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.impl.transforms.any.Assign;
import org.nd4j.linalg.cpu.nativecpu.ops.NativeOpExecutioner;
import org.nd4j.linalg.factory.Nd4j;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** Compares ndexec's results with stock ND4J's. Its own copies are made by stock ND4J, and so are not counted. */
final class Verifier {
    private static final Logger LOG = LoggerFactory.getLogger(Verifier.class);

    private final NativeOpExecutioner stock = new NativeOpExecutioner();
    private final Statistics statistics;

    Verifier(Statistics statistics) {
        this.statistics = statistics;
    }

    /** Runs a job and gives copies of its results. The outputs, which may also be inputs, are put back as they were. */
    INDArray[] rehearse(Job job) {
        INDArray[] before = copies(job.outputs);
        INDArray[] results = copies(job.run());
        for (int i = 0; i < before.length; i++) {
            assign(before[i], job.outputs[i]);
        }
        return results;
    }

    /** Runs the op on stock ND4J, and compares. */
    void check(Op op, OpContext context, INDArray[] ours) {
        stock.exec(op, context);
        compare(op.opName(), ours, new INDArray[] {stock.getZ(op, context)});
    }

    /** Runs the op on stock ND4J, compares, and gives its outputs. */
    INDArray[] check(CustomOp op, OpContext context, INDArray[] ours) {
        INDArray[] outputs = context == null ? stock.exec(op) : stock.exec(op, context);
        compare(op.opName(), ours, outputs);
        return outputs;
    }

    private void compare(String op, INDArray[] ours, INDArray[] expected) {
        difference(ours, expected).ifPresent(difference -> {
            statistics.of(op).mismatched.increment();
            LOG.warn("{}: {}", op, difference);
        });
    }

    /** Describes the first difference beyond rounding. */
    Optional<String> difference(INDArray[] ours, INDArray[] expected) {
        if (ours.length != expected.length) {
            return Optional.of(ours.length + " outputs, but stock ND4J has " + expected.length);
        }
        return IntStream.range(0, ours.length)
                .mapToObj(i -> difference(ours[i], expected[i]))
                .flatMap(Optional::stream)
                .findFirst();
    }

    private Optional<String> difference(INDArray ours, INDArray expected) {
        if (!describe(ours).equals(describe(expected))) {
            return Optional.of(describe(ours) + ", but stock ND4J has " + describe(expected));
        }
        DataType wide = ours.isR() ? DataType.DOUBLE : DataType.INT64;
        DataBuffer a = copy(ours, wide).data();
        DataBuffer b = copy(expected, wide).data();
        double tolerance = tolerance(ours.dataType());
        return LongStream.range(0, ours.length())
                .filter(i
                        -> wide == DataType.DOUBLE ? !close(a.getDouble(i), b.getDouble(i), tolerance)
                                                   : a.getLong(i) != b.getLong(i))
                .mapToObj(i
                        -> "element " + i + " of " + describe(ours) + " is " + a.getDouble(i) + ", but stock ND4J has "
                                + b.getDouble(i))
                .findFirst();
    }

    private static String describe(INDArray array) {
        return array.dataType() + Arrays.toString(array.shape());
    }

    /** libnd4j rounds halves after every step of a formula, and has f32 constants in its f64 formulas. */
    private static double tolerance(DataType type) {
        return switch (type) {
            case BFLOAT16 -> 8e-2;
            case HALF -> 1e-2;
            case FLOAT -> 1e-4;
            default -> 1e-6;
        };
    }

    private static boolean close(double ours, double expected, double tolerance) {
        return Double.isFinite(expected) ? Math.abs(ours - expected) <= tolerance * Math.max(1, Math.abs(expected))
                                         : Double.compare(ours, expected) == 0;
    }

    private INDArray[] copies(INDArray[] arrays) {
        return Arrays.stream(arrays).map(array -> copy(array, array.dataType())).toArray(INDArray[] ::new);
    }

    private INDArray copy(INDArray array, DataType type) {
        return array.length() == 0 ? array : assign(array, Nd4j.createUninitializedDetached(type, 'c', array.shape()));
    }

    private INDArray assign(INDArray from, INDArray to) {
        return from.length() == 0 ? to : stock.exec(new Assign(from, to));
    }
}
