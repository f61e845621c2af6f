/* Every family of reductions, over the whole array and along axes. */
#include "harness.h"

static void booleans() {
    const Array x = array(F32, SHAPE(2, 3), VALUES(0, NAN, 2, 0, 1, 3));
    const Array one = scalar(BOOL, 0), rows = output(BOOL, SHAPE(2)),
                columns = output(BOOL, SHAPE(3));
    OK(ndx_execReduceBoolScalar(NDX_REDUCE_BOOL_IS_NAN, A(x), nullptr, A(one)));
    HOLDS(one, 1);
    OK(ndx_execReduceBool(NDX_REDUCE_BOOL_IS_FINITE, A(x), nullptr, A(rows), AXES(1), NONE));
    HOLDS(rows, 0, 1);

    ShapeInfo tad;
    int64_t offsets[3];
    OK(ndx_tadPack(x.info, AXES(0), tad, offsets));
    OK(ndx_execReduceBool(NDX_REDUCE_BOOL_ANY, A(x), nullptr, A(columns), AXES(0), tad, offsets));
    HOLDS(columns, 0, 1, 1);

    const Array axes = VECTOR(I64, -2);
    OK(ndx_reduce(NDX_FAMILY_REDUCE_BOOL, NDX_REDUCE_BOOL_IS_NAN, A(x), A(axes), nullptr,
                  A(columns)));
    HOLDS(columns, 0, 1, 0);
    OK(ndx_reduce(NDX_FAMILY_REDUCE_BOOL, NDX_REDUCE_BOOL_ALL, A(x), NONE, nullptr, A(one)));
    HOLDS(one, 0);
}

static void numbers() {
    const Array x = array(F32, SHAPE(2, 3), VALUES(0, 6, 3, 8, 1, 3));
    const Array one = scalar(F32, 0), rows = output(F32, SHAPE(2));
    OK(ndx_execReduceSameScalar(NDX_REDUCE_SAME_SUM, A(x), nullptr, A(one)));
    HOLDS(one, 21);
    OK(ndx_execReduceSame(NDX_REDUCE_SAME_MAX, A(x), nullptr, A(rows), AXES(1), NONE));
    HOLDS(rows, 6, 8);
    OK(ndx_execReduceFloatScalar(NDX_REDUCE_FLOAT_NORM2, A(x), nullptr, A(one)));
    HOLDS(one, sqrt(119));
    OK(ndx_execReduceFloat(NDX_REDUCE_FLOAT_MEAN, A(x), nullptr, A(rows), AXES(1), NONE));
    HOLDS(rows, 3, 4);
    OK(ndx_execSummaryStatsScalar(NDX_SUMMARY_STATS_SUMMARY_STATS_VARIANCE, A(x), nullptr, A(one),
                                  false));
    HOLDS(one, 45.5 / 6);
    OK(ndx_execSummaryStats(NDX_SUMMARY_STATS_SUMMARY_STATS_STANDARD_DEVIATION, A(x), nullptr,
                            A(rows), AXES(1), true));
    HOLDS(rows, 3, sqrt(13));

    const Array integer = scalar(I64, 0), integers = output(I64, SHAPE(2));
    OK(ndx_execReduceLongScalar(NDX_REDUCE_LONG_COUNT_NON_ZERO, A(x), nullptr, A(integer)));
    HOLDS(integer, 5);
    const float greaterThanThree[] = {3, 0, 3};
    OK(ndx_execReduceLong(NDX_REDUCE_LONG_MATCH_CONDITION, A(x), greaterThanThree, A(integers),
                          AXES(1), NONE));
    HOLDS(integers, 1, 1);
    OK(ndx_execIndexReduceScalar(NDX_INDEX_REDUCE_INDEX_MAX, A(x), nullptr, A(integer)));
    HOLDS(integer, 3);
    OK(ndx_execIndexReduce(NDX_INDEX_REDUCE_INDEX_MIN, A(x), nullptr, A(integers), AXES(1), NONE));
    HOLDS(integers, 0, 1);
}

static void pairs() {
    const Array x = array(F64, SHAPE(2, 2), VALUES(1, 2, 3, 4));
    const Array y = array(F64, SHAPE(2, 2), VALUES(5, 6, 7, 9));
    const Array one = scalar(F64, 0), rows = output(F64, SHAPE(2)), all = outputLike(x.info);
    OK(ndx_execReduce3Scalar(NDX_REDUCE3_DOT, A(x), nullptr, A(y), A(one)));
    HOLDS(one, 74);
    OK(ndx_execReduce3(NDX_REDUCE3_MANHATTAN_DISTANCE, A(x), nullptr, A(y), A(rows), AXES(1)));
    HOLDS(rows, 8, 9);
    OK(ndx_execReduce3TAD(NDX_REDUCE3_DOT, A(x), nullptr, A(y), A(rows), AXES(0), NONE));
    HOLDS(rows, 26, 48);
    OK(ndx_execReduce3All(NDX_REDUCE3_DOT, A(x), nullptr, A(y), A(all), AXES(1), NONE, NONE));
    HOLDS(all, 17, 25, 39, 57);
}

void testReductions() {
    booleans();
    numbers();
    pairs();
}
