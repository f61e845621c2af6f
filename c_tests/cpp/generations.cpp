// Every method that the two executioners share. CMake builds this once for each, and the later one
// is called as beta5 to beta7 call it.
#include "libnd4j.hpp"

#include "check.hpp"

#ifdef BETA4
using Exec = ndexec::NativeOpExcutioner;
#define OP(number) number
#define A HOST
#else
using Exec = ndexec::NativeOpExecutioner;
static sd::LaunchContext context;
#define OP(number) &context, number
#define A BOTH
#endif

static NDArray<float> x({2, 2}, {1, 4, 9, 16}), y({2, 2}, {1, 5, 8, 20}), z({2, 2});
static NDArray<float> four({}, {4}), pair({2}, {4, 9}), one({}), rows({2});
static NDArray<char> flags({2, 2});
static int axis[] = {1};

static void transforms() {
    NDArray<int> integers({2, 2});
    float limits[] = {2, 5};
    Exec::execTransformSame(OP(NDX_TRANSFORM_SAME_CLIP_BY_VALUE), A(x), A(z), limits, nullptr,
                            nullptr);
    HOLDS(z, 2, 4, 5, 5);
    Exec::execTransformStrict(OP(NDX_TRANSFORM_STRICT_HARD_TANH), A(x), A(z), NULL, NULL, NULL);
    HOLDS(z, 1, 1, 1, 1);
    Exec::execTransformFloat(OP(NDX_TRANSFORM_FLOAT_SQRT), A(x), A(z), 0, 0, 0);
    HOLDS(z, 1, 2, 3, 4);
    Exec::execTransformBool(OP(NDX_TRANSFORM_BOOL_IS_POSITIVE), A(x), A(flags), nullptr);
    HOLDS(flags, 1, 1, 1, 1);
    Exec::execTransformAny(OP(NDX_TRANSFORM_ANY_ASSIGN), A(x), A(integers), nullptr, nullptr,
                           nullptr);
    HOLDS(integers, 1, 4, 9, 16);
}

static void twoOperands(const Nd4jLong *tad, const Nd4jLong *offsets) {
    Exec::execScalar(OP(NDX_SCALAR_SUBTRACT), A(x), A(z), A(four), nullptr);
    HOLDS(z, -3, 0, 5, 12);
    Exec::execScalar(OP(NDX_SCALAR_SUBTRACT), A(x), nullptr, A(z), A(pair), axis, 1, tad, offsets,
                     tad, offsets);
    HOLDS(z, -3, 0, 0, 7);
    Exec::execPairwiseTransform(OP(NDX_PAIRWISE_SUBTRACT), A(x), A(y), A(z), nullptr);
    HOLDS(z, 0, -1, 1, -4);
    Exec::execBroadcast(OP(NDX_BROADCAST_SUBTRACT), A(x), A(pair), A(z), axis, 1, tad, offsets,
                        nullptr, nullptr);
    HOLDS(z, -3, -5, 5, 7);
    Exec::execInverseBroadcast(OP(NDX_BROADCAST_SUBTRACT), A(pair), A(x), A(z), axis, 1, tad,
                               offsets, tad, offsets);
    HOLDS(z, 3, 5, -5, -7);
}

static void comparisons(const Nd4jLong *tad, const Nd4jLong *offsets) {
#ifdef BETA4
    const int lessOrEqual = 5;
#else
    const int lessOrEqual = 11;
#endif
    Exec::execScalarBool(OP(lessOrEqual), A(x), A(flags), A(four), nullptr);
    HOLDS(flags, 1, 1, 0, 0);
    Exec::execScalarBool(OP(lessOrEqual), A(x), nullptr, A(flags), A(pair), axis, 1, tad, offsets,
                         nullptr, nullptr);
    HOLDS(flags, 1, 1, 1, 0);
    Exec::execPairwiseBoolTransform(OP(lessOrEqual), A(x), A(y), A(flags), nullptr);
    HOLDS(flags, 1, 1, 0, 1);
    Exec::execBroadcastBool(OP(lessOrEqual), A(x), A(pair), A(flags), axis, 1, tad, offsets,
                            nullptr, nullptr);
    HOLDS(flags, 1, 1, 0, 0);
    Exec::execInverseBroadcastBool(OP(lessOrEqual), A(pair), A(x), A(flags), axis, 1, tad, offsets,
                                   nullptr, nullptr);
    HOLDS(flags, 0, 0, 1, 1);
}

