#pragma once

#include <string>

#include "chalkgrad/autodiff/node.hpp"

namespace chalkgrad::detail {

/// Whether the op is the library's own. A user's op may have the same name and compute something else.
bool is_built_in(const Op& op);

/// The notation of the library's op of this name.
const std::string& built_in_notation(const std::string& name);

}  // namespace chalkgrad::detail
