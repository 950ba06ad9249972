#pragma once

#include <optional>

#include "chalkgrad/check/backprop.hpp"
#include "chalkgrad/check/cases.hpp"
#include "chalkgrad/check/check_gradient.hpp"

namespace chalkgrad {

enum class Method { by_hand, autodiff, finite_differences };

/// How the methods compare on one δ or one block of weights; each number is ‖a − b‖ / ‖a + b‖.
struct Agreement {
    std::string name;
    Verdict verdict = Verdict::inconclusive;
    double manual_vs_autodiff = 0;
    std::optional<double> numerical_vs_autodiff = {};  ///< finite differences give no δ
};

struct ThreeWayCheck {
    std::string name = {};
    Layers layers = {};
    std::size_t examples = 0;
    double lambda = 0;

    Verdict verdict = Verdict::inconclusive;
    std::string message = {};
    std::optional<Method> odd_one_out = {};  ///< the method that the other two outvote
    std::string first_departure = {};        ///< the first row from the output at which they disagree, or "cost"

    double cost = 0;
    Tensor gradient = {};  ///< autodiff's, unrolled
    double manual_vs_autodiff = 0;
    double numerical_vs_autodiff = 0;
    std::size_t slopes = 0;            ///< how many entries or random directions were differenced
    std::vector<Agreement> rows = {};  ///< from the output backwards
};

struct ThreeWayOptions {
    Backprop backprop = {};  ///< your own, to take the place of the library's delta formulas
    bool full = false;       ///< differences every weight of a large network too, instead of a few random directions
    std::uint64_t seed = 1;
    std::size_t threads = 0;  ///< 0 is every core
    OnProgress on_progress = {};
};

/// Gets one gradient by the delta formulas, by autodiff and by finite differences, and compares them.
ThreeWayCheck three_way_check(const CheckCase& problem, const ThreeWayOptions& options = {});

/// Fail if any check failed, else inconclusive if any was or if there is none, else pass.
Verdict overall_verdict(const std::vector<ThreeWayCheck>& checks);

}  // namespace chalkgrad
