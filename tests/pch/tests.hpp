// Precompiled, because nearly every test file reads these, and they take longer than the file itself.
#include <doctest/doctest.h>
#include <fmt/format.h>

#include <filesystem>
#include <fstream>
#include <functional>

#include "chalkgrad/tensor/tensor.hpp"
