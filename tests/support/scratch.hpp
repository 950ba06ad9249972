#pragma once

#include <doctest/doctest.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>
#include <string>

namespace chalkgrad::testing {

/// An empty folder that is removed at the end of a test.
class Scratch {
public:
    Scratch() : folder_(std::filesystem::temp_directory_path() / "chalkgrad-test-XXXXXX") {
        REQUIRE(mkdtemp(folder_.data()) != nullptr);
    }
    Scratch(const Scratch&) = delete;
    Scratch& operator=(const Scratch&) = delete;
    ~Scratch() { std::filesystem::remove_all(folder_); }

    [[nodiscard]] std::filesystem::path path(const std::string& name) const { return folder_ + "/" + name; }

    /// Writes a file in the folder, and returns its path.
    [[nodiscard]] std::filesystem::path file(const std::string& bytes, const std::string& name = "data") const {
        std::filesystem::remove(path(name));
        std::ofstream(path(name), std::ios::binary) << bytes;
        return path(name);
    }

private:
    std::string folder_;
};

inline std::string bytes_of(const std::filesystem::path& path) {
    std::ostringstream bytes;
    bytes << std::ifstream(path, std::ios::binary).rdbuf();
    return bytes.str();
}

}  // namespace chalkgrad::testing
