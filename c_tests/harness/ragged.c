/* The partition, padding and segment operators. Each output's shape comes from its query. */
#include "harness.h"

static Array fourRows() { return array(F32, SHAPE(4, 2), VALUES(1, 2, 3, 4, 5, 6, 7, 8)); }

static void partitionAndStitch() {
    const Array x = fourRows(), ids = VECTOR(I32, 1, 0, 1, 1);
    int64_t counts[2];
    Array parts[2];
    ShapeInfo info;
    OK(ndx_dynamicPartitionCounts(A(ids), 2, counts));
    for (int p = 0; p < 2; p++) {
        OK(ndx_dynamicPartitionShape(x.info, ids.info, counts[p], info));
        parts[p] = outputLike(info);
    }
    HAS_SHAPE(info, F32, 3, 2);
    const int64_t *partInfos[] = {parts[0].info, parts[1].info};
    OK(ndx_dynamicPartition(A(x), A(ids), 2, (void *[]){parts[0].data, parts[1].data}, partInfos));
    HOLDS(parts[0], 3, 4);
    HOLDS(parts[1], 1, 2, 5, 6, 7, 8);

    const Array first = VECTOR(I64, 1), second = VECTOR(I64, 0, 2, 3);
    const void *indices[] = {first.data, second.data}, *rows[] = {parts[0].data, parts[1].data};
    const int64_t *indexInfos[] = {first.info, second.info};
    OK(ndx_dynamicStitchShape(2, indices, indexInfos, partInfos, info));
    HAS_SHAPE(info, F32, 4, 2);
    const Array z = outputLike(info);
    OK(ndx_dynamicStitch(2, indices, indexInfos, rows, partInfos, A(z)));
    HOLDS(z, 1, 2, 3, 4, 5, 6, 7, 8);
}

static void sequencePadding() {
    const Array x = fourRows(), lengths = VECTOR(I32, 1, 3);
    const Array start = VECTOR(F32, -1, -2), end = VECTOR(F32, -3, -4);
    ShapeInfo info;
    OK(ndx_addPaddingShape(x.info, A(lengths), 1, 2, info));
    HAS_SHAPE(info, F32, 10, 2);
    const Array padded = outputLike(info), longer = outputLike(lengths.info);
    OK(ndx_addPadding(A(x), A(lengths), 1, 2, A(start), A(end), A(padded), A(longer)));
    HOLDS(padded, -1, -2, 1, 2, -3, -4, -3, -4, -1, -2, 3, 4, 5, 6, 7, 8, -3, -4, -3, -4);
    HOLDS(longer, 4, 6);

    OK(ndx_gatherPaddingShape(padded.info, info));
    HAS_SHAPE(info, F32, 2);
    const Array starts = outputLike(info), ends = outputLike(info);
    OK(ndx_gatherPadding(A(padded), A(longer), 1, 2, A(starts), A(ends)));
    HOLDS(starts, -2, -4);
    HOLDS(ends, -12, -16);

    OK(ndx_removePaddingShape(padded.info, A(longer), 1, 2, info));
    HAS_SHAPE(info, F32, 4, 2);
    const Array bare = outputLike(info), shorter = outputLike(lengths.info);
    OK(ndx_removePadding(A(padded), A(longer), 1, 2, A(bare), A(shorter)));
    HOLDS(bare, 1, 2, 3, 4, 5, 6, 7, 8);
    HOLDS(shorter, 1, 3);
}

static void emptySamples() {
    const Array x = fourRows(), lengths = VECTOR(I32, 1, 0, 3);
    ShapeInfo info;
    OK(ndx_padEmptySamplesShape(x.info, A(lengths), info));
    HAS_SHAPE(info, F32, 5, 2);
    const Array z = outputLike(info), zLengths = outputLike(lengths.info);
    OK(ndx_padEmptySamples(A(x), A(lengths), A(z), A(zLengths)));
    HOLDS(z, 1, 2, 0, 0, 3, 4, 5, 6, 7, 8);
    HOLDS(zLengths, 1, 1, 3);
}

