package ndexec;

import java.lang.ref.Reference;
import java.util.Arrays;
import java.util.Collections;
import java.util.List;
import java.util.Objects;
import java.util.stream.LongStream;

/**
 * A partition, padding or segment operator with its inputs, to run now or to add to a {@link Graph}. Ids, indices and
 * lengths have any integer dtype, and an optional array is left out with null.
 */
public final class Ragged {
    private final RaggedOp op;
    private final NdArray[] inputs;
    private final long[] args;
    /** The number of partitions or segments, where the inputs leave that open. */
    private final long count;

    private Ragged(RaggedOp op, NdArray[] inputs, long count, long... args) {
        this.op = op;
        this.inputs = inputs;
        this.count = count;
        this.args = args;
    }

    private static NdArray[] list(NdArray first, NdArray... rest) {
        NdArray[] arrays = new NdArray[1 + rest.length];
        arrays[0] = Objects.requireNonNull(first);
        System.arraycopy(rest, 0, arrays, 1, rest.length);
        return arrays;
    }

    /** Sends each row of x to the output that its id names, keeping their order. */
    public static Ragged dynamicPartition(NdArray x, NdArray ids, int partitions) {
        return new Ragged(RaggedOp.DYNAMIC_PARTITION, list(x, ids), partitions);
    }

    /** Sets z[indices[m][i]] = x[m][i]. The last duplicate wins, and rows that no index names are zero. */
    public static Ragged dynamicStitch(List<NdArray> indices, List<NdArray> x) {
        if (x.isEmpty() || indices.size() != x.size()) {
            throw new IllegalArgumentException(indices.size() + " index arrays for " + x.size() + " data arrays");
        }
        NdArray[] pairs = new NdArray[2 * x.size()];
        Arrays.setAll(pairs, i -> Objects.requireNonNull((i % 2 == 0 ? indices : x).get(i / 2)));
        return new Ragged(RaggedOp.DYNAMIC_STITCH, pairs, 0);
    }

    /** Puts rows around each sequence. Outputs: z and its lengths. All inputs but x are optional. */
    public static Ragged addPadding(
            NdArray x, NdArray lengths, int startWidth, int endWidth, NdArray startRow, NdArray endRow) {
        return new Ragged(RaggedOp.ADD_PADDING, list(x, lengths, startRow, endRow), 0, startWidth, endWidth);
    }

    /** Drops the first and last rows of each sequence. Outputs: z and its lengths. lengths is optional. */
    public static Ragged removePadding(NdArray x, NdArray lengths, int startWidth, int endWidth) {
        return new Ragged(RaggedOp.REMOVE_PADDING, list(x, lengths), 0, startWidth, endWidth);
    }

    /** Outputs: the sum of the first rows of all sequences, and that of their last rows. lengths is optional. */
    public static Ragged gatherPadding(NdArray x, NdArray lengths, int startWidth, int endWidth) {
        return new Ragged(RaggedOp.GATHER_PADDING, list(x, lengths), 0, startWidth, endWidth);
    }

    /** Gives each empty sequence one row of zeros. Outputs: z and its lengths. */
    public static Ragged padEmptySamples(NdArray x, NdArray lengths) {
        return new Ragged(RaggedOp.PAD_EMPTY_SAMPLES, list(x, lengths), 0);
    }

    /** Pads by the amounts before and after each axis in turn. The optional constant has one element. */
    public static Ragged pad(NdArray x, PadMode mode, NdArray constant, long... paddings) {
        if (paddings.length != 2 * x.rank()) {
            throw new IllegalArgumentException(paddings.length + " paddings for " + x);
        }
        long[] args = LongStream.concat(LongStream.of(mode.number), Arrays.stream(paddings)).toArray();
        return new Ragged(RaggedOp.PAD, list(x, constant), 0, args);
    }

    /** Reduces the rows that share an id. The ids start at 0 and rise by 0 or 1. */
    public static Ragged sortedSegmentRange(Reducer reducer, NdArray x, NdArray ids) {
        return new Ragged(RaggedOp.SORTED_SEGMENT_RANGE, list(x, ids), 0, reducer.number);
    }

    /** The gradient of {@link #sortedSegmentRange} by x, from its result y and the gradient dy of that. */
    public static Ragged sortedSegmentRangeGradient(Reducer reducer, NdArray x, NdArray y, NdArray dy, NdArray ids) {
        return new Ragged(RaggedOp.SORTED_SEGMENT_RANGE_GRADIENT, list(x, y, dy, ids), 0, reducer.number);
    }

