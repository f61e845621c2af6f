// ndexec for C++11, header-only: libnd4j's executioner class in both of its generations, a TAD
// helper and an owning graph. ndexec.h describes each call. A failure throws ndexec::Error.

#ifndef NDEXEC_HPP
#define NDEXEC_HPP

#include "ndexec.h"

#include <cstring>
#include <exception>
#include <forward_list>
#include <functional>
#include <memory>
#include <stdexcept>
#include <string>
#include <type_traits>
#include <utility>
#include <vector>

namespace ndexec {

/// A failed call. what() names the call, the argument and the value.
class Error : public std::runtime_error {
  public:
    Error(NdxStatus status, const char *message) : std::runtime_error(message), status_(status) {}
    NdxStatus status() const noexcept { return status_; }

  private:
    NdxStatus status_;
};

namespace detail {

[[noreturn]] inline void fail(NdxStatus status, const char *message) {
    throw Error(status, message);
}

template <class T>
using IfLong = typename std::enable_if<std::is_integral<T>::value && std::is_signed<T>::value &&
                                       sizeof(T) == sizeof(int64_t)>::type;

} // namespace detail

/// Throws unless a call of the C API succeeded.
inline void check(NdxStatus status) {
    if (status != NDX_STATUS_OK)
        detail::fail(status, ndx_lastErrorMessage());
}

/// A shape info or TAD offsets. Nd4jLong is long long and int64_t may be long, so this takes both.
class Longs {
  public:
    Longs(const int64_t *words) : words_(words) {}
    template <class T, class = detail::IfLong<T>>
    Longs(const T *words) : words_(reinterpret_cast<const int64_t *>(words)) {}
    operator const int64_t *() const { return words_; }

    /// Reads bytes, since the words may be of either type.
    int64_t at(int64_t index) const {
        int64_t word;
        std::memcpy(&word, words_ + index, sizeof word);
        return word;
    }

  private:
    const int64_t *words_;
};

/// A `dimension` argument: ints, or the 64-bit integers of libnd4j's latest versions.
struct Dimension {
    Dimension(const int *axes) : narrow(axes), wide(nullptr) {}
    template <class T, class = detail::IfLong<T>>
    Dimension(const T *axes) : narrow(nullptr), wide(axes) {}
    const int *narrow;
    Longs wide;
};

namespace detail {

inline int toInt(int64_t value) {
    if (value != static_cast<int>(value))
        fail(NDX_STATUS_BAD_DIMENSIONS, "an axis or dimensionLength does not fit in an int");
    return static_cast<int>(value);
}

/// Axes as the C API takes them.
class AxisList {
  public:
    AxisList(Dimension dimension, int64_t length) : data(dimension.narrow), size(toInt(length)) {
        if (!dimension.wide)
            return;
        if (size > NDX_MAX_RANK)
            fail(NDX_STATUS_BAD_DIMENSIONS, "dimensionLength is more than NDX_MAX_RANK");
        for (int i = 0; i < size; i++)
            narrowed_[i] = toInt(dimension.wide.at(i));
        data = narrowed_;
    }
    AxisList(const AxisList &) = delete;

    /// Of M1's permutation of the axes, drops the kept ones, which come first.
    void dropKept(int kept) {
        for (int i = 1; i < kept; i++)
            if (data[i - 1] >= data[i])
                fail(NDX_STATUS_BAD_DIMENSIONS,
                     "dimension must start with the kept axes, ascending");
        data += kept;
        size -= kept;
    }

    const int *data;
    int size;

