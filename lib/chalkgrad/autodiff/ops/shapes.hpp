#pragma once

#include "chalkgrad/autodiff/node.hpp"

// Ops that move entries about. Each one's rule moves the gradient back the same way.
namespace chalkgrad {

/// The same entries, row by row, in another shape.
Node reshape(const Node& x, const Shape& shape);

/// x repeated along new leading axes and along its axes of length 1, until it has the given shape.
Node broadcast_to(const Node& x, const Shape& shape);

/// The reverse of broadcast_to: adds up the entries that it would fill from one.
Node sum_to(const Node& x, const Shape& shape);

/// Positions begin, …, end − 1 along an axis.
Node slice(const Node& x, std::size_t axis, std::size_t begin, std::size_t end);

/// One or more parts joined along an axis; their other axes must agree.
Node concat(const std::vector<Node>& parts, std::size_t axis);

/// The listed positions along an axis, in that order, repeats allowed; by default, the listed rows.
Node gather(const Node& x, const Indices& indices, std::size_t axis = 0);

/// The reverse of gather: zeros of the given length along an axis, with slice i of x added at position indices[i].
Node scatter_add(const Node& x, const Indices& indices, std::size_t axis, std::size_t length);

}  // namespace chalkgrad
