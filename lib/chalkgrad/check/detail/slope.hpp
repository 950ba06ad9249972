#pragma once

#include <functional>

// Judging one claimed slope against finite differences, whose own error has to be measured first.
namespace chalkgrad::detail {

/// The cost along a straight line through the parameters, which are at t = 0.
using CostOnLine = std::function<double(double t)>;

/// The typical rounding error in the cost's values.
double measure_noise(const CostOnLine& line, double cost);

struct Slope {
    enum class Finding { unrefuted, wrong, kink };

    double claimed = 0;
    double at_step = 0;   ///< the central difference at the step that was asked for
    double measured = 0;  ///< the most trustworthy central difference
    double doubt = 0;     ///< how far off an unrefuted claim could still be
    Finding finding = Finding::unrefuted;
};

/// Compares a claimed slope at t = 0, where the cost is `cost`, with central differences from `step` downwards.
Slope judge_slope(const CostOnLine& line, double claimed, double cost, double noise, double step);

/// Whether the cost along the line is a staircase, with stairs high enough to hide this much slope.
bool stairs_could_hide(const CostOnLine& line, double slope, double noise);

}  // namespace chalkgrad::detail
