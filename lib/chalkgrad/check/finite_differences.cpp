#include "chalkgrad/check/finite_differences.hpp"

#include <cmath>

namespace chalkgrad {

Tensor numerical_gradient(const Cost& cost, Tensor parameters, double step) {
    if (!std::isfinite(step) || step <= 0) throw Error("The step of a finite difference must be a number above 0.");
    Tensor gradient = zeros(parameters.shape());
    for (std::size_t i = 0; i < parameters.size(); ++i) {
        const double original = parameters.flat(i);
        parameters.flat(i) = original + step;
        const double ahead = cost(parameters);
        parameters.flat(i) = original - step;
        const double behind = cost(parameters);
        parameters.flat(i) = original;
        gradient.flat(i) = (ahead - behind) / (2 * step);
    }
    return gradient;
}

}  // namespace chalkgrad
