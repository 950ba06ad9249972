// What lint.sh precompiles for clang-tidy: nearly every source file reads these.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <filesystem>
#include <functional>
#include <map>
#include <optional>
#include <unordered_map>

#include "chalkgrad/tensor/tensor.hpp"
