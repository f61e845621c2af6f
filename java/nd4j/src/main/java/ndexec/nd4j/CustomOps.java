package ndexec.nd4j;

import java.util.Arrays;
import java.util.HashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.function.Function;
import ndexec.Binary;
import ndexec.Reducer;
import ndexec.Reduction;
import ndexec.ops.Broadcast;
import ndexec.ops.BroadcastBool;
import ndexec.ops.IndexReduce;
import ndexec.ops.TransformStrict;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.shape.Shape;

/** The custom ops that ndexec has kernels for, by name. A planner gives null to decline. */
final class CustomOps {
    static final Map<String, Function<CustomCall, Job>> PLANNERS = new HashMap<>();

    static {
        arithmetic("add", Broadcast.ADD);
        arithmetic("subtract", Broadcast.SUBTRACT);
        arithmetic("multiply", Broadcast.MULTIPLY);
        arithmetic("divide", Broadcast.DIVIDE);
        arithmetic("realdiv", Broadcast.DIVIDE);
        arithmetic("reversesubtract", Broadcast.REVERSE_SUBTRACT);
        arithmetic("reversedivide", Broadcast.REVERSE_DIVIDE);
        arithmetic("squaredsubtract", Broadcast.SQUARED_SUBTRACT);
        arithmetic("maximum", Broadcast.MAX_PAIRWISE);
        arithmetic("minimum", Broadcast.MIN_PAIRWISE);
        arithmetic("floordiv", Broadcast.FLOOR_DIV);
        arithmetic("floormod", Broadcast.FLOOR_MOD);
        arithmetic("mod", Broadcast.MOD);
        arithmetic("Pow", Broadcast.POW);
        comparison("equals", BroadcastBool.EQUAL_TO);
        comparison("not_equals", BroadcastBool.NOT_EQUAL_TO);
        comparison("greater", BroadcastBool.GREATER_THAN);
        comparison("greater_equal", BroadcastBool.GREATER_THAN_OR_EQUAL);
        comparison("less", BroadcastBool.LESS_THAN);
        comparison("less_equal", BroadcastBool.LESS_THAN_OR_EQUAL);
        PLANNERS.put("argmax", call -> index(call, IndexReduce.INDEX_MAX));
        PLANNERS.put("argmin", call -> index(call, IndexReduce.INDEX_MIN));

        PLANNERS.put("dynamic_partition", RaggedOps::partition);
        PLANNERS.put("dynamic_stitch", RaggedOps::stitch);
        PLANNERS.put("pad", RaggedOps::pad);
        for (Reducer reducer : List.of(Reducer.SUM, Reducer.MEAN, Reducer.MAX, Reducer.MIN, Reducer.PROD)) {
            String name = "segment_" + reducer.name().toLowerCase(Locale.ROOT);
            PLANNERS.put(name, call -> RaggedOps.sortedSegment(call, reducer));
            PLANNERS.put("unsorted_" + name, call -> RaggedOps.unsortedSegment(call, reducer));
        }

        PLANNERS.put("softmax", TrainingOps::softmax);
        PLANNERS.put("relu_bp", TrainingOps::reluGradient);
        PLANNERS.put("tanh_bp", call -> TrainingOps.gradient(call, TransformStrict.TANH_DERIVATIVE));
        PLANNERS.put("sigmoid_bp", call -> TrainingOps.gradient(call, TransformStrict.SIGMOID_DERIVATIVE));
        PLANNERS.put("sgd_updater", TrainingOps::sgd);
        PLANNERS.put("adam_updater", TrainingOps::adam);
    }

    private CustomOps() {}

    static Job plan(CustomOp op, OpContext context) {
        Function<CustomCall, Job> planner = PLANNERS.get(op.opName());
        if (planner == null) {
            return null;
        }
        CustomCall call = new CustomCall(op, context);
        return call.usable() ? planner.apply(call) : null;
    }

    private static void arithmetic(String name, Binary op) {
        PLANNERS.put(name, call -> call.input(0).isB() ? null : binary(call, op, call.input(0).dataType()));
    }

    private static void comparison(String name, Binary op) {
        PLANNERS.put(name, call -> binary(call, op, DataType.BOOL));
    }

    private static Job binary(CustomCall call, Binary op, DataType type) {
        if (!call.has(2, 1) || call.input(0).dataType() != call.input(1).dataType()) {
            return null;
        }
        INDArray x = call.input(0);
        INDArray y = call.input(1);
        long[] shape =
                Arrays.equals(x.shape(), y.shape()) ? x.shape() : Shape.broadcastOutputShape(x.shape(), y.shape());
        INDArray z = call.output(0, type, shape, (x.rank() >= y.rank() ? x : y).ordering());
        return new Job(() -> op.apply(Views.of(x), Views.of(y), Views.of(z)), z);
    }

    private static Job index(CustomCall call, Reduction op) {
        if (!call.has(1, 1) || call.input(0).isB()) {
            return null;
        }
        INDArray x = call.input(0);
        int[] axes =
                Shape.normalizeAxis(x.rank(), Arrays.stream(call.integers()).mapToInt(axis -> (int) axis).toArray());
        long[] shape = Shape.reductionShape(x, axes, true, call.firstFlag());
        INDArray z = call.output(0, call.firstDataType(DataType.INT64), shape, 'c');
        return new Job(() -> op.apply(Views.of(x), Views.of(z), axes), z);
    }
}
