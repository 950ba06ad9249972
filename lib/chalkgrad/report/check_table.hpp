#pragma once

#include <string>

#include "chalkgrad/check/three_way.hpp"

namespace chalkgrad {

/// A three-way check as a table for the terminal: a heading, a line for each δ and block of weights, and the verdict.
std::string to_text(const ThreeWayCheck& check);

}  // namespace chalkgrad