  private:
    int narrowed_[NDX_MAX_RANK];
};

/// How many axes of x an M1 reduction keeps: the rank of z, or none if z has one element. A null or
/// corrupt shape info also gives none, and is left for the C call to report.
inline int keptAxes(Longs xShapeInfo, Longs zShapeInfo, Dimension dimension) {
    if (!xShapeInfo || !zShapeInfo || !(dimension.narrow || dimension.wide))
        return 0;
    const uint64_t xRank = static_cast<uint64_t>(xShapeInfo.at(0));
    const uint64_t zRank = static_cast<uint64_t>(zShapeInfo.at(0));
    if (xRank > NDX_MAX_RANK || zRank > NDX_MAX_RANK)
        return 0;
    for (int axis = 0; axis < static_cast<int>(zRank); axis++) {
        if (zShapeInfo.at(1 + axis) == 1)
            continue;
        if (zRank >= xRank)
            fail(NDX_STATUS_BAD_RANK, "z must have only the kept axes, so a lower rank than x");
        return static_cast<int>(zRank);
    }
    return 0;
}

/// The extraParams of a beta4 reduce3. Its EqualsWithEps has {eps} where M1's has {0, 0, eps}.
class Beta4Reduce3Params {
  public:
    Beta4Reduce3Params(int opNum, const void *extraParams, Longs zShapeInfo) : data(extraParams) {
        NdxShape z;
        if (opNum != NDX_REDUCE3_EQUALS_WITH_EPS || !extraParams ||
            ndx_shapeInfoRead(zShapeInfo, &z) != NDX_STATUS_OK)
            return;
        const bool isHalf = z.dtype == NDX_DTYPE_F16 || z.dtype == NDX_DTYPE_BF16;
        // The call itself refuses a z that is not a float.
        const size_t size = isHalf                     ? 2
                            : z.dtype == NDX_DTYPE_F32 ? 4
                            : z.dtype == NDX_DTYPE_F64 ? 8
                                                       : 0;
        std::memset(three_, 0, sizeof three_);
        std::memcpy(three_ + 2 * size, extraParams, size);
        data = three_;
    }
    Beta4Reduce3Params(const Beta4Reduce3Params &) = delete;

    const void *data;

  private:
    alignas(double) unsigned char three_[3 * sizeof(double)];
};

/// Both generations sort alike.
struct Sorting {
    static void execSort(void *x, Longs xShapeInfo, bool descending) {
        check(ndx_execSort(x, xShapeInfo, descending));
    }
    static void execSort(void *x, Longs xShapeInfo, Dimension dimension, int64_t dimensionLength,
                         Longs tadShapeInfo, Longs tadOffsets, bool descending) {
        const AxisList axes(dimension, dimensionLength);
        check(ndx_execSortTad(x, xShapeInfo, axes.data, axes.size, tadShapeInfo, tadOffsets,
                              descending));
    }
};

} // namespace detail

// Each form of call is written once, below, and the two classes list their methods by form. A
// method `name` forwards to ndx_name. The classes differ in four parameter lists:
//   OP      what a call starts with      INPUT, OUTPUT   an array
//   HINT    the ignored allowParallelism
// clang-format off
#define NDXPP_DIMS Dimension dimension, int64_t dimensionLength
#define NDXPP_TAD(a) Longs a##Tad, Longs a##Offsets
#define NDXPP_AXES const detail::AxisList axes(dimension, dimensionLength)

#define NDXPP_TRANSFORM(name, family)                                                              \
    static void name(NDXPP_OP, NDXPP_INPUT(x), NDXPP_OUTPUT(z), const void *extraParams,           \
                     Longs xTad = nullptr, Longs xOffsets = nullptr NDXPP_HINT) {                  \
        check(ndx_##name(op(family, opNum), x, xInfo, z, zInfo, extraParams, xTad, xOffsets));     \
    }

#define NDXPP_SCALAR(name, family)                                                                 \
    static void name(NDXPP_OP, NDXPP_INPUT(x), NDXPP_OUTPUT(z), NDXPP_INPUT(scalar),               \
                     const void *extraParams NDXPP_HINT) {                                         \
        check(ndx_##name(op(family, opNum), x, xInfo, z, zInfo, scalar, scalarInfo, extraParams)); \
    }                                                                                              \
    static void name(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z),           \
                     NDXPP_INPUT(scalars), NDXPP_DIMS, NDXPP_TAD(x), NDXPP_TAD(z)) {               \
        NDXPP_AXES;                                                                                \
        check(ndx_##name##Tad(op(family, opNum), x, xInfo, extraParams, z, zInfo, scalars,         \
                              scalarsInfo, axes.data, axes.size, xTad, xOffsets, zTad, zOffsets)); \
    }

#define NDXPP_PAIRWISE(name, family)                                                               \
    static void name(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z),                    \
                     const void *extraParams) {                                                    \
        check(ndx_##name(op(family, opNum), x, xInfo, y, yInfo, z, zInfo, extraParams));           \
    }

// The arguments after `family` are those that the C call takes for z.
#define NDXPP_BROADCAST(name, family, ...)                                                         \
    static void name(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z), NDXPP_DIMS,        \
                     NDXPP_TAD(large), NDXPP_TAD(z)) {                                             \
        NDXPP_AXES;                                                                                \
        check(ndx_##name(op(family, opNum), x, xInfo, y, yInfo, __VA_ARGS__, axes.data, axes.size, \
                         largeTad, largeOffsets, zTad, zOffsets));                                 \
    }

