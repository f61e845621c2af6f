package ndexec;

import java.lang.ref.Cleaner;
import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Collections;
import java.util.IdentityHashMap;
import java.util.List;
import java.util.Objects;
import java.util.Set;

/**
 * Ops that are recorded once and committed any number of times. Edges follow from the memory that nodes read and write.
 * The graph keeps their arrays reachable until it is closed. Threads that share a graph take turns.
 */
public final class Graph implements AutoCloseable {
    /** A node of one graph. */
    public static final class Node {
        private final Graph graph;
        private final long id;

        private Node(Graph graph, long id) {
            this.graph = graph;
            this.id = id;
        }

        @Override
        public String toString() {
            return "node " + id;
        }
    }

    /** The native side matches on these ordinals. */
    private enum Call { CREATE, ADD_CALLBACK, LINK, UNLINK, SCHEDULE, SCHEDULE_ALL, CHANGED, SCRATCH, RANK, DOT }

    private static final Cleaner CLEANER = Cleaner.create();

    private final long handle = call(Call.CREATE, 0, 0, 0);
    private final Cleaner.Cleanable destroyer = CLEANER.register(this, destroying(handle));
    /** Never emptied, as a commit reads the numbers that steps have for operands. */
    private final Frame recorded = new Frame();
    private final List<Runnable> callbacks = new ArrayList<>();
    private final Set<ByteBuffer> buffers = Collections.newSetFromMap(new IdentityHashMap<>());
    /** Null once the graph is closed. */
    private List<NdArray> arrays = new ArrayList<>();
    private Throwable callbackFailure;

    /** An empty graph. */
    public Graph() {}

    private static Runnable destroying(long handle) {
        return () -> Native.graphDestroy(handle);
    }

    /** Adds a node that runs a chain into z. */
    public synchronized Node add(Chain chain, NdArray z) {
        long graph = open();
        Frame frame = Frame.open();
        long node = frame.results(1);
        chain.call(recorded, z,
                (steps, stepCount, xAndZ, axes,
                        axisCount) -> Native.graphAdd(graph, steps, stepCount, xAndZ, axes, axisCount, node));
        return added(frame.read(node, 0), chain.inputs(), z);
    }

    /** Adds a node that runs an operator. Shapes are checked now; ids, indices and lengths at each commit. */
    public synchronized Node add(Ragged operator, NdArray... outputs) {
        long graph = open();
        NdArray[] written = outputs.clone();
        Frame frame = Frame.open();
        long node = frame.results(1);
        operator.call(recorded, written,
                (op, in, inCount, out, outCount, args, argCount)
                        -> Native.graphAddRagged(graph, op, in, inCount, out, outCount, args, argCount, node));
        return added(frame.read(node, 0), operator.inputs(), written);
    }

    /**
     * Adds a node that runs on the committing thread, and may link and schedule. It has no edges until it is linked.
     * What it throws stops the commit, which throws it in turn.
     */
    public synchronized Node add(Runnable callback) {
        Objects.requireNonNull(callback);
        Node node = new Node(this, call(Call.ADD_CALLBACK, open(), callbacks.size(), 0));
        callbacks.add(callback);
        return node;
    }

    private Node added(long id, List<NdArray> inputs, NdArray... outputs) {
        inputs.forEach(this::keep);
        Arrays.asList(outputs).forEach(this::keep);
        return new Node(this, id);
    }

    private void keep(NdArray array) {
        if (array != null) {
            arrays.add(array);
            buffers.add(array.buffer);
        }
    }

    /** Makes {@code to} run after {@code from}, and whenever that runs. A link that would close a cycle is refused. */
    public synchronized Graph link(Node from, Node to) {
        call(Call.LINK, open(), id(from), id(to));
        return this;
    }

    /** Removes a link. Edges that follow from memory stay. */
    public synchronized Graph unlink(Node from, Node to) {
        call(Call.UNLINK, open(), id(from), id(to));
        return this;
    }

    /** Makes a node, and everything downstream of it, run in the next commit. */
    public synchronized Graph schedule(Node node) {
        call(Call.SCHEDULE, open(), id(node), 0);
        return this;
    }

    /** Schedules every node. */
    public synchronized Graph scheduleAll() {
        call(Call.SCHEDULE_ALL, open(), 0, 0);
        return this;
    }

    /** Schedules the nodes that read any of x. */
    public synchronized Graph changed(NdArray x) {
        call(Call.CHANGED, open(), x.forReading(), x.shapeInfoAddress);
        Reference.reachabilityFence(x);
        return this;
    }

    /** Declares that the caller never reads x, so that its writer and its reader may fuse. */
    public synchronized Graph scratch(NdArray x) {
        call(Call.SCRATCH, open(), x.forWriting(), x.shapeInfoAddress);
        keep(x);
        return this;
    }

    /** The rank of a node. Every edge leads to a higher one. */
    public synchronized long rank(Node node) {
        return call(Call.RANK, open(), id(node), 0);
    }

    /** The graph as Graphviz text. */
    public synchronized String toDot() {
        String text = Native.text(call(Call.DOT, open(), 0, 0));
        Reference.reachabilityFence(this);
        return text;
    }

    /** Runs the scheduled nodes and everything downstream: each once, lowest rank first. */
    public synchronized void commit() {
        long graph = open();
        buffers.forEach(NdArray::checkOpen);
        // A callback may close the graph, but the arrays must outlive this commit.
        List<NdArray> inUse = arrays;
        int status = Native.graphCommit(graph, this);
        Reference.reachabilityFence(inUse);
        Throwable failure = callbackFailure;
        callbackFailure = null;
        if (failure != null) {
            Graph.<RuntimeException>rethrow(failure);
        }
        Native.check(status);
    }

    /** Called from native code. Returns whether the commit may go on. */
    private boolean callBack(int index) {
        try {
            callbacks.get(index).run();
            open();
            buffers.forEach(NdArray::checkOpen);
            return true;
        } catch (Throwable failure) {
            callbackFailure = failure;
            return false;
        }
    }

    @SuppressWarnings("unchecked")
    private static <T extends Throwable> void rethrow(Throwable failure) throws T {
        throw (T) failure;
    }

    /** Frees the graph and lets go of its arrays. Any later call but this one throws, as does a commit in progress. */
    @Override
    public synchronized void close() {
        arrays = null;
        buffers.clear();
        callbacks.clear();
        destroyer.clean();
    }

    private long open() {
        if (arrays == null) {
            throw new IllegalStateException("the graph is closed");
        }
        return handle;
    }

    private long id(Node node) {
        if (node.graph != this) {
            throw new IllegalArgumentException(node + " belongs to another graph");
        }
        return node.id;
    }

    private long call(Call call, long graph, long a, long b) {
        Frame frame = Frame.open();
        long result = frame.results(1);
        int status = Native.graphCall(call.ordinal(), graph, a, b, result);
        Reference.reachabilityFence(this);
        Native.check(status);
        return frame.read(result, 0);
    }
}
