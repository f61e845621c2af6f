package ndexec.bench;

import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Locale;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Function;
import java.util.function.Supplier;
import ndexec.DType;
import ndexec.NdArray;
import ndexec.nd4j.Networks;
import ndexec.ops.Pairwise;
import ndexec.ops.ReduceSame;
import ndexec.ops.Scalar;
import ndexec.ops.ScalarBool;
import ndexec.ops.TransformAny;
import ndexec.ops.TransformStrict;
import org.deeplearning4j.nn.multilayer.MultiLayerNetwork;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.impl.reduce.same.Sum;
import org.nd4j.linalg.api.ops.impl.scalar.ScalarMultiplication;
import org.nd4j.linalg.api.ops.impl.scalar.comparison.ScalarGreaterThan;
import org.nd4j.linalg.api.ops.impl.transforms.any.Assign;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.arithmetic.AddOp;
import org.nd4j.linalg.api.ops.impl.transforms.strict.Exp;
import org.nd4j.linalg.dataset.DataSet;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Every benchmark row by its name, "group/call/size". A row makes its arrays and gives the call to time. */
final class Rows {
    static final Map<String, Supplier<Supplier<?>>> ALL = new LinkedHashMap<>();
    /** Whether this JVM is the one that runs on ndexec. */
    static final boolean OURS = System.getProperty("opexec") != null;

    private static final Map<String, Operands> OPERANDS = new HashMap<>();

    static {
        bridge();
        everyday("64", 8, 8);
        everyday("16KB", 64, 64);
        everyday("1MB", 512, 512);
        everyday("100MB", 5120, 5120);
        for (Networks kind : Networks.values()) {
            ALL.put("train/" + kind.name().toLowerCase(Locale.ROOT) + "/step", () -> step(kind));
        }
    }

    private Rows() {}

    /** The f32 operands that the rows of one size share. Only z is written. */
    private static final class Operands {
        final INDArray x;
        final INDArray y;
        final INDArray z;
        final INDArray row;

        Operands(long rows, long columns) {
            x = Nd4j.rand(DataType.FLOAT, rows, columns);
            y = Nd4j.rand(DataType.FLOAT, rows, columns);
            z = Nd4j.create(DataType.FLOAT, rows, columns);
            row = Nd4j.rand(DataType.FLOAT, columns);
        }
    }

    private static void everyday(String size, long rows, long columns) {
        Map<String, Function<Operands, Object>> calls = new LinkedHashMap<>();
        calls.put("add", o -> released(o.x.add(o.y)));
        calls.put("addi", o -> o.z.addi(o.y));
        calls.put("mul-number", o -> released(o.x.mul(2)));
        calls.put("addi-number", o -> o.z.addi(1));
        calls.put("addiRowVector", o -> o.z.addiRowVector(o.row));
        calls.put("gt-number", o -> released(o.x.gt(0.5)));
        calls.put("exp", o -> released(Transforms.exp(o.x)));
        calls.put("tanh", o -> released(Transforms.tanh(o.x)));
        calls.put("relu", o -> released(Transforms.relu(o.x)));
        calls.put("softmax", o -> released(Transforms.softmax(o.x)));
        calls.put("dup", o -> released(o.x.dup()));
        calls.put("assign-transposed", o -> o.z.assign(o.x.transpose()));
        calls.put("castTo-f64", o -> released(o.x.castTo(DataType.DOUBLE)));
        calls.put("sum", o -> o.x.sumNumber());
        calls.put("sum-0", o -> o.x.sum(0));
        calls.put("mean-1", o -> o.x.mean(1));
        calls.put("max", o -> o.x.maxNumber());
        calls.put("std", o -> o.x.stdNumber());
        calls.put("argMax-1", o -> o.x.argMax(1));
        calls.put("distance2", o -> o.x.distance2(o.y));
        calls.forEach((name, call) -> ALL.put("everyday/" + name + "/" + size, () -> {
            Operands operands = OPERANDS.computeIfAbsent(size, unused -> new Operands(rows, columns));
            return () -> call.apply(operands);
        }));
    }

    /** Frees a large result at once on both sides, as the garbage collector does not see native memory. */
    private static Object released(INDArray result) {
        if (result.length() > 1 << 16) {
            result.close();
        }
        return result;
    }

    /** Both sides write into an array that exists, and stock ND4J's op object is made only once. */
    private static void bridge() {
        bridge("add", DType.F32, 64, (x, z) -> () -> Pairwise.ADD.apply(x, x, z), (x, z) -> custom(new AddOp(x, x, z)));
        bridge("multiply-number", DType.F32, 64,
                (x, z)
                        -> ()
                                -> Scalar.MULTIPLY.apply(x, 2f, z),
                (x, z) -> legacy(new ScalarMultiplication(x, null, z, 2f)));
        bridge("greater-number", DType.BOOL, 64,
                (x, z)
                        -> ()
                                -> ScalarBool.GREATER_THAN.apply(x, 0.5f, z),
                (x, z) -> legacy(new ScalarGreaterThan(x, z, 0.5f)));
        bridge("exp", DType.F32, 64, (x, z) -> () -> TransformStrict.EXP.apply(x, z), (x, z) -> legacy(new Exp(x, z)));
        bridge("cast", DType.F64, 64,
                (x, z) -> () -> TransformAny.ASSIGN.apply(x, z), (x, z) -> legacy(new Assign(x, z)));
        bridge("sum", DType.F32, 1, (x, z) -> () -> ReduceSame.SUM.apply(x, z), (x, z) -> legacy(new Sum(x, z)));
        bridge("sum-1", DType.F32, 8,
                (x, z) -> () -> ReduceSame.SUM.apply(x, z, 1), (x, z) -> legacy(new Sum(x, z, 1)));
    }

    private static void bridge(String name, DType dtype, int length, BiFunction<NdArray, NdArray, Supplier<?>> ours,
            BiFunction<INDArray, INDArray, Supplier<?>> stock) {
        long[] shape = length == 64 ? new long[] {8, 8} : new long[] {length};
        ALL.put("bridge/" + name + "/64", () -> {
            INDArray x = Nd4j.rand(DataType.FLOAT, 8, 8);
            return OURS ? ours.apply(NdArray.of(x.data().asFloat()).reshape(8, 8), NdArray.allocate(dtype, shape))
                        : stock.apply(x, Nd4j.create(DataType.fromInt(dtype.number()), shape));
        });
    }

    private static Supplier<?> legacy(Op op) {
        return () -> Nd4j.exec(op);
    }

    private static Supplier<?> custom(CustomOp op) {
        return () -> Nd4j.exec(op);
    }

    /** Each network starts afresh after 50 steps: one that has learnt its batch by heart works on subnormal numbers. */
    private static Supplier<?> step(Networks kind) {
        MultiLayerNetwork network = kind.create();
        INDArray initial = network.params().dup();
        DataSet batch = kind.batch();
        return () -> {
            network.fit(batch);
            if (network.getIterationCount() % 50 == 0) {
                network.setParams(initial);
            }
            return network;
        };
    }
}