#define NDXPP_BROADCAST_WITH_PARAMS(name)                                                          \
    static void name(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z),                    \
                     const void *extraParams, NDXPP_DIMS, NDXPP_TAD(large), NDXPP_TAD(z)) {        \
        NDXPP_AXES;                                                                                \
        check(ndx_##name(opNum, x, xInfo, y, yInfo, z, zInfo, extraParams, axes.data, axes.size,   \
                         largeTad, largeOffsets, zTad, zOffsets));                                 \
    }

#define NDXPP_REDUCE(name, wholeName)                                                              \
    static void wholeName(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z)) {    \
        check(ndx_##wholeName(opNum, x, xInfo, extraParams, z, zInfo));                            \
    }                                                                                              \
    static void name(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z),           \
                     NDXPP_DIMS, NDXPP_TAD(x)) {                                                   \
        NDXPP_AXES;                                                                                \
        check(ndx_##name(opNum, x, xInfo, extraParams, z, zInfo, axes.data, axes.size, xTad,       \
                         xOffsets));                                                               \
    }

// M1's reductions have no TAD. Their `dimension` is a permutation, whose count is ignored.
#define NDXPP_REDUCE_PERMUTED(name)                                                                \
    static void name(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z),           \
                     Dimension permutation, int64_t) {                                             \
        const int kept = detail::keptAxes(xInfo, zInfo, permutation);                              \
        detail::AxisList axes(permutation, kept ? xInfo.at(0) : 0);                                \
        axes.dropKept(kept);                                                                       \
        check(ndx_##name(opNum, x, xInfo, extraParams, z, zInfo, axes.data, axes.size, nullptr,    \
                         nullptr));                                                                \
    }

#define NDXPP_SUMMARY_STATS(name)                                                                  \
    static void name(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z),           \
                     bool biasCorrected) {                                                         \
        check(ndx_execSummaryStatsScalar(opNum, x, xInfo, extraParams, z, zInfo, biasCorrected));  \
    }

// After `name` come the axes and, in M1, a TAD, which is ignored as it is there.
#define NDXPP_SUMMARY_STATS_ALONG(name, ...)                                                       \
    static void name(NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_OUTPUT(z),           \
                     __VA_ARGS__, bool biasCorrected) {                                            \
        NDXPP_AXES;                                                                                \
        check(ndx_##name(opNum, x, xInfo, extraParams, z, zInfo, axes.data, axes.size,             \
                         biasCorrected));                                                          \
    }

#define NDXPP_REDUCE3_PARAMETERS                                                                   \
    NDXPP_OP, NDXPP_INPUT(x), const void *extraParams, NDXPP_INPUT(y), NDXPP_OUTPUT(z)
#define NDXPP_REDUCE3_ARGUMENTS                                                                    \
    opNum, x, xInfo, Reduce3Params(opNum, extraParams, zInfo).data, y, yInfo, z, zInfo

#define NDXPP_REDUCE3(name)                                                                        \
    static void name(NDXPP_REDUCE3_PARAMETERS) {                                                   \
        check(ndx_execReduce3Scalar(NDXPP_REDUCE3_ARGUMENTS));                                     \
    }

// The TADs of x and y are ignored, as in libnd4j, whose versions pass none, one or both.
#define NDXPP_REDUCE3_ALONG(name)                                                                  \
    static void name(NDXPP_REDUCE3_PARAMETERS, NDXPP_DIMS, Longs = nullptr, Longs = nullptr,       \
                     Longs = nullptr, Longs = nullptr) {                                           \
        NDXPP_AXES;                                                                                \
        check(ndx_execReduce3(NDXPP_REDUCE3_ARGUMENTS, axes.data, axes.size));                     \
    }

#define NDXPP_REDUCE3_ALL(name)                                                                    \
    static void name(NDXPP_REDUCE3_PARAMETERS, NDXPP_DIMS, NDXPP_TAD(x), NDXPP_TAD(y)) {           \
        NDXPP_AXES;                                                                                \
        check(ndx_##name(NDXPP_REDUCE3_ARGUMENTS, axes.data, axes.size, xTad, xOffsets, yTad,      \
                         yOffsets));                                                               \
    }

