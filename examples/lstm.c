/* The gate arithmetic of an LSTM step, recorded once as a graph and committed at every time step:
 *
 *     cell   = sigmoid(f) * cell + sigmoid(i) * tanh(g)
 *     hidden = sigmoid(o) * tanh(cell)
 *
 * The host writes one op a node and declares the arrays between them scratch, so that neighbours
 * fuse. The program checks the results against plain C, and prints the graph for Graphviz. */
#include <math.h>
#include <ndexec.h>
#include <stdio.h>
#include <stdlib.h>

enum { BATCH = 16, UNITS = 128, TIME_STEPS = 10 };
enum { I, F, G, O, GATES };

/* The host's matrix product leaves the four gates side by side in each row. */
static float gates[BATCH][GATES][UNITS];
static float cell[BATCH][UNITS], hidden[BATCH][UNITS];
static float scratch[7][BATCH][UNITS];
static int64_t gatesInfo[8], gateInfo[8], stateInfo[8];

static void check(NdxStatus status) {
    if (status != NDX_STATUS_OK) {
        fprintf(stderr, "%s\n", ndx_lastErrorMessage());
        exit(EXIT_FAILURE);
    }
}

/* Records z = op(x), and returns z. */
static void *activate(NdxGraph *graph, int op, const void *x, const int64_t *xInfo, void *z) {
    const NdxStep step = {.family = NDX_FAMILY_TRANSFORM_STRICT, .opNum = op};
    int64_t node;
    check(ndx_graphAdd(graph, &step, 1, x, xInfo, z, stateInfo, nullptr, 0, &node));
    return z;
}

/* Records z = op(x, y), and returns z. */
static void *combine(NdxGraph *graph, int op, const void *x, const void *y, void *z) {
    const NdxStep step = {
        .family = NDX_FAMILY_PAIRWISE, .opNum = op, .y = y, .yShapeInfo = stateInfo};
    int64_t node;
    check(ndx_graphAdd(graph, &step, 1, x, stateInfo, z, stateInfo, nullptr, 0, &node));
    return z;
}

static NdxGraph *record() {
    enum {
        SIGMOID = NDX_TRANSFORM_STRICT_SIGMOID,
        TANH = NDX_TRANSFORM_STRICT_TANH,
        MULTIPLY = NDX_PAIRWISE_MULTIPLY,
        ADD = NDX_PAIRWISE_ADD
    };
    NdxGraph *graph;
    check(ndx_graphCreate(&graph));
    for (size_t n = 0; n < sizeof scratch / sizeof *scratch; n++)
        check(ndx_graphScratch(graph, scratch[n], stateInfo));

    void *candidate = activate(graph, TANH, gates[0][G], gateInfo, scratch[0]);
    void *input = activate(graph, SIGMOID, gates[0][I], gateInfo, scratch[1]);
    void *admitted = combine(graph, MULTIPLY, input, candidate, scratch[2]);
    void *forget = activate(graph, SIGMOID, gates[0][F], gateInfo, scratch[3]);
    void *kept = combine(graph, MULTIPLY, forget, cell, scratch[4]);
    combine(graph, ADD, kept, admitted, cell);
    void *output = activate(graph, SIGMOID, gates[0][O], gateInfo, scratch[5]);
    void *squashed = activate(graph, TANH, cell, stateInfo, scratch[6]);
    combine(graph, MULTIPLY, squashed, output, hidden);
    return graph;
}

static double sigmoid(double x) { return 1 / (1 + exp(-x)); }

/* Takes the same step in plain C, and says whether the graph agrees. */
static bool matchesPlainC() {
    static double plainCell[BATCH][UNITS];
    bool matches = true;
    for (int b = 0; b < BATCH; b++) {
        for (int u = 0; u < UNITS; u++) {
            double *c = &plainCell[b][u];
            *c = sigmoid(gates[b][F][u]) * *c + sigmoid(gates[b][I][u]) * tanh(gates[b][G][u]);
            const double h = sigmoid(gates[b][O][u]) * tanh(*c);
            matches &= fabs(cell[b][u] - *c) < 1e-5 && fabs(hidden[b][u] - h) < 1e-5;
        }
    }
    return matches;
}

int main() {
    const int64_t state[] = {BATCH, UNITS};
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 2, (int64_t[]){BATCH, GATES * UNITS}, nullptr,
                             gatesInfo));
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 2, state, (int64_t[]){GATES * UNITS, 1}, gateInfo));
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 2, state, nullptr, stateInfo));
    NdxGraph *graph = record();

    for (int t = 0; t < TIME_STEPS; t++) {
        for (int b = 0; b < BATCH; b++)
            for (int gate = 0; gate < GATES; gate++)
                for (int u = 0; u < UNITS; u++)
                    gates[b][gate][u] = 6.0f * rand() / (float)RAND_MAX - 3;
        check(ndx_graphChanged(graph, gates, gatesInfo));
        check(ndx_graphCommit(graph));
        if (!matchesPlainC()) {
            fprintf(stderr, "step %d differs from plain C\n", t);
            return EXIT_FAILURE;
        }
    }

    const char *dot;
    check(ndx_graphDot(graph, &dot));
    printf("%s// %d steps match plain C\n", dot, TIME_STEPS);
    ndx_graphDestroy(graph);
    return EXIT_SUCCESS;
}
