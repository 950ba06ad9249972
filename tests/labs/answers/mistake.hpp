// Each answer in this folder is correct, and written otherwise than the solution, until the environment variable
// MISTAKE names one of its faults. A grader sees only what an answer does, so one compile serves for all of them.
#pragma once

#include <cstdlib>
#include <string_view>

inline bool makes(std::string_view mistake) {
    static const char* const chosen = std::getenv("MISTAKE");
    return chosen != nullptr && mistake == chosen;
}
