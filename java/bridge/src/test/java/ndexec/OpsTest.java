package ndexec;

import static ndexec.Checks.assertRefused;
import static ndexec.Checks.assertValues;
import static ndexec.Checks.floats;
import static ndexec.Checks.matrix;
import static org.junit.jupiter.api.Assertions.assertArrayEquals;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.math.BigDecimal;
import java.util.ArrayList;
import java.util.List;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import ndexec.ops.Broadcast;
import ndexec.ops.BroadcastBool;
import ndexec.ops.BroadcastInt;
import ndexec.ops.IndexReduce;
import ndexec.ops.Pairwise;
import ndexec.ops.PairwiseBool;
import ndexec.ops.PairwiseInt;
import ndexec.ops.Reduce3;
import ndexec.ops.ReduceBool;
import ndexec.ops.ReduceFloat;
import ndexec.ops.ReduceLong;
import ndexec.ops.ReduceSame;
import ndexec.ops.Scalar;
import ndexec.ops.ScalarBool;
import ndexec.ops.ScalarInt;
import ndexec.ops.SummaryStats;
import ndexec.ops.TransformAny;
import ndexec.ops.TransformBool;
import ndexec.ops.TransformFloat;
import ndexec.ops.TransformSame;
import ndexec.ops.TransformStrict;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

class OpsTest {
    private final NdArray x = matrix();

    @Test
    void theEnumsAreTheOpTable() throws ReflectiveOperationException {
        for (Family family : Family.values()) {
            String name = Pattern.compile("(?:^|_)(.)([^_]*)")
                                  .matcher(family.name())
                                  .replaceAll(word -> word.group(1) + word.group(2).toLowerCase(Locale.ROOT));
            Class<?> type = Class.forName("ndexec.ops." + name);
            List<Object> listed = new ArrayList<>();
            for (Object op : type.getEnumConstants()) {
                listed.add(type.getMethod("kernel").invoke(op));
            }
            assertEquals(
                    IntStream.range(0, 256).boxed().flatMap(number -> Kernel.find(family, number).stream()).toList(),
                    listed);
        }
        assertEquals(Optional.empty(), Kernel.find(Family.SCALAR, -1));
    }

    @Test
    void transforms() {
        assertValues(TransformSame.SQUARE.apply(x, floats(2, 3)), 1, 4, 9, 16, 25, 36);
        assertValues(TransformSame.CLIP_BY_VALUE.with(2, 4.5).apply(x, floats(6)), 2, 2, 3, 4, 4.5, 4.5);
        assertValues(TransformStrict.EXP.apply(NdArray.of(0f, 1), floats(2)), 1, Math.E);
        assertValues(TransformFloat.SQRT.apply(NdArray.of(4, 9), floats(2)), 2, 3);
        assertValues(TransformBool.IS_NAN.apply(NdArray.of(1, Float.NaN), NdArray.allocate(DType.BOOL, 2)), 0, 1);
        assertValues(TransformAny.ASSIGN.apply(x.transpose(), NdArray.allocate(DType.U8, 3, 2)), 1, 4, 2, 5, 3, 6);
    }

