#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

#include "chalkgrad/report/figures.hpp"

namespace chalkgrad::detail {

/// Red, green, blue and opacity.
using Rgba = std::array<std::uint8_t, 4>;

/// A picture whose pixels, row by row, are positions in a palette.
struct Bitmap {
    std::size_t width = 0;
    std::vector<std::uint8_t> pixels;
    std::vector<Rgba> palette;
};

/// The shades from low to high, after colour 0, which is transparent.
std::vector<Rgba> palette(Shades shades);

/// The position in a palette of a finite value from low to high.
std::uint8_t shade(double value, double low, double high);

/// The picture as a data: URL that holds a PNG file.
std::string png_url(const Bitmap& bitmap);

}  // namespace chalkgrad::detail
