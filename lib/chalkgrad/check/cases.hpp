#pragma once

#include <string>
#include <vector>

#include "chalkgrad/by_hand/network.hpp"

namespace chalkgrad {

/// A point at which to check a network's gradient.
struct CheckCase {
    std::string name;
    Network network;
    Tensor x;  ///< m×n
    Tensor y;  ///< m×K
    double lambda = 0;
};

/// The course's own check: a 3-5-3 network and five examples, all filled with sin(1), sin(2), … over 10.
CheckCase course_case(double lambda);

/// Small cases that together leave a mistake nowhere to hide. The course's weights are so small that g′ is nearly ¼
/// everywhere, so a second network has weights of order 1; and each is taken with and without the penalty.
std::vector<CheckCase> small_cases(Activation activation = Activation::sigmoid, Loss loss = Loss::cross_entropy);

}  // namespace chalkgrad
