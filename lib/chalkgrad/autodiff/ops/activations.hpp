#pragma once

#include "chalkgrad/autodiff/node.hpp"

// The functions of a network's units; the result has the input's shape.
namespace chalkgrad {

/// g(z) = 1 / (1 + e⁻ᶻ).
Node sigmoid(const Node& z);

/// log(1 + eᶻ), finite for every finite z.
Node softplus(const Node& z);

Node tanh(const Node& z);

/// max(z, 0); its derivative at 0 is taken as 0.
Node relu(const Node& z);

/// eᶻ / Σ eᶻ along an axis; with examples in rows, that is axis 1.
Node softmax(const Node& z, std::size_t axis);

}  // namespace chalkgrad
