/* A boolean reduction, a partition and padding. scripts/example builds and runs this. */
#include <ndexec.h>
#include <stdio.h>
#include <stdlib.h>

typedef int64_t ShapeInfo[NDX_MAX_SHAPE_INFO_LENGTH];

static void check(NdxStatus status) {
    if (status != NDX_STATUS_OK) {
        fprintf(stderr, "%s\n", ndx_lastErrorMessage());
        exit(EXIT_FAILURE);
    }
}

static void printRows(const char *label, const float *x, const int64_t *shapeInfo) {
    NdxShape shape;
    check(ndx_shapeInfoRead(shapeInfo, &shape));
    printf("%-18s", label);
    for (int64_t row = 0; row < shape.extents[0]; row++)
        printf(" [%g %g]", x[2 * row], x[2 * row + 1]);
    printf("\n");
}

int main() {
    const float x[] = {1, 2, 0, 0, 0, 3, 4, 5};
    ShapeInfo xInfo;
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 2, (int64_t[]){4, 2}, nullptr, xInfo));
    printf("ndexec %s on %s\n", ndx_version(), ndx_simdLevel());
    printRows("x", x, xInfo);

    /* Which rows have an element that is not zero? */
    const int axis = 1;
    bool any[4];
    ShapeInfo anyInfo;
    check(ndx_reduceShape(xInfo, &axis, 1, false, NDX_DTYPE_BOOL, anyInfo));
    check(ndx_execReduceBool(NDX_REDUCE_BOOL_ANY, x, xInfo, nullptr, any, anyInfo, &axis, 1,
                             nullptr, nullptr));
    printf("%-18s %d %d %d %d\n", "any of each row", any[0], any[1], any[2], any[3]);

    /* Send each row to the partition that its id names. */
    const int32_t ids[] = {1, 0, 1, 1};
    float parts[2][8];
    int64_t counts[2];
    ShapeInfo idsInfo, partInfo[2];
    check(ndx_shapeInfoBuild(NDX_DTYPE_I32, 1, (int64_t[]){4}, nullptr, idsInfo));
    check(ndx_dynamicPartitionCounts(ids, idsInfo, 2, counts));
    for (int p = 0; p < 2; p++)
        check(ndx_dynamicPartitionShape(xInfo, idsInfo, counts[p], partInfo[p]));
    check(ndx_dynamicPartition(x, xInfo, ids, idsInfo, 2, (void *[]){parts[0], parts[1]},
                               (const int64_t *[]){partInfo[0], partInfo[1]}));
    printRows("partition 0", parts[0], partInfo[0]);
    printRows("partition 1", parts[1], partInfo[1]);

    /* Take x as sequences of 1 and 3 rows, and put a marker row before each. */
    const int32_t lengths[] = {1, 3};
    const float marker[] = {-1, -1};
    float padded[12];
    ShapeInfo lengthsInfo, markerInfo, paddedInfo;
    check(ndx_shapeInfoBuild(NDX_DTYPE_I32, 1, (int64_t[]){2}, nullptr, lengthsInfo));
    check(ndx_shapeInfoBuild(NDX_DTYPE_F32, 1, (int64_t[]){2}, nullptr, markerInfo));
    check(ndx_addPaddingShape(xInfo, lengths, lengthsInfo, 1, 0, paddedInfo));
    check(ndx_addPadding(x, xInfo, lengths, lengthsInfo, 1, 0, marker, markerInfo, nullptr, nullptr,
                         padded, paddedInfo, nullptr, nullptr));
    printRows("padded", padded, paddedInfo);
    return EXIT_SUCCESS;
}
