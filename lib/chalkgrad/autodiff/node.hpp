#pragma once

#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

class Node;
class Op;

namespace detail {

/// op(x), for an op that undoes the one that made x: the result shares the value of x's input.
Node undo(const Op& op, const Node& x);

}  // namespace detail

/// One value in a computation, with the op and the inputs that made it.
///
/// A Node is a cheap handle to a record that never changes. Records point only to their inputs, so the graph has no
/// cycles, lives as long as a handle reaches it, and can be shared between threads.
class Node {
public:
    /// A leaf: a value that no op made, such as data or weights.
    explicit Node(Tensor value, std::string name = "");
    explicit Node(double value, std::string name = "");

    [[nodiscard]] const Tensor& value() const;
    [[nodiscard]] const Shape& shape() const { return value().shape(); }

    /// The value of a node with exactly one entry, such as a cost.
    [[nodiscard]] double number() const;

    /// The op that made this node, or nullptr for a leaf.
    [[nodiscard]] const Op* op() const;

    /// The op's operands, in order; a leaf has none.
    [[nodiscard]] const std::vector<Node>& inputs() const;

    /// The same node under a name, for formulas, drawings and error messages.
    [[nodiscard]] Node named(std::string name) const;

    /// The name, or "" if it has none.
    [[nodiscard]] std::string name() const { return name_ ? *name_ : ""; }

    /// Equal for two handles exactly when they are the same node.
    [[nodiscard]] const void* id() const { return record_.get(); }

private:
    struct Record;
    explicit Node(std::shared_ptr<const Record> record) : record_(std::move(record)) {}
    friend class Op;
    friend Node detail::undo(const Op& op, const Node& x);

    std::shared_ptr<const Record> record_;
    std::shared_ptr<const std::string> name_;
};

/// A leaf with x's value and name: gradients stop here, and x's graph can be freed.
Node detach(const Node& x);

/// The operands of an op, in order.
using Inputs = std::vector<Node>;

/// What a derivative rule is told: the gradient has reached an op's output and is to go on to one of its inputs.
struct Edge {
    const Inputs& inputs;
    std::size_t index;     ///< which of the inputs the gradient is wanted for
    const Node& output;    ///< what the op made of the inputs
    const Node& out_grad;  ///< ∂J/∂output, in the output's shape

    [[nodiscard]] const Node& input() const { return inputs[index]; }
};

/// An operation on Nodes: how to compute it, how to write it and how to differentiate it. Call it like a function.
class Op {
public:
    /// Computes the output's value from the inputs' values.
    using Forward = std::function<Tensor(const Inputs& inputs)>;

    /// Returns ∂J/∂input in the input's shape. It is written in Node operations, so it has a derivative too.
    using Rule = std::function<Node(const Edge& edge)>;

    /// `notation` writes the op with {0}, {1}, … for its inputs; `parameters` records its settings, such as an axis.
    Op(std::string name, std::string notation, Forward forward, Rule rule, std::vector<double> parameters = {});

    /// Computes the op at once, and returns a node that remembers how.
    Node operator()(Inputs inputs) const;
    Node operator()(const Node& x) const { return (*this)(Inputs{x}); }
    Node operator()(const Node& a, const Node& b) const { return (*this)(Inputs{a, b}); }

    [[nodiscard]] const std::string& name() const { return definition_->name; }
    [[nodiscard]] const std::string& notation() const { return definition_->notation; }
    [[nodiscard]] const std::vector<double>& parameters() const { return definition_->parameters; }
    [[nodiscard]] const Forward& forward() const { return definition_->forward; }
    [[nodiscard]] const Rule& rule() const { return definition_->rule; }

private:
    struct Definition {
        std::string name;
        std::string notation;
        Forward forward;
        Rule rule;
        std::vector<double> parameters;
    };
    std::shared_ptr<const Definition> definition_;
};

}  // namespace chalkgrad
