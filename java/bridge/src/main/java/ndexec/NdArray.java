package ndexec;

import java.lang.ref.Reference;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.Arrays;
import java.util.Objects;
import java.util.stream.IntStream;
import ndexec.ops.TransformAny;

/**
 * A strided view of native memory. The view never changes, copies nothing and keeps its buffer reachable.
 *
 * <p>A view is checked against its memory when it is made, and views made from it lie inside it.
 */
public final class NdArray {
    /** The memory, if a buffer holds it. */
    final ByteBuffer buffer;
    final long shapeInfoAddress;
    private final long address;
    /** The same words as at {@link #shapeInfoAddress}. */
    private final long[] shapeInfo;
    private final DType dtype;
    // These two are held only to stay reachable.
    private final Object owner;
    private final Object shapeInfoOwner;

    private NdArray(ByteBuffer buffer, Object owner, long address, DType dtype, long[] shapeInfo, long shapeInfoAddress,
            Object shapeInfoOwner) {
        this.buffer = buffer;
        this.owner = owner;
        this.address = address;
        this.dtype = dtype;
        this.shapeInfo = shapeInfo;
        this.shapeInfoAddress = shapeInfoAddress;
        this.shapeInfoOwner = shapeInfoOwner;
    }

    /** Null strides mean c order. The library refuses a negative extent, a high rank and sizes that overflow. */
    private static NdArray view(
            ByteBuffer buffer, Object owner, long address, DType dtype, long[] shape, long[] strides) {
        if (strides != null && strides.length != shape.length) {
            throw new IllegalArgumentException(strides.length + " strides for rank " + shape.length);
        }
        long[] shapeInfo = new long[2 * shape.length + 4];
        ByteBuffer words = Frame.direct(Math.multiplyExact(8, shapeInfo.length));
        long wordsAddress = Native.address(words);
        Frame frame = Frame.open();
        Native.check(Native.buildShapeInfo(dtype.number, shape.length, frame.longs(shape),
                strides == null ? 0 : frame.longs(strides), wordsAddress));
        words.asLongBuffer().get(shapeInfo);
        return new NdArray(buffer, owner, address, dtype, shapeInfo, wordsAddress, words);
    }

    /** A new c-order array of zeros, of under 2 GiB. The garbage collector frees it. */
    public static NdArray allocate(DType dtype, long... shape) {
        NdArray layout = view(null, null, 0, dtype, shape, null);
        if (layout.length() > Integer.MAX_VALUE / dtype.size()) {
            throw new IllegalArgumentException(layout + " is more than a buffer can hold");
        }
        ByteBuffer buffer = Frame.direct((int) layout.length() * dtype.size());
        return new NdArray(buffer, null, Native.address(buffer), dtype, layout.shapeInfo, layout.shapeInfoAddress,
                layout.shapeInfoOwner);
    }

    /** A vector that holds a copy of the values. */
    public static NdArray of(float... values) {
        NdArray array = allocate(DType.F32, values.length);
        array.buffer.asFloatBuffer().put(values);
        return array;
    }

    /** A vector that holds a copy of the values. */
    public static NdArray of(double... values) {
        NdArray array = allocate(DType.F64, values.length);
        array.buffer.asDoubleBuffer().put(values);
        return array;
    }

    /** A vector that holds a copy of the values. */
    public static NdArray of(int... values) {
        NdArray array = allocate(DType.I32, values.length);
        array.buffer.asIntBuffer().put(values);
        return array;
    }

    /** A vector that holds a copy of the values. */
    public static NdArray of(long... values) {
        NdArray array = allocate(DType.I64, values.length);
        array.buffer.asLongBuffer().put(values);
        return array;
    }

    /** A c-order view of a direct buffer in native byte order, from its position on. */
    public static NdArray wrap(ByteBuffer buffer, DType dtype, long... shape) {
        return wrap(buffer, dtype, 0, shape, null);
    }

    /**
     * A view of a direct buffer in native byte order, between its position and its limit. Element zero lies
     * {@code offset} elements after the position. Strides count elements, and may be negative or zero.
     */
    public static NdArray wrap(ByteBuffer buffer, DType dtype, long offset, long[] shape, long[] strides) {
        if (!buffer.isDirect()) {
            throw new IllegalArgumentException("the buffer is not direct");
        }
        if (dtype.size() > 1 && buffer.order() != ByteOrder.nativeOrder()) {
            throw new IllegalArgumentException("the buffer is " + buffer.order() + "; give it ByteOrder.nativeOrder()");
        }
        ByteBuffer memory = buffer.slice();
        long start = memory.capacity() == 0 ? 0 : Native.address(memory);
        return view(memory, null, start + offset * dtype.size(), dtype, shape, strides)
                .within(memory.capacity(), offset);
    }

    /**
     * As {@link #wrap(ByteBuffer, DType, long, long[], long[])}, over so many bytes at an address. Null strides mean c
     * order. The caller vouches that the bytes can be read and written for as long as the view is used.
     */
    public static NdArray unsafeWrap(long address, long bytes, DType dtype, long offset, long[] shape, long[] strides) {
        return view(null, null, address + offset * dtype.size(), dtype, shape, strides).within(bytes, offset);
    }

    /**
     * A view for a host that already keeps libnd4j shape infos, natively and as a {@code long[]}. It is cheap, as
     * nothing is checked or copied. The view keeps {@code owner} reachable, which must keep both addresses valid.
     */
    public static NdArray unsafeAdopt(
            Object owner, long address, DType dtype, long[] shapeInfo, long shapeInfoAddress) {
        return new NdArray(null, owner, address, dtype, shapeInfo, shapeInfoAddress, owner);
    }

