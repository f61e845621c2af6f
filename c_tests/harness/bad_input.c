/* Bad input gets a status and a message, the output stays as it was, and the next call works. */
#include "harness.h"

static void reductions() {
    enum { ANY = NDX_REDUCE_BOOL_ANY };
    const Array x = array(F32, SHAPE(2, 2), VALUES(0, 0, 0, 1)), z = output(BOOL, SHAPE(2));
    const Array tooLong = output(BOOL, SHAPE(3)), notBool = output(F32, SHAPE(2));
    const int64_t rank33[] = {33, 0, 0, 0}, tad[] = {1, 2, 1, 8192, 1, 99}, outside[] = {0, 3};
    const int64_t huge[] = {2, INT64_MAX, 4, 4, 1, 8192, 1, 99};

    FAILS(ndx_execReduceBool(ANY, nullptr, x.info, nullptr, A(z), AXES(1), NONE), BAD_INPUT,
          "x is null");
    FAILS(ndx_execReduceBool(ANY, x.data, nullptr, nullptr, A(z), AXES(1), NONE), BAD_INPUT,
          "shape info of x is null");
    FAILS(ndx_execReduceBool(ANY, x.data, rank33, nullptr, A(z), AXES(1), NONE), BAD_RANK,
          "rank 33");
    FAILS(ndx_execReduceBool(ANY, x.data, huge, nullptr, A(z), AXES(1), NONE), BAD_SHAPE,
          "overflow");
    FAILS(ndx_execReduceBool(99, A(x), nullptr, A(z), AXES(1), NONE), BAD_PARAMS, "99");
    FAILS(ndx_execReduceBool(ANY, A(x), nullptr, A(notBool), AXES(1), NONE), BAD_ARGUMENTS, "f32");
    FAILS(ndx_execReduceBool(ANY, A(x), nullptr, A(tooLong), AXES(1), NONE), BAD_LENGTH, "3");
    FAILS(ndx_execReduceBool(ANY, A(x), nullptr, A(z), AXES(7), NONE), BAD_DIMENSIONS, "7");
    FAILS(ndx_execReduceBool(ANY, A(x), nullptr, A(z), AXES(1), tad, outside), BAD_INPUT, "3");
    HOLDS(z, UNWRITTEN, UNWRITTEN);

    OK(ndx_execReduceBool(ANY, A(x), nullptr, A(z), AXES(1), NONE));
    HOLDS(z, 0, 1);
}

static void elementwise() {
    const Array x = VECTOR(F32, 1, 2), integers = VECTOR(I32, 1, 2), z = outputLike(x.info);
    const int64_t onOneElement[] = {1, 2, 0, 8192, 0, 99};
    const NdxStep sum = {.family = NDX_FAMILY_REDUCE_SAME, .opNum = NDX_REDUCE_SAME_SUM};
    const NdxStep twoReductions[] = {sum, sum};

    FAILS(ndx_execPairwiseTransform(NDX_PAIRWISE_ADD, A(x), A(integers), A(z), nullptr),
          BAD_ARGUMENTS, "i32");
    FAILS(ndx_execPairwiseTransform(NDX_PAIRWISE_ADD, A(x), A(x), z.data, onOneElement, nullptr),
          BAD_OUTPUT, "overlap");
    FAILS(ndx_execTransformSame(NDX_TRANSFORM_SAME_CLIP_BY_VALUE, A(x), A(z), nullptr, NONE),
          BAD_PARAMS, "extraParams");
    FAILS(ndx_execFused(twoReductions, 2, A(x), A(z), nullptr, 0), BAD_PARAMS, "step 1");
    HOLDS(z, UNWRITTEN, UNWRITTEN);
    FAILS(ndx_setThreads(-1), BAD_PARAMS, "-1");
}

static void ragged() {
    enum { SUM = NDX_REDUCER_SUM };
    const Array x = VECTOR(F32, 1, 2), z = outputLike(x.info), ones = VECTOR(I32, 1, 1);
    const Array ids = array(I32, SHAPE(2, 1), VALUES(0, 9)), falling = VECTOR(I32, 1, 0);
    const Array negative = VECTOR(I32, 1, -1), tooMany = VECTOR(I32, 1, 4);
    const Array counts = output(I64, SHAPE(2));

    FAILS(ndx_dynamicPartitionCounts(A(ids), 2, counts.data), BAD_INPUT,
          "ids[1,0] = 9 is not in [0, 2)");
    HOLDS(counts, UNWRITTEN, UNWRITTEN);
    FAILS(ndx_sortedSegment(SUM, A(x), A(falling), A(z)), BAD_INPUT, "ids[1] = 0");
    FAILS(ndx_lengthsReduce(SUM, A(x), A(negative), A(z)), BAD_INPUT, "lengths[1] = -1");
    FAILS(ndx_lengthsReduce(SUM, A(x), A(tooMany), A(z)), BAD_INPUT, "lengths");
    FAILS(ndx_lengthsReduce(42, A(x), A(ones), A(z)), BAD_PARAMS, "42");
    FAILS(ndx_sparseLengthsReduce(SUM, A(x), A(tooMany), A(ones), NONE, A(z)), BAD_INPUT,
          "indices[1] = 4");
    FAILS(ndx_addPadding(A(x), NONE, -1, 1, NONE, NONE, A(z), NONE), BAD_PARAMS, "startWidth");
    HOLDS(z, UNWRITTEN, UNWRITTEN);
}

void testBadInput() {
    reductions();
    elementwise();
    ragged();
}
