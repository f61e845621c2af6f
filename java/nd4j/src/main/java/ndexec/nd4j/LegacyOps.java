package ndexec.nd4j;

import java.util.Arrays;
import ndexec.Family;
import ndexec.Kernel;
import org.nd4j.linalg.api.buffer.DataType;
import org.nd4j.linalg.api.ndarray.INDArray;
import org.nd4j.linalg.api.ops.BaseReduceOp;
import org.nd4j.linalg.api.ops.BroadcastOp;
import org.nd4j.linalg.api.ops.IndexAccumulation;
import org.nd4j.linalg.api.ops.Op;
import org.nd4j.linalg.api.ops.OpContext;
import org.nd4j.linalg.api.ops.ReduceOp;
import org.nd4j.linalg.api.ops.ScalarOp;
import org.nd4j.linalg.api.ops.TransformOp;
import org.nd4j.linalg.api.ops.impl.summarystats.Variance;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryMinimalRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.BinaryRelativeError;
import org.nd4j.linalg.api.ops.impl.transforms.pairwise.RelativeError;
import org.nd4j.linalg.api.shape.Shape;
import org.nd4j.linalg.factory.Nd4j;

/** Plans one op of the families that ND4J calls by number. Each method gives null to decline. */
final class LegacyOps {
    private static final int[] NO_AXES = {};

    private final Op op;
    private final OpContext context;
    private final INDArray x;
    private final INDArray y;
    /** Null if the caller left it to the executioner. */
    private final INDArray z;

    LegacyOps(Op op, OpContext context, INDArray x, INDArray y, INDArray z) {
        this.op = op;
        this.context = context;
        this.x = x;
        this.y = y;
        this.z = z;
    }

    private boolean usable() {
        return Views.usable(x) && Views.usableOrAbsent(y) && Views.usableOrAbsent(z);
    }

    Job transform() {
        TransformOp transform = (TransformOp) op;
        Family family = y == null ? unaryFamily(transform.getOpType()) : pairwiseFamily(transform.getOpType());
        if (family == null || !usable() || hasWrongNumber()) {
            return null;
        }
        transform.validateDataTypes(context, false);
        INDArray result = z != null
                ? z
                : Nd4j.createUninitialized(
                          context != null ? transform.resultType(context) : transform.resultType(), x.shape());
        boolean pairs = pairsByIndex(result) && (y == null || y.isScalar() || pairsByIndex(y));
        return pairs ? job(kernel(family), Kernel.Form.PLAIN, y, result, NO_AXES) : null;
    }

    private static Family unaryFamily(Op.Type type) {
        return switch (type) {
            case TRANSFORM_SAME -> Family.TRANSFORM_SAME;
            case TRANSFORM_STRICT -> Family.TRANSFORM_STRICT;
            case TRANSFORM_FLOAT -> Family.TRANSFORM_FLOAT;
            case TRANSFORM_BOOL -> Family.TRANSFORM_BOOL;
            case TRANSFORM_ANY -> Family.TRANSFORM_ANY;
            default -> null;
        };
    }

    /** Stock ND4J runs a bool transform with a y from the table of one-input ops, which is surely not what is meant. */
    private static Family pairwiseFamily(Op.Type type) {
        if (type == Op.Type.PAIRWISE_BOOL) {
            return Family.PAIRWISE_BOOL;
        }
        return type != Op.Type.TRANSFORM_BOOL && unaryFamily(type) != null ? Family.PAIRWISE : null;
    }

    /** These classes report the numbers of other ops. */
    private boolean hasWrongNumber() {
        return op instanceof RelativeError || op instanceof BinaryRelativeError
                || op instanceof BinaryMinimalRelativeError;
    }

    /** Between f-order arrays of different shapes, libnd4j pairs elements by their place in memory. */
    private boolean pairsByIndex(INDArray other) {
        return Arrays.equals(x.shape(), other.shape())
                || (x.length() == other.length() && countsInCOrder(x) && countsInCOrder(other));
    }

    private static boolean countsInCOrder(INDArray array) {
        return array.ordering() == 'c' || array.isVectorOrScalar();
    }

    Job scalar() {
        ScalarOp scalar = (ScalarOp) op;
        boolean along = scalar.dimensions() != null;
        INDArray operand = along ? y : scalar.scalar();
        if (!usable() || !Views.usable(operand)) {
            return null;
        }
        boolean compares = scalar.getOpType() == Op.Type.SCALAR_BOOL;
        INDArray result = z != null ? z : compares ? Nd4j.createUninitialized(DataType.BOOL, x.shape()) : x.ulike();
        if (!pairsByIndex(result)) {
            return null;
        }
        Kernel kernel = kernel(compares ? Family.SCALAR_BOOL : Family.SCALAR);
        return job(kernel, along ? Kernel.Form.ALONG : Kernel.Form.PLAIN, operand, result,
                along ? scalar.dimensions().toIntVector() : NO_AXES);
    }

