package ndexec.nd4j;

import java.util.ArrayList;
import java.util.Arrays;
import java.util.List;
import java.util.Random;
import java.util.function.DoubleSupplier;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.factory.Nd4j;
import org.nd4j.linalg.indexing.INDArrayIndex;
import org.nd4j.linalg.indexing.NDArrayIndex;

/** Makes the arrays of one case, in one dtype and layout. Two of these make the same arrays. */
final class Operands {
    enum Layout { C, F, VIEW, VIEW_OF_VIEW, MIXED, WORKSPACE, EMPTY }

    static final List<DataType> TYPES =
            Arrays.stream(DataType.values()).filter(type -> type.isNumerical() || type == DataType.BOOL).toList();

    final DataType type;
    private final Layout layout;
    private final Random random = new Random(1);
    /** All the memory that the arrays lie in, so that a stray write shows. */
    final List<INDArray> roots = new ArrayList<>();

    Operands(DataType type, Layout layout) {
        this.type = type;
        this.layout = layout;
    }

    /** The usual operand. */
    INDArray next() {
        return next(3, 4, 5);
    }

    /** Floats in [-2, 2] and integers in [-4, 4]. None is zero, as stock ND4J dies of an integer division by it. */
    INDArray next(long... shape) {
        return filled(type, shape, () -> {
            if (type == DataType.BOOL) {
                return random.nextInt(2);
            }
            double size = type.isFPType() ? (1 + random.nextInt(32)) / 16.0 : 1 + random.nextInt(4);
            return type.isSigned() && random.nextBoolean() ? -size : size;
        });
    }

    INDArray output(DataType type, long... shape) {
        return filled(type, shape, () -> 1);
    }

    private INDArray filled(DataType type, long[] shape, DoubleSupplier values) {
        Layout chosen = layout == Layout.MIXED ? Layout.values()[(roots.size() + 1) % 4] : layout;
        if (chosen == Layout.EMPTY && shape.length == 3) {
            return Nd4j.create(type, 0, shape[1], shape[2]);
        }
        boolean view = shape.length > 0 && (chosen == Layout.VIEW || chosen == Layout.VIEW_OF_VIEW);
        long[] extents = view
                ? Arrays.stream(shape).map(extent -> chosen == Layout.VIEW ? extent + 2 : 2 * extent + 2).toArray()
                : shape;
        INDArray root = Nd4j.createUninitialized(type, extents, chosen == Layout.F ? 'f' : 'c');
        for (long i = 0; i < root.length(); i++) {
            root.data().put(i, values.getAsDouble());
        }
        roots.add(root);
        if (!view) {
            return root;
        }
        INDArray inner = root.get(inside(extents));
        return chosen == Layout.VIEW ? inner
                                     : inner.get(Arrays.stream(shape)
                                                       .mapToObj(extent -> NDArrayIndex.interval(1, 2, 2 * extent))
                                                       .toArray(INDArrayIndex[] ::new));
    }

    private static INDArrayIndex[] inside(long[] extents) {
        return Arrays.stream(extents)
                .mapToObj(extent -> NDArrayIndex.interval(1, extent - 1))
                .toArray(INDArrayIndex[] ::new);
    }
}
