#pragma once

#include <unordered_map>
#include <vector>

#include "chalkgrad/autodiff/node.hpp"

namespace chalkgrad {

/// Every node that an output depends on, once each, in topological order: inputs before their uses, the output last.
class Graph {
public:
    explicit Graph(const Node& output);

    /// The nodes in order, each under the first name that it was used with.
    [[nodiscard]] const std::vector<Node>& nodes() const { return nodes_; }

    [[nodiscard]] bool contains(const Node& node) const { return positions_.contains(node.id()); }

    /// Where a node of this graph stands in nodes().
    [[nodiscard]] std::size_t position(const Node& node) const { return positions_.at(node.id()); }

    /// For each position, whether the node there is one of `sources` or depends on one.
    [[nodiscard]] std::vector<bool> downstream_of(const std::vector<Node>& sources) const;

private:
    std::vector<Node> nodes_;
    std::unordered_map<const void*, std::size_t> positions_;
};

}  // namespace chalkgrad
