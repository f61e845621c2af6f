/* Makes small calls under callgrind, with a labelled dump for each. bench/instructions runs it.
   Symbols come from dlsym, so that any build of the library can be measured. */
#include <dlfcn.h>
#include <errno.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <valgrind/callgrind.h>

enum { BOOL = 1, F32 = 5, I64 = 10, PAIRWISE = 8 };
enum { ANY = 0, SUM = 0, INDEX_MAX = 0, VARIANCE = 0, ADD = 0 };
enum { SIDE = 8, LENGTH = SIDE * SIDE, NODES = 100, REPEATS = 100, SHAPE_INFO_WORDS = 68 };

#define INPUT const void *, const int64_t *
#define OUTPUT void *, const int64_t *
#define DIMS const int *, int
#define TADS const int64_t *, const int64_t *

typedef struct {
    int32_t family, opNum;
    const void *y;
    const int64_t *yShapeInfo;
    const void *extraParams;
    bool reversed, uncorrected;
    int32_t dtype;
} Step;

typedef int32_t ReduceWhole(int, INPUT, const void *, OUTPUT);
typedef int32_t ReduceAlong(int, INPUT, const void *, OUTPUT, DIMS, TADS);
typedef int32_t Pairwise(int, INPUT, INPUT, OUTPUT, const void *);

static void *library;
static long allocations;
static float x[LENGTH];
static int64_t matrixInfo[SHAPE_INFO_WORDS];

/* These stand in for glibc's allocator throughout the process, and count. */
void *__libc_malloc(size_t), *__libc_calloc(size_t, size_t), *__libc_realloc(void *, size_t),
    *__libc_memalign(size_t, size_t);

void *malloc(size_t size) {
    allocations++;
    return __libc_malloc(size);
}

void *calloc(size_t count, size_t size) {
    allocations++;
    return __libc_calloc(count, size);
}

void *realloc(void *block, size_t size) {
    allocations++;
    return __libc_realloc(block, size);
}

int posix_memalign(void **block, size_t alignment, size_t size) {
    allocations++;
    *block = __libc_memalign(alignment, size);
    return *block ? 0 : ENOMEM;
}

static void *find(const char *name) {
    void *symbol = dlsym(library, name);
    if (!symbol) {
        fprintf(stderr, "The library lacks %s\n", name);
    }
    return symbol;
}

static void check(int32_t status) {
    if (status != 0) {
        const char *(*message)() = find("ndx_lastErrorMessage");
        fprintf(stderr, "Status %d: %s\n", status, message());
        exit(1);
    }
}

static void dump(const char *name, const char *where, int calls) {
    char label[128];
    snprintf(label, sizeof label, "%s %s|%d|%ld", name, where, calls * REPEATS, allocations);
    CALLGRIND_DUMP_STATS_AT(label);
}

/* Counts an expression that makes `calls` calls, the passing of their arguments included. Its first
   evaluation is left out, as that may set the library up. */
#define COUNT(name, where, calls, expression)                                                      \
    do {                                                                                           \
        check(expression);                                                                         \
        int32_t failed = 0;                                                                        \
        allocations = 0;                                                                           \
        CALLGRIND_TOGGLE_COLLECT;                                                                  \
        for (int repeat = 0; repeat < REPEATS; repeat++) {                                         \
            failed |= (expression);                                                                \
        }                                                                                          \
        CALLGRIND_TOGGLE_COLLECT;                                                                  \
        check(failed);                                                                             \
        dump(name, where, calls);                                                                  \
    } while (0)

/* Describes a c-order array whose every extent is SIDE. */
static void describe(int dtype, int rank, int64_t *info) {
    int32_t (*build)(int, int, const int64_t *, const int64_t *, int64_t *) =
        find("ndx_shapeInfoBuild");
    check(build(dtype, rank, (const int64_t[]){SIDE, SIDE}, nullptr, info));
}

static const char *const AXES[] = {"axis 0", "axis 1"};

static void count_reduction(const char *name, int op, int dtype, ReduceWhole *whole,
                            ReduceAlong *along) {
    if (!whole || !along) {
        return;
    }
    int64_t z[SIDE], info[SHAPE_INFO_WORDS];
    describe(dtype, 0, info);
    COUNT(name, "whole", 1, whole(op, x, matrixInfo, nullptr, z, info));
    describe(dtype, 1, info);
    for (int axis = 0; axis < 2; axis++) {
        COUNT(name, AXES[axis], 1,
              along(op, x, matrixInfo, nullptr, z, info, &axis, 1, nullptr, nullptr));
    }
}

