#pragma once

#include "chalkgrad/by_hand/network.hpp"

// Backpropagation by the course's formulas. It shares no derivative with autodiff/, so that each can check the other.
namespace chalkgrad::by_hand {

/// Everything that one pass computes. Entry l of each list belongs to thetas[l], so z[0] is the course's z2.
struct Pass {
    std::vector<Tensor> z;          ///< the weighted sums, a row an example
    std::vector<Tensor> a;          ///< the activations; the last is the network's output
    std::vector<Tensor> delta;      ///< δ = m ∂J/∂z
    std::vector<Tensor> gradients;  ///< D = ∂J/∂Θ, penalty included
    double cost = 0;                ///< J, penalty included
};

/// z and a of every layer for the m×n examples x.
Pass forward(const Network& network, const Tensor& x);

/// The whole pass for examples x (m×n) and targets y (m×K), all examples at once.
Pass matrix_form(const Network& network, const Tensor& x, const Tensor& y, double lambda);

/// The same pass one example at a time, as the course first presents it.
Pass loop_form(const Network& network, const Tensor& x, const Tensor& y, double lambda);

}  // namespace chalkgrad::by_hand
