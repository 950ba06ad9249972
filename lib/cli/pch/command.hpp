// Precompiled, because nearly every source file reads these, and they take longer than the file itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <nlohmann/json.hpp>

#include "chalkgrad/tensor/tensor.hpp"
