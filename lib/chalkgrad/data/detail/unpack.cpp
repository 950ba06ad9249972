#include "chalkgrad/data/detail/unpack.hpp"

#define ZLIB_CONST
#include <fmt/format.h>
#include <zlib.h>

#include <functional>
#include <memory>

#include "chalkgrad/tensor/error.hpp"

namespace chalkgrad::detail {
namespace {

struct EndInflating {
    void operator()(z_stream* stream) const { inflateEnd(stream); }
};

void for_each_block(std::string_view packed, const std::function<void(std::string_view)>& take) {
    z_stream stream{};
    stream.next_in = reinterpret_cast<const Bytef*>(packed.data());
    stream.avail_in = static_cast<uInt>(packed.size());
    constexpr int gzip_or_zlib = 32 + MAX_WBITS;
    if (inflateInit2(&stream, gzip_or_zlib) != Z_OK) throw std::bad_alloc();
    const std::unique_ptr<z_stream, EndInflating> owner(&stream);
    std::string block(std::size_t{1} << 18U, '\0');
    while (true) {
        stream.next_out = reinterpret_cast<Bytef*>(block.data());
        stream.avail_out = static_cast<uInt>(block.size());
        const int status = inflate(&stream, Z_NO_FLUSH);
        if (status == Z_BUF_ERROR) throw Error("its compressed data is cut short.");
        if (status != Z_OK && status != Z_STREAM_END) throw Error("its compressed data is damaged.");
        take({block.data(), block.size() - stream.avail_out});
        if (status != Z_STREAM_END) continue;
        // Padding may follow a stream, or a second stream, as when two gzip files are joined.
        if (packed.find_first_not_of('\0', packed.size() - stream.avail_in) == std::string_view::npos) return;
        inflateReset(&stream);
    }
}

}  // namespace

std::string unpack(std::string_view packed, std::size_t limit) {
    // The first pass only counts, so a stream that is refused costs no memory.
    std::size_t size = 0;
    for_each_block(packed, [&](std::string_view block) {
        size += block.size();
        if (size > limit) throw Error(fmt::format("it unpacks to more than the limit of {} MiB.", limit >> 20U));
    });
    std::string bytes;
    bytes.reserve(size);
    for_each_block(packed, [&](std::string_view block) { bytes += block; });
    return bytes;
}

}  // namespace chalkgrad::detail
