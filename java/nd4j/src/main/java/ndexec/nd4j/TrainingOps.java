package ndexec.nd4j;

import java.util.Arrays;
import java.util.function.UnaryOperator;
import ndexec.Binary;
import ndexec.Chain;
import ndexec.NdArray;
import ndexec.Unary;
import ndexec.ops.Broadcast;
import ndexec.ops.Pairwise;
import ndexec.ops.ReduceSame;
import ndexec.ops.Scalar;
import ndexec.ops.TransformFloat;
import ndexec.ops.TransformSame;
import ndexec.ops.TransformStrict;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.indexing.conditions.Conditions;

/** Plans the custom ops of a DL4J training step that are short chains of kernels. Each method gives null to decline. */
final class TrainingOps {
    /** Gives y where x is over 0, and x elsewhere. */
    private static final Binary REPLACE_POSITIVE =
            Pairwise.COMPARE_AND_REPLACE.with(0, 0, 0, Conditions.ConditionMode.GREATER_THAN.index);

    private TrainingOps() {}

    /** Whether it has so many inputs and outputs, and the inputs are floats of one dtype and shape. */
    private static boolean uniform(CustomCall call, int inputs, int outputs) {
        INDArray first = call.input(0);
        for (INDArray input : call.inputs) {
            if (input.dataType() != first.dataType() || !Arrays.equals(input.shape(), first.shape())) {
                return false;
            }
        }
        return first.isR() && call.has(inputs, outputs);
    }

    private static Job chain(CustomCall call, UnaryOperator<Chain> steps) {
        INDArray z = call.outputLike(0, call.input(0));
        return new Job(() -> steps.apply(Chain.of(Views.of(call.input(0)))).into(Views.of(z)), z);
    }

    /** The gradient of an activation's input, from that input and the gradient of its output. */
    static Job gradient(CustomCall call, Unary derivative) {
        return !uniform(call, 2, 1)
                ? null
                : chain(call, x -> x.map(derivative).map(Pairwise.MULTIPLY, Views.of(call.input(1))));
    }

    static Job reluGradient(CustomCall call) {
        double[] cutoff = call.reals();
        if (!uniform(call, 2, 1) || (cutoff.length > 0 && cutoff[0] != 0)) {
            return null;
        }
        return chain(call, x -> x.map(Scalar.RELU_DERIVATIVE, 0).map(REPLACE_POSITIVE, Views.of(call.input(1))));
    }

    static Job softmax(CustomCall call) {
        INDArray input = call.input(0);
        long[] args = call.integers();
        if (!uniform(call, 1, 1) || input.rank() == 0) {
            return null;
        }
        int[] axis = Shape.normalizeAxis(input.rank(), args.length > 0 ? (int) args[0] : -1);
        INDArray output = call.outputLike(0, input);
        return new Job(() -> {
            NdArray x = Views.of(input);
            NdArray z = Views.of(output);
            NdArray each = NdArray.allocate(x.dtype(), Shape.reductionShape(input, axis, true, true));
            Chain.of(x).map(Pairwise.SUBTRACT, ReduceSame.MAX.apply(x, each, axis)).map(TransformStrict.EXP).into(z);
            Broadcast.DIVIDE.apply(z, ReduceSame.SUM.apply(z, each, axis), z);
        }, output);
    }

    static Job sgd(CustomCall call) {
        double[] rate = call.reals();
        return !uniform(call, 1, 1) || rate.length != 1 ? null : chain(call, x -> x.map(Scalar.MULTIPLY, rate[0]));
    }

    /** In place only, as DL4J calls it. Halves are declined, as their steps would be rounded at other places. */
    static Job adam(CustomCall call) {
        double[] args = call.reals();
        long[] iteration = call.integers();
        DataType type = call.input(0).dataType();
        if (!uniform(call, 3, 3) || args.length != 4 || type.width() < 4 || !call.inPlace()) {
            return null;
        }
        // libnd4j holds these in the arrays' dtype, which shows in 1 - beta.
        double[] held = Arrays.stream(args).map(arg -> type == DataType.FLOAT ? (float) arg : arg).toArray();
        double beta1 = held[1];
        double beta2 = held[2];
        double epsilon = held[3];
        long steps = 1 + (iteration.length > 0 ? iteration[0] : 0);
        double corrected = held[0] * Math.sqrt(1 - Math.pow(beta2, steps)) / (1 - Math.pow(beta1, steps));
        double rate = Double.isFinite(corrected) && corrected != 0 ? corrected : epsilon;
        return new Job(() -> {
            NdArray gradient = Views.of(call.input(0));
            NdArray squares = Views.of(call.input(1));
            NdArray mean = Views.of(call.input(2));
            Chain.of(gradient).map(Scalar.MULTIPLY, 1 - beta1).mapReversed(Pairwise.AXPY.with(beta1), mean).into(mean);
            Chain.of(gradient)
                    .map(TransformSame.SQUARE)
                    .map(Scalar.MULTIPLY, 1 - beta2)
                    .mapReversed(Pairwise.AXPY.with(beta2), squares)
                    .into(squares);
            Chain.of(squares)
                    .map(TransformFloat.SQRT)
                    .map(Scalar.ADD, epsilon)
                    .mapReversed(Pairwise.DIVIDE, mean)
                    .map(Scalar.MULTIPLY, rate)
                    .into(gradient);
        }, call.inputs.toArray(new INDArray[0]));
    }
}
