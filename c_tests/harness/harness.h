/* What the files of the C harness share: small arrays made from doubles, and checks on them. */
#ifndef HARNESS_H
#define HARNESS_H

#include <math.h>
#include <ndexec.h>
#include <stddef.h>

enum {
    BOOL = NDX_DTYPE_BOOL,
    F32 = NDX_DTYPE_F32,
    F64 = NDX_DTYPE_F64,
    I32 = NDX_DTYPE_I32,
    I64 = NDX_DTYPE_I64
};

typedef int64_t ShapeInfo[NDX_MAX_SHAPE_INFO_LENGTH];

/* A c-order array in a heap block of exactly its size, so that Valgrind sees any stray access.
   It lives until the harness ends. */
typedef struct {
    void *data;
    const int64_t *info;
} Array;

/* What every element of a new output holds. */
constexpr int UNWRITTEN = 77;

/* Each expands to two arguments of a call. */
#define A(array) (array).data, (array).info
#define NONE nullptr, nullptr
#define LIST(type, ...)                                                                            \
    (const type[]){__VA_ARGS__}, sizeof((const type[]){__VA_ARGS__}) / sizeof(type)
#define AXES(...) LIST(int, __VA_ARGS__)
#define SHAPE(...) LIST(int64_t, __VA_ARGS__)
#define VALUES(...) LIST(double, __VA_ARGS__)

#define VECTOR(dtype, ...) vector(dtype, VALUES(__VA_ARGS__))

Array array(int dtype, const int64_t *extents, size_t rank, const double *values, size_t count);
Array vector(int dtype, const double *values, size_t count);
Array scalar(int dtype, double value);
Array output(int dtype, const int64_t *extents, size_t rank);
Array outputLike(const int64_t *shapeInfo);

#define HERE __FILE__, __LINE__
#define CHECK(condition) expectTrue(HERE, condition, #condition)
#define OK(call) expectStatus(HERE, call, NDX_STATUS_OK, "")
/* The call gives that status, with `text` in its message. */
#define FAILS(call, status, text) expectStatus(HERE, call, NDX_STATUS_##status, text)
#define HOLDS(array, ...) expectValues(HERE, array, VALUES(__VA_ARGS__))
#define HAS_SHAPE(info, dtype, ...) expectShape(HERE, info, dtype, SHAPE(__VA_ARGS__))

void expectTrue(const char *file, int line, bool condition, const char *text);
void expectStatus(const char *file, int line, NdxStatus got, NdxStatus status, const char *text);
void expectValues(const char *file, int line, Array array, const double *values, size_t count);
void expectShape(const char *file, int line, const int64_t *shapeInfo, int dtype,
                 const int64_t *extents, size_t rank);

void testLibrary();
void testElementwise();
void testReductions();
void testRagged();
void testFusion();
void testGraphs();
void testBadInput();

#endif
