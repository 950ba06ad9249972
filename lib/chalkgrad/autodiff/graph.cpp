#include "chalkgrad/autodiff/graph.hpp"

#include <algorithm>

namespace chalkgrad {

// Depth first, with the path in a vector: recursion would overflow the stack on a long chain.
Graph::Graph(const Node& output) {
    struct Visit {
        const Node* node;
        std::size_t inputs_seen;
    };
    std::vector<Visit> path{{&output, 0}};
    while (!path.empty()) {
        auto& [node, inputs_seen] = path.back();
        if (inputs_seen == node->inputs().size()) {
            positions_.emplace(node->id(), nodes_.size());
            nodes_.push_back(*node);
            path.pop_back();
            continue;
        }
        const Node& input = node->inputs()[inputs_seen++];
        if (const auto known = positions_.find(input.id()); known == positions_.end()) {
            path.push_back({&input, 0});
        } else if (Node& listed = nodes_[known->second]; listed.name().empty()) {
            listed = input;
        }
    }
}

std::vector<bool> Graph::downstream_of(const std::vector<Node>& sources) const {
    std::vector<bool> marked(nodes_.size());
    for (const Node& source : sources) {
        if (contains(source)) marked[position(source)] = true;
    }
    for (std::size_t i = 0; i < nodes_.size(); ++i) {
        if (std::ranges::any_of(nodes_[i].inputs(),
                                [&](const Node& input) -> bool { return marked[position(input)]; })) {
            marked[i] = true;
        }
    }
    return marked;
}

}  // namespace chalkgrad
