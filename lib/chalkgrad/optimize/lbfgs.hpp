#pragma once

#include "chalkgrad/optimize/minimum.hpp"

namespace chalkgrad {

struct LbfgsOptions {
    std::size_t iterations = 50;
    std::size_t memory = 10;  ///< how many past steps it learns the curvature from
    OnIteration on_iteration = {};
};

/// Limited-memory BFGS: Newton's step, with the curvature estimated from past steps. It stops early at a minimum.
Minimum lbfgs(const Objective& objective, Tensor start, const LbfgsOptions& options = {});

}  // namespace chalkgrad
