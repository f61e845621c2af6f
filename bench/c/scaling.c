/* Times calls as their input grows tenfold, and at the default thread count against one thread.
   bench/scaling runs it. */
#include <ndexec.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

enum { WIDTH = 12, ROUNDS = 7, MAX_HOSTS = 8, SHAPE_INFO_WORDS = 8 };

typedef struct {
    void *data;
    int64_t info[SHAPE_INFO_WORDS];
} Array;

#define PASS(array) (array).data, (array).info

static void check(NdxStatus status) {
    if (status != NDX_STATUS_OK) {
        fprintf(stderr, "%s\n", ndx_lastErrorMessage());
        exit(1);
    }
}

static double now() {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static double least(double a, double b) { return a < b ? a : b; }

/* f32 rows of WIDTH. */
static Array rows_at(void *data, int64_t rows) {
    Array array = {.data = data};
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 2, (int64_t[]){rows, WIDTH}, nullptr, array.info));
    return array;
}

static Array new_rows(int64_t rows) {
    float *values = malloc(rows * WIDTH * sizeof *values);
    for (int64_t at = 0; at < rows * WIDTH; at++) {
        values[at] = (float)(at % 97);
    }
    return rows_at(values, rows);
}

/* Each id below `limit` equally often, if that divides `count`, in a scattered order. */
static Array new_ids(int64_t count, int64_t limit) {
    int32_t *ids = malloc(count * sizeof *ids);
    for (int64_t at = 0; at < count; at++) {
        ids[at] = (int32_t)(at * 7919 % limit);
    }
    Array array = {.data = ids};
    check(ndx_shapeInfoBuild(NDX_DTYPE_I32, 1, &count, nullptr, array.info));
    return array;
}

/* Each of these does work in proportion to n, and returns the seconds that the library took. */

static double add(int64_t n) {
    Array x = new_rows(n);
    double start = now();
    check(ndx_execPairwiseTransform(NDX_PAIRWISE_ADD, PASS(x), PASS(x), PASS(x), nullptr));
    double seconds = now() - start;
    free(x.data);
    return seconds;
}

static double segments(int64_t n) {
    Array x = new_rows(4 * n), ids = new_ids(4 * n, n), z = new_rows(n);
    double start = now();
    check(ndx_unsortedSegment(NDX_REDUCER_SUM, PASS(x), PASS(ids), PASS(z)));
    double seconds = now() - start;
    free(x.data), free(ids.data), free(z.data);
    return seconds;
}

static double partitions(int64_t n) {
    Array x = new_rows(4 * n), ids = new_ids(4 * n, n), z = new_rows(4 * n),
          part = rows_at(nullptr, 4);
    void **data = malloc(n * sizeof *data);
    const int64_t **infos = malloc(n * sizeof *infos);
    for (int64_t at = 0; at < n; at++) {
        data[at] = (float *)z.data + 4 * at * WIDTH;
        infos[at] = part.info;
    }
    double start = now();
    check(ndx_dynamicPartition(PASS(x), PASS(ids), (int)n, data, infos));
    double seconds = now() - start;
    free(x.data), free(ids.data), free(z.data), free(data), free(infos);
    return seconds;
}

/* Builds and commits a graph in which each node reads the row that the one before writes. */
static double graph_nodes(int64_t n) {
    Array x = new_rows(n + 1), row = rows_at(nullptr, 1);
    NdxStep negate = {.family = NDX_FAMILY_TRANSFORM_SAME, .opNum = NDX_TRANSFORM_SAME_NEG};
    NdxGraph *graph;
    double start = now();
    check(ndx_graphCreate(&graph));
    for (int64_t at = 0, node; at < n; at++) {
        float *from = (float *)x.data + at * WIDTH;
        check(ndx_graphAdd(graph, &negate, 1, from, row.info, from + WIDTH, row.info, nullptr, 0,
                           &node));
    }
    check(ndx_graphScheduleAll(graph));
    check(ndx_graphCommit(graph));
    double seconds = now() - start;
    ndx_graphDestroy(graph);
    free(x.data);
    return seconds;
}

typedef struct {
    const char *name;
    double (*run)(int64_t);
    int64_t largest;
} Growth;

static const Growth GROWTHS[] = {{"rows", add, 10000000},
                                 {"segments", segments, 1000000},
                                 {"partitions", partitions, 1000000},
                                 {"nodes", graph_nodes, 1000000}};

static void print_growth(const Growth *growth) {
    printf("%-18s", growth->name);
    for (int64_t n = growth->largest / 100; n <= growth->largest; n *= 10) {
        double best = growth->run(n);
        for (int round = 1; round < ROUNDS; round++) {
            best = least(best, growth->run(n));
        }
        printf(" %9lld: %6.1f ns each", (long long)n, 1e9 * best / (double)n);
    }
    puts("");
}

typedef struct {
    Array x, z;
    int64_t calls;
} Host;

static void *keep_adding(void *argument) {
    Host *host = argument;
    for (int64_t call = 0; call < host->calls; call++) {
        check(ndx_execPairwiseTransform(NDX_PAIRWISE_ADD, PASS(host->x), PASS(host->x),
                                        PASS(host->z), nullptr));
    }
    return nullptr;
}

static double run_hosts(Host *hosts, int count, int threads) {
    pthread_t running[MAX_HOSTS];
    check(ndx_setThreads(threads));
    double start = now();
    for (int at = 0; at < count; at++) {
        pthread_create(&running[at], nullptr, keep_adding, &hosts[at]);
    }
    for (int at = 0; at < count; at++) {
        pthread_join(running[at], nullptr);
    }
    return now() - start;
}

static void print_threading(int count) {
    printf("%d calling at once ", count);
    for (int64_t bytes = 25000; bytes <= 25600000; bytes *= 2) {
        Host hosts[MAX_HOSTS];
        int64_t rows = bytes / WIDTH / sizeof(float);
        for (int at = 0; at < count; at++) {
            hosts[at] = (Host){new_rows(rows), new_rows(rows), 4000000000 / count / bytes};
        }
        double alone = 1e9, pooled = 1e9;
        for (int round = 0; round < ROUNDS; round++) {
            alone = least(alone, run_hosts(hosts, count, 1));
            pooled = least(pooled, run_hosts(hosts, count, 0));
        }
        printf(" %.2f", pooled / alone);
        for (int at = 0; at < count; at++) {
            free(hosts[at].x.data), free(hosts[at].z.data);
        }
    }
    puts("");
}

/* Given the name of a growth and a size, runs only that, for its instructions to be counted. */
int main(int argc, char **argv) {
    for (const Growth *growth = GROWTHS; growth < GROWTHS + sizeof GROWTHS / sizeof *GROWTHS;
         growth++) {
        if (argc != 3) {
            print_growth(growth);
        } else if (strcmp(argv[1], growth->name) == 0) {
            growth->run(atoll(argv[2]));
            return 0;
        }
    }
    puts("\nTime with the default threads over that with one, for adds of 25 KB to 25.6 MB:");
    print_threading(1);
    print_threading(MAX_HOSTS);
    return 0;
}