#define NDXPP_METHODS_OF_BOTH_GENERATIONS                                                          \
    NDXPP_TRANSFORM(execTransformSame, NDX_FAMILY_TRANSFORM_SAME)                                  \
    NDXPP_TRANSFORM(execTransformStrict, NDX_FAMILY_TRANSFORM_STRICT)                              \
    NDXPP_TRANSFORM(execTransformFloat, NDX_FAMILY_TRANSFORM_FLOAT)                                \
    NDXPP_TRANSFORM(execTransformBool, NDX_FAMILY_TRANSFORM_BOOL)                                  \
    NDXPP_TRANSFORM(execTransformAny, NDX_FAMILY_TRANSFORM_ANY)                                    \
    NDXPP_SCALAR(execScalar, NDX_FAMILY_SCALAR)                                                    \
    NDXPP_SCALAR(execScalarBool, NDX_FAMILY_SCALAR_BOOL)                                           \
    NDXPP_PAIRWISE(execPairwiseTransform, NDX_FAMILY_PAIRWISE)                                     \
    NDXPP_PAIRWISE(execPairwiseBoolTransform, NDX_FAMILY_PAIRWISE_BOOL)                            \
    NDXPP_BROADCAST(execBroadcast, NDX_FAMILY_BROADCAST, z, zInfo)                                 \
    NDXPP_BROADCAST(execInverseBroadcast, NDX_FAMILY_BROADCAST, z, zInfo)                          \
    NDXPP_BROADCAST(execBroadcastBool, NDX_FAMILY_BROADCAST_BOOL, z, zInfo, nullptr)               \
    NDXPP_BROADCAST(execInverseBroadcastBool, NDX_FAMILY_BROADCAST_BOOL, z, zInfo, nullptr)        \
    NDXPP_REDUCE(execReduceFloat, execReduceFloatScalar)                                           \
    NDXPP_REDUCE(execReduceSame, execReduceSameScalar)                                             \
    NDXPP_REDUCE(execReduceBool, execReduceBoolScalar)                                             \
    NDXPP_REDUCE(execReduceLong, execReduceLongScalar)                                             \
    NDXPP_REDUCE(execIndexReduce, execIndexReduceScalar)                                           \
    NDXPP_SUMMARY_STATS(execSummaryStats)                                                          \
    NDXPP_SUMMARY_STATS(execSummaryStatsScalar)                                                    \
    NDXPP_SUMMARY_STATS_ALONG(execSummaryStats, NDXPP_DIMS)                                        \
    NDXPP_REDUCE3(execReduce3)                                                                     \
    NDXPP_REDUCE3(execReduce3Scalar)                                                               \
    NDXPP_REDUCE3_ALONG(execReduce3)                                                               \
    NDXPP_REDUCE3_ALONG(execReduce3TAD)                                                            \
    NDXPP_REDUCE3_ALL(execReduce3All)

#define NDXPP_OP int opNum
#define NDXPP_INPUT(a) const void *a, Longs a##Info
#define NDXPP_OUTPUT(a) void *a, Longs a##Info
#define NDXPP_HINT
// clang-format on

/// The host-only executioner of libnd4j 1.0.0-beta4, in its spelling and with its op numbers.
class NativeOpExcutioner : public detail::Sorting {
    using Reduce3Params = detail::Beta4Reduce3Params;

    static int op(int family, int opNum) {
        const bool compares = family == NDX_FAMILY_SCALAR_BOOL ||
                              family == NDX_FAMILY_PAIRWISE_BOOL ||
                              family == NDX_FAMILY_BROADCAST_BOOL;
        if (compares && opNum == 5)
            return NDX_PAIRWISE_BOOL_LESS_THAN_OR_EQUAL;
        if (family == NDX_FAMILY_TRANSFORM_STRICT && (opNum == 2 || opNum == 3))
            detail::fail(NDX_STATUS_BAD_PARAMS,
                         opNum == 2 ? "execTransformStrict: opNum = 2 is beta4's LogSoftMax, which "
                                      "is no longer a transform"
                                    : "execTransformStrict: opNum = 3 is beta4's ELUDerivative, "
                                      "which is now scalar op 8 with alpha as its scalar");
        return opNum;
    }