static void padModes() {
    const Array x = VECTOR(I32, 1, 2, 3);
    const int64_t paddings[] = {2, 1};
    const int32_t nine = 9;
    ShapeInfo info;
    OK(ndx_padShape(x.info, paddings, NDX_PAD_REFLECT, info));
    HAS_SHAPE(info, I32, 6);
    const Array z = outputLike(info);
    OK(ndx_pad(A(x), paddings, NDX_PAD_CONSTANT, &nine, A(z)));
    HOLDS(z, 9, 9, 1, 2, 3, 9);
    OK(ndx_pad(A(x), paddings, NDX_PAD_REFLECT, nullptr, A(z)));
    HOLDS(z, 3, 2, 1, 2, 3, 2);
    OK(ndx_pad(A(x), paddings, NDX_PAD_SYMMETRIC, nullptr, A(z)));
    HOLDS(z, 2, 1, 1, 2, 3, 3);
}

static void segmentRanges() {
    const Array x = VECTOR(F32, 2, 3, 5), ids = VECTOR(I32, 0, 0, 1);
    const double sumOfExps = exp(2) + exp(3);
    const double firstSegment[] = {
        [NDX_REDUCER_SUM] = 5,
        [NDX_REDUCER_MEAN] = 2.5,
        [NDX_REDUCER_MAX] = 3,
        [NDX_REDUCER_MIN] = 2,
        [NDX_REDUCER_PROD] = 6,
        [NDX_REDUCER_LOGSUMEXP] = log(sumOfExps),
        [NDX_REDUCER_LOGMEANEXP] = log(sumOfExps / 2),
    };
    ShapeInfo info;
    OK(ndx_sortedSegmentShape(x.info, A(ids), info));
    HAS_SHAPE(info, F32, 2);
    const Array y = outputLike(info), dy = VECTOR(F32, 10, 20), dx = outputLike(x.info);
    for (int reducer = NDX_REDUCER_SUM; reducer <= NDX_REDUCER_LOGMEANEXP; reducer++) {
        OK(ndx_sortedSegmentRange(reducer, A(x), A(ids), A(y)));
        HOLDS(y, firstSegment[reducer], 5);
    }
    OK(ndx_sortedSegmentRange(NDX_REDUCER_MAX, A(x), A(ids), A(y)));
    OK(ndx_sortedSegmentRangeGradient(NDX_REDUCER_MAX, A(x), A(y), A(dy), A(ids), A(dx)));
    HOLDS(dx, 0, 10, 20);
}

static void segments() {
    const Array x = fourRows(), sorted = VECTOR(I32, 0, 0, 2, 2),
                unsorted = VECTOR(I64, 2, -1, 0, 2);
    ShapeInfo info;
    OK(ndx_sortedSegmentShape(x.info, A(sorted), info));
    HAS_SHAPE(info, F32, 3, 2);
    const Array z = outputLike(info);
    OK(ndx_sortedSegment(NDX_REDUCER_MEAN, A(x), A(sorted), A(z)));
    HOLDS(z, 2, 3, 0, 0, 6, 7);

    OK(ndx_unsortedSegmentShape(x.info, unsorted.info, 3, info));
    HAS_SHAPE(info, F32, 3, 2);
    OK(ndx_unsortedSegment(NDX_REDUCER_SUM, A(x), A(unsorted), A(z)));
    HOLDS(z, 5, 6, 0, 0, 8, 10);

    const Array lengths = VECTOR(I32, 1, 0, 3);
    OK(ndx_lengthsReduceShape(x.info, lengths.info, info));
    HAS_SHAPE(info, F32, 3, 2);
    OK(ndx_lengthsReduce(NDX_REDUCER_SUM, A(x), A(lengths), A(z)));
    HOLDS(z, 1, 2, 0, 0, 15, 18);

    const Array indices = VECTOR(I64, 3, 0, 0, 1), weights = VECTOR(F32, 2, 1, 0.5, -1);
    OK(ndx_sparseLengthsReduceShape(x.info, lengths.info, info));
    HAS_SHAPE(info, F32, 3, 2);
    OK(ndx_sparseLengthsReduce(NDX_REDUCER_SUM, A(x), A(indices), A(lengths), A(weights), A(z)));
    HOLDS(z, 14, 16, 0, 0, -1.5, -1);

    const NdxArray inputs[] = {{A(x)}, {A(lengths)}}, outputs[] = {{A(z)}};
    OK(ndx_execRagged(NDX_RAGGED_LENGTHS_REDUCE, inputs, 2, outputs, 1,
                      LIST(int64_t, NDX_REDUCER_MAX)));
    HOLDS(z, 1, 2, 0, 0, 7, 8);
}

void testRagged() {
    partitionAndStitch();
    sequencePadding();
    emptySamples();
    padModes();
    segmentRanges();
    segments();
}
