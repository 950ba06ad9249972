#pragma once

#include "chalkgrad/check/three_way.hpp"

namespace chalkgrad::detail {

/// Compares two backpropagations with each other and with finite differences of `cost`, and finds the odd one out.
ThreeWayCheck vote(const CheckCase& problem, const BackpropResult& manual, const BackpropResult& autodiff,
                   const Cost& cost, const ThreeWayOptions& options);

}  // namespace chalkgrad::detail
