#pragma once

#include <cstdint>

#include "chalkgrad/by_hand/network.hpp"

namespace chalkgrad {

/// Θs with entries uniform in ±ε, where each layer has its own ε = √6 / √(inputs + outputs).
std::vector<Tensor> random_weights(const Layers& layers, std::uint64_t seed = 1);

/// Θs with entries uniform in ±epsilon in every layer; the course uses 0.12.
std::vector<Tensor> random_weights(const Layers& layers, std::uint64_t seed, double epsilon);

/// Θs of zeros, from which the hidden units stay identical for ever.
std::vector<Tensor> zero_weights(const Layers& layers);

}  // namespace chalkgrad
