/* Each of libnd4j's five meta-ops as a chain, and a longer chain. */
#include "harness.h"

#define STEP(FAMILY, OP) {.family = NDX_FAMILY_##FAMILY, .opNum = NDX_##FAMILY##_##OP}
#define STEP_WITH(FAMILY, OP, operand)                                                             \
    {.family = NDX_FAMILY_##FAMILY,                                                                \
     .opNum = NDX_##FAMILY##_##OP,                                                                 \
     .y = (operand).data,                                                                          \
     .yShapeInfo = (operand).info}

void testFusion() {
    const Array x = array(F32, SHAPE(2, 2), VALUES(-1, 2, -3, 4));
    const Array y = array(F32, SHAPE(2, 2), VALUES(2, 6, 3, 12));
    const Array ten = scalar(F32, 10), z = outputLike(x.info), rows = output(F32, SHAPE(2));

    const NdxStep metaOpOfOne[] = {STEP(TRANSFORM_SAME, ABS), STEP_WITH(SCALAR, ADD, ten)};
    OK(ndx_execFused(metaOpOfOne, 2, A(x), A(z), nullptr, 0));
    HOLDS(z, 11, 12, 13, 14);

    const NdxStep metaOpOfTwo[] = {STEP_WITH(SCALAR, MULTIPLY, ten),
                                   STEP_WITH(PAIRWISE, SUBTRACT, y)};
    OK(ndx_execFused(metaOpOfTwo, 2, A(x), A(z), nullptr, 0));
    HOLDS(z, -12, 14, -33, 28);

    const NdxStep invertedMetaOp[] = {STEP_WITH(PAIRWISE, ADD, y), STEP(TRANSFORM_SAME, SQUARE)};
    OK(ndx_execFused(invertedMetaOp, 2, A(x), A(z), nullptr, 0));
    HOLDS(z, 1, 64, 0, 256);

    /* Every value is negative, so a reduction that started from 0 would show. */
    const NdxStep reduceMetaOp[] = {STEP_WITH(SCALAR, SUBTRACT, ten), STEP(REDUCE_SAME, MAX)};
    OK(ndx_execFused(reduceMetaOp, 2, A(x), A(rows), AXES(1)));
    HOLDS(rows, -8, -6);

    const NdxStep postProcess[] = {STEP_WITH(REDUCE3, DOT, y), STEP(TRANSFORM_FLOAT, SQRT)};
    OK(ndx_execFused(postProcess, 2, A(x), A(rows), AXES(1)));
    HOLDS(rows, sqrt(10), sqrt(39));

    /* Is the sum of each column of clip(row - x, 0, 5) over its limit? */
    const Array row = VECTOR(F32, 3, 3), limits = VECTOR(F32, 8, 2), flags = output(BOOL, SHAPE(2));
    NdxStep chain[] = {STEP_WITH(PAIRWISE, SUBTRACT, row), STEP(TRANSFORM_SAME, CLIP_BY_VALUE),
                       STEP(REDUCE_SAME, SUM), STEP_WITH(PAIRWISE_BOOL, GREATER_THAN, limits)};
    chain[0].reversed = true;
    chain[1].extraParams = (float[]){0, 5};
    OK(ndx_execFused(chain, 4, A(x), A(flags), AXES(0)));
    HOLDS(flags, 1, 0);
}
