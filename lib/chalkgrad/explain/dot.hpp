#pragma once

#include <string>

#include "chalkgrad/autodiff/node.hpp"

namespace chalkgrad {

struct DotOptions {
    bool values = true;      ///< whether small nodes show their value and, if the output is one number, their gradient
    bool downwards = false;  ///< from top to bottom, instead of from left to right
};

/// The graph in Graphviz's language, with each node's name, op and shape; throws if it is too large to draw.
/// In the SVG that `dot` makes of it, node i of Graph(output).nodes() has the id "n<i>", and the edge from its input k
/// the id "e<i>_<k>".
std::string to_dot(const Node& output, const DotOptions& options = {});

}  // namespace chalkgrad
