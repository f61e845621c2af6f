package ndexec;

import static ndexec.Checks.assertRefused;
import static ndexec.Checks.assertValues;
import static ndexec.Checks.floats;
import static ndexec.Checks.matrix;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertNotNull;
import static org.junit.jupiter.api.Assertions.assertNull;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.ref.WeakReference;
import java.nio.ByteBuffer;
import java.util.ArrayList;
import java.util.List;
import ndexec.ops.ReduceSame;
import ndexec.ops.Scalar;
import ndexec.ops.TransformSame;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class GraphTest {
    private final Graph graph = new Graph();
    private final List<String> log = new ArrayList<>();

    @AfterEach
    void close() {
        graph.close();
    }

    @Test
    void aChangeRunsWhatIsDownstream() {
        NdArray x = NdArray.of(1f, 2, 3);
        NdArray squares = floats(3);
        NdArray sums = floats(2);
        Graph.Node first = graph.add(Chain.of(x).map(TransformSame.SQUARE), squares);
        Graph.Node second = graph.add(Ragged.lengthsReduce(Reducer.SUM, squares, NdArray.of(2, 1)), sums);
        graph.scheduleAll().commit();
        assertValues(sums, 5, 9);
        Scalar.ADD.apply(x, 1, x);
        graph.commit();
        assertValues(sums, 5, 9);
        graph.changed(x).commit();
        assertValues(sums, 13, 16);
        assertTrue(graph.rank(first) < graph.rank(second));
        assertTrue(graph.toDot().startsWith("digraph"));
    }

    @Test
    void nodesFuseOverScratch() {
        NdArray between = floats(2, 3);
        NdArray total = floats();
        graph.add(Chain.of(matrix()).map(Scalar.MULTIPLY, 2), between);
        graph.add(Chain.of(between).reduce(ReduceSame.SUM), total);
        graph.scratch(between).scheduleAll().commit();
        assertValues(total, 42);
    }

    @Test
    void callbacksLinkScheduleAndNest() {
        Graph.Node last = graph.add(() -> log.add("last"));
        Graph.Node first = graph.add(() -> {
            try (Graph inner = new Graph()) {
                inner.schedule(inner.add(() -> log.add("inner"))).commit();
            }
            assertRefused(Status.BAD_GRAPH, graph::commit);
            graph.schedule(last);
        });
        graph.schedule(first).commit();
        assertEquals(List.of("inner", "last"), log);
        graph.link(last, first);
        assertRefused(Status.BAD_GRAPH, () -> graph.link(first, last));
        graph.unlink(last, first).link(first, last);
    }

    @Test
    void whatACallbackThrowsStopsTheCommit() {
        Error failure = new Error("from the callback");
        Graph.Node after = graph.add(() -> log.add("after"));
        graph.link(graph.add(() -> { throw failure; }), after).scheduleAll();
        assertSame(failure, assertThrows(Error.class, graph::commit));
        assertEquals(List.of(), log);
        graph.schedule(after).commit();
        assertEquals(List.of("after"), log);
    }

    @Test
    void buffersLiveUntilClose() {
        NdArray total = floats();
        NdArray x = NdArray.of(1f, 2, 3);
        WeakReference<ByteBuffer> buffer = new WeakReference<>(x.buffer);
        graph.add(Chain.of(x).reduce(ReduceSame.SUM), total);
        x = null;
        System.gc();
        assertNotNull(buffer.get());
        graph.scheduleAll().commit();
        assertValues(total, 6);
        graph.close();
        System.gc();
        assertNull(buffer.get());
    }

    @Test
    void useAfterCloseThrows() {
        Graph.Node node = graph.add(graph::close);
        graph.link(node, graph.add(() -> log.add("after"))).schedule(node);
        assertThrows(IllegalStateException.class, graph::commit);
        assertEquals(List.of(), log);
        NdArray x = matrix();
        for (Executable use : List.<Executable>of(graph::commit, graph::scheduleAll, graph::toDot,
                     ()
                             -> graph.rank(node),
                     ()
                             -> graph.schedule(node),
                     ()
                             -> graph.link(node, node),
                     ()
                             -> graph.unlink(node, node),
                     ()
                             -> graph.changed(x),
                     ()
                             -> graph.scratch(x),
                     ()
                             -> graph.add(log::clear),
                     ()
                             -> graph.add(Chain.of(x).map(TransformSame.ABS), x),
                     () -> graph.add(Ragged.padEmptySamples(x, x), x, x))) {
            assertThrows(IllegalStateException.class, use);
        }
    }

    @Test
    void aNodeOfAnotherGraphIsRefused() {
        try (Graph other = new Graph()) {
            Graph.Node node = other.add(log::clear);
            assertThrows(IllegalArgumentException.class, () -> graph.schedule(node));
        }
    }
}
