#pragma once

#include "chalkgrad/optimize/objective.hpp"

namespace chalkgrad {

/// The gradient from the cost alone, in the parameters' shape: (J(θ + h eᵢ) − J(θ − h eᵢ)) / 2h for each entry i.
Tensor numerical_gradient(const Cost& cost, Tensor parameters, double step = 1e-4);

}  // namespace chalkgrad