    Job broadcast() {
        BroadcastOp broadcast = (BroadcastOp) op;
        if (y == null || z == null || broadcast.dimensions() == null || !usable()) {
            return null;
        }
        Kernel kernel =
                kernel(broadcast.getOpType() == Op.Type.BROADCAST_BOOL ? Family.BROADCAST_BOOL : Family.BROADCAST);
        return job(kernel, Kernel.Form.ALONG, y, z, broadcast.dimensions().toIntVector());
    }

    Job reduction() {
        ReduceOp reduction = (ReduceOp) op;
        Family family = reductionFamily(reduction);
        boolean copies = op instanceof BaseReduceOp base && base.isEmptyReduce();
        if (family == null || copies || !usable() || (family == Family.REDUCE3) != (y != null)) {
            return null;
        }
        reduction.validateDataTypes(context);
        int[] axes = axes(reduction.dimensions());
        long[] shape = Shape.reductionShape(x, axes, true, reduction.isKeepDims());
        // Stock ND4J answers with x itself when a vector is reduced along its unit axis, whatever the op.
        if (y == null && x.length() > 1 && x.length() == Shape.lengthOf(shape) && x.isVector()) {
            return null;
        }
        boolean allPairs = op instanceof BaseReduceOp base && base.isComplexAccumulation();
        if (allPairs && y != null) {
            shape = new long[] {x.tensorsAlongDimension(axes), y.tensorsAlongDimension(axes)};
        }
        INDArray result = z != null && z != x
                ? z
                : Nd4j.createUninitialized(
                          context != null ? reduction.resultType(context) : reduction.resultType(), shape);
        Kernel kernel = kernel(family);
        if (kernel != null && op instanceof Variance variance && !variance.isBiasCorrected()) {
            kernel = kernel.uncorrected();
        }
        return job(kernel, allPairs ? Kernel.Form.ALL_PAIRS : Kernel.Form.PLAIN, y, result, axes);
    }

    private static Family reductionFamily(ReduceOp op) {
        if (op instanceof Variance) {
            return Family.SUMMARY_STATS;
        }
        return switch (op.getOpType()) {
            case REDUCE_SAME -> Family.REDUCE_SAME;
            case REDUCE_FLOAT -> Family.REDUCE_FLOAT;
            case REDUCE_BOOL -> Family.REDUCE_BOOL;
            case REDUCE_LONG -> Family.REDUCE_LONG;
            case REDUCE3 -> Family.REDUCE3;
            default -> null;
        };
    }

    Job indexReduction() {
        IndexAccumulation reduction = (IndexAccumulation) op;
        if (!usable()) {
            return null;
        }
        reduction.validateDataTypes();
        int[] axes = axes(reduction.dimensions());
        long[] shape = Shape.reductionShape(x, axes, true, reduction.isKeepDims());
        INDArray result = z != null && z != x ? z : Nd4j.createUninitialized(DataType.INT64, shape);
        return Arrays.equals(shape, result.shape())
                ? job(kernel(Family.INDEX_REDUCE), Kernel.Form.PLAIN, null, result, axes)
                : null;
    }

    private int[] axes(INDArray dimensions) {
        return Shape.normalizeAxis(x.rank(), dimensions == null ? null : dimensions.toIntVector());
    }

    /** The op with its extra parameters, of which ND4J may hold more than it takes. Null to decline. */
    private Kernel kernel(Family family) {
        Kernel kernel = Kernel.find(family, op.opNum()).orElse(null);
        Object[] given = op.extraArgs();
        if (kernel == null || kernel.extraCount() == 0 || given == null || given.length < kernel.extraCount()) {
            return kernel;
        }
        // Extra parameters have the dtype of x, and a bool cannot hold the mode of a condition.
        if (x.isB() && kernel.extraCount() > 1) {
            return null;
        }
        Number[] extras = new Number[kernel.extraCount()];
        Arrays.setAll(extras, i -> given[i] instanceof Number number ? number : 0);
        return kernel.with(extras);
    }

    private Job job(Kernel kernel, Kernel.Form form, INDArray operand, INDArray result, int[] axes) {
        if (kernel == null || (operand != null && operand.dataType() != x.dataType())) {
            return null;
        }
        return new Job(() -> kernel.run(form, Views.of(x), Views.of(operand), Views.of(result), axes), result);
    }
}
