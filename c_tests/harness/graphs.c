/* Graphs: what runs in a commit, and in which order. */
#include "harness.h"

#include <string.h>

static int64_t addTransform(NdxGraph *graph, int op, Array x, Array z) {
    const NdxStep step = {.family = NDX_FAMILY_TRANSFORM_SAME, .opNum = op};
    int64_t node = -1;
    OK(ndx_graphAdd(graph, &step, 1, A(x), A(z), nullptr, 0, &node));
    return node;
}

static void onlyDependentsRunAgain(NdxGraph *graph) {
    const Array x = VECTOR(F32, 1, 2, 3), squares = outputLike(x.info),
                sums = output(F32, SHAPE(2));
    const Array lengths = VECTOR(I32, 2, 1), other = VECTOR(F32, 5),
                negated = outputLike(other.info);
    const NdxArray inputs[] = {{A(squares)}, {A(lengths)}}, outputs[] = {{A(sums)}};
    const int64_t square = addTransform(graph, NDX_TRANSFORM_SAME_SQUARE, x, squares);
    const int64_t negate = addTransform(graph, NDX_TRANSFORM_SAME_NEG, other, negated);
    int64_t sum, squareRank, sumRank;
    OK(ndx_graphAddRagged(graph, NDX_RAGGED_LENGTHS_REDUCE, inputs, 2, outputs, 1,
                          LIST(int64_t, NDX_REDUCER_SUM), &sum));
    OK(ndx_graphRank(graph, square, &squareRank));
    OK(ndx_graphRank(graph, sum, &sumRank));
    CHECK(squareRank < sumRank);

    OK(ndx_graphScheduleAll(graph));
    OK(ndx_graphCommit(graph));
    HOLDS(sums, 5, 9);
    HOLDS(negated, -5);

    *(float *)x.data = *(float *)other.data = 4;
    OK(ndx_graphChanged(graph, A(x)));
    OK(ndx_graphCommit(graph));
    HOLDS(sums, 20, 9);
    HOLDS(negated, -5);

    OK(ndx_graphSchedule(graph, negate));
    OK(ndx_graphCommit(graph));
    HOLDS(negated, -4);
}

static void scratchFuses(NdxGraph *graph) {
    const Array x = VECTOR(F32, 1, 2), between = outputLike(x.info), z = outputLike(x.info);
    const char *dot = "";
    addTransform(graph, NDX_TRANSFORM_SAME_CUBE, x, between);
    addTransform(graph, NDX_TRANSFORM_SAME_NEG, between, z);
    OK(ndx_graphDot(graph, &dot));
    CHECK(strstr(dot, "n0 -> n1") && !strstr(dot, "fused"));
    OK(ndx_graphScratch(graph, A(between)));
    OK(ndx_graphDot(graph, &dot));
    CHECK(strstr(dot, "fused") != nullptr);
    OK(ndx_graphScheduleAll(graph));
    OK(ndx_graphCommit(graph));
    HOLDS(z, -1, -8);
}

static char trace[16];
static int64_t a, b, c;

/* Appends its name to the trace. */
static NdxStatus note(NdxGraph *, void *name) {
    strcat(trace, name);
    return NDX_STATUS_OK;
}

static NdxStatus noteAndPutCBeforeB(NdxGraph *graph, void *name) {
    note(graph, name);
    FAILS(ndx_graphCommit(graph), BAD_GRAPH, "commit");
    return ndx_graphLink(graph, c, b);
}

static NdxStatus refuse(NdxGraph *graph, void *name) {
    note(graph, name);
    return NDX_STATUS_BAD_INPUT;
}

static bool runs(NdxGraph *graph, const char *order) {
    trace[0] = '\0';
    return ndx_graphCommit(graph) == NDX_STATUS_OK && !strcmp(trace, order);
}

static void linksOrderCallbacks(NdxGraph *graph) {
    OK(ndx_graphAddCallback(graph, noteAndPutCBeforeB, "a", &a));
    OK(ndx_graphAddCallback(graph, note, "b", &b));
    OK(ndx_graphAddCallback(graph, note, "c", &c));
    OK(ndx_graphScheduleAll(graph));
    CHECK(runs(graph, "acb"));
    FAILS(ndx_graphLink(graph, b, c), BAD_GRAPH, "cycle");
    FAILS(ndx_graphSchedule(graph, 99), BAD_GRAPH, "99");

    OK(ndx_graphSchedule(graph, c));
    CHECK(runs(graph, "cb"));
    OK(ndx_graphUnlink(graph, c, b));
    OK(ndx_graphSchedule(graph, c));
    CHECK(runs(graph, "c"));
}

static void failureStopsTheCommit(NdxGraph *graph) {
    OK(ndx_graphAddCallback(graph, refuse, "a", &a));
    OK(ndx_graphAddCallback(graph, note, "b", &b));
    OK(ndx_graphLink(graph, a, b));
    OK(ndx_graphSchedule(graph, a));
    trace[0] = '\0';
    FAILS(ndx_graphCommit(graph), BAD_INPUT, "node 0");
    CHECK(!strcmp(trace, "a"));
    OK(ndx_graphSchedule(graph, b));
    CHECK(runs(graph, "b"));
}

static void withGraph(void (*test)(NdxGraph *)) {
    NdxGraph *graph = nullptr;
    OK(ndx_graphCreate(&graph));
    test(graph);
    ndx_graphDestroy(graph);
}

void testGraphs() {
    withGraph(onlyDependentsRunAgain);
    withGraph(scratchFuses);
    withGraph(linksOrderCallbacks);
    withGraph(failureStopsTheCommit);
}
