package ndexec;

import static ndexec.Checks.assertRefused;
import static ndexec.Checks.assertValues;
import static ndexec.Checks.matrix;
import static org.junit.jupiter.api.Assertions.assertEquals;
import static org.junit.jupiter.api.Assertions.assertThrows;
import static org.junit.jupiter.api.Assertions.assertTrue;

import java.lang.foreign.Arena;
import java.nio.ByteBuffer;
import java.util.List;
import ndexec.ops.Scalar;
import ndexec.ops.TransformSame;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.function.Executable;

class NdArrayTest {
    private final ByteBuffer buffer = Frame.direct(24);

    NdArrayTest() {
        buffer.asFloatBuffer().put(new float[] {1, 2, 3, 4, 5, 6});
    }

    private NdArray vector(long offset, long length, long stride) {
        return NdArray.wrap(buffer, DType.F32, offset, new long[] {length}, new long[] {stride});
    }

    @Test
    void viewsShareTheBuffer() {
        NdArray column = NdArray.wrap(buffer, DType.F32, 2, 3).slice(1, 1, 2);
        TransformSame.NEG.apply(column, column);
        assertEquals(-5, buffer.getFloat(16));
        assertValues(vector(5, 3, -2), 6, 4, -2);
        assertValues(vector(2, 2, 0), 3, 3);
        assertValues(NdArray.unsafeWrap(Native.address(buffer), 24, DType.F32, 2, new long[] {2}, null), 3, 4);
        assertValues(NdArray.wrap(buffer.position(16), DType.F32, 2), -5, 6);
        assertValues(NdArray.wrap(buffer.position(24), DType.F32, 0, 3));
    }

    @Test
    void noViewLeavesItsMemory() {
        for (long[] view : new long[][] {{0, 7, 1}, {1, 6, 1}, {-1, 1, 1}, {6, 1, 1}, {4, 6, -1}, {0, 2, 6},
                     {Long.MAX_VALUE, 2, 1}, {Long.MIN_VALUE, 2, -1}, {1L << 62, 1, 1}}) {
            assertThrows(IndexOutOfBoundsException.class, () -> vector(view[0], view[1], view[2]));
        }
        assertRefused(Status.BAD_SHAPE, () -> vector(0, 5, 1L << 62));
        assertRefused(Status.BAD_SHAPE, () -> vector(0, -1, 1));
        assertRefused(Status.BAD_SHAPE, () -> NdArray.wrap(buffer, DType.F32, 1L << 32, 1L << 32));
        assertRefused(Status.BAD_RANK, () -> NdArray.wrap(buffer, DType.F32, new long[33]));
        assertThrows(IndexOutOfBoundsException.class, () -> NdArray.wrap(Frame.direct(23), DType.F32, 6));
        assertThrows(IndexOutOfBoundsException.class, () -> NdArray.unsafeWrap(8, 7, DType.F64, 0, new long[0], null));
        assertThrows(IndexOutOfBoundsException.class, () -> matrix().slice(1, 2, 4));
        assertThrows(IndexOutOfBoundsException.class, () -> matrix().slice(2, 0, 1));
        assertThrows(IllegalArgumentException.class, () -> matrix().reshape(7));
        assertThrows(IllegalArgumentException.class, () -> vector(5, 6, -1).reshape(2, 3));
        assertThrows(IllegalArgumentException.class, () -> matrix().permute(1, 1));
        assertThrows(IllegalArgumentException.class, () -> NdArray.allocate(DType.F64, 1L << 40));
    }

    @Test
    void unfitBuffersAreRefused() {
        assertThrows(IllegalArgumentException.class, () -> NdArray.wrap(ByteBuffer.allocate(8), DType.U8, 8));
        assertThrows(IllegalArgumentException.class, () -> NdArray.wrap(ByteBuffer.allocateDirect(8), DType.F32, 2));
        assertRefused(Status.BAD_INPUT, () -> NdArray.wrap(buffer.position(1), DType.F32, 2).toFloatArray());
    }

    @Test
    void aReadOnlyBufferIsNoOutput() {
        NdArray fixed = NdArray.wrap(buffer.asReadOnlyBuffer().order(buffer.order()), DType.F32, 6).reshape(2, 3);
        try (Graph graph = new Graph()) {
            Chain negated = Chain.of(matrix()).map(TransformSame.NEG);
            Ragged copied = Ragged.pad(matrix(), PadMode.CONSTANT, null, 0, 0, 0, 0);
            for (Executable write : List.<Executable>of(()
                                                                -> TransformSame.NEG.apply(fixed, fixed),
                         ()
                                 -> Scalar.ADD.apply(fixed, 1, fixed),
                         fixed::sortDescending,
                         ()
                                 -> negated.into(fixed),
                         () -> copied.into(fixed), () -> graph.add(negated, fixed), () -> graph.add(copied, fixed))) {
                assertTrue(assertThrows(IllegalArgumentException.class, write).getMessage().contains("read-only"));
            }
        }
        assertValues(fixed, 1, 2, 3, 4, 5, 6);
    }

    @Test
    void theMemoryOfAClosedArenaIsNotTouched() {
        Arena arena = Arena.ofShared();
        NdArray x = NdArray.wrap(arena.allocate(8).asByteBuffer(), DType.U8, 8);
        try (Graph graph = new Graph()) {
            graph.schedule(graph.add(Chain.of(x).map(Scalar.ADD, 1), x));
            arena.close();
            assertThrows(IllegalStateException.class, x::toLongArray);
            assertThrows(IllegalStateException.class, graph::commit);
        }
    }
}