    @Test
    void binaryOpsInEveryForm() {
        NdArray z = floats(2, 3);
        NdArray row = NdArray.of(3f, 2, 1);
        assertValues(Scalar.SUBTRACT.apply(x, 1, z), 0, 1, 2, 3, 4, 5);
        assertValues(Scalar.SUBTRACT.along(x, NdArray.of(1f, 4), z, 1), 0, 1, 2, 0, 1, 2);
        assertValues(Pairwise.AXPY.with(2).apply(x, x, z), 3, 6, 9, 12, 15, 18);
        assertValues(Broadcast.SUBTRACT.apply(x, row, z), -2, 0, 2, 1, 3, 5);
        assertValues(Broadcast.SUBTRACT.along(x, NdArray.of(1f, 4), z, 0), 0, 1, 2, 0, 1, 2);
        assertValues(Broadcast.SUBTRACT.inverseAlong(row, x, z, 1), 2, 0, -2, -1, -3, -5);

        NdArray flags = NdArray.allocate(DType.BOOL, 2, 3);
        assertValues(ScalarBool.GREATER_THAN.apply(x, 2, flags), 0, 0, 1, 1, 1, 1);
        assertValues(ScalarBool.GREATER_THAN.along(x, NdArray.of(1f, 5), flags, 1), 0, 1, 1, 0, 0, 1);
        assertValues(PairwiseBool.EQUAL_TO.apply(x, NdArray.of(1f, 0, 3, 0, 5, 0), flags), 1, 0, 1, 0, 1, 0);
        assertValues(BroadcastBool.LESS_THAN.apply(x, row, flags), 1, 0, 0, 0, 0, 0);
        assertValues(BroadcastBool.GREATER_THAN.along(x, row, flags, 1), 0, 0, 1, 1, 1, 1);
        assertValues(BroadcastBool.GREATER_THAN.inverseAlong(row, x, flags, 1), 1, 0, 0, 0, 0, 0);

        NdArray ints = x.copyAs(DType.I32);
        NdArray bits = NdArray.allocate(DType.I32, 2, 3);
        assertValues(ScalarInt.SHIFT_LEFT.apply(ints, 1, bits), 2, 4, 6, 8, 10, 12);
        assertValues(ScalarInt.SHIFT_LEFT.along(ints, NdArray.of(0, 1), bits, 1), 1, 2, 3, 8, 10, 12);
        assertValues(PairwiseInt.INT_XOR.apply(ints, ints, bits), 0, 0, 0, 0, 0, 0);
        assertValues(BroadcastInt.SHIFT_LEFT.apply(ints, NdArray.of(0, 1, 2), bits), 1, 4, 12, 4, 10, 24);
        assertValues(BroadcastInt.SHIFT_LEFT.along(ints, NdArray.of(0, 1), bits, 0), 1, 2, 3, 8, 10, 12);
        assertValues(BroadcastInt.SHIFT_LEFT.inverseAlong(NdArray.of(1, 2), ints, bits, 0), 2, 4, 8, 32, 64, 128);
    }

    @Test
    void reductions() {
        assertValues(ReduceSame.SUM.apply(x, floats()), 21);
        assertValues(ReduceFloat.MEAN.apply(x, floats(3), 0), 2.5, 3.5, 4.5);
        assertValues(ReduceFloat.NORM_P.with(1).apply(x.copyAs(DType.I8), NdArray.allocate(DType.F64, 2), -1), 6, 15);
        assertValues(ReduceBool.ALL.apply(x, NdArray.allocate(DType.BOOL)), 1);
        assertValues(ReduceLong.MATCH_CONDITION.with(2, 0, 3).apply(x, NdArray.allocate(DType.I64, 2), 1), 1, 3);
        assertValues(IndexReduce.INDEX_MAX.apply(x, NdArray.allocate(DType.I64)), 5);
        assertValues(SummaryStats.VARIANCE.apply(x, floats(3), 0), 4.5, 4.5, 4.5);
        assertValues(SummaryStats.VARIANCE.uncorrected().apply(x, floats(3), 0), 2.25, 2.25, 2.25);
        assertValues(Reduce3.DOT.apply(x, x, floats(2), 1), 14, 77);
        assertValues(Reduce3.DOT.allPairs(x, x, floats(2, 2), 1), 14, 32, 32, 77);
    }

    @Test
    void sorting() {
        assertValues(NdArray.of(3f, 1, 2).sort(), 1, 2, 3);
        assertValues(x.sortDescending(1), 3, 2, 1, 6, 5, 4);
    }

    @ParameterizedTest
    @EnumSource(names = "BOOL", mode = EnumSource.Mode.EXCLUDE)
    void numbersTakeTheDtypeOfX(DType dtype) {
        NdArray z = x.copyAs(dtype);
        assertValues(Scalar.ADD.apply(z, new BigDecimal(100), z), 101, 102, 103, 104, 105, 106);
        assertValues(TransformSame.CLIP_BY_VALUE.with(102, 104).apply(z, z), 102, 102, 103, 104, 104, 104);
    }

