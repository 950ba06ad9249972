#include "chalkgrad/check/detail/slope.hpp"

#include <algorithm>
#include <array>
#include <cmath>
#include <limits>
#include <numeric>
#include <utility>
#include <vector>

namespace chalkgrad::detail {
namespace {

struct Difference {
    double step;
    double central;   // the mean of the two one-sided slopes
    double gap;       // the right one less the left one
    double rounding;  // a generous bound on the rounding error in `central`
};

Difference difference_at(const CostOnLine& line, double cost, double noise, double step) {
    const double right = (line(step) - cost) / step;
    const double left = (cost - line(-step)) / step;
    return {step, (right + left) / 2, right - left, 4 * noise / step};
}

// Zooms in, again and again, on the piece of [−reach, reach] whose rise is least like its neighbours'. A smooth cost
// looks ever straighter, and a kink's share shrinks with the piece, but a jump keeps its height.
double highest_jump(const CostOnLine& line, double reach) {
    constexpr std::size_t pieces = 16;
    double begin = -reach;
    double width = 2 * reach;
    double jump = 0;
    for (int zoom = 0; zoom < 5; ++zoom) {
        width /= pieces;
        std::array<double, pieces + 3> f{};
        for (std::size_t i = 0; i < f.size(); ++i) f[i] = line(begin + (static_cast<double>(i) - 1) * width);
        std::size_t oddest = 0;
        jump = 0;
        for (std::size_t i = 0; i < pieces; ++i) {
            const double oddness = std::abs(f[i + 2] - f[i + 1] - (f[i + 1] - f[i] + f[i + 3] - f[i + 2]) / 2);
            if (!std::isfinite(oddness) || oddness <= jump) continue;
            jump = oddness;
            oddest = i;
        }
        begin += static_cast<double>(oddest) * width;
    }
    return jump;
}

}  // namespace

// Over so short a way the true cost is a cubic, whose fourth differences vanish; what is left of them is rounding,
// with 70 times its variance. The points lie to one side, so that a kink at t = 0 does not count as noise.
double measure_noise(const CostOnLine& line, double cost) {
    constexpr double spacing = 1e-7;
    std::vector<double> values(16);
    for (std::size_t i = 0; i < values.size(); ++i) values[i] = line(static_cast<double>(i + 1) * spacing);
    for (int order = 0; order < 4; ++order) {
        std::adjacent_difference(values.begin(), values.end(), values.begin());
        values.erase(values.begin());
    }
    const double squares = std::inner_product(values.begin(), values.end(), values.begin(), 0.0);
    const double measured = std::sqrt(squares / (70 * static_cast<double>(values.size())));
    const double last_digit = std::numeric_limits<double>::epsilon() * std::abs(cost) / 2;
    return std::isfinite(measured) ? std::max(measured, last_digit) : last_digit;
}

// The error of a central difference falls 16-fold when the step is quartered, but a wrong gradient stays as wrong. So
// the step shrinks until the two agree, or until the disagreement has twice stood far above all that still changes.
// The gap between the one-sided slopes shrinks with the step too, unless there is a kink.
Slope judge_slope(const CostOnLine& line, double claimed, double cost, double noise, double step) {
    constexpr double close_enough = 1e-7;
    constexpr int most_steps = 7;
    Difference now = difference_at(line, cost, noise, step);
    Slope slope{claimed, now.central, now.central, std::numeric_limits<double>::infinity()};

    // Below about the cube root of the noise, rounding outweighs what a shorter step gains.
    if (const double shortest_useful = std::min(std::cbrt(noise), 1e-2); step < shortest_useful) {
        now = difference_at(line, cost, noise, shortest_useful);
    }
    Difference before = now;
    int refutations = 0;
    for (int i = 0; i < most_steps; ++i) {
        if (i > 0) before = std::exchange(now, difference_at(line, cost, noise, now.step / 4));
        const double miss = std::abs(claimed - now.central);
        if (const double doubt = std::max(miss, now.rounding); doubt < slope.doubt) {
            slope.doubt = doubt;
            slope.measured = now.central;
        }
        if (miss <= now.rounding + close_enough * std::abs(claimed)) {
            // Agreement only because rounding has grown does not undo a kink that was seen before.
            if (slope.doubt <= 1e-3 * std::abs(before.gap)) slope.finding = Slope::Finding::unrefuted;
            break;
        }
        if (i == 0) continue;

        const bool kink = std::abs(now.gap) > 0.6 * std::abs(before.gap) && std::abs(now.gap) > 4 * now.rounding;
        const double unsettled = std::abs(now.central - before.central) + std::abs(now.gap - before.gap / 4);
        refutations = !kink && miss > 10 * unsettled + 2 * now.rounding ? refutations + 1 : 0;
        slope.finding = kink ? Slope::Finding::kink : Slope::Finding::unrefuted;
        if (refutations == 2) return {claimed, slope.at_step, before.central, miss, Slope::Finding::wrong};
    }
    return slope;
}

// log(1 − a) for a within a few last digits of 1 is such a staircase: flat between jumps, so that every short step
// misses the same part of the slope, just as if the gradient were wrong.
bool stairs_could_hide(const CostOnLine& line, double slope, double noise) {
    for (int power = -7; power <= 0; ++power) {
        const double reach = std::pow(10, power);
        const double jump = highest_jump(line, reach);
        if (jump > 100 * noise && jump / reach > slope / 30) return true;
    }
    return false;
}

}  // namespace chalkgrad::detail
