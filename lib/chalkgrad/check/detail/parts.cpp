#include "chalkgrad/check/detail/parts.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

namespace chalkgrad::detail {

std::string Part::entry_name(std::size_t i) const {
    if (array.shape.empty()) return array.name;
    Indices place;
    std::size_t rest = i - array_begin;
    for (const std::size_t length : array.shape) {
        place.push_back(rest % length + 1);
        rest /= length;
    }
    return fmt::format("{}({})", array.name, fmt::join(place, ", "));
}

std::vector<Part> parts_of(const std::vector<NamedShape>& arrays, std::size_t count) {
    if (arrays.empty()) return {{"parameters", 0, count, {"parameters", {count}}, 0}};
    std::vector<Part> parts;
    std::size_t begin = 0;
    for (const NamedShape& array : arrays) {
        const std::size_t end = begin + entry_count(array.shape);
        if (array.bias_first && array.shape.size() == 2) {
            // Unrolling goes column by column, so the bias column comes first.
            parts.push_back({array.name + " bias", begin, begin + array.shape[0], array, begin});
            parts.push_back({array.name + " weights", begin + array.shape[0], end, array, begin});
        } else {
            parts.push_back({array.name, begin, end, array, begin});
        }
        begin = end;
    }
    if (begin != count) {
        throw Error(fmt::format("The arrays hold {} entries in all, but there are {} parameters.", begin, count));
    }
    std::erase_if(parts, [](const Part& part) { return part.begin >= part.end; });
    std::ranges::reverse(parts);
    return parts;
}

}  // namespace chalkgrad::detail
