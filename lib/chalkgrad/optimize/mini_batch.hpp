#pragma once

#include "chalkgrad/optimize/minimum.hpp"

// Optimisers that step after each small batch of shuffled examples. An iteration is one epoch, a pass over all of
// them, and its cost is the mean over its batches. They throw if the cost explodes or ends above twice its start.
namespace chalkgrad {

struct SgdOptions {
    std::size_t epochs = 10;
    std::size_t batch_size = 128;
    double learning_rate = 0.1;
    double momentum = 0.9;  ///< the share of its last step that each step keeps; 0 is plain SGD
    std::uint64_t seed = 1;
    OnIteration on_iteration = {};
};

/// Stochastic gradient descent with momentum over `examples` rows.
Minimum sgd(const BatchObjective& objective, std::size_t examples, Tensor start, const SgdOptions& options = {});

struct AdamOptions {
    std::size_t epochs = 10;
    std::size_t batch_size = 128;
    double learning_rate = 0.001;
    std::uint64_t seed = 1;
    OnIteration on_iteration = {};
};

/// Adam over `examples` rows: momentum, with each parameter's step divided by the recent size of its gradient.
Minimum adam(const BatchObjective& objective, std::size_t examples, Tensor start, const AdamOptions& options = {});

}  // namespace chalkgrad
