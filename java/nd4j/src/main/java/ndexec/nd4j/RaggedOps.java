package ndexec.nd4j;

import java.util.Arrays;
import java.util.List;
import ndexec.NdArray;
import ndexec.NdShape;
import ndexec.PadMode;
import ndexec.Ragged;
import ndexec.Reducer;
import org.nd4j.linalg.api.ndarray.INDArray;

/** Plans ND4J's partition, stitch, pad and segment ops. Each method gives null to decline. */
final class RaggedOps {
    private RaggedOps() {}

    static Job partition(CustomCall call) {
        long[] args = call.integers();
        if (call.inputs.size() != 2 || args.length != 1) {
            return null;
        }
        return job(call, call.input(0), Ragged.dynamicPartition(view(call, 0), view(call, 1), (int) args[0]));
    }

    static Job stitch(CustomCall call) {
        List<NdArray> inputs = call.inputs.stream().map(Views::of).toList();
        int pairs = inputs.size() / 2;
        return job(call, call.input(pairs),
                Ragged.dynamicStitch(inputs.subList(0, pairs), inputs.subList(pairs, inputs.size())));
    }

    static Job pad(CustomCall call) {
        long[] args = call.integers();
        double[] reals = call.reals();
        int count = call.inputs.size();
        if (count < 2 || count > 3 || args.length == 0 || args[0] < 0 || args[0] >= PadMode.values().length
                || !Arrays.equals(call.input(1).shape(), new long[] {call.input(0).rank(), 2})) {
            return null;
        }
        NdArray x = view(call, 0);
        NdArray constant = count == 3 ? view(call, 2)
                : reals.length > 0    ? NdArray.of(reals[0]).copyAs(x.dtype())
                                      : null;
        return job(call, call.input(0),
                Ragged.pad(x, PadMode.values()[(int) args[0]], constant, view(call, 1).toLongArray()));
    }

    static Job sortedSegment(CustomCall call, Reducer reducer) {
        return call.inputs.size() != 2
                ? null
                : job(call, call.input(0), Ragged.sortedSegment(reducer, view(call, 0), view(call, 1)));
    }

    static Job unsortedSegment(CustomCall call, Reducer reducer) {
        long[] args = call.inputs.size() == 3 ? view(call, 2).toLongArray() : call.integers();
        if (call.inputs.size() < 2 || args.length != 1) {
            return null;
        }
        return job(call, call.input(0), Ragged.unsortedSegment(reducer, view(call, 0), view(call, 1), args[0]));
    }

    private static NdArray view(CustomCall call, int input) {
        return Views.of(call.input(input));
    }

    private static Job job(CustomCall call, INDArray x, Ragged operator) {
        List<NdShape> shapes = operator.resultShapes();
        if (!call.has(call.inputs.size(), shapes.size())) {
            return null;
        }
        INDArray[] outputs = new INDArray[shapes.size()];
        Arrays.setAll(outputs, i -> call.output(i, x.dataType(), shapes.get(i).extents(), x.ordering()));
        return new Job(() -> operator.into(Arrays.stream(outputs).map(Views::of).toArray(NdArray[] ::new)), outputs);
    }
}
