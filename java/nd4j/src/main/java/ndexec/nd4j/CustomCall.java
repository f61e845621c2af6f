package ndexec.nd4j;

import java.util.Arrays;
import java.util.List;
import java.util.stream.IntStream;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.CustomOp;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.factory.Nd4j;

/** The arguments of a custom op, from its context if it has one. */
final class CustomCall {
    final List<INDArray> inputs;
    private final List<INDArray> outputs;
    private final CustomOp op;
    private final OpContext context;

    CustomCall(CustomOp op, OpContext context) {
        this.op = op;
        this.context = context;
        inputs = context != null ? context.getInputArrays() : op.inputArguments();
        outputs = context != null ? context.getOutputArrays() : op.outputArguments();
    }

    /** Whether ndexec can address every array, and the outputs are either given or ours to allocate. */
    boolean usable() {
        return !inputs.isEmpty() && usable(inputs)
                && (outputs.isEmpty() ? context == null && !op.isInplaceCall() : usable(outputs));
    }

    private static boolean usable(List<INDArray> arrays) {
        for (INDArray array : arrays) {
            if (!Views.usable(array)) {
                return false;
            }
        }
        return true;
    }

    /** Whether it has so many inputs, and so many outputs or none. */
    boolean has(int inputCount, int outputCount) {
        return inputs.size() == inputCount && (outputs.isEmpty() || outputs.size() == outputCount);
    }

    /** Whether each output is the input at its place. */
    boolean inPlace() {
        return outputs.size() == inputs.size()
                && IntStream.range(0, inputs.size()).allMatch(i -> outputs.get(i) == inputs.get(i));
    }

    INDArray input(int index) {
        return inputs.get(index);
    }

    /** The output that the caller gave, or a new one. One of another dtype or shape is refused. */
    INDArray output(int index, DataType type, long[] shape, char order) {
        if (outputs.isEmpty()) {
            return Nd4j.createUninitialized(type, shape, order);
        }
        INDArray given = outputs.get(index);
        if (given.dataType() != type || !Arrays.equals(given.shape(), shape)) {
            throw new IllegalArgumentException("output " + index + " has another dtype or shape");
        }
        return given;
    }

    INDArray outputLike(int index, INDArray x) {
        return output(index, x.dataType(), x.shape(), x.ordering());
    }

    long[] integers() {
        return context != null ? context.getIArguments().stream().mapToLong(Long::longValue).toArray() : op.iArgs();
    }

    double[] reals() {
        return context != null ? context.getTArguments().stream().mapToDouble(Double::doubleValue).toArray()
                               : op.tArgs();
    }

    boolean firstFlag() {
        return context != null ? context.numBArguments() > 0 && context.getBArguments().getFirst()
                               : op.numBArguments() > 0 && op.bArgs()[0];
    }

    DataType firstDataType(DataType otherwise) {
        List<DataType> types = context != null ? context.getDArguments() : Arrays.asList(op.dArgs());
        return types.isEmpty() ? otherwise : types.getFirst();
    }
}
