/* Versions, threads, the op table, shape infos and TADs. */
#include "harness.h"

#include <stdio.h>
#include <string.h>

static void versions() {
    char fromParts[32];
    sprintf(fromParts, "%d.%d.%d", NDX_VERSION_MAJOR, NDX_VERSION_MINOR, NDX_VERSION_PATCH);
    CHECK(!strcmp(fromParts, NDX_VERSION));
    CHECK(!strcmp(ndx_version(), NDX_VERSION));
    CHECK(*ndx_simdLevel() && strstr("sse2 avx2 avx512 neon", ndx_simdLevel()));
}

static void threads() {
    /* Large enough for the pool to take part. */
    enum { LENGTH = 1 << 20 };
    const Array x = output(I32, SHAPE(LENGTH)), z = scalar(I32, 0);
    const int byDefault = ndx_threads();
    OK(ndx_setThreads(3));
    CHECK(ndx_threads() == 3);
    OK(ndx_execReduceSameScalar(NDX_REDUCE_SAME_SUM, A(x), nullptr, A(z)));
    CHECK(*(int32_t *)z.data == UNWRITTEN * LENGTH);
    OK(ndx_setThreads(0));
    CHECK(ndx_threads() == byDefault);
}

static void opTable() {
    NdxOpInfo op;
    OK(ndx_opInfo(0, &op));
    CHECK(op.family == NDX_FAMILY_TRANSFORM_SAME && op.opNum == NDX_TRANSFORM_SAME_ABS);
    CHECK(!strcmp(op.name, "Abs") && op.dtypes >> F32 & 1 && op.extraParams == 0);
    OK(ndx_opInfo(ndx_opCount() - 1, &op));
    CHECK(op.family == NDX_FAMILY_BROADCAST_INT && !(op.dtypes >> F32 & 1));
}

static void shapeInfos() {
    ShapeInfo info;
    NdxShape shape;
    OK(ndx_shapeInfoBuild(F32, 2, (int64_t[]){2, 3}, nullptr, info));
    CHECK(!memcmp(info, (int64_t[]){2, 2, 3, 3, 1, 8192, 1, 99}, 8 * sizeof *info));
    OK(ndx_shapeInfoRead((int64_t[]){2, 2, 3, 1, 2, 16384, 1, 102}, &shape));
    CHECK(shape.dtype == F64 && shape.rank == 2 && shape.length == 6);
    CHECK(shape.extents[1] == 3 && shape.strides[0] == 1 && shape.strides[1] == 2);

    const Array x = output(F32, SHAPE(2, 3, 4));
    OK(ndx_reduceShape(x.info, AXES(-2), false, BOOL, info));
    HAS_SHAPE(info, BOOL, 2, 4);
    OK(ndx_reduceShape(x.info, AXES(2, 0), true, F64, info));
    HAS_SHAPE(info, F64, 1, 3, 1);
    OK(ndx_broadcastShape(output(F32, SHAPE(2, 1, 4)).info, output(F32, SHAPE(3, 1)).info, I32,
                          info));
    HAS_SHAPE(info, I32, 2, 3, 4);
}

static void tads() {
    const Array x = output(F32, SHAPE(2, 3, 4));
    int64_t count = 0;
    OK(ndx_tadCount(x.info, AXES(1), &count));
    const Array offsets = output(I64, SHAPE(count));
    ShapeInfo tad;
    OK(ndx_tadPack(x.info, AXES(1), tad, offsets.data));
    HAS_SHAPE(tad, F32, 3);
    HOLDS(offsets, 0, 1, 2, 3, 12, 13, 14, 15);
}

void testLibrary() {
    versions();
    threads();
    opTable();
    shapeInfos();
    tads();
}
