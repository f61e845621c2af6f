package ndexec;

import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.ArrayList;
import java.util.List;
import ndexec.ops.TransformAny;

/** Native memory where the lists and constants of a call are laid out. Each thread has one that it reuses. */
final class Frame {
    private static final int STEP_BYTES = 40;
    private static final int MAX_SHAPE_INFO_LENGTH = 68;
    private static final ThreadLocal<Frame> FRAMES = ThreadLocal.withInitial(Frame::new);

    /** Buffers that this call outgrew, but still points into. */
    private final List<ByteBuffer> outgrown = new ArrayList<>();
    private ByteBuffer buffer = direct(1024);
    private long base = Native.address(buffer);
    private int used;

    /** This thread's frame, emptied. Whatever it held before is gone. */
    static Frame open() {
        Frame frame = FRAMES.get();
        frame.used = 0;
        if (!frame.outgrown.isEmpty()) {
            frame.outgrown.clear();
        }
        return frame;
    }

    /** Zeroed memory in native byte order. */
    static ByteBuffer direct(int bytes) {
        return ByteBuffer.allocateDirect(bytes).order(ByteOrder.nativeOrder());
    }

    /** Takes room for so many 8-byte words, and gives its index in the buffer, which may now be another. */
    private int reserve(long words) {
        int bytes = Math.toIntExact(8 * words);
        if (bytes > buffer.capacity() - used) {
            outgrown.add(buffer);
            buffer = direct(Math.addExact(bytes, buffer.capacity()));
            base = Native.address(buffer);
            used = 0;
        }
        used += bytes;
        return used - bytes;
    }

    /** Room for results. Reserve it last, as {@link #read} sees only the newest buffer. */
    long results(int words) {
        int at = reserve(words);
        return base + at;
    }

    long shapeInfoResult() {
        return results(MAX_SHAPE_INFO_LENGTH);
    }

    long read(long results, int word) {
        return buffer.getLong((int) (results - base) + 8 * word);
    }

    long[] readExtents(long shapeInfo) {
        long[] extents = new long[(int) read(shapeInfo, 0)];
        for (int axis = 0; axis < extents.length; axis++) {
            extents[axis] = read(shapeInfo, 1 + axis);
        }
        return extents;
    }

    long ints(int[] values) {
        int at = reserve((values.length + 1L) / 2);
        for (int i = 0; i < values.length; i++) {
            buffer.putInt(at + 4 * i, values[i]);
        }
        return base + at;
    }

    long longs(long[] values) {
        int at = reserve(values.length);
        for (int i = 0; i < values.length; i++) {
            buffer.putLong(at + 8 * i, values[i]);
        }
        return base + at;
    }

    /** The values as elements of a dtype, or a null pointer for none. Each gets a word, so any dtype stays inside. */
    long constants(DType dtype, Number... values) {
        if (values.length == 0) {
            return 0;
        }
        int at = reserve(values.length + 1L);
        for (int i = 0; i < values.length; i++) {
            int place = at + i * dtype.size();
            if (dtype.isHalf()) {
                int wide = at + 8 * values.length;
                buffer.putDouble(wide, values[i].doubleValue());
                Native.check(Native.exec(Family.TRANSFORM_ANY.ordinal(), TransformAny.ASSIGN.kernel().number(), 0,
                        base + wide, DType.F64.scalarShapeInfo(), 0, 0, base + place, dtype.scalarShapeInfo(), 0, 0, 0,
                        false));
            } else {
                dtype.put(buffer, place, values[i]);
            }
        }
        return base + at;
    }

    /** A list of NdxArray, of which the first {@code inputs} are only read. A null array is left out. */
    long arrays(int inputs, NdArray... arrays) {
        int at = reserve(2L * arrays.length);
        for (int i = 0; i < arrays.length; i++) {
            NdArray array = arrays[i];
            buffer.putLong(at + 16 * i, array == null ? 0 : i < inputs ? array.forReading() : array.forWriting());
            buffer.putLong(at + 16 * i + 8, array == null ? 0 : array.shapeInfoAddress);
        }
        return base + at;
    }

    /** A list of NdxStep that starts from x and ends in z. */
    long steps(List<Chain.Step> steps, DType x, DType z) {
        int at = reserve((long) steps.size() * STEP_BYTES / 8);
        ByteBuffer list = buffer;
        long address = base + at;
        DType input = x;
        for (int i = 0; i < steps.size(); i++, at += STEP_BYTES) {
            Chain.Step step = steps.get(i);
            Kernel kernel = step.kernel();
            DType asked = step.dtype() == null && i + 1 == steps.size() ? z : step.dtype();
            DType real = asked != null && asked.isFloat() ? asked : kernel.family().result(input);
            list.putInt(at, kernel.family().ordinal()).putInt(at + 4, kernel.number());
            if (step.scalar() != null) {
                list.putLong(at + 8, constants(input, step.scalar())).putLong(at + 16, input.scalarShapeInfo());
            } else {
                list.putLong(at + 8, step.y() == null ? 0 : step.y().forReading());
                list.putLong(at + 16, step.y() == null ? 0 : step.y().shapeInfoAddress);
            }
            list.putLong(at + 24, constants(kernel.family().isReal() ? real : input, kernel.extras));
            list.put(at + 32, (byte) (step.reversed() ? 1 : 0)).put(at + 33, (byte) (kernel.corrected ? 0 : 1));
            list.putInt(at + 36, step.dtype() == null ? 0 : step.dtype().number);
            input = step.result(input);
        }
        return address;
    }
}
