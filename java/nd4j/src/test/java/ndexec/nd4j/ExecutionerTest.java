package ndexec.nd4j;

import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertSame;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.function.BinaryOperator;
import java.util.stream.Stream;
import org.bytedeco.javacpp.FloatPointer;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.DynamicTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.TestFactory;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.nd4j.autodiff.samediff.SDVariable;
import org.nd4j.autodiff.samediff.SameDiff;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.memory.MemoryWorkspace;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.impl.indexaccum.custom.ArgMax;
import org.nd4j.linalg.api.ops.impl.reduce3.Dot;
import org.nd4j.linalg.api.ops.impl.transforms.custom.DynamicPartition;
import org.nd4j.linalg.exception.ND4JIllegalStateException;
import org.nd4j.linalg.exception.ND4JOpProfilerException;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.ops.transforms.Transforms;
import org.nd4j.linalg.profiler.ProfilerConfig;

class ExecutionerTest {
    private final NdexecExecutioner executioner = NdexecExecutioner.get();
    private final Statistics statistics = executioner.statistics();
    private final INDArray x = Nd4j.createFromArray(new float[][] {{1, 9, 2}, {3, 4, 5}});

    @BeforeEach
    void resetCounts() {
        statistics.reset();
    }

    @AfterEach
    void restoreSettings() {
        executioner.setMode(NdexecExecutioner.Mode.ON);
        executioner.setProfilingConfig(ProfilerConfig.builder().build());
    }

    /** The methods that programs call, each with the ops that ND4J makes of it. */
    @TestFactory
    Stream<DynamicTest> everydayCalls() {
        Map<String, BinaryOperator<INDArray>> calls = new TreeMap<>();
        calls.put("add", INDArray::add);
        calls.put("rsubi", INDArray::rsubi);
        calls.put("gt", INDArray::gt);
        calls.put("assign", INDArray::assign);
        calls.put("assign a number", (a, b) -> a.assign(1));
        calls.put("dup", (a, b) -> a.dup('f'));
        calls.put("castTo", (a, b) -> a.castTo(DataType.FLOAT));
        calls.put("reshape", (a, b) -> a.transpose().dup().reshape('f', 2, 12));
        calls.put("addiRowVector", (a, b) -> a.addiRowVector(b.getRow(1)));
        calls.put("mulColumnVector", (a, b) -> a.mulColumnVector(b.getColumn(1).dup()));
        calls.put("sum into", (a, b) -> a.sum(b.getRow(1), 0));
        calls.put("argMax", (a, b) -> a.argMax(1));
        calls.put("equals", (a, b) -> Nd4j.scalar(a.equals(a.dup()) && !a.equals(b)));
        return calls.entrySet().stream().map(
                call -> Differential.test("INDArray " + call.getKey(), List.of(operands -> {
                    INDArray a = operands.next(4, 6);
                    INDArray b = operands.next(4, 6);
                    return () -> new INDArray[] {call.getValue().apply(a, b)};
                })));
    }

    @ParameterizedTest
    @EnumSource(mode = EnumSource.Mode.EXCLUDE, names = {"EMPTY"})
    void theCheapAddressIsTheRealOne(Operands.Layout layout) {
        try (MemoryWorkspace workspace = Differential.enter(layout)) {
            for (DataType type : Operands.TYPES) {
                INDArray array = new Operands(type, layout).next();
                assertEquals(workspace != null, array.isAttached());
                for (INDArray view :
                        List.of(array, array.slice(0), array.slice(0).slice(1), array.tensorAlongDimension(3, 1))) {
                    assertEquals(view.data().addressPointer().address(), Views.address(view.data()));
                    assertEquals(view.shapeInfoDataBuffer().addressPointer().address(),
                            Views.address(view.shapeInfoDataBuffer()));
                }
            }
        }
    }

    @Test
    void aBufferMayStartInsideAPointer() {
        try (FloatPointer memory = new FloatPointer(1f, 2, 3, 4)) {
            INDArray tail = Nd4j.create(Nd4j.createBuffer(memory.position(1), 3, DataType.FLOAT), 3);
            assertEquals(tail.data().addressPointer().address(), Views.address(tail.data()));
        }
    }

    @Test
    void eachOpIsCountedOnce() {
        x.add(x).muli(2).sum(0);
        Nd4j.concat(0, x, x);
        x.castTo(DataType.INT32).add(Nd4j.create(DataType.INT32, 0, 1, 3));
        assertEquals(Map.of("add", 1L, "mul_scalar", 1L, "reduce_sum", 1L, "old_assign", 1L), statistics.taken());
        assertEquals(Map.of("concat", 1L, "add", 1L), statistics.declined());
    }

    @Test
    void sameDiffPassesItsArraysInAContext() {
        SameDiff graph = SameDiff.create();
        SDVariable input = graph.constant(x);
        SDVariable result = graph.math().square(input.sub(input.min(0))).add(1).sum(1);
        assertArrayEquals(new float[] {28, 16}, result.eval().toFloatVector());
        assertTrue(statistics.taken().keySet().containsAll(Set.of("subtract", "square", "add_scalar", "reduce_sum")),
                statistics::toString);
    }

    @Test
    void verifyingCountsADifferenceAndKeepsStocksResult() {
        executioner.setMode(NdexecExecutioner.Mode.VERIFY);
        assertArrayEquals(new float[] {2, 18, 4}, x.addi(x).getRow(0).toFloatVector());
        assertEquals(Map.of(), statistics.mismatched());
        INDArray holed = Nd4j.createFromArray(1, Float.NaN, 2);
        assertEquals(2, holed.maxNumber().floatValue());
        assertEquals(Map.of("reduce_max", 1L), statistics.mismatched());
        executioner.setMode(NdexecExecutioner.Mode.ON);
        assertEquals(Float.NaN, holed.maxNumber().floatValue());
    }

    @Test
    void nd4jsOwnChecksStillApply() {
        executioner.setProfilingConfig(ProfilerConfig.builder().checkForNAN(true).build());
        assertThrows(ND4JOpProfilerException.class, () -> Transforms.log(x.neg()));
        executioner.setProfilingConfig(ProfilerConfig.builder().checkWorkspaces(true).build());
        INDArray leaked;
        try (MemoryWorkspace workspace = Differential.enter(Operands.Layout.WORKSPACE)) {
            leaked = x.dup();
            assertSame(workspace, leaked.data().getParentWorkspace());
        }
        assertThrows(ND4JIllegalStateException.class, () -> leaked.addi(1));
        INDArray closed = x.dup();
        closed.close();
        assertThrows(IllegalStateException.class, () -> closed.addi(1));
    }

    @Test
    void layoutsThatStockNd4jGetsWrongGiveTheResultOfDenseArrays() {
        Operands operands = new Operands(DataType.DOUBLE, Operands.Layout.MIXED);
        INDArray a = operands.next();
        INDArray b = operands.next();
        INDArray dot = Nd4j.exec(new Dot(a, b, 0, 2));
        INDArray index = Nd4j.exec(new ArgMax(a, true, new int[] {1}))[0];
        INDArray rows = Nd4j.exec(new DynamicPartition(a, Nd4j.createFromArray(0, 1, 0), 2))[1];
        executioner.setMode(NdexecExecutioner.Mode.OFF);
        assertEquals(Nd4j.exec(new Dot(a.dup(), b.dup(), 0, 2)), dot);
        assertEquals(a.dup().argMax(1).reshape(3, 1, 5), index);
        assertEquals(a.slice(1).dup().reshape(1, 4, 5), rows);
    }
}
