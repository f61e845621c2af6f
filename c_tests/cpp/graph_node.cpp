// A boolean reduction as libnd4j writes its graph nodes, with ndexec as the executioner.
#include "libnd4j.hpp"

#include "check.hpp"

#include <algorithm>

struct Context {
    NDArray<float> *input;
    NDArray<Nd4jLong> *axesInput;
    std::vector<int> axisArguments;
};

class ReduceBoolNode {
  public:
    explicit ReduceBoolNode(int opNum) : opNum_(opNum) {}

    void execute(Context block, NDArray<char> &z) const {
        using Executioner = ndexec::NativeOpExcutioner;
        NDArray<float> &x = *block.input;
        std::vector<int> axes = normalisedAxes(block);
        if (axes.empty() || axes[0] == INT32_MAX || static_cast<int>(axes.size()) == x.rankOf()) {
            Executioner::execReduceBoolScalar(opNum_, x.buffer(), x.shapeInfo(), nullptr,
                                              z.buffer(), z.shapeInfo());
        } else {
            const ndexec::BasicTad<Nd4jLong> tad(x.shapeInfo(), axes);
            Executioner::execReduceBool(opNum_, x.buffer(), x.shapeInfo(), nullptr, z.buffer(),
                                        z.shapeInfo(), axes.data(), axes.size(), tad.shapeInfo(),
                                        tad.offsets());
        }
    }

  private:
    static std::vector<int> normalisedAxes(const Context &block) {
        std::vector<int> axes = block.axisArguments;
        if (block.axesInput)
            axes.assign(block.axesInput->values.begin(), block.axesInput->values.end());
        for (int &axis : axes)
            axis += axis < 0 ? block.input->rankOf() : 0;
        std::sort(axes.begin(), axes.end());
        axes.erase(std::unique(axes.begin(), axes.end()), axes.end());
        return axes;
    }

    int opNum_;
};

int main() {
    const ReduceBoolNode any(NDX_REDUCE_BOOL_ANY), all(NDX_REDUCE_BOOL_ALL);
    NDArray<float> x({2, 2, 2}, {0, 0, 1, 0, 0, 0, 2, 3});
    NDArray<Nd4jLong> outerAxes({3}, {-1, 0, 2}), everyAxis({3}, {2, 1, 0});
    NDArray<char> whole({}), line({2}), matrix({2, 2});

    any.execute({&x, nullptr, {}}, whole);
    HOLDS(whole, 1);
    all.execute({&x, nullptr, {INT32_MAX}}, whole);
    HOLDS(whole, 0);
    any.execute({&x, &everyAxis, {}}, whole);
    HOLDS(whole, 1);
    all.execute({&x, nullptr, {-1}}, matrix);
    HOLDS(matrix, 0, 0, 0, 1);
    any.execute({&x, nullptr, {1}}, matrix);
    HOLDS(matrix, 1, 0, 1, 1);
    any.execute({&x, &outerAxes, {}}, line);
    HOLDS(line, 0, 1);
    THROWS(any.execute({&x, nullptr, {5}}, matrix), BAD_DIMENSIONS, "5");
    THROWS(any.execute({&x, nullptr, {0}}, line), BAD_LENGTH, "z");
}
