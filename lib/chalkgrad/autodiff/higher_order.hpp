#pragma once

#include "chalkgrad/autodiff/node.hpp"

namespace chalkgrad {

/// Every ∂yᵢ/∂xⱼ, with y's axes first and x's after them. It takes one backward pass for each entry of y.
Node jacobian(const Node& y, const Node& x);

/// Every ∂²cost/∂xᵢ∂xⱼ, with x's axes twice.
Node hessian(const Node& cost, const Node& x);

/// The Jacobian times a direction in x's shape: how y moves when x moves that way, in y's shape.
Node jvp(const Node& y, const Node& x, const Tensor& direction);

/// The Hessian times a direction, both in x's shape, without forming the Hessian.
Node hvp(const Node& cost, const Node& x, const Tensor& direction);

}  // namespace chalkgrad
