#include "chalkgrad/optimize/detail/replay.hpp"

#include <unordered_map>
#include <unordered_set>

#include "chalkgrad/autodiff/graph.hpp"
#include "chalkgrad/autodiff/ops/matrices.hpp"

namespace chalkgrad::detail {
namespace {

Graph graph_of(const std::vector<Node>& outputs) {
    static const Op all{"outputs", "", [](const Inputs& /*outputs*/) { return Tensor{}; }, {}};
    return Graph(all(outputs));
}

// (xᵀ)ᵀ shares the value of x, so it does not need its own input.
bool shares_value(const Node& node) { return is_transpose(node) && is_transpose(node.inputs()[0]); }

std::unordered_set<const Tensor*> needed_values(const Graph& graph) {
    std::unordered_set<const Tensor*> needed{&graph.nodes().back().value()};
    for (std::size_t i = graph.nodes().size(); i-- > 0;) {
        const Node& node = graph.nodes()[i];
        if (!needed.contains(&node.value()) || shares_value(node)) continue;
        for (const Node& input : node.inputs()) needed.insert(&input.value());
    }
    needed.erase(&graph.nodes().back().value());
    return needed;
}

}  // namespace

Replay::Replay(const std::vector<Node>& variables, const std::vector<Node>& outputs) {
    const Graph graph = graph_of(outputs);
    const std::vector<bool> varies = graph.downstream_of(variables);
    const std::unordered_set<const Tensor*> needed = needed_values(graph);

    std::unordered_map<const Tensor*, Operand> known;
    for (const Node& variable : variables) known.emplace(&variable.value(), Operand{known.size(), false});
    for (const Node& node : graph.nodes()) {
        if (!needed.contains(&node.value()) || known.contains(&node.value())) continue;
        if (varies[graph.position(node)]) {
            known.emplace(&node.value(), Operand{variables.size() + steps_.size(), false});
            Step& step = steps_.emplace_back(Step{*node.op(), {}});
            for (const Node& input : node.inputs()) step.operands.push_back(known.at(&input.value()));
        } else {
            known.emplace(&node.value(), Operand{constants_.size(), true});
            constants_.push_back(detach(node));
        }
    }
    for (const Node& output : outputs) outputs_.push_back(known.at(&output.value()));
    mark_last_uses(variables.size());
}

// A value is freed at its last use, so that the next one gets memory that is still in the cache.
void Replay::mark_last_uses(std::size_t variables) {
    std::vector<bool> used_later(variables + steps_.size());
    const auto mark = [&](std::vector<Operand>& operands) {
        for (std::size_t i = operands.size(); i-- > 0;) {
            Operand& operand = operands[i];
            if (operand.is_constant) continue;
            operand.is_last_use = !used_later[operand.number];
            used_later[operand.number] = true;
        }
    };
    mark(outputs_);
    for (std::size_t i = steps_.size(); i-- > 0;) mark(steps_[i].operands);
}

std::vector<Node> Replay::operator()(const std::vector<Node>& variables) const {
    std::vector<Node> values;
    values.reserve(variables.size() + steps_.size());
    values.assign(variables.begin(), variables.end());
    Inputs inputs;
    inputs.reserve(outputs_.size() + 2);
    const auto fetch = [&](const std::vector<Operand>& operands) {
        inputs.clear();
        for (const auto& [number, is_constant, is_last_use] : operands) {
            if (is_last_use) {
                inputs.push_back(std::move(values[number]));
            } else {
                inputs.push_back(is_constant ? constants_[number] : values[number]);
            }
        }
    };
    for (const Step& step : steps_) {
        fetch(step.operands);
        values.emplace_back(step.op.forward()(inputs));
    }
    fetch(outputs_);
    return inputs;
}

}  // namespace chalkgrad::detail
