package ndexec.nd4j;

import java.util.List;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.TestFactory;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.DynamicCustomOp;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;

/** Compares every custom op that has a planner. */
class CustomOpsTest {
    @TestFactory
    Stream<DynamicTest> everyOp() {
        return CustomOps.PLANNERS.keySet().stream().sorted().map(name -> Differential.test(name, cases(name)));
    }

    private static List<Differential.Case> cases(String name) {
        if (name.startsWith("arg")) {
            return List.of(op(name, o -> inputs(o.next())), op(name, o -> inputs(o.next()), op -> op.addIArgument(-1)),
                    op(name, o -> inputs(o.next()), op -> op.addIArgument(0, 2)),
                    op(name, o -> inputs(o.next().dup()), op -> {
                        op.addIArgument(1);
                        op.addBArgument(true);
                    }), op(name, o -> inputs(o.next()), op -> {
                        op.addIArgument(0);
                        op.addDArgument(DataType.INT32);
                    }));
        }
        if (name.startsWith("segment")) {
            return List.of(op(name, o -> inputs(o.next(), ints(0, 0, 1))),
                    op(name, o -> inputs(o.next(5), ints(1, 1, 3, 3, 4))));
        }
        if (name.startsWith("unsorted")) {
            return List.of(op(name, o -> inputs(o.next(), ints(1, 0, 1)), op -> op.addIArgument(2)),
                    op(name, o -> inputs(o.next(5), ints(3, 0, 3, 0, 1), Nd4j.scalar(4))));
        }
        switch (name) {
            case "dynamic_partition":
                return List.of(op(name, o -> inputs(o.next(3, 4).dup(), ints(1, 0, 1)), op -> op.addIArgument(2)),
                        op(name, o -> inputs(o.next(2, 2), ints(2, 0, 0, 2).reshape(2, 2)), op -> op.addIArgument(3)));
            case "dynamic_stitch":
                return List.of(op(name, o -> inputs(ints(4, 0, 2), ints(1, 5, 3), o.next(), o.next())),
                        op(name, o -> inputs(ints(1, 0), ints(1, 2), o.next(2), o.next(2))));
            case "pad":
                return IntStream.range(0, 3)
                        .mapToObj(mode
                                -> op(name,
                                        o
                                        -> inputs(o.next(), ints(1, 2, 0, 1, 2, 0).reshape(3, 2)),
                                        op -> {
                                            op.addIArgument(mode);
                                            op.addTArgument(3.0);
                                        }))
                        .toList();
            case "softmax":
                return List.of(op(name, o -> inputs(o.next(4, 6))), op(name, o -> inputs(o.next(7))),
                        op(name, o -> inputs(o.next()), op -> op.addIArgument(1)),
                        op(name, o -> inputs(o.next(4, 6)), op -> op.addOutputArgument(op.getInputArgument(0))));
            case "relu_bp":
            case "tanh_bp":
            case "sigmoid_bp":
                return List.of(op(name, o -> inputs(o.next(), o.next())), inPlace(name));
            case "sgd_updater":
                return List.of(op(name, o -> inputs(o.next()), op -> op.addTArgument(0.5)));
            case "adam_updater":
                return List.of(op(name, o -> inputs(o.next(), Transforms.abs(o.next(), false), o.next()), op -> {
                    op.addOutputArgument(op.inputArguments().toArray(new INDArray[0]));
                    op.addTArgument(0.1, 0.9, 0.999, 1e-8);
                    op.addIArgument(3);
                }));
            default:
                return List.of(op(name, o -> inputs(o.next(), o.next())), op(name, o -> inputs(o.next(), o.next(4, 1))),
                        op(name, o -> inputs(o.next(5), o.next())),
                        op(name, o -> inputs(o.next(), o.next(new long[0]))), inPlace(name));
        }
    }

    private static INDArray[] inputs(INDArray... arrays) {
        return arrays;
    }

    private static INDArray ints(int... values) {
        return Nd4j.createFromArray(values);
    }

    private static Differential.Case inPlace(String name) {
        return op(name, o -> inputs(o.next(), o.next()), op -> op.addOutputArgument(op.getInputArgument(0)));
    }

    private static Differential.Case op(String name, Function<Operands, INDArray[]> inputs) {
        return op(name, inputs, op -> {});
    }

    private static Differential.Case op(
            String name, Function<Operands, INDArray[]> inputs, Consumer<DynamicCustomOp> setUp) {
        return operands -> {
            DynamicCustomOp op = new DynamicCustomOp(name, inputs.apply(operands), null);
            setUp.accept(op);
            return () -> Nd4j.exec(op);
        };
    }
}
