/* Transforms, scalar, pairwise and broadcast ops, and sorting. */
#include "harness.h"

static void transforms() {
    const Array x = VECTOR(F32, -1, 0, 2), z = output(F32, SHAPE(3));
    const Array flags = output(BOOL, SHAPE(3)), wide = output(F64, SHAPE(3));
    OK(ndx_execTransformSame(NDX_TRANSFORM_SAME_CLIP_BY_VALUE, A(x), A(z), (float[]){-0.5f, 1},
                             NONE));
    HOLDS(z, -0.5, 0, 1);
    OK(ndx_execTransformStrict(NDX_TRANSFORM_STRICT_EXP, A(x), A(z), nullptr, NONE));
    HOLDS(z, exp(-1), 1, exp(2));
    OK(ndx_execTransformBool(NDX_TRANSFORM_BOOL_IS_NEGATIVE, A(x), A(flags), nullptr, NONE));
    HOLDS(flags, 1, 0, 0);
    OK(ndx_execTransformAny(NDX_TRANSFORM_ANY_ASSIGN, A(x), A(wide), nullptr, NONE));
    HOLDS(wide, -1, 0, 2);
    const Array squares = VECTOR(I32, 1, 4, 9);
    OK(ndx_execTransformFloat(NDX_TRANSFORM_FLOAT_SQRT, A(squares), A(wide), nullptr, NONE));
    HOLDS(wide, 1, 2, 3);
}

static void twoOperands() {
    const Array x = array(I32, SHAPE(2, 3), VALUES(1, 2, 3, 4, 5, 6));
    const Array y = array(I32, SHAPE(2, 3), VALUES(3, 2, 1, 3, 2, 1));
    const Array two = scalar(I32, 2), row = VECTOR(I32, 3, 2, 1), column = VECTOR(I32, 1, 4);
    const Array z = outputLike(x.info), flags = output(BOOL, SHAPE(2, 3));

    OK(ndx_execScalar(NDX_SCALAR_SUBTRACT, A(x), A(z), A(two), nullptr));
    HOLDS(z, -1, 0, 1, 2, 3, 4);
    OK(ndx_execScalarTad(NDX_SCALAR_SUBTRACT, A(x), nullptr, A(z), A(column), AXES(1), NONE, NONE));
    HOLDS(z, 0, 1, 2, 0, 1, 2);
    OK(ndx_execPairwiseTransform(NDX_PAIRWISE_SUBTRACT, A(x), A(y), A(z), nullptr));
    HOLDS(z, -2, 0, 2, 1, 3, 5);
    OK(ndx_execBroadcast(NDX_BROADCAST_MULTIPLY, A(x), A(column), A(z), AXES(0), NONE, NONE));
    HOLDS(z, 1, 2, 3, 16, 20, 24);
    OK(ndx_execInverseBroadcast(NDX_BROADCAST_SUBTRACT, A(row), A(x), A(z), AXES(1), NONE, NONE));
    HOLDS(z, 2, 0, -2, -1, -3, -5);
    OK(ndx_execTrueBroadcast(NDX_BROADCAST_ADD, A(x), A(row), A(z)));
    HOLDS(z, 4, 4, 4, 7, 7, 7);

    OK(ndx_execScalarBool(NDX_SCALAR_BOOL_LESS_THAN_OR_EQUAL, A(x), A(flags), A(two), nullptr));
    HOLDS(flags, 1, 1, 0, 0, 0, 0);
    OK(ndx_execScalarBoolTad(NDX_SCALAR_BOOL_EQUAL_TO, A(x), nullptr, A(flags), A(column), AXES(1),
                             NONE, NONE));
    HOLDS(flags, 1, 0, 0, 1, 0, 0);
    OK(ndx_execPairwiseBoolTransform(NDX_PAIRWISE_BOOL_GREATER_THAN, A(x), A(y), A(flags),
                                     nullptr));
    HOLDS(flags, 0, 0, 1, 1, 1, 1);
    OK(ndx_execBroadcastBool(NDX_BROADCAST_BOOL_LESS_THAN, A(x), A(row), A(flags), nullptr, AXES(1),
                             NONE, NONE));
    HOLDS(flags, 1, 0, 0, 0, 0, 0);
    OK(ndx_execInverseBroadcastBool(NDX_BROADCAST_BOOL_LESS_THAN, A(column), A(x), A(flags),
                                    nullptr, AXES(0), NONE, NONE));
    HOLDS(flags, 0, 1, 1, 0, 1, 1);
    OK(ndx_execTrueBroadcastBool(NDX_BROADCAST_BOOL_EQUAL_TO, A(x), A(row), A(flags), nullptr));
    HOLDS(flags, 0, 1, 0, 0, 0, 0);

    OK(ndx_execScalarInt(NDX_SCALAR_INT_SHIFT_LEFT, A(x), A(z), A(two), nullptr));
    HOLDS(z, 4, 8, 12, 16, 20, 24);
    OK(ndx_execScalarIntTad(NDX_SCALAR_INT_INT_XOR, A(x), nullptr, A(z), A(column), AXES(1), NONE,
                            NONE));
    HOLDS(z, 0, 3, 2, 0, 1, 2);
    OK(ndx_execPairwiseIntTransform(NDX_PAIRWISE_INT_INT_AND, A(x), A(y), A(z), nullptr));
    HOLDS(z, 1, 2, 1, 0, 0, 0);
    OK(ndx_execBroadcastInt(NDX_BROADCAST_INT_SHIFT_LEFT, A(x), A(row), A(z), AXES(1), NONE, NONE));
    HOLDS(z, 8, 8, 6, 32, 20, 12);
    OK(ndx_execInverseBroadcastInt(NDX_BROADCAST_INT_SHIFT_LEFT, A(row), A(x), A(z), AXES(1), NONE,
                                   NONE));
    HOLDS(z, 6, 8, 8, 48, 64, 64);
    OK(ndx_execTrueBroadcastInt(NDX_BROADCAST_INT_INT_OR, A(x), A(row), A(z)));
    HOLDS(z, 3, 2, 3, 7, 7, 7);
}

static void reversesInPlace() {
    const Array x = VECTOR(F32, 1, 2, 3, 4);
    ShapeInfo backwards;
    OK(ndx_shapeInfoBuild(F32, 1, (int64_t[]){4}, (int64_t[]){-1}, backwards));
    OK(ndx_execTransformSame(NDX_TRANSFORM_SAME_COPY, (float *)x.data + 3, backwards, A(x), nullptr,
                             NONE));
    HOLDS(x, 4, 3, 2, 1);
}

static void sorts() {
    const Array x = array(F64, SHAPE(2, 3), VALUES(3, 1, 5, 6, 2, 4));
    OK(ndx_execSortTad(A(x), AXES(1), NONE, true));
    HOLDS(x, 5, 3, 1, 6, 4, 2);
    OK(ndx_execSort(A(x), false));
    HOLDS(x, 1, 2, 3, 4, 5, 6);
}

void testElementwise() {
    transforms();
    twoOperands();
    reversesInPlace();
    sorts();
}
