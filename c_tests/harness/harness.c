/* Calls ndexec as a C host does, through the header and the shared library. */
#include "harness.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static int passed, failed;
static void *blocks[4096];
static size_t blockCount;

static void *allocate(size_t size) {
    void *block = malloc(size);
    if ((size && !block) || blockCount == sizeof blocks / sizeof *blocks)
        abort();
    return blocks[blockCount++] = block;
}

static NdxShape shapeOf(const int64_t *shapeInfo) {
    NdxShape shape;
    if (ndx_shapeInfoRead(shapeInfo, &shape) != NDX_STATUS_OK) {
        fprintf(stderr, "%s\n", ndx_lastErrorMessage());
        exit(EXIT_FAILURE);
    }
    return shape;
}

#define DTYPES(X) X(BOOL, uint8_t) X(F32, float) X(F64, double) X(I32, int32_t) X(I64, int64_t)

static size_t sizeOf(int dtype) {
#define SIZE(code, type)                                                                           \
    if (dtype == code)                                                                             \
        return sizeof(type);
    DTYPES(SIZE)
    abort();
}

static double load(const void *data, int dtype, size_t index) {
#define LOAD(code, type)                                                                           \
    if (dtype == code)                                                                             \
        return (double)((const type *)data)[index];
    DTYPES(LOAD)
    abort();
}

static void store(void *data, int dtype, size_t index, double value) {
#define STORE(code, type)                                                                          \
    if (dtype == code)                                                                             \
        ((type *)data)[index] = (type)value;
    DTYPES(STORE)
}

Array output(int dtype, const int64_t *extents, size_t rank) {
    int64_t *info = allocate((2 * rank + 4) * sizeof *info);
    if (ndx_shapeInfoBuild(dtype, (int)rank, extents, nullptr, info) != NDX_STATUS_OK)
        abort();
    const size_t length = (size_t)shapeOf(info).length;
    const Array made = {allocate(length * sizeOf(dtype)), info};
    for (size_t i = 0; i < length; i++)
        store(made.data, dtype, i, UNWRITTEN);
    return made;
}

Array outputLike(const int64_t *shapeInfo) {
    const NdxShape shape = shapeOf(shapeInfo);
    return output(shape.dtype, shape.extents, (size_t)shape.rank);
}

Array array(int dtype, const int64_t *extents, size_t rank, const double *values, size_t count) {
    const Array made = output(dtype, extents, rank);
    if (shapeOf(made.info).length != (int64_t)count)
        abort();
    for (size_t i = 0; i < count; i++)
        store(made.data, dtype, i, values[i]);
    return made;
}

Array vector(int dtype, const double *values, size_t count) {
    return array(dtype, SHAPE((int64_t)count), values, count);
}

Array scalar(int dtype, double value) { return array(dtype, nullptr, 0, &value, 1); }

/* Counts a check. If it failed, starts a line for the caller to finish. */
static bool fails(const char *file, int line, bool condition) {
    ++*(condition ? &passed : &failed);
    if (!condition)
        printf("%s:%d: ", file, line);
    return !condition;
}

void expectTrue(const char *file, int line, bool condition, const char *text) {
    if (fails(file, line, condition))
        printf("%s is false\n", text);
}

void expectStatus(const char *file, int line, NdxStatus got, NdxStatus status, const char *text) {
    const char *message = got == NDX_STATUS_OK ? "" : ndx_lastErrorMessage();
    if (fails(file, line, got == status && strstr(message, text)))
        printf("got %d \"%s\", expected %d \"%s\"\n", got, message, status, text);
}

void expectValues(const char *file, int line, Array array, const double *values, size_t count) {
    const NdxShape shape = shapeOf(array.info);
    bool matches = shape.length == (int64_t)count;
    for (size_t i = 0; matches && i < count; i++)
        matches = fabs(load(array.data, shape.dtype, i) - values[i]) <= 1e-6 * fabs(values[i]);
    if (fails(file, line, matches)) {
        printf("got");
        for (int64_t i = 0; i < shape.length; i++)
            printf(" %.9g", load(array.data, shape.dtype, (size_t)i));
        printf("\n");
    }
}

void expectShape(const char *file, int line, const int64_t *shapeInfo, int dtype,
                 const int64_t *extents, size_t rank) {
    const NdxShape shape = shapeOf(shapeInfo);
    const bool matches = shape.dtype == dtype && shape.rank == (int)rank &&
                         !memcmp(shape.extents, extents, rank * sizeof *extents);
    expectTrue(file, line, matches, "that it has this shape");
}

int main() {
    testLibrary();
    testElementwise();
    testReductions();
    testRagged();
    testFusion();
    testGraphs();
    testBadInput();
    while (blockCount)
        free(blocks[--blockCount]);
    printf("%d passed, %d failed\n", passed, failed);
    return failed ? EXIT_FAILURE : EXIT_SUCCESS;
}
