#include "chalkgrad/check/cases.hpp"

#include <cmath>

#include "chalkgrad/network/initial_weights.hpp"
#include "chalkgrad/tensor/random.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad {
namespace {

Tensor sines(const Shape& shape) {
    Tensor values = zeros({entry_count(shape)});
    for (std::size_t i = 0; i < values.size(); ++i) values(i) = std::sin(static_cast<double>(i + 1)) / 10;
    return roll(values, {shape})[0];
}

CheckCase large_weights_case(double lambda) {
    return {"weights of order 1",
            {random_weights({4, 6, 3}, 1, 1.0)},
            Random(2).uniform({7, 4}, -1.5, 1.5),
            one_hot({3, 1, 2, 2, 1, 3, 1}, 3),
            lambda};
}

}  // namespace

CheckCase course_case(double lambda) {
    return {"the course's small check",
            {{sines({5, 4}), sines({3, 6})}},
            sines({5, 3}),
            one_hot({2, 3, 1, 2, 3}, 3),
            lambda};
}

std::vector<CheckCase> small_cases(Activation activation, Loss loss) {
    std::vector<CheckCase> cases{course_case(0), course_case(3), large_weights_case(0), large_weights_case(1.5)};
    for (CheckCase& one : cases) {
        one.network.activation = activation;
        one.network.loss = loss;
    }
    return cases;
}

}  // namespace chalkgrad
