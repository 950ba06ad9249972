#pragma once

#include <doctest/doctest.h>

#include <cmath>
#include <cstdlib>
#include <filesystem>
#include <functional>
#include <string>

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad::testing {

/// The largest difference between two entries; infinite if the shapes differ or an entry is NaN.
inline double distance(const Tensor& a, const Tensor& b) {
    if (a.shape() != b.shape()) return HUGE_VAL;
    double largest = 0;
    for (std::size_t i = 0; i < a.size(); ++i) {
        const double difference = a.flat(i) == b.flat(i) ? 0 : std::abs(a.flat(i) - b.flat(i));
        largest = std::isnan(difference) ? HUGE_VAL : std::max(largest, difference);
    }
    return largest;
}

/// The message of the Error that `action` throws, or "(no error)".
inline std::string error_of(const std::function<void()>& action) {
    try {
        action();
    } catch (const Error& error) {
        return error.what();
    }
    return "(no error)";
}

/// For CHECK(mentions(message, "part")), which prints the message if it fails.
inline bool mentions(const std::string& text, const std::string& part) {
    const bool found = text.find(part) != std::string::npos;
    if (!found) MESSAGE("the text is: ", text);
    return found;
}

/// Whether the public data sets are absent; a test that needs them is marked `* doctest::skip(no_test_data())`.
inline bool no_test_data() { return std::getenv("CHALKGRAD_TEST_DATA") == nullptr; }

/// A file among the public data sets.
inline std::filesystem::path test_data(const std::string& name) {
    const char* folder = std::getenv("CHALKGRAD_TEST_DATA");
    return std::filesystem::path(folder == nullptr ? "" : folder) / name;
}

}  // namespace chalkgrad::testing