  public:
    NDXPP_METHODS_OF_BOTH_GENERATIONS
};

#undef NDXPP_OP
#undef NDXPP_INPUT
#undef NDXPP_OUTPUT
#undef NDXPP_HINT
#define NDXPP_OP const void * /* launch context */, int opNum
#define NDXPP_INPUT(a) const void *a, Longs a##Info, const void *, const void *
#define NDXPP_OUTPUT(a) void *a, Longs a##Info, const void *, const void *
#define NDXPP_HINT , bool = true

/// The executioner of libnd4j 1.0.0-beta5 and later, with M1's op numbers. The launch context and
/// each array's device data and device shape info are ignored.
class NativeOpExecutioner : public detail::Sorting {
    struct Reduce3Params {
        Reduce3Params(int, const void *extraParams, Longs) : data(extraParams) {}
        const void *data;
    };

    static int op(int, int opNum) { return opNum; }

  public:
    // clang-format off
    NDXPP_METHODS_OF_BOTH_GENERATIONS
    NDXPP_SCALAR(execScalarInt, NDX_FAMILY_SCALAR_INT)
    NDXPP_PAIRWISE(execPairwiseIntTransform, NDX_FAMILY_PAIRWISE_INT)
    NDXPP_BROADCAST(execBroadcastInt, NDX_FAMILY_BROADCAST_INT, z, zInfo)
    NDXPP_BROADCAST(execInverseBroadcastInt, NDX_FAMILY_BROADCAST_INT, z, zInfo)
    NDXPP_BROADCAST_WITH_PARAMS(execBroadcastBool)
    NDXPP_BROADCAST_WITH_PARAMS(execInverseBroadcastBool)
    NDXPP_REDUCE_PERMUTED(execReduceFloat)
    NDXPP_REDUCE_PERMUTED(execReduceSame)
    NDXPP_REDUCE_PERMUTED(execReduceBool)
    NDXPP_REDUCE_PERMUTED(execReduceLong)
    NDXPP_SUMMARY_STATS_ALONG(execSummaryStats, NDXPP_DIMS, Longs, Longs)
    // clang-format on

    // These three broadcast as NumPy does.
    static void execBroadcast(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z)) {
        check(ndx_execTrueBroadcast(opNum, x, xInfo, y, yInfo, z, zInfo));
    }
    static void execBroadcastInt(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z)) {
        check(ndx_execTrueBroadcastInt(opNum, x, xInfo, y, yInfo, z, zInfo));
    }
    static void execBroadcastBool(NDXPP_OP, NDXPP_INPUT(x), NDXPP_INPUT(y), NDXPP_OUTPUT(z),
                                  const void *extraParams) {
        check(ndx_execTrueBroadcastBool(opNum, x, xInfo, y, yInfo, z, zInfo, extraParams));
    }
};

#undef NDXPP_DIMS
#undef NDXPP_TAD
#undef NDXPP_AXES
#undef NDXPP_TRANSFORM
#undef NDXPP_SCALAR
#undef NDXPP_PAIRWISE
#undef NDXPP_BROADCAST
#undef NDXPP_BROADCAST_WITH_PARAMS
#undef NDXPP_REDUCE
#undef NDXPP_REDUCE_PERMUTED
#undef NDXPP_SUMMARY_STATS
#undef NDXPP_SUMMARY_STATS_ALONG
#undef NDXPP_REDUCE3_PARAMETERS
#undef NDXPP_REDUCE3_ARGUMENTS
#undef NDXPP_REDUCE3
#undef NDXPP_REDUCE3_ALONG
#undef NDXPP_REDUCE3_ALL
#undef NDXPP_METHODS_OF_BOTH_GENERATIONS
#undef NDXPP_OP
#undef NDXPP_INPUT
#undef NDXPP_OUTPUT
#undef NDXPP_HINT