static void count_any_with_tads() {
    ReduceAlong *along = find("ndx_execReduceBool");
    int32_t (*pack)(const int64_t *, DIMS, int64_t *, int64_t *) = find("ndx_tadPack");
    if (!along || !pack) {
        return;
    }
    int64_t z[SIDE], info[SHAPE_INFO_WORDS], tad[SHAPE_INFO_WORDS], offsets[SIDE];
    describe(BOOL, 1, info);
    for (int axis = 0; axis < 2; axis++) {
        check(pack(matrixInfo, &axis, 1, tad, offsets));
        COUNT("8x8 Any, host TADs,", AXES[axis], 1,
              along(ANY, x, matrixInfo, nullptr, z, info, &axis, 1, tad, offsets));
    }
}

static void count_variance() {
    int32_t (*whole)(int, INPUT, const void *, OUTPUT, bool) = find("ndx_execSummaryStatsScalar");
    int32_t (*along)(int, INPUT, const void *, OUTPUT, DIMS, bool) = find("ndx_execSummaryStats");
    if (!whole || !along) {
        return;
    }
    float z[SIDE];
    int64_t info[SHAPE_INFO_WORDS];
    describe(F32, 0, info);
    COUNT("8x8 variance,", "whole", 1, whole(VARIANCE, x, matrixInfo, nullptr, z, info, true));
    describe(F32, 1, info);
    for (int axis = 0; axis < 2; axis++) {
        COUNT("8x8 variance,", AXES[axis], 1,
              along(VARIANCE, x, matrixInfo, nullptr, z, info, &axis, 1, true));
    }
}

static void count_broadcast() {
    int32_t (*broadcast)(int, INPUT, INPUT, OUTPUT) = find("ndx_execTrueBroadcast");
    if (!broadcast) {
        return;
    }
    float z[LENGTH];
    int64_t rowInfo[SHAPE_INFO_WORDS];
    describe(F32, 1, rowInfo);
    COUNT("8x8 add", "of a row", 1, broadcast(ADD, x, matrixInfo, x, rowInfo, z, matrixInfo));
}

/* Each sum is the one before it plus x. */
static float sums[NODES + 1][LENGTH];

static int32_t add_directly(Pairwise *pairwise, int nodes) {
    int32_t failed = 0;
    for (int node = 0; node < nodes; node++) {
        failed |= pairwise(ADD, sums[node], matrixInfo, x, matrixInfo, sums[node + 1], matrixInfo,
                           nullptr);
    }
    return failed;
}

static void count_graph(Pairwise *pairwise) {
    int32_t (*create)(void **) = find("ndx_graphCreate");
    if (!create) {
        return;
    }
    int32_t (*add)(void *, const Step *, int, INPUT, OUTPUT, DIMS, int64_t *) =
        find("ndx_graphAdd");
    int32_t (*schedule)(void *, int64_t) = find("ndx_graphSchedule");
    int32_t (*commit)(void *) = find("ndx_graphCommit");
    void (*destroy)(void *) = find("ndx_graphDestroy");

    void *graph;
    int64_t nodes[NODES];
    const Step step = {.family = PAIRWISE, .opNum = ADD, .y = x, .yShapeInfo = matrixInfo};
    check(create(&graph));
    for (int node = 0; node < NODES; node++) {
        check(add(graph, &step, 1, sums[node], matrixInfo, sums[node + 1], matrixInfo, nullptr, 0,
                  &nodes[node]));
    }
    COUNT("100 chained adds,", "direct", NODES, add_directly(pairwise, NODES));
    COUNT("100 chained adds,", "graph node", NODES, schedule(graph, nodes[0]) || commit(graph));
    destroy(graph);
}

int main(int argc, char **argv) {
    library = argc == 2 ? dlopen(argv[1], RTLD_NOW) : nullptr;
    if (!library) {
        fprintf(stderr, "%s\n", argc == 2 ? dlerror() : "usage: instructions LIBRARY");
        return 1;
    }
    describe(F32, 2, matrixInfo);

    /* x is all zeros so far, so Any cannot leave early. */
    count_reduction("8x8 Any,", ANY, BOOL, find("ndx_execReduceBoolScalar"),
                    find("ndx_execReduceBool"));
    count_any_with_tads();

    for (int i = 0; i < LENGTH; i++) {
        x[i] = (float)(i * 37 % LENGTH);
    }
    count_reduction("8x8 Sum,", SUM, F32, find("ndx_execReduceSameScalar"),
                    find("ndx_execReduceSame"));
    count_reduction("8x8 IndexMax,", INDEX_MAX, I64, find("ndx_execIndexReduceScalar"),
                    find("ndx_execIndexReduce"));
    count_variance();
    count_broadcast();

    Pairwise *pairwise = find("ndx_execPairwiseTransform");
    if (pairwise) {
        COUNT("8x8 pairwise", "add", 1, add_directly(pairwise, 1));
        count_graph(pairwise);
    }
    return 0;
}
