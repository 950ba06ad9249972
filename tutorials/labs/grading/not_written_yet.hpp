#pragma once

#include <stdexcept>
#include <string>

namespace lab {

/// Stands where your code will go. Replace the call.
[[noreturn]] inline void not_written_yet(const std::string& what) {
    throw std::logic_error(what + " is not written yet.");
}

}  // namespace lab
