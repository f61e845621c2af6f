package ndexec.nd4j;

import java.util.Arrays;
import ndexec.DType;
import ndexec.NdArray;
import org.bytedeco.javacpp.Pointer;
import org.nd4j.linalg.api.buffer.DataBuffer;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;

/** ND4J's arrays as ndexec sees them. */
final class Views {
    private static final DType[] DTYPES = Arrays.stream(DataType.values()).map(Views::find).toArray(DType[] ::new);

    private Views() {}

    private static DType find(DataType type) {
        boolean plain = type.isNumerical() || type == DataType.BOOL;
        return Arrays.stream(DType.values())
                .filter(dtype -> plain && dtype.number() == type.toInt())
                .findAny()
                .orElse(null);
    }

    /** Whether it is a plain array of numbers. Empty ones stay with stock ND4J, which has rules of its own for them. */
    static boolean usable(INDArray array) {
        return array != null && !array.isEmpty() && !array.isCompressed() && DTYPES[array.dataType().ordinal()] != null
                && array.length() > 0 && !array.wasClosed();
    }

    static boolean usableOrAbsent(INDArray array) {
        return array == null || usable(array);
    }

    /** The view of a usable or empty array, or null for null. */
    static NdArray of(INDArray array) {
        if (array == null) {
            return null;
        }
        long address = array.isEmpty() ? 0 : address(array.data());
        return NdArray.unsafeAdopt(array, address, DTYPES[array.dataType().ordinal()], array.shapeInfoJava(),
                address(array.shapeInfoDataBuffer()));
    }

    /** What {@code addressPointer()} gives, without its JNI calls where the buffer's own fields tell. */
    static long address(DataBuffer buffer) {
        DataBuffer root = buffer;
        for (DataBuffer under; (under = root.underlyingDataBuffer()) != null && under != root;) {
            root = under;
        }
        Pointer start = root.pointer();
        if (root.offset() != 0 || start == null || start.position() != 0) {
            return buffer.addressPointer().address();
        }
        // A view's offset counts from the root, also for a view of a view.
        return start.address() + buffer.offset() * buffer.getElementSize();
    }
}
