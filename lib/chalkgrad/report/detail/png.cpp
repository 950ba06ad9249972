#include "chalkgrad/report/detail/png.hpp"

#include <zlib.h>

#include <cmath>
#include <new>
#include <string_view>

namespace chalkgrad::detail {
namespace {

// Few shades make a small file. The number is odd so that zero has one of its own.
constexpr int shade_count = 33;

std::string big_endian(std::size_t number) {
    std::string bytes;
    for (const unsigned shift : {24U, 16U, 8U, 0U}) bytes += static_cast<char>(number >> shift);
    return bytes;
}

std::string chunk(const std::string& type, const std::string& data) {
    const std::string body = type + data;
    return big_endian(data.size()) + body +
           big_endian(crc32_z(0, reinterpret_cast<const Bytef*>(body.data()), body.size()));
}

std::string deflated(const std::vector<std::uint8_t>& bytes) {
    uLongf size = compressBound(bytes.size());
    std::string packed(size, '\0');
    if (compress(reinterpret_cast<Bytef*>(packed.data()), &size, bytes.data(), bytes.size()) != Z_OK) {
        throw std::bad_alloc();
    }
    packed.resize(size);
    return packed;
}

std::string base64(std::string_view bytes) {
    constexpr std::string_view digits = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";
    std::string text;
    for (std::size_t i = 0; i < bytes.size(); i += 3) {
        const std::string_view group = bytes.substr(i, 3);
        std::uint32_t bits = 0;
        for (std::size_t j = 0; j < 3; ++j) {
            bits = bits << 8U | (j < group.size() ? static_cast<unsigned char>(group[j]) : 0U);
        }
        for (std::size_t j = 0; j < 4; ++j) text += j <= group.size() ? digits[(bits >> (18 - 6 * j)) & 63U] : '=';
    }
    return text;
}

}  // namespace

std::vector<Rgba> palette(Shades shades) {
    constexpr Rgba blue{0, 82, 150, 255};
    constexpr Rgba orange{190, 60, 0, 255};
    std::vector<Rgba> colours(1);
    for (int k = 0; k < shade_count; ++k) {
        const double t = k / (shade_count - 1.0);
        Rgba& colour = colours.emplace_back(blue);
        for (std::size_t c = 0; c < 3; ++c) {
            const double tinted = std::lerp(255.0, (t < 0.5 ? blue : orange).at(c), std::abs(2 * t - 1));
            colour.at(c) = static_cast<std::uint8_t>(std::lround(shades == Shades::grey ? 255 * t : tinted));
        }
    }
    return colours;
}

std::uint8_t shade(double value, double low, double high) {
    const double t = high > low ? (value / 2 - low / 2) / (high / 2 - low / 2) : 0.5;
    return static_cast<std::uint8_t>(1 + std::lround(t * (shade_count - 1)));
}

std::string png_url(const Bitmap& bitmap) {
    std::vector<std::uint8_t> lines;
    for (std::size_t i = 0; i < bitmap.pixels.size(); ++i) {
        if (i % bitmap.width == 0) lines.push_back(0);  // each line starts with its filter: none
        lines.push_back(bitmap.pixels[i]);
    }
    std::string colours;
    std::string opacities;
    for (const Rgba& colour : bitmap.palette) {
        colours.append(colour.begin(), colour.end() - 1);
        opacities += static_cast<char>(colour.back());
    }
    const std::string eight_bits_with_palette{8, 3, 0, 0, 0};
    const std::string header =
        big_endian(bitmap.width) + big_endian(bitmap.pixels.size() / bitmap.width) + eight_bits_with_palette;
    return "data:image/png;base64," +
           base64("\x89PNG\r\n\x1a\n" + chunk("IHDR", header) + chunk("PLTE", colours) + chunk("tRNS", opacities) +
                  chunk("IDAT", deflated(lines)) + chunk("IEND", ""));
}

}  // namespace chalkgrad::detail
