#pragma once

#include "chalkgrad/optimize/objective.hpp"

namespace chalkgrad {

/// Where an optimiser stands, or ended.
struct Minimum {
    Tensor parameters;
    double cost = 0;
    std::size_t iterations = 0;      ///< for sgd and adam, epochs
    std::size_t evaluations = 0;     ///< calls of the objective
    std::vector<double> costs = {};  ///< at the start and after each iteration
};

/// Called after each iteration with the result so far.
using OnIteration = std::function<void(const Minimum& so_far)>;

}  // namespace chalkgrad
