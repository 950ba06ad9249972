#include "chalkgrad/data/scaling.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace chalkgrad {
namespace {

struct Ranges {
    std::vector<double> low, high;
    bool whole = true;
};

Ranges ranges_of(const Tensor& x) {
    const std::size_t n = x.shape(1);
    Ranges ranges{std::vector(n, HUGE_VAL), std::vector(n, -HUGE_VAL)};
    std::size_t fractions = 0;
    for (const double* row = x.data(); row != x.data() + x.size(); row += n) {
        for (std::size_t j = 0; j < n; ++j) {
            ranges.low[j] = std::min(ranges.low[j], row[j]);
            ranges.high[j] = std::max(ranges.high[j], row[j]);
            fractions += row[j] == std::floor(row[j]) ? 0 : 1;
        }
    }
    ranges.whole = fractions == 0;
    return ranges;
}

// Pixels are at least 8×8 columns of whole numbers from 0 to 255, of which a good part span the same range.
bool are_pixels(const Ranges& ranges, double lowest, double highest) {
    const auto bright = std::ranges::count_if(ranges.high, [&](double high) { return high > highest / 2; });
    return ranges.whole && lowest >= 0 && highest <= 255 && ranges.high.size() >= 64 &&
           4 * static_cast<std::size_t>(bright) >= ranges.high.size();
}

// μ = Σ x / m and σ = √(Σ (x − μ)² / m), in units of the column's largest value so that no square overflows.
Scaling standardising(const Tensor& x, const Ranges& ranges) {
    const auto m = static_cast<double>(x.shape(0));
    const std::size_t n = x.shape(1);
    std::vector<double> unit(n);
    for (std::size_t j = 0; j < n; ++j) unit[j] = std::max({-ranges.low[j], ranges.high[j], 1e-300});
    std::vector<double> sum(n);
    std::vector<double> squares(n);
    for (const double* row = x.data(); row != x.data() + x.size(); row += n) {
        for (std::size_t j = 0; j < n; ++j) sum[j] += row[j] / unit[j];
    }
    for (const double* row = x.data(); row != x.data() + x.size(); row += n) {
        for (std::size_t j = 0; j < n; ++j) squares[j] += std::pow(row[j] / unit[j] - sum[j] / m, 2);
    }
    Scaling scaling;
    for (std::size_t j = 0; j < n; ++j) {
        const double deviation = std::sqrt(squares[j] / m) * unit[j];
        const bool constant = ranges.low[j] == ranges.high[j] || deviation == 0;
        scaling.offset.push_back(constant ? ranges.low[j] : sum[j] / m * unit[j]);
        scaling.divisor.push_back(constant ? 1 : deviation);
    }
    return scaling;
}

bool changes(const Tensor& x, const Scaling& scaling) {
    if (scaling.offset.empty() && scaling.divisor.empty()) return false;
    if (x.dimension() == 2 && x.shape(1) == scaling.offset.size() && x.shape(1) == scaling.divisor.size()) return true;
    throw Error(fmt::format("The scaling is for a matrix of {} columns, but this is {}.", scaling.offset.size(),
                            to_text(x.shape())));
}

}  // namespace

Scaling fit_scaling(const Tensor& x, Scale scale) {
    if (x.dimension() != 2 || x.size() == 0) {
        throw Error(
            fmt::format("fit_scaling needs a matrix with a row for each example, but this is {}.", to_text(x.shape())));
    }
    if (scale == Scale::none) return {};
    const Ranges ranges = ranges_of(x);
    if (scale == Scale::standard) return standardising(x, ranges);
    const double lowest = std::ranges::min(ranges.low);
    const double highest = std::ranges::max(ranges.high);
    if (const double largest = std::max(-lowest, highest); largest >= 0.25 && largest <= 4) return {};
    if (!are_pixels(ranges, lowest, highest)) return standardising(x, ranges);
    return {std::vector(x.shape(1), 0.0), std::vector(x.shape(1), highest > 127 ? 255 : highest)};
}

Tensor scaled(Tensor x, const Scaling& scaling) {
    if (!changes(x, scaling)) return x;
    const std::size_t n = x.shape(1);
    for (double* row = x.data(); row != x.data() + x.size(); row += n) {
        for (std::size_t j = 0; j < n; ++j) row[j] = (row[j] - scaling.offset[j]) / scaling.divisor[j];
    }
    return x;
}

Tensor unscaled(Tensor x, const Scaling& scaling) {
    if (!changes(x, scaling)) return x;
    const std::size_t n = x.shape(1);
    for (double* row = x.data(); row != x.data() + x.size(); row += n) {
        for (std::size_t j = 0; j < n; ++j) row[j] = row[j] * scaling.divisor[j] + scaling.offset[j];
    }
    return x;
}

std::string to_text(const Scaling& scaling) {
    if (scaling.divisor.empty()) return "not scaled";
    const double divisor = scaling.divisor[0];
    const bool alike = std::ranges::all_of(scaling.offset, [](double offset) { return offset == 0; }) &&
                       std::ranges::all_of(scaling.divisor, [&](double other) { return other == divisor; });
    return alike ? fmt::format("divided by {:g}", divisor) : "standardised";
}

}  // namespace chalkgrad
