#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/autodiff/ops/matrices.hpp"
#include "chalkgrad/optimize/detail/graph_methods.hpp"
#include "chalkgrad/tensor/measure.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad::detail {
namespace {

// The transpose of an array of any rank.
Node reversed(const Node& x) {
    static const Op op{"reverse_axes", "{0}ᵀ", [](const Inputs& in) { return reverse_axes(in[0].value()); },
                       [](const Edge& edge) { return reversed(edge.out_grad); }};
    if (x.shape().size() < 2) return x;
    return x.shape().size() == 2 ? transpose(x) : op(x);
}

// Where to stop on the way back to a parameter: at its transposes if the graph uses it only through them, which saves
// turning their gradients round and back, or else at the parameter itself.
std::vector<Node> stops_before(const Node& parameter, const Graph& graph) {
    std::vector<Node> transposes;
    for (const Node& node : graph.nodes()) {
        if (std::ranges::count(node.inputs(), parameter.id(), &Node::id) == 0) continue;
        if (!is_transpose(node)) return {parameter};
        transposes.push_back(node);
    }
    if (transposes.empty()) return {parameter};
    return transposes;
}

void add_gradients(const Node& output, const std::vector<Node>& parameters, const GradOptions& options, Tally& tally) {
    const Graph graph(output);
    std::vector<Node> stops;
    Indices owners;
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        for (Node& stop : stops_before(parameters[i], graph)) stops.push_back(std::move(stop));
        owners.resize(stops.size(), i);
    }
    const std::vector<Node> gradients = grad(graph, stops, options);
    for (std::size_t i = 0; i < stops.size(); ++i) {
        Tally::Gradient& sum = tally.gradients[owners[i]];
        (stops[i].id() == parameters[owners[i]].id() ? sum.as_shaped : sum.transposed).add(gradients[i].value(), 1);
    }
}

}  // namespace

std::vector<Node> reversed_leaves(const Tensor& unrolled, const std::vector<Shape>& shapes) {
    std::vector<Node> leaves;
    leaves.reserve(shapes.size());
    for (Tensor& value : roll_reversed(unrolled, shapes)) leaves.emplace_back(std::move(value));
    return leaves;
}

std::vector<Node> parameters_from(const std::vector<Node>& leaves) {
    std::vector<Node> parameters;
    parameters.reserve(leaves.size());
    for (const Node& leaf : leaves) {
        parameters.push_back(reversed(leaf).named("parameter " + std::to_string(parameters.size() + 1)));
    }
    return parameters;
}

Node losses_of(const Blockwise& cost, const std::vector<Node>& parameters, const Block& block) {
    Node losses = cost.loss(parameters, block);
    const std::size_t rows = block.x.shape()[0];
    if (losses.shape() != Shape{rows} && losses.shape() != Shape{rows, 1}) {
        throw Error(fmt::format(
            "The loss of a block of {} examples is {}, but it must have one entry for each example. Add up each row "
            "with sum(…, 1), and leave the averaging to the library.",
            rows, to_text(losses.shape())));
    }
    return losses;
}

Node penalty_of(const Blockwise& cost, const std::vector<Node>& parameters) {
    Node penalty = cost.penalty(parameters);
    if (penalty.value().size() == 1) return penalty;
    throw Error("The penalty is " + to_text(penalty.shape()) + ", but it must be one number. Take its sum.");
}

BlockMethod by_building(Blockwise cost, bool has_gradient) {
    const auto shared = std::make_shared<const Blockwise>(std::move(cost));
    const auto prepare = [shared, has_gradient](const Tensor& unrolled, double m) {
        const std::vector<Node> parameters = parameters_from(reversed_leaves(unrolled, shared->shapes));
        Work work;
        work.block = [=](const Block& block, Tally& tally) {
            const Node losses = losses_of(*shared, parameters, block);
            tally.cost += total(losses.value()) / m;
            if (has_gradient) add_gradients(losses, parameters, {.seed = Node{filled(losses.shape(), 1 / m)}}, tally);
        };
        if (!shared->penalty) return work;
        work.penalty = [=](Tally& tally) {
            const Node penalty = penalty_of(*shared, parameters);
            tally.cost += penalty.number();
            if (has_gradient) add_gradients(penalty, parameters, {.zeros_if_unused = true}, tally);
        };
        return work;
    };
    return {shared->shapes, prepare, shared->threads, has_gradient};
}

}  // namespace chalkgrad::detail
