package ndexec;

import java.nio.ByteBuffer;

/** An element type. A bool is one byte, and any value but 0 is true. */
public enum DType {
    BOOL(1, 1),
    F16(3, 2),
    F32(5, 4),
    F64(6, 8),
    I8(7, 1),
    I16(8, 2),
    I32(9, 4),
    I64(10, 8),
    U8(11, 1),
    U16(12, 2),
    U32(13, 4),
    U64(14, 8),
    BF16(17, 2);

    final int number;
    private final int size;

    DType(int number, int size) {
        this.number = number;
        this.size = size;
    }

    /** libnd4j's number for it. */
    public int number() {
        return number;
    }

    /** Bytes in one element. */
    public int size() {
        return size;
    }

    /** Whether it is F16, BF16, F32 or F64. */
    public boolean isFloat() {
        return this == F32 || this == F64 || isHalf();
    }

    boolean isHalf() {
        return this == F16 || this == BF16;
    }

    /** A shape info of rank 0, which lives as long as the class. */
    long scalarShapeInfo() {
        return Scalars.ADDRESS + ordinal() * Scalars.BYTES;
    }

    /** Stores a value as a Java cast would. Java has no halves, so those are not for this method. */
    void put(ByteBuffer buffer, int index, Number value) {
        if (this == F32) {
            buffer.putFloat(index, value.floatValue());
        } else if (this == F64) {
            buffer.putDouble(index, value.doubleValue());
        } else if (size == 8) {
            buffer.putLong(index, value.longValue());
        } else if (size == 4) {
            buffer.putInt(index, (int) value.longValue());
        } else if (size == 2) {
            buffer.putShort(index, (short) value.longValue());
        } else {
            buffer.put(index, (byte) (this != BOOL ? value.longValue() : value.doubleValue() != 0 ? 1 : 0));
        }
    }

    /** Built without a frame, as they are first needed while one is being filled. */
    private static final class Scalars {
        static final int BYTES = 4 * 8;
        static final ByteBuffer SHAPE_INFOS = Frame.direct(values().length * BYTES);
        static final long ADDRESS = Native.address(SHAPE_INFOS);

        static {
            for (DType dtype : values()) {
                Native.check(Native.buildShapeInfo(dtype.number, 0, 0, 0, ADDRESS + dtype.ordinal() * BYTES));
            }
        }
    }
}
