// What the graders share. A grader is a doctest file with one TEST_CASE("name [N points]") for each part.
#pragma once

#include <doctest/doctest.h>

#include <string>
#include <vector>

#include "chalkgrad/tensor/tensor.hpp"

namespace grading {

using chalkgrad::Tensor;

/// What a likely mistake would have returned, and what to say to someone who returns just that.
struct Mistake {
    Tensor result;
    std::string hint;
};

/// Whether the shapes are equal and the entries agree to rounding. NaN agrees with nothing.
bool agree(const Tensor& a, const Tensor& b);

/// A sentence on the shape, or else on the first entry, by which `yours` differs from `right`.
std::string first_difference(const std::string& what, const Tensor& yours, const Tensor& right);

/// Ends the part unless `yours` agrees with `right`. A mistake is named only if it explains every entry.
void expect(const std::string& what, const Tensor& yours, const Tensor& right,
            const std::vector<Mistake>& mistakes = {});

/// The same with one hint for any wrong result.
void expect_or_hint(const std::string& what, const Tensor& yours, const Tensor& right, const std::string& hint);

/// Sets the hint that is shown if the answer crashes or runs out of time from here on.
void if_it_never_returns(const std::string& hint);

}  // namespace grading
