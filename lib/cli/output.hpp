#pragma once

#include <chrono>
#include <nlohmann/json.hpp>
#include <optional>
#include <string>

namespace chalkgrad::cli {

using Json = nlohmann::ordered_json;

/// Prints the object on standard output; NaN becomes null.
void print_json(const Json& object);

/// The number, or null if there is none.
inline Json or_null(const std::optional<double>& number) { return number ? Json(*number) : Json(); }

/// The text in green if good and in red if not, but plain in a pipe or under NO_COLOR.
std::string coloured(const std::string& text, bool good);

/// A line on standard error that counts up and is wiped at the end. It shows only on a terminal.
class ProgressLine {
public:
    explicit ProgressLine(std::string task) : task_(std::move(task)) {}
    ProgressLine(const ProgressLine&) = delete;
    ProgressLine& operator=(const ProgressLine&) = delete;
    ~ProgressLine();

    void show(std::size_t done, std::size_t all, const std::string& detail = "");

private:
    std::string task_;
    std::chrono::steady_clock::time_point last_shown_ = std::chrono::steady_clock::now();
    bool shown_ = false;
};

}  // namespace chalkgrad::cli
