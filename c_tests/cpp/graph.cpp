// The owning graph handle.
#include "libnd4j.hpp"

#include "check.hpp"

static NdxStep step(int family, int opNum) {
    NdxStep made = {};
    made.family = family;
    made.opNum = opNum;
    return made;
}

static NdxArray listed(void *data, ndexec::Longs shapeInfo) { return {data, shapeInfo}; }

static void arrays() {
    NDArray<float> x({2, 2}, {1, 2, 3, 4}), squares({2, 2}), sums({2}), padded({3});
    ndexec::Graph graph;
    graph.scratch(HOST(squares));
    const auto first = graph.add({step(NDX_FAMILY_TRANSFORM_SAME, NDX_TRANSFORM_SAME_SQUARE)},
                                 HOST(x), HOST(squares));
    graph.add({step(NDX_FAMILY_REDUCE_SAME, NDX_REDUCE_SAME_SUM)}, HOST(squares), HOST(sums), {1});
    const auto last = graph.addRagged(NDX_RAGGED_PAD, {listed(HOST(sums)), {}},
                                      {listed(HOST(padded))}, {NDX_PAD_CONSTANT, 1, 0});
    CHECK(graph.rank(first) < graph.rank(last));
    CHECK(graph.dot().find("fused") != std::string::npos);
    graph.scheduleAll();
    graph.commit();
    HOLDS(padded, 0, 5, 25);

    x.values[0] = 3;
    graph.changed(HOST(x));
    graph.commit();
    HOLDS(padded, 0, 13, 25);
}

static void callbacksSurviveAMoveAndMayThrow() {
    std::string trace;
    bool shouldThrow = true;
    ndexec::Graph original;
    const auto second = original.addCallback([&] { trace += 'b'; });
    const auto first = original.addCallback([&] {
        trace += 'a';
        if (shouldThrow)
            throw std::out_of_range("the host's own");
    });
    ndexec::Graph graph = std::move(original);
    THROWS(original.commit(), BAD_INPUT, "graph");
    graph.link(first, second);
    THROWS(graph.link(second, first), BAD_GRAPH, "cycle");

    graph.schedule(first);
    try {
        graph.commit();
    } catch (const std::out_of_range &) {
        trace += '!';
    }
    shouldThrow = false;
    graph.schedule(first);
    graph.commit();
    graph.unlink(first, second);
    graph.schedule(first);
    graph.commit();
    CHECK(trace == "a!aba");
}

int main() {
    arrays();
    callbacksSurviveAMoveAndMayThrow();
}