    private NdArray within(long bytes, long offset) {
        if (length() == 0) {
            return this;
        }
        long low = offset;
        long high = offset;
        boolean fits;
        try {
            for (int axis = 0; axis < rank(); axis++) {
                long reach = Math.multiplyExact(shapeInfo[1 + axis] - 1, shapeInfo[1 + rank() + axis]);
                low = Math.addExact(low, Math.min(reach, 0));
                high = Math.addExact(high, Math.max(reach, 0));
            }
            fits = low >= 0 && high < bytes / dtype.size();
        } catch (ArithmeticException overflow) {
            fits = false;
        }
        if (!fits) {
            throw new IndexOutOfBoundsException(this + " with strides " + Arrays.toString(strides()) + " at element "
                    + offset + " does not fit in " + bytes + " bytes");
        }
        return this;
    }

    /** The element type. */
    public DType dtype() {
        return dtype;
    }

    /** The number of axes. */
    public int rank() {
        return (int) shapeInfo[0];
    }

    /** The size of each axis. */
    public long[] shape() {
        return Arrays.copyOfRange(shapeInfo, 1, 1 + rank());
    }

    /** The step along each axis, in elements. */
    public long[] strides() {
        return Arrays.copyOfRange(shapeInfo, 1 + rank(), 1 + 2 * rank());
    }

    /** The number of elements. */
    public long length() {
        return Arrays.stream(shapeInfo, 1, 1 + rank()).reduce(1, (a, b) -> a * b);
    }

    /** Whether it is refused as an output. */
    public boolean isReadOnly() {
        return buffer != null && buffer.isReadOnly();
    }

    /** A view of the indices {@code from} (inclusive) to {@code to} (exclusive) along an axis. */
    public NdArray slice(int axis, long from, long to) {
        long[] shape = shape();
        if (from < 0 || from > to || to > shape[Objects.checkIndex(axis, rank())]) {
            throw new IndexOutOfBoundsException(
                    "[" + from + ", " + to + ") is not within axis " + axis + " of " + this);
        }
        shape[axis] = to - from;
        return view(buffer, owner, address + from * strides()[axis] * dtype.size(), dtype, shape, strides());
    }

    /** A view whose axis {@code i} is this array's {@code axes[i]}. */
    public NdArray permute(int... axes) {
        int[] order = axes.clone();
        if (!Arrays.equals(Arrays.stream(order).sorted().toArray(), IntStream.range(0, rank()).toArray())) {
            throw new IllegalArgumentException(Arrays.toString(order) + " is no order of the axes of " + this);
        }
        long[] shape = Arrays.stream(order).mapToLong(axis -> shapeInfo[1 + axis]).toArray();
        long[] strides = Arrays.stream(order).mapToLong(axis -> shapeInfo[1 + rank() + axis]).toArray();
        return view(buffer, owner, address, dtype, shape, strides);
    }

    /** A view with the axes reversed. */
    public NdArray transpose() {
        return permute(IntStream.range(0, rank()).map(axis -> rank() - 1 - axis).toArray());
    }

    /** A view of a dense c-order array in another shape of the same length. */
    public NdArray reshape(long... shape) {
        NdArray reshaped = view(buffer, owner, address, dtype, shape, null);
        if (reshaped.length() != length() || !isDense()) {
            throw new IllegalArgumentException(
                    this + " with strides " + Arrays.toString(strides()) + " cannot be viewed as " + reshaped);
        }
        return reshaped;
    }

    private boolean isDense() {
        long step = 1;
        for (int axis = rank(); axis > 0; step *= shapeInfo[axis--]) {
            if (shapeInfo[axis] != 1 && shapeInfo[axis + rank()] != step) {
                return length() == 0;
            }
        }
        return true;
    }

    /** A new c-order array of the values, converted to a dtype. */
    public NdArray copyAs(DType dtype) {
        return TransformAny.ASSIGN.apply(this, allocate(dtype, shape()));
    }

    /** The values in c order. */
    public float[] toFloatArray() {
        ByteBuffer copy = copyAs(DType.F32).buffer;
        float[] values = new float[(int) length()];
        copy.asFloatBuffer().get(values);
        return values;
    }

    /** The values in c order. */
    public double[] toDoubleArray() {
        ByteBuffer copy = copyAs(DType.F64).buffer;
        double[] values = new double[(int) length()];
        copy.asDoubleBuffer().get(values);
        return values;
    }

    /** The values in c order. */
    public long[] toLongArray() {
        ByteBuffer copy = copyAs(DType.I64).buffer;
        long[] values = new long[(int) length()];
        copy.asLongBuffer().get(values);
        return values;
    }

    /** Sorts each sub-array along the axes in place, or the whole array for no axes. NaN comes last. */
    public NdArray sort(int... axes) {
        return sort(false, axes);
    }

    /** As {@link #sort}, largest first. NaN still comes last. */
    public NdArray sortDescending(int... axes) {
        return sort(true, axes);
    }

    private NdArray sort(boolean descending, int[] axes) {
        int status = Native.sort(forWriting(), shapeInfoAddress, Frame.open().ints(axes), axes.length, descending);
        Reference.reachabilityFence(this);
        Native.check(status);
        return this;
    }

    long forReading() {
        checkOpen(buffer);
        return address;
    }

    long forWriting() {
        if (isReadOnly()) {
            throw new IllegalArgumentException("the output " + this + " is over a read-only buffer");
        }
        return forReading();
    }

    /** A buffer from a {@code MemorySegment} can outlive its memory, and then throws on any access. */
    static void checkOpen(ByteBuffer buffer) {
        if (buffer != null && buffer.capacity() > 0) {
            buffer.get(0);
        }
    }

    @Override
    public String toString() {
        return new NdShape(dtype, shape()).toString();
    }
}