static void reductions(const Nd4jLong *tad, const Nd4jLong *offsets) {
    Exec::execReduceSameScalar(OP(NDX_REDUCE_SAME_SUM), A(x), nullptr, A(one));
    HOLDS(one, 30);
    Exec::execReduceSame(OP(NDX_REDUCE_SAME_SUM), A(x), nullptr, A(rows), axis, 1, tad, offsets);
    HOLDS(rows, 5, 25);
    Exec::execReduceFloatScalar(OP(NDX_REDUCE_FLOAT_MEAN), A(x), nullptr, A(one));
    HOLDS(one, 7.5);
    Exec::execReduceFloat(OP(NDX_REDUCE_FLOAT_MEAN), A(x), nullptr, A(rows), axis, 1, nullptr,
                          nullptr);
    HOLDS(rows, 2.5, 12.5);

    NDArray<float> sparse({2, 2}, {0, 0, 0, 3});
    NDArray<char> flag({}), rowFlags({2});
    NDArray<Nd4jLong> count({}), counts({2});
    Exec::execReduceBoolScalar(OP(NDX_REDUCE_BOOL_ANY), A(sparse), nullptr, A(flag));
    HOLDS(flag, 1);
    Exec::execReduceBool(OP(NDX_REDUCE_BOOL_ANY), A(sparse), nullptr, A(rowFlags), axis, 1, tad,
                         offsets);
    HOLDS(rowFlags, 0, 1);
    Exec::execReduceLongScalar(OP(NDX_REDUCE_LONG_COUNT_NON_ZERO), A(sparse), nullptr, A(count));
    HOLDS(count, 1);
    Exec::execReduceLong(OP(NDX_REDUCE_LONG_COUNT_ZERO), A(sparse), nullptr, A(counts), axis, 1,
                         tad, offsets);
    HOLDS(counts, 2, 1);
    Exec::execIndexReduceScalar(OP(NDX_INDEX_REDUCE_INDEX_MAX), A(sparse), nullptr, A(count));
    HOLDS(count, 3);
    Exec::execIndexReduce(OP(NDX_INDEX_REDUCE_INDEX_MAX), A(sparse), nullptr, A(counts), axis, 1,
                          tad, offsets);
    HOLDS(counts, 0, 1);
}

static void summaryStats() {
    const int variance = NDX_SUMMARY_STATS_SUMMARY_STATS_VARIANCE;
    Exec::execSummaryStats(OP(variance), A(x), nullptr, A(one), true);
    HOLDS(one, 43);
    Exec::execSummaryStatsScalar(OP(variance), A(x), nullptr, A(one), false);
    HOLDS(one, 32.25);
    Exec::execSummaryStats(OP(variance), A(x), nullptr, A(rows), axis, 1, true);
    HOLDS(rows, 4.5, 24.5);
}

// The op counts mismatches, and its eps has the dtype of z.
template <class Z> static void equalsWithEps(const Nd4jLong *tad, const Nd4jLong *offsets) {
#ifdef BETA4
    std::vector<Z> eps = {Z(0.15)};
#else
    std::vector<Z> eps = {0, 0, Z(0.15)};
#endif
    const int op = NDX_REDUCE3_EQUALS_WITH_EPS;
    NDArray<Z> whole({}), each({2}), all({2, 2});
    Exec::execReduce3(OP(op), A(x), eps.data(), A(y), A(whole));
    HOLDS(whole, 2);
    Exec::execReduce3Scalar(OP(op), A(x), nullptr, A(y), A(whole));
    HOLDS(whole, 3);
    Exec::execReduce3(OP(op), A(x), eps.data(), A(y), A(each), axis, 1);
    HOLDS(each, 1, 1);
    Exec::execReduce3TAD(OP(NDX_REDUCE3_DOT), A(x), nullptr, A(y), A(each), axis, 1, tad, offsets);
    HOLDS(each, 21, 392);
    Exec::execReduce3All(OP(op), A(x), eps.data(), A(y), A(all), axis, 1, tad, offsets, tad,
                         offsets);
    HOLDS(all, 1, 2, 2, 1);
}

static void sorts(const Nd4jLong *tad, const Nd4jLong *offsets) {
    NDArray<float> values({2, 2}, {2, 4, 1, 3});
    Exec::execSort(HOST(values), axis, 1, tad, offsets, true);
    HOLDS(values, 4, 2, 3, 1);
    Exec::execSort(HOST(values), false);
    HOLDS(values, 1, 2, 3, 4);
}

static void errors() {
    THROWS(Exec::execReduceSameScalar(OP(99), A(x), nullptr, A(one)), BAD_PARAMS, "99");
    float affine[] = {2, 1};
#ifdef BETA4
    THROWS(Exec::execTransformStrict(2, A(x), A(z), affine, nullptr, nullptr), BAD_PARAMS,
           "LogSoftMax");
    THROWS(Exec::execTransformStrict(3, A(x), A(z), affine, nullptr, nullptr), BAD_PARAMS,
           "ELUDerivative");
#else
    Exec::execTransformStrict(OP(3), A(x), A(z), affine, nullptr, nullptr);
    HOLDS(z, 3, 9, 19, 33);
#endif
}

int main() {
    const ndexec::BasicTad<Nd4jLong> tad(x.shapeInfo(), axis, 1);
    transforms();
    twoOperands(tad.shapeInfo(), tad.offsets());
    comparisons(tad.shapeInfo(), tad.offsets());
    reductions(tad.shapeInfo(), tad.offsets());
    summaryStats();
    equalsWithEps<float>(tad.shapeInfo(), tad.offsets());
    equalsWithEps<double>(tad.shapeInfo(), tad.offsets());
    sorts(tad.shapeInfo(), tad.offsets());
    errors();
}