    /** As {@link #sortedSegmentRange}, but the ids may have gaps. */
    public static Ragged sortedSegment(Reducer reducer, NdArray x, NdArray ids) {
        return new Ragged(RaggedOp.SORTED_SEGMENT, list(x, ids), 0, reducer.number);
    }

    /** Reduces the rows that share an id, in any order. Rows with a negative id are dropped. */
    public static Ragged unsortedSegment(Reducer reducer, NdArray x, NdArray ids, long segments) {
        return new Ragged(RaggedOp.UNSORTED_SEGMENT, list(x, ids), segments, reducer.number);
    }

    /** Row b of the result reduces the next lengths[b] rows of x. */
    public static Ragged lengthsReduce(Reducer reducer, NdArray x, NdArray lengths) {
        return new Ragged(RaggedOp.LENGTHS_REDUCE, list(x, lengths), 0, reducer.number);
    }

    /** As {@link #lengthsReduce} over the rows x[indices[i]]. The optional weights go with a sum only. */
    public static Ragged sparseLengthsReduce(
            Reducer reducer, NdArray x, NdArray indices, NdArray lengths, NdArray weights) {
        return new Ragged(RaggedOp.SPARSE_LENGTHS_REDUCE, list(x, indices, lengths, weights), 0, reducer.number);
    }

    /** The dtype and extents of each output, for the ids and lengths as they are now. */
    public List<NdShape> resultShapes() {
        NdArray x = inputs[op == RaggedOp.DYNAMIC_STITCH ? 1 : 0];
        return switch (op) {
            case DYNAMIC_PARTITION ->
                Arrays.stream(partitionCounts()).mapToObj(rows -> firstShape(x.dtype(), rows)).toList();
            case ADD_PADDING, REMOVE_PADDING, PAD_EMPTY_SAMPLES -> {
                NdArray lengths = inputs[1];
                yield List.of(firstShape(x.dtype(), 0),
                        lengths == null ? new NdShape(DType.I64, 1) : new NdShape(lengths.dtype(), lengths.length()));
            }
            case GATHER_PADDING -> Collections.nCopies(2, firstShape(x.dtype(), 0));
            case SORTED_SEGMENT_RANGE_GRADIENT -> List.of(new NdShape(x.dtype(), x.shape()));
            case SPARSE_LENGTHS_REDUCE -> List.of(firstShape(x.dtype().isHalf() ? DType.F32 : x.dtype(), 0));
            default -> List.of(firstShape(x.dtype(), count));
        };
    }

    private NdShape firstShape(DType dtype, long rows) {
        Frame frame = Frame.open();
        long arrays = frame.arrays(inputs.length, inputs);
        long numbers = frame.longs(args);
        long result = frame.shapeInfoResult();
        int status = Native.raggedShape(op.number, arrays, inputs.length, numbers, rows, result);
        Reference.reachabilityFence(this);
        Native.check(status);
        return new NdShape(dtype, frame.readExtents(result));
    }

    private long[] partitionCounts() {
        Frame frame = Frame.open();
        long ids = frame.arrays(1, inputs[1]);
        long counts = frame.results(Math.max((int) count, 0));
        int status = Native.partitionCounts(ids, (int) count, counts);
        Reference.reachabilityFence(this);
        Native.check(status);
        return LongStream.range(0, count).map(partition -> frame.read(counts, (int) partition)).toArray();
    }

    /** Runs the operator into new arrays, and returns the first: for most operators, the only one. */
    public NdArray eval() {
        return evalAll().getFirst();
    }

    /** Runs the operator into new arrays. */
    public List<NdArray> evalAll() {
        NdArray[] outputs = resultShapes().stream().map(NdShape::allocate).toArray(NdArray[] ::new);
        into(outputs);
        return List.of(outputs);
    }

    /** Runs the operator into these arrays. */
    public void into(NdArray... outputs) {
        call(Frame.open(), outputs.clone(), Native::execRagged);
    }

    /** What receives an operator in its native form, and gives a status. */
    interface Receiver {
        int take(int op, long inputs, int inputCount, long outputs, int outputCount, long args, int argCount);
    }

    void call(Frame frame, NdArray[] outputs, Receiver receiver) {
        int status = receiver.take(op.number, frame.arrays(inputs.length, inputs), inputs.length,
                frame.arrays(0, outputs), outputs.length, frame.longs(args), args.length);
        Reference.reachabilityFence(this);
        Reference.reachabilityFence(outputs);
        Native.check(status);
    }

    /** The arrays that it reads, with a null for each that is left out. */
    List<NdArray> inputs() {
        return Arrays.asList(inputs);
    }
}
