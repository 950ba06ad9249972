// Precompiled, because nearly every source file reads these, and they take longer than the file itself.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "chalkgrad/tensor/tensor.hpp"
