#pragma once

#include <cmath>

#include "chalkgrad/autodiff/node.hpp"

// Functions of each entry; the result has the input's shape.
namespace chalkgrad {

// Without this, abs(-1.5) after `using namespace chalkgrad` would find C's abs for integers, and give 1.
using std::abs;

Node square(const Node& x);
Node sqrt(const Node& x);
Node pow(const Node& x, double exponent);
Node exp(const Node& x);
Node log(const Node& x);
Node sin(const Node& x);
Node cos(const Node& x);

/// |x|; its derivative at 0 is taken as 0.
Node abs(const Node& x);

/// 1 where x is positive, else 0; its derivative is taken as 0 everywhere.
Node step(const Node& x);

/// −1, 0 or 1; its derivative is taken as 0 everywhere.
Node sign(const Node& x);

}  // namespace chalkgrad
