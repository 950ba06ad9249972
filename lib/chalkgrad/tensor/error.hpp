#pragma once

#include <stdexcept>

namespace chalkgrad {

/// What chalkgrad throws: what() is a sentence that names the cause and, where it can, the fix.
class Error : public std::runtime_error {
public:
    using std::runtime_error::runtime_error;
};

}  // namespace chalkgrad
