// Makes 64-element calls through C and through both executioners, with a labelled callgrind dump
// for each. hosts/check.sh compares their instruction counts.
#include "libnd4j.hpp"

#include <valgrind/callgrind.h>

template <class Call> static void count(const char *label, Call call) {
    call(); // The first call also binds symbols.
    CALLGRIND_ZERO_STATS;
    for (int i = 0; i < 1000; i++)
        call();
    CALLGRIND_DUMP_STATS_AT(label);
}

int main() {
    using Beta4 = ndexec::NativeOpExcutioner;
    using M1 = ndexec::NativeOpExecutioner;
    NDArray<float> x({8, 8}), y({8, 8}), z({8, 8});
    NDArray<char> one({}), rows({8});
    // Volatile, since a host does not know its op when it is compiled.
    volatile int op = 0;
    std::vector<int> axis = {1}, permutation = {0, 1};
#define C(a) (a).buffer(), reinterpret_cast<const int64_t *>((a).shapeInfo())

    count("any C", [&] { ndx_execReduceBoolScalar(op, C(x), nullptr, C(one)); });
    count("any beta4", [&] { Beta4::execReduceBoolScalar(op, HOST(x), nullptr, HOST(one)); });
    count("any M1", [&] { M1::execReduceBoolScalar(nullptr, op, BOTH(x), nullptr, BOTH(one)); });

    count("any-along C", [&] {
        ndx_execReduceBool(op, C(x), nullptr, C(rows), axis.data(), 1, nullptr, nullptr);
    });
    count("any-along beta4", [&] {
        Beta4::execReduceBool(op, HOST(x), nullptr, HOST(rows), axis.data(), 1, nullptr, nullptr);
    });
    count("any-along M1", [&] {
        M1::execReduceBool(nullptr, op, BOTH(x), nullptr, BOTH(rows), permutation.data(), 2);
    });

    count("add C", [&] { ndx_execPairwiseTransform(op, C(x), C(y), C(z), nullptr); });
    count("add beta4",
          [&] { Beta4::execPairwiseTransform(op, HOST(x), HOST(y), HOST(z), nullptr); });
    count("add M1",
          [&] { M1::execPairwiseTransform(nullptr, op, BOTH(x), BOTH(y), BOTH(z), nullptr); });
}
