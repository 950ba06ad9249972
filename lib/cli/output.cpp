#include "cli/output.hpp"

#include <fmt/format.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>

namespace chalkgrad::cli {
namespace {

constexpr const char* wipe_line = "\r\033[K";

}  // namespace

void print_json(const Json& object) { fmt::print("{}\n", object.dump(2, ' ', false, Json::error_handler_t::replace)); }

std::string coloured(const std::string& text, bool good) {
    const char* no_colour = std::getenv("NO_COLOR");
    if (isatty(STDOUT_FILENO) == 0 || (no_colour != nullptr && *no_colour != '\0')) return text;
    return fmt::format("\033[1;{}m{}\033[0m", good ? 32 : 31, text);
}

ProgressLine::~ProgressLine() {
    if (shown_) std::fputs(wipe_line, stderr);
}

void ProgressLine::show(std::size_t done, std::size_t all, const std::string& detail) {
    const auto now = std::chrono::steady_clock::now();
    if (now - last_shown_ < std::chrono::milliseconds(200) || isatty(STDERR_FILENO) == 0) return;
    fmt::print(stderr, "{}{}: {} of {}  {}", wipe_line, task_, done, all, detail);
    last_shown_ = now;
    shown_ = true;
}

}  // namespace chalkgrad::cli
