#pragma once

#include "chalkgrad/by_hand/network.hpp"
#include "chalkgrad/optimize/objective.hpp"

// A network's cost as a function of its unrolled weights, evaluated in blocks on all cores. The network gives the
// layers and the kind of units; x is m×n and y is m×K.
namespace chalkgrad {

enum class GradientBy { autodiff, hand };

struct NetworkCostOptions {
    double lambda = 1;
    GradientBy gradient_by = GradientBy::autodiff;
    std::size_t threads = 0;  ///< 0 is every core
};

/// The cost and gradient over all examples.
Objective network_objective(const Network& network, const Tensor& x, const Tensor& y,
                            const NetworkCostOptions& options = {});

/// The cost alone, by the graph's forward pass.
Cost network_cost(const Network& network, const Tensor& x, const Tensor& y, const NetworkCostOptions& options = {});

/// The cost and gradient over chosen rows. The penalty is λ/2m for all m examples, so batches average to the whole.
BatchObjective network_batches(const Network& network, Tensor x, Tensor y, const NetworkCostOptions& options = {});

}  // namespace chalkgrad
