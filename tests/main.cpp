// The implementation half of doctest has a guard of its own, so it is read even after the precompiled header.
#define DOCTEST_CONFIG_IMPLEMENT_WITH_MAIN
#include <doctest/doctest.h>
