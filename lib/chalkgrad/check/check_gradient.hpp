#pragma once

#include <string>
#include <vector>

#include "chalkgrad/optimize/objective.hpp"

namespace chalkgrad {

/// Inconclusive means that the check could not tell, and its message says why. It is never a pass.
enum class Verdict { pass, fail, inconclusive };

/// "pass", "fail" or "inconclusive".
std::string to_text(Verdict verdict);

/// One of the arrays that were unrolled into the parameters.
struct NamedShape {
    std::string name;
    Shape shape;
    bool bias_first = false;  ///< whether to report its first column apart
};

/// Called as long work goes on, with how much of it is done.
using OnProgress = std::function<void(std::size_t done, std::size_t all)>;

struct CheckOptions {
    double step = 1e-4;
    std::vector<NamedShape> arrays = {};  ///< lets the result name blocks and entries
    std::size_t directions = 0;           ///< so many random directions in each block, or for 0 every entry
    std::uint64_t seed = 1;
    Cost cost = {};  ///< the objective's cost without its gradient, if that is faster
    OnProgress on_progress = {};
};

/// How one block of the gradient compares with finite differences.
struct BlockCheck {
    std::string name;
    Verdict verdict = Verdict::inconclusive;
    double difference = 0;   ///< ‖n − g‖ / ‖n + g‖ at the given step
    std::size_t slopes = 0;  ///< how many entries or directions were compared
    std::size_t wrong = 0;   ///< how many of them are wrong
    std::size_t kinks = 0;   ///< how many were set aside, because the cost has no derivative there
};

struct GradientCheck {
    Verdict verdict = Verdict::inconclusive;
    std::string message = {};  ///< the reason, with the worst entry's two values if it fails
    double cost = 0;
    double difference = 0;                ///< the course's ‖n − g‖ / ‖n + g‖; the verdict does not rest on it
    std::vector<BlockCheck> blocks = {};  ///< from the last array to the first
};

/// Checks an objective's gradient at the unrolled parameters against finite differences of its cost, deciding each
/// entry against an estimate of the finite difference's own error.
GradientCheck check_gradient(const Objective& objective, const Tensor& parameters, const CheckOptions& options = {});

}  // namespace chalkgrad
