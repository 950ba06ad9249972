#pragma once

#include <string>

namespace chalkgrad::detail {

/// An <svg> element, or else a sentence that says why there is none and what to do.
struct Layout {
    std::string svg;
    std::string failure;
};

/// Runs Graphviz's `dot` on a graph in its language.
Layout lay_out(const std::string& dot);

}  // namespace chalkgrad::detail
