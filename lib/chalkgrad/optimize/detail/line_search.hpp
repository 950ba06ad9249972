#pragma once

#include <optional>

#include "chalkgrad/optimize/objective.hpp"

namespace chalkgrad::detail {

/// A point on the line θ + step · direction.
struct LinePoint {
    double step = 0;
    double slope = 0;  ///< of the cost along the direction
    Tensor parameters;
    Evaluation evaluation;
};

/// Searches along a downhill direction for a step that meets the strong Wolfe conditions: the cost falls enough, and
/// the slope's size shrinks to `flatness` times what it was. Failing that it returns the lowest point that fell enough,
/// and nothing if there is none.
std::optional<LinePoint> line_search(const Objective& objective, const Tensor& parameters, const Evaluation& here,
                                     const Tensor& direction, double first_step, double flatness);

/// Called when a search straight downhill found nothing: returns if rounding explains that, and throws if not.
void require_minimum(const Objective& objective, const Tensor& parameters, const Evaluation& here);

}  // namespace chalkgrad::detail
