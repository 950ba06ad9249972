// IDX, the format of MNIST: two zero bytes, the type, the number of axes, their lengths, and the numbers, all
// big-endian.
#include "chalkgrad/data/detail/variable.hpp"

namespace chalkgrad::detail {
namespace {

std::optional<NumberType> idx_type(char code) {
    switch (code) {
        case 0x08:
            return NumberType{'u', 1, true};
        case 0x09:
            return NumberType{'i', 1, true};
        case 0x0B:
            return NumberType{'i', 2, true};
        case 0x0C:
            return NumberType{'i', 4, true};
        case 0x0D:
            return NumberType{'f', 4, true};
        case 0x0E:
            return NumberType{'f', 8, true};
        default:
            return {};
    }
}

}  // namespace

bool is_idx(std::string_view bytes) {
    return bytes.size() >= 4 && bytes[0] == 0 && bytes[1] == 0 && idx_type(bytes[2]);
}

Variable read_idx(std::string_view bytes, Budget& budget) {
    if (!is_idx(bytes)) throw Error("it is not an IDX file.");
    const std::size_t header = 4 + 4 * unsigned_in(bytes.substr(3, 1), true);
    if (bytes.size() < header) throw Error("it is cut short in its header.");
    Shape shape;
    for (std::size_t at = 4; at < header; at += 4) shape.push_back(unsigned_in(bytes.substr(at, 4), true));
    budget.spend(shape);
    return {.numbers = numbers_in(bytes.substr(header), *idx_type(bytes[2]), shape, false)};
}

}  // namespace chalkgrad::detail
