#pragma once

#include <functional>
#include <vector>

#include "chalkgrad/by_hand/network.hpp"

namespace chalkgrad {

/// What a backpropagation returns.
struct BackpropResult {
    double cost = 0;
    Tensor gradient;                  ///< unrolled like the parameters
    std::vector<Tensor> deltas = {};  ///< δ2, δ3, … with a row an example; they may be left out
};

/// A backpropagation of your own, called as the course's nnCostFunction: the unrolled Θs, the layers, the m×n examples,
/// their m labels from 1 to K as a vector, and λ. Where the targets are not classes of that kind, y is m×K instead.
using Backprop = std::function<BackpropResult(const Tensor& parameters, const Layers& layers, const Tensor& x,
                                              const Tensor& y, double lambda)>;

}  // namespace chalkgrad
