#include "chalkgrad/check/three_way.hpp"

#include <algorithm>

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/by_hand/deltas.hpp"
#include "chalkgrad/check/detail/vote.hpp"
#include "chalkgrad/network/network_graph.hpp"
#include "chalkgrad/network/network_objective.hpp"
#include "chalkgrad/tensor/measure.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad {
namespace {

// δ = m ∂J/∂z, because J is an average and the course's δ belongs to one example.
BackpropResult from_autodiff(const CheckCase& problem) {
    const NetworkGraph graph = network_graph(problem.network, problem.x, problem.y, problem.lambda);
    std::vector<Node> wanted = graph.thetas;
    wanted.insert(wanted.end(), graph.z.begin(), graph.z.end());
    const std::vector<Node> found = grad(graph.cost, wanted);

    std::vector<Tensor> gradients;
    std::vector<Tensor> deltas;
    for (std::size_t l = 0; l < graph.thetas.size(); ++l) {
        gradients.push_back(found[l].value());
        deltas.emplace_back(graph.m.number() * found[graph.thetas.size() + l].value());
    }
    return {graph.cost.number(), unroll(gradients), deltas};
}

BackpropResult from_deltas(const CheckCase& problem) {
    by_hand::Pass pass = by_hand::matrix_form(problem.network, problem.x, problem.y, problem.lambda);
    return {pass.cost, unroll(pass.gradients), std::move(pass.delta)};
}

// One-hot targets become the course's labels; others stay as they are.
Tensor as_labels(const Tensor& y) {
    Tensor labels = zeros({y.shape(0)});
    std::ranges::transform(largest_in_rows(y), labels.data(),
                           [](auto index) { return static_cast<double>(index + 1); });
    return y.shape(1) > 1 && one_hot(labels, y.shape(1)) == y ? labels : y;
}

BackpropResult from_user(const CheckCase& problem, const Backprop& backprop) {
    const Network& network = problem.network;
    return backprop(unroll(network.thetas), layers_of(network), problem.x, as_labels(problem.y), problem.lambda);
}

}  // namespace

ThreeWayCheck three_way_check(const CheckCase& problem, const ThreeWayOptions& options) {
    const BackpropResult autodiff = from_autodiff(problem);
    const BackpropResult manual = options.backprop ? from_user(problem, options.backprop) : from_deltas(problem);
    const Cost cost =
        network_cost(problem.network, problem.x, problem.y, {.lambda = problem.lambda, .threads = options.threads});
    return detail::vote(problem, manual, autodiff, cost, options);
}

Verdict overall_verdict(const std::vector<ThreeWayCheck>& checks) {
    const auto any = [&](Verdict verdict) { return std::ranges::count(checks, verdict, &ThreeWayCheck::verdict) > 0; };
    if (any(Verdict::fail)) return Verdict::fail;
    return checks.empty() || any(Verdict::inconclusive) ? Verdict::inconclusive : Verdict::pass;
}

}  // namespace chalkgrad
