#include "chalkgrad/explain/detail/built_in.hpp"

#include <algorithm>

#include "chalkgrad/autodiff/ops.hpp"

namespace chalkgrad::detail {
namespace {

// One node from each of the library's ops.
const std::vector<Node>& samples() {
    static const Node x{ones({2, 2})};
    // clang-format off
    static const std::vector<Node> nodes{
        x + 1, x - 1, x * 1, x / 1, -x, maximum(x, 1), add_all({x, x}),
        square(x), sqrt(x), pow(x, 3), exp(x), log(x), sin(x), cos(x), abs(x), step(x), sign(x),
        sigmoid(x), softplus(x), tanh(x), relu(x), softmax(x, 0),
        matmul(x, x), transpose(x), with_bias(x), without_bias(x), with_zero_bias(x),
        sum(x), sum(x, 0), max(x, 0), logsumexp(x, 0), sum_of_squares(x),
        reshape(x, {4}), broadcast_to(x, {1, 2, 2}), sum_to(x, {2}),
        slice(x, 0, 0, 1), concat({x, x}, 0), gather(x, {0}), scatter_add(x, {0, 1}, 0, 2)};
    // clang-format on
    return nodes;
}

}  // namespace

// Every lambda has a type of its own, so the type of a rule says where in the source it was written.
bool is_built_in(const Op& op) {
    return std::ranges::any_of(samples(), [&](const Node& sample) {
        return sample.op()->name() == op.name() && sample.op()->rule().target_type() == op.rule().target_type();
    });
}

const std::string& built_in_notation(const std::string& name) {
    return std::ranges::find(samples(), name, [](const Node& sample) { return sample.op()->name(); })->op()->notation();
}

}  // namespace chalkgrad::detail
