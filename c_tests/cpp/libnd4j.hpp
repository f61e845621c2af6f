// Stands in for a libnd4j host: its types, the names of its own that ndexec must not clash with,
// and a small array class.
#ifndef LIBND4J_HPP
#define LIBND4J_HPP

typedef long long Nd4jLong;
typedef void *Nd4jPointer;
#define MAX_RANK 32
class NativeOpExcutioner {};
class NativeOpExecutioner {};
extern "C" void execReduceBool(Nd4jPointer *extraPointers, int opNum);
namespace sd {
class LaunchContext {};
} // namespace sd

#include <ndexec.hpp>

inline int dtypeOf(char) { return NDX_DTYPE_BOOL; }
inline int dtypeOf(int) { return NDX_DTYPE_I32; }
inline int dtypeOf(Nd4jLong) { return NDX_DTYPE_I64; }
inline int dtypeOf(float) { return NDX_DTYPE_F32; }
inline int dtypeOf(double) { return NDX_DTYPE_F64; }

/// A c-order array. Its bools are chars, since std::vector<bool> has no buffer.
template <class T> struct NDArray {
    explicit NDArray(const std::vector<int64_t> &extents, std::vector<T> initial = {})
        : values(std::move(initial)) {
        int64_t words[NDX_MAX_SHAPE_INFO_LENGTH];
        const int rank = static_cast<int>(extents.size());
        ndexec::check(ndx_shapeInfoBuild(dtypeOf(T()), rank, extents.data(), nullptr, words));
        shape.assign(words, words + 2 * rank + 4);
        size_t length = 1;
        for (int64_t extent : extents)
            length *= static_cast<size_t>(extent);
        values.resize(length);
    }

    void *buffer() { return values.data(); }
    Nd4jLong *shapeInfo() { return shape.data(); }
    void *specialBuffer() { return nullptr; }
    Nd4jLong *specialShapeInfo() { return nullptr; }
    int rankOf() const { return static_cast<int>(shape[0]); }

    std::vector<T> values;
    std::vector<Nd4jLong> shape;
};

// An array as the arguments of each generation.
#define HOST(a) (a).buffer(), (a).shapeInfo()
#define BOTH(a) HOST(a), (a).specialBuffer(), (a).specialShapeInfo()

#endif
