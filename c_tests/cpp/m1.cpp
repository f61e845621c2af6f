// The methods and overloads that only the later executioner has, called as M1 calls them.
#include "libnd4j.hpp"

#include "check.hpp"

using Exec = ndexec::NativeOpExecutioner;

static NDArray<int> x({2, 2}, {1, 2, 3, 4}), z({2, 2}), two({}, {2}), pair({2}, {1, 3});
static int axis[] = {1};

static void integerOps() {
    const int shift = NDX_SCALAR_INT_SHIFT_LEFT;
    Exec::execScalarInt(nullptr, shift, BOTH(x), BOTH(z), BOTH(two), nullptr, false);
    HOLDS(z, 4, 8, 12, 16);
    Exec::execScalarInt(nullptr, shift, BOTH(x), nullptr, BOTH(z), BOTH(pair), axis, 1, nullptr,
                        nullptr, nullptr, nullptr);
    HOLDS(z, 2, 4, 24, 32);
    Exec::execPairwiseIntTransform(nullptr, shift, BOTH(x), BOTH(x), BOTH(z), nullptr);
    HOLDS(z, 2, 8, 24, 64);
    Exec::execBroadcastInt(nullptr, shift, BOTH(x), BOTH(pair), BOTH(z), axis, 1, nullptr, nullptr,
                           nullptr, nullptr);
    HOLDS(z, 2, 16, 6, 32);
    Exec::execInverseBroadcastInt(nullptr, shift, BOTH(pair), BOTH(x), BOTH(z), axis, 1, nullptr,
                                  nullptr, nullptr, nullptr);
    HOLDS(z, 2, 12, 8, 48);
    Exec::execBroadcastInt(nullptr, shift, BOTH(x), BOTH(pair), BOTH(z));
    HOLDS(z, 2, 16, 6, 32);
}

static void broadcasts() {
    NDArray<char> flags({2, 2});
    const int match = 5;
    int less[] = {2, 0}, greater[] = {3, 0};
    Exec::execBroadcastBool(nullptr, match, BOTH(x), BOTH(pair), BOTH(flags), less, axis, 1,
                            nullptr, nullptr, nullptr, nullptr);
    HOLDS(flags, 0, 1, 0, 0);
    Exec::execInverseBroadcastBool(nullptr, match, BOTH(pair), BOTH(x), BOTH(flags), less, axis, 1,
                                   nullptr, nullptr, nullptr, nullptr);
    HOLDS(flags, 0, 0, 1, 1);
    Exec::execBroadcastBool(nullptr, match, BOTH(pair), BOTH(x), BOTH(flags), greater);
    HOLDS(flags, 0, 1, 0, 0);
    Exec::execBroadcast(nullptr, NDX_BROADCAST_ADD, BOTH(x), BOTH(pair), BOTH(z));
    HOLDS(z, 2, 5, 4, 7);
}

static void ignoredArguments() {
    NDArray<float> cast({2, 2}), rows({2});
    const ndexec::Tad tad(x.shapeInfo(), {1});
    Exec::execTransformAny(nullptr, 0, BOTH(x), BOTH(cast), nullptr, nullptr, nullptr, false);
    HOLDS(cast, 1, 2, 3, 4);
    Exec::execSummaryStats(nullptr, 0, BOTH(x), nullptr, BOTH(rows), axis, 1, tad.shapeInfo(),
                           tad.offsets(), true);
    HOLDS(rows, 0.5, 0.5);
    Exec::execReduce3(nullptr, NDX_REDUCE3_DOT, BOTH(x), nullptr, BOTH(x), BOTH(rows), axis, 1,
                      tad.shapeInfo(), tad.offsets(), tad.shapeInfo(), tad.offsets());
    HOLDS(rows, 5, 25);
}

template <class Axis> static void permutations() {
    NDArray<float> cube({2, 2, 2}, {0, 1, 0, 3, 4, 5, 6, 7});
    const auto sum = [&](NDArray<float> &result, std::vector<Axis> permutation) {
        Exec::execReduceSame(nullptr, NDX_REDUCE_SAME_SUM, BOTH(cube), nullptr, BOTH(result),
                             permutation.data(), permutation.size());
    };
    NDArray<float> matrix({2, 2}), line({2}), whole({}), unit({1, 1}), full({2, 2, 2});
    sum(matrix, {0, 2, 1});
    HOLDS(matrix, 0, 4, 10, 12);
    sum(line, {1, 0, 2});
    HOLDS(line, 10, 16);
    sum(whole, {});
    HOLDS(whole, 26);
    sum(unit, {INT32_MAX});
    HOLDS(unit, 26);
    THROWS(sum(matrix, {2, 0, 1}), BAD_DIMENSIONS, "ascending");
    THROWS(sum(line, {0, 2, 2}), BAD_LENGTH, "z");
    THROWS(sum(matrix, {0, 1, 40}), BAD_DIMENSIONS, "40");
    THROWS(sum(full, {0, 1, 2}), BAD_RANK, "kept axes");

    // The count is ignored.
    Axis lastKept[] = {2, 0, 1};
    NDArray<char> flags({2});
    NDArray<Nd4jLong> counts({2});
    Exec::execReduceFloat(nullptr, NDX_REDUCE_FLOAT_MEAN, BOTH(cube), nullptr, BOTH(line), lastKept,
                          0);
    HOLDS(line, 2.5, 4);
    Exec::execReduceBool(nullptr, NDX_REDUCE_BOOL_ALL, BOTH(cube), nullptr, BOTH(flags), lastKept,
                         2);
    HOLDS(flags, 0, 1);
    Exec::execReduceLong(nullptr, NDX_REDUCE_LONG_COUNT_ZERO, BOTH(cube), nullptr, BOTH(counts),
                         lastKept, 3);
    HOLDS(counts, 2, 0);
    THROWS(Exec::execReduceSame(nullptr, 0, cube.buffer(), nullptr, nullptr, nullptr, nullptr,
                                BOTH(line), lastKept, 3),
           BAD_INPUT, "shape info of x is null");
}

static void tads() {
    NDArray<float> cube({2, 3, 4}), empty({0, 3}), none({0});
    Nd4jLong wide[] = {2, 0}, wraps[] = {(1LL << 32) + 1};
    const ndexec::Tad tad(cube.shapeInfo(), wide, 2);
    CHECK(tad.count() == 3 && tad.offsets()[2] == 8);
    CHECK(tad.shapeInfo()[0] == 2 && tad.shapeInfo()[1] == 2 && tad.shapeInfo()[2] == 4);
    THROWS(ndexec::Tad(cube.shapeInfo(), wraps, 1), BAD_DIMENSIONS, "does not fit");
    THROWS(ndexec::Tad(cube.shapeInfo(), {3}), BAD_DIMENSIONS, "3");

    const ndexec::Tad noTads(empty.shapeInfo(), {1});
    CHECK(noTads.count() == 0);
    Exec::execReduceSame(nullptr, 0, BOTH(empty), nullptr, BOTH(none), axis, 1, noTads.shapeInfo(),
                         noTads.offsets());
}

int main() {
    integerOps();
    broadcasts();
    ignoredArguments();
    permutations<int>();
    permutations<Nd4jLong>();
    permutations<int64_t>();
    tads();
}
