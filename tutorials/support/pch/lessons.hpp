// Precompiled once for all lessons, because reading these takes longer than compiling a lesson.
#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chalkgrad/chalkgrad.hpp>
