#pragma once

#include <string>
#include <vector>

#include "chalkgrad/check/check_gradient.hpp"

namespace chalkgrad::detail {

/// A stretch of the unrolled parameters that is reported on its own: one array, or its bias column, or the rest of it.
struct Part {
    std::string name;
    std::size_t begin = 0;
    std::size_t end = 0;
    NamedShape array;
    std::size_t array_begin = 0;

    /// The name of unrolled entry i, counted from 1 as in the course: "Theta1(2, 3)".
    [[nodiscard]] std::string entry_name(std::size_t i) const;
};

/// The parts of `count` parameters from the last array to the first, which is the order of backpropagation.
std::vector<Part> parts_of(const std::vector<NamedShape>& arrays, std::size_t count);

}  // namespace chalkgrad::detail
