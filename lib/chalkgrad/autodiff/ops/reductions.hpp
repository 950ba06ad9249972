#pragma once

#include "chalkgrad/autodiff/node.hpp"

// Many entries to one: all of them to a scalar, or those along one axis.
namespace chalkgrad {

/// Whether a reduced axis disappears, or stays with length 1 so that the result broadcasts against the input.
enum class Axis { drop, keep };

Node sum(const Node& x);
Node sum(const Node& x, std::size_t axis, Axis then = Axis::drop);

Node mean(const Node& x);
Node mean(const Node& x, std::size_t axis, Axis then = Axis::drop);

/// The largest entry; entries that tie share the gradient equally.
Node max(const Node& x);
Node max(const Node& x, std::size_t axis, Axis then = Axis::drop);

/// log Σ eˣ, without overflow.
Node logsumexp(const Node& x, std::size_t axis, Axis then = Axis::drop);

/// Σ x², the scalar sum(square(x)) without an array of squares in between.
Node sum_of_squares(const Node& x);

}  // namespace chalkgrad