/// The TADs of an array along some axes, in words of the host's type: BasicTad<Nd4jLong>, or Tad.
template <class Long, class = detail::IfLong<Long>> class BasicTad {
  public:
    BasicTad(Longs xShapeInfo, Dimension dimension, int64_t dimensionLength) {
        const detail::AxisList axes(dimension, dimensionLength);
        int64_t count;
        check(ndx_tadCount(xShapeInfo, axes.data, axes.size, &count));
        // An empty array has no TADs, but their offsets must not be null.
        offsets_.resize(static_cast<size_t>(count) + 1);
        check(ndx_tadPack(xShapeInfo, axes.data, axes.size, reinterpret_cast<int64_t *>(shapeInfo_),
                          reinterpret_cast<int64_t *>(offsets_.data())));
    }
    BasicTad(Longs xShapeInfo, const std::vector<int> &axes)
        : BasicTad(xShapeInfo, axes.data(), static_cast<int64_t>(axes.size())) {}

    const Long *shapeInfo() const { return shapeInfo_; }
    const Long *offsets() const { return offsets_.data(); }
    int64_t count() const { return static_cast<int64_t>(offsets_.size()) - 1; }

  private:
    Long shapeInfo_[NDX_MAX_SHAPE_INFO_LENGTH] = {};
    std::vector<Long> offsets_;
};

using Tad = BasicTad<int64_t>;

/// Owns an NdxGraph. It can be moved, and each method is the ndx_graph* call of that name.
class Graph {
  public:
    using Node = int64_t;

    Graph() : graph_(nullptr, ndx_graphDestroy), thrown_(std::make_shared<std::exception_ptr>()) {
        NdxGraph *graph;
        check(ndx_graphCreate(&graph));
        graph_.reset(graph);
    }

    Node add(const std::vector<NdxStep> &steps, const void *x, Longs xShapeInfo, void *z,
             Longs zShapeInfo, const std::vector<int> &axes = {}) {
        Node node;
        check(ndx_graphAdd(get(), steps.data(), count(steps), x, xShapeInfo, z, zShapeInfo,
                           axes.data(), count(axes), &node));
        return node;
    }

    Node addRagged(int op, const std::vector<NdxArray> &inputs,
                   const std::vector<NdxArray> &outputs, const std::vector<int64_t> &args = {}) {
        Node node;
        check(ndx_graphAddRagged(get(), op, inputs.data(), count(inputs), outputs.data(),
                                 count(outputs), args.data(), count(args), &node));
        return node;
    }

    /// If `run` throws, the commit stops and throws the same exception.
    Node addCallback(std::function<void()> run) {
        callbacks_.push_front(Callback{std::move(run), thrown_});
        Node node;
        check(ndx_graphAddCallback(get(), Callback::call, &callbacks_.front(), &node));
        return node;
    }

    void link(Node from, Node to) { check(ndx_graphLink(get(), from, to)); }
    void unlink(Node from, Node to) { check(ndx_graphUnlink(get(), from, to)); }
    void schedule(Node node) { check(ndx_graphSchedule(get(), node)); }
    void scheduleAll() { check(ndx_graphScheduleAll(get())); }
    void changed(const void *x, Longs shapeInfo) { check(ndx_graphChanged(get(), x, shapeInfo)); }
    void scratch(const void *x, Longs shapeInfo) { check(ndx_graphScratch(get(), x, shapeInfo)); }

    int64_t rank(Node node) const {
        int64_t result;
        check(ndx_graphRank(get(), node, &result));
        return result;
    }

    std::string dot() const {
        const char *text;
        check(ndx_graphDot(get(), &text));
        return text;
    }

    void commit() {
        const NdxStatus status = ndx_graphCommit(get());
        if (status == NDX_STATUS_KERNEL_FAILURE && *thrown_) {
            std::exception_ptr thrown;
            std::swap(thrown, *thrown_);
            std::rethrow_exception(thrown);
        }
        check(status);
    }

    NdxGraph *get() const noexcept { return graph_.get(); }

  private:
    struct Callback {
        std::function<void()> run;
        std::shared_ptr<std::exception_ptr> thrown;

        // An exception must not unwind through the library.
        static NdxStatus call(NdxGraph *, void *user) noexcept {
            const Callback &callback = *static_cast<const Callback *>(user);
            try {
                callback.run();
                return NDX_STATUS_OK;
            } catch (...) {
                *callback.thrown = std::current_exception();
                return NDX_STATUS_KERNEL_FAILURE;
            }
        }
    };

    template <class T> static int count(const std::vector<T> &list) {
        return static_cast<int>(list.size());
    }

    std::unique_ptr<NdxGraph, void (*)(NdxGraph *)> graph_;
    std::shared_ptr<std::exception_ptr> thrown_;
    std::forward_list<Callback> callbacks_;
};

} // namespace ndexec

#endif // NDEXEC_HPP
