#pragma once

#include <cstdint>
#include <functional>
#include <vector>

#include "chalkgrad/autodiff/node.hpp"

namespace chalkgrad {

/// A cost and its gradient, which has the shape of the parameters.
struct Evaluation {
    double cost = 0;
    Tensor gradient;
};

/// From unrolled parameters to the cost alone.
using Cost = std::function<double(const Tensor& parameters)>;

/// From unrolled parameters to the cost and its gradient: what optimisers minimise and gradient checks check.
using Objective = std::function<Evaluation(const Tensor& parameters)>;

/// The same for some rows of the data; `seed` is for a cost that draws random numbers, as dropout does.
using BatchObjective = std::function<Evaluation(const Tensor& parameters, const Indices& rows, std::uint64_t seed)>;

/// Builds a scalar from the parameters, which arrive as one node each.
using ScalarGraph = std::function<Node(const std::vector<Node>& parameters)>;

/// The Objective of any graph whose parameters have these shapes. For an average over examples, Blockwise is faster.
Objective graph_objective(std::vector<Shape> shapes, ScalarGraph cost);

}  // namespace chalkgrad
