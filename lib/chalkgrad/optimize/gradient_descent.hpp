#pragma once

#include "chalkgrad/optimize/minimum.hpp"

namespace chalkgrad {

struct GradientDescentOptions {
    std::size_t iterations = 50;
    double learning_rate = 1;
    OnIteration on_iteration = {};
};

/// Steps straight downhill by a fixed multiple of the gradient. Throws if the cost explodes or ends above its start.
Minimum gradient_descent(const Objective& objective, Tensor start, const GradientDescentOptions& options = {});

}  // namespace chalkgrad
