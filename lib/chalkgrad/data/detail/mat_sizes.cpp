#include <algorithm>
#include <array>

#include "chalkgrad/data/detail/mat.hpp"
#include "chalkgrad/data/detail/unpack.hpp"

namespace chalkgrad::detail {
namespace {

constexpr std::size_t v5_header = 128;
constexpr std::size_t v4_header = 20;

[[noreturn]] void damaged() { throw Error("it is a damaged MAT file."); }

std::string_view take_bytes(std::string_view& bytes, std::size_t count) {
    if (count > bytes.size()) require_size(bytes.size(), count);
    const std::string_view taken = bytes.substr(0, count);
    bytes.remove_prefix(count);
    return taken;
}

// A v4 array opens with five numbers: its type, rows, columns, whether it is complex, and the length of its name.
// The type's decimal digits are the byte order, 0, the kind of number, and whether it is full, text or sparse.
struct V4Array {
    std::size_t number_size, rows, columns, parts, name_length;
};

std::optional<V4Array> v4_array(std::string_view bytes) {
    if (bytes.size() < v4_header) return {};
    constexpr std::array<std::size_t, 6> sizes{8, 4, 4, 2, 2, 1};
    for (const bool big_endian : {false, true}) {
        const auto field = [&](std::size_t i) { return unsigned_in(bytes.substr(4 * i, 4), big_endian); };
        const std::size_t type = field(0) - (big_endian ? 1000 : 0);
        if (type / 10 < sizes.size() && type % 10 <= 2 && field(3) <= 1 && field(4) >= 2 && field(4) <= 256) {
            return V4Array{sizes[type / 10], field(1), field(2), field(3) + 1, field(4)};
        }
    }
    return {};
}

void require_whole_v4(std::string_view bytes, Budget& budget) {
    while (!bytes.empty()) {
        const std::optional<V4Array> array = v4_array(take_bytes(bytes, v4_header));
        if (!array || take_bytes(bytes, array->name_length).back() != '\0') damaged();
        take_bytes(bytes, budget.spend({array->rows, array->columns}) * array->parts * array->number_size);
    }
}

// A v5 file is a list of elements, each a type, a length and that many bytes. An array is a list of elements too.
class V5Walk {
public:
    V5Walk(bool big_endian, Budget& budget) : big_endian_(big_endian), budget_(budget) {}

    void file(std::string_view bytes) {
        std::size_t bytes_left = most_bytes;
        while (!bytes.empty()) {
            const Element element = next(bytes);
            if (element.type != compressed) {
                array(element, 0);
                continue;
            }
            const std::string unpacked = unpack(element.bytes, bytes_left);
            bytes_left -= unpacked.size();
            std::string_view rest = unpacked;
            array(next(rest), 0);
        }
    }

private:
    enum Type : std::uint8_t { matrix = 14, compressed = 15, utf8 = 16 };
    enum Class : std::uint8_t { cell = 1, structure = 2, text = 4, sparse = 5, last_numeric = 15 };

    struct Element {
        std::size_t type;
        std::string_view bytes;
    };

    [[nodiscard]] std::size_t word(std::string_view bytes) const {
        return unsigned_in(take_bytes(bytes, 4), big_endian_);
    }

    Element next(std::string_view& bytes) const {
        const std::string_view tag = take_bytes(bytes, 8);
        // Up to four bytes may stand inside the tag.
        if (const std::size_t small = word(tag) >> 16U; small != 0) {
            if (small > 4) damaged();
            return {word(tag) & 0xFFFFU, tag.substr(4, small)};
        }
        const Element element{word(tag), take_bytes(bytes, word(tag.substr(4)))};
        if (element.type != compressed) take_bytes(bytes, std::min(bytes.size(), (8 - element.bytes.size() % 8) % 8));
        return element;
    }

    static std::size_t size_of(std::size_t type) {
        constexpr std::array<std::size_t, 19> sizes{0, 1, 1, 2, 2, 4, 4, 4, 0, 8, 0, 0, 8, 8, 0, 0, 1, 2, 4};
        if (type >= sizes.size() || sizes[type] == 0) damaged();
        return sizes[type];
    }

    void array(Element element, std::size_t depth) {
        constexpr std::size_t deepest = 32;
        if (element.type != matrix || depth > deepest) damaged();
        std::string_view bytes = element.bytes;
        if (bytes.empty()) return;
        const std::size_t kind = word(next(bytes).bytes) & 0xFFU;
        if (kind > last_numeric) return;  // a function or an object, which is not read
        Shape shape;
        for (std::string_view lengths = next(bytes).bytes; !lengths.empty();)
            shape.push_back(word(take_bytes(lengths, 4)));
        if (shape.size() < 2) damaged();
        const std::size_t count = budget_.spend(shape);
        next(bytes);  // the name
        if (kind == cell || kind == structure) {
            const std::size_t items = kind == cell ? count : count * field_count(bytes);
            for (std::size_t i = 0; i < items; ++i) array(next(bytes), depth + 1);
        } else if (kind == sparse) {
            while (!bytes.empty()) size_of(next(bytes).type);
        } else if (kind >= text && count > 0) {
            const Element data = next(bytes);
            const bool wide_characters = kind == text && data.type == utf8 && data.bytes.size() > count;
            if (!wide_characters) require_size(data.bytes.size(), count * size_of(data.type));
        }
    }

    std::size_t field_count(std::string_view& bytes) const {
        const std::size_t name_length = word(next(bytes).bytes);
        return next(bytes).bytes.size() / std::max<std::size_t>(name_length, 1);
    }

    bool big_endian_;
    Budget& budget_;
};

// The header of v5 and v7.3 ends with the version and "MI", both in the file's byte order.
std::size_t version_of(std::string_view bytes) {
    if (bytes.size() < v5_header || (bytes.substr(126, 2) != "MI" && bytes.substr(126, 2) != "IM")) return 0;
    const std::size_t version = unsigned_in(bytes.substr(124, 2), bytes[126] == 'M');
    return version == 0x0100 || version == 0x0200 ? version : 0;
}

}  // namespace

bool is_mat(std::string_view bytes) {
    if (version_of(bytes) != 0 || bytes.starts_with("MATLAB 5.0 MAT") || bytes.starts_with("MATLAB 7.3 MAT"))
        return true;
    // The name's first two bytes tell a v4 file from UTF-32 text.
    const std::optional<V4Array> first = v4_array(bytes);
    return first && (bytes.size() < v4_header + 2 || first->name_length == 2 || bytes[v4_header + 1] != 0);
}

void require_whole_mat(std::string_view bytes, Budget budget) {
    const std::size_t version = version_of(bytes);
    if (version == 0x0100) V5Walk(bytes[126] == 'M', budget).file(bytes.substr(v5_header));
    if (version != 0) return;  // v7.3 is HDF5, which checks its own length
    if (bytes.starts_with("MATLAB")) throw Error("its header is cut short or damaged.");
    require_whole_v4(bytes, budget);
}

}  // namespace chalkgrad::detail
