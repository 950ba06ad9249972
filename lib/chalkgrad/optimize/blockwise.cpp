#include "chalkgrad/optimize/blockwise.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <memory>

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/autodiff/graph.hpp"
#include "chalkgrad/autodiff/ops/matrices.hpp"
#include "chalkgrad/optimize/detail/blocks.hpp"
#include "chalkgrad/tensor/measure.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad {
namespace {

using detail::Tally;

// An unrolled Θ has its entries in the order of Θᵀ. So Θ is made as the transpose of that, once for all blocks, and a
// block that asks for transpose(Θ) gets the value that is there already.
std::vector<Node> as_nodes(const Tensor& unrolled, const std::vector<Shape>& shapes) {
    std::vector<Node> parameters;
    parameters.reserve(shapes.size());
    for (Tensor& reversed : detail::roll_reversed(unrolled, shapes)) {
        const Node parameter =
            reversed.dimension() == 2 ? transpose(Node{std::move(reversed)}) : Node{detail::reverse_axes(reversed)};
        parameters.push_back(parameter.named("parameter " + std::to_string(parameters.size() + 1)));
    }
    return parameters;
}

// Where to stop on the way back to a parameter: at its transposes if the graph uses it only through them, which saves
// turning their gradients round and back, or else at the parameter itself.
std::vector<Node> stops_before(const Node& parameter, const Graph& graph) {
    std::vector<Node> transposes;
    for (const Node& node : graph.nodes()) {
        if (std::ranges::count(node.inputs(), parameter.id(), &Node::id) == 0) continue;
        if (!detail::is_transpose(node)) return {parameter};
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
    const std::vector<Node> gradients = grad(output, stops, options);
    for (std::size_t i = 0; i < stops.size(); ++i) {
        if (stops[i].id() == parameters[owners[i]].id()) {
            tally.add(owners[i], gradients[i].value());
        } else {
            tally.add_transposed(owners[i], gradients[i].value());
        }
    }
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

detail::Method by_autodiff(Blockwise definition, bool has_gradient) {
    if (!definition.loss) throw Error("A Blockwise cost needs its loss function.");
    const auto cost = std::make_shared<const Blockwise>(std::move(definition));
    const auto prepare = [=](const Tensor& unrolled, double m) {
        const std::vector<Node> parameters = as_nodes(unrolled, cost->shapes);
        detail::Work work;
        work.block = [=](const Block& block, Tally& tally) {
            const Node losses = losses_of(*cost, parameters, block);
            tally.add_cost(total(losses.value()) / m);
            if (has_gradient) add_gradients(losses, parameters, {.seed = Node{filled(losses.shape(), 1 / m)}}, tally);
        };
        if (!cost->penalty) return work;
        work.penalty = [=](Tally& tally) {
            const Node penalty = cost->penalty(parameters);
            if (penalty.value().size() != 1) {
                throw Error("The penalty is " + to_text(penalty.shape()) +
                            ", but it must be one number. Take its sum.");
            }
            tally.add_cost(penalty.number());
            if (has_gradient) add_gradients(penalty, parameters, {.zeros_if_unused = true}, tally);
        };
        return work;
    };
    return {cost->shapes, prepare, cost->threads, has_gradient};
}

}  // namespace

Objective blockwise_objective(Blockwise cost, const Tensor& x, const Tensor& y) {
    return detail::over_all_rows(by_autodiff(std::move(cost), true), x, y);
}

Cost blockwise_cost(Blockwise cost, const Tensor& x, const Tensor& y) {
    return [forward = detail::over_all_rows(by_autodiff(std::move(cost), false), x, y)](const Tensor& parameters) {
        return forward(parameters).cost;
    };
}

BatchObjective blockwise_batches(Blockwise cost, Tensor x, Tensor y) {
    return detail::over_chosen_rows(by_autodiff(std::move(cost), true), std::move(x), std::move(y));
}

}  // namespace chalkgrad