    @Test
    void longsKeepEveryBit() {
        NdArray z = NdArray.of(0L);
        assertArrayEquals(new long[] {Long.MAX_VALUE - 1}, Scalar.ADD.apply(z, Long.MAX_VALUE - 1, z).toLongArray());
    }

    @Test
    void chains() {
        Chain centred = Chain.of(x).map(Pairwise.SUBTRACT, NdArray.of(1f, 2, 3));
        assertValues(centred.mapReversed(Scalar.SUBTRACT, 10).eval(), 10, 10, 10, 7, 7, 7);
        NdArray sums = centred.map(TransformSame.SQUARE).reduce(ReduceSame.SUM, 1).map(Scalar.ADD, 1).eval();
        assertArrayEquals(new long[] {2}, sums.shape());
        assertValues(sums, 1, 28);
        assertValues(Chain.of(x).map(ScalarBool.GREATER_THAN, 2).as(DType.I16).map(Scalar.MULTIPLY, 7).eval(), 0, 0, 7,
                7, 7, 7);
        assertValues(
                Chain.of(x).as(DType.I32).reduce(ReduceFloat.NORM_P.with(1)).into(NdArray.allocate(DType.F64)), 21);
        assertValues(Chain.of(x).reduce(Reduce3.DOT, x, 1).eval(), 14, 77);
        assertValues(Chain.of(x).reduce(SummaryStats.STANDARD_DEVIATION.uncorrected(), 0).eval(), 1.5, 1.5, 1.5);
    }

    @Test
    void aChainMayOutgrowItsFrame() {
        Chain chain = Chain.of(x);
        for (int step = 0; step < 1000; step++) {
            chain = chain.map(Scalar.ADD, 1);
        }
        Chain whole = chain;
        // A new thread starts with a small frame.
        assertValues(CompletableFuture.supplyAsync(whole::eval, task -> new Thread(task).start()).join(), 1001, 1002,
                1003, 1004, 1005, 1006);
    }

    @Test
    void faultsCarryTheLibrarysMessageAndLeaveZ() {
        NdArray z = NdArray.of(7f, 7);
        String message = assertRefused(Status.BAD_DIMENSIONS, () -> ReduceSame.SUM.apply(x, z, 5)).getMessage();
        assertTrue(message.contains("ndx_execReduceSame") && message.contains("5"), message);
        assertRefused(Status.BAD_LENGTH, () -> TransformSame.ABS.apply(x, z));
        assertRefused(Status.BAD_PARAMS, () -> TransformSame.CLIP_BY_VALUE.apply(z, z));
        assertRefused(Status.BAD_ARGUMENTS, () -> Pairwise.ADD.apply(z, NdArray.of(1, 2), z));
        assertRefused(Status.BAD_INPUT, () -> Pairwise.ADD.apply(z, (NdArray) null, z));
        assertRefused(Status.BAD_PARAMS, () -> Chain.of(z).into(z));
        assertThrows(IllegalArgumentException.class, () -> TransformSame.CLIP_BY_VALUE.with(1));
        assertThrows(IllegalArgumentException.class, () -> Pairwise.ADD.along(z, z, z, 0));
        assertValues(z, 7, 7);
    }

    @Test
    void manyThreadsCallAtOnce() {
        IntStream.range(0, 2000).parallel().forEach(
                i -> assertValues(Scalar.ADD.apply(x.slice(1, 0, 1), i, floats(2)), i + 1, i + 4));
    }

    @Test
    void settings() {
        assertTrue(Ndexec.version().matches("\\d+\\.\\d+\\.\\d+"));
        assertTrue(Set.of("sse2", "avx2", "avx512", "neon").contains(Ndexec.simdLevel()));
        Ndexec.setThreads(3);
        assertEquals(3, Ndexec.threads());
        assertRefused(Status.BAD_PARAMS, () -> Ndexec.setThreads(-1));
        Ndexec.setThreads(0);
    }
}
