#pragma once

#include <set>
#include <string>

#include "chalkgrad/check/backprop.hpp"

namespace chalkgrad::testing {

/// The course's backpropagation with these mistakes in it, or with none. It is written in loops over single numbers,
/// an example at a time, and shares no code with the catalogue or with by_hand/.
Backprop faulty_backprop(std::set<std::string> mistakes);

}  // namespace chalkgrad::testing
