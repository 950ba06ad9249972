#pragma once

#include "chalkgrad/optimize/minimum.hpp"

namespace chalkgrad {

struct ConjugateGradientOptions {
    std::size_t iterations = 50;
    OnIteration on_iteration = {};
};

/// Nonlinear conjugate gradient, as the course's fmincg. It needs no learning rate, and stops early at a minimum.
Minimum conjugate_gradient(const Objective& objective, Tensor start, const ConjugateGradientOptions& options = {});

}  // namespace chalkgrad
