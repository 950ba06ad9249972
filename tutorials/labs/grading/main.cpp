// A crash is left to end the process, so that the runner learns of it from the exit status.
#define DOCTEST_CONFIG_NO_POSIX_SIGNALS
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>

#include <cstdio>

namespace {

// Unbuffered, so that what an answer printed just before a crash is not lost.
[[maybe_unused]] const int unbuffered = std::setvbuf(stdout, nullptr, _IONBF, 0);

}  // namespace
