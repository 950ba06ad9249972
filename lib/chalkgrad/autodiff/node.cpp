#include "chalkgrad/autodiff/node.hpp"

#include <optional>
#include <utility>

#include "chalkgrad/autodiff/detail/label.hpp"
#include "chalkgrad/tensor/detail/operand_error.hpp"

namespace chalkgrad {

struct Node::Record {
    explicit Record(std::shared_ptr<const Tensor> value, std::optional<Op> op = {}, Inputs inputs = {})
        : value(std::move(value)), op(std::move(op)), inputs(std::move(inputs)) {}

    // Freeing a record frees its inputs, which free theirs: on a long chain that recursion would overflow the stack.
    // So the first record to go keeps a list, and those that go because of it only add their inputs to the list.
    ~Record() {
        thread_local Inputs* to_free = nullptr;
        if (to_free != nullptr) {
            for (Node& input : inputs) to_free->push_back(std::move(input));
            return;
        }
        to_free = &inputs;
        while (!inputs.empty()) {
            const Node last = std::move(inputs.back());
            inputs.pop_back();
        }
        to_free = nullptr;
    }

    std::shared_ptr<const Tensor> value;
    std::optional<Op> op;
    Inputs inputs;
};

Node::Node(Tensor value, std::string name)
    : record_(std::make_shared<Record>(std::make_shared<Tensor>(std::move(value)))),
      name_(name.empty() ? nullptr : std::make_shared<std::string>(std::move(name))) {}

Node::Node(double value, std::string name) : Node(Tensor(value), std::move(name)) {}

const Tensor& Node::value() const { return *record_->value; }

const Op* Node::op() const { return record_->op ? &*record_->op : nullptr; }

const Inputs& Node::inputs() const { return record_->inputs; }

double Node::number() const {
    if (value().size() == 1) return value().flat(0);
    throw Error("number: " + detail::label(*this) + " is " + to_text(shape()) + ", not one number. Use value().");
}

Node Node::named(std::string name) const {
    Node same = *this;
    same.name_ = std::make_shared<std::string>(std::move(name));
    return same;
}

Node detach(const Node& x) {
    Node leaf(std::make_shared<Node::Record>(x.record_->value));
    leaf.name_ = x.name_;
    return leaf;
}

Op::Op(std::string name, std::string notation, Forward forward, Rule rule, std::vector<double> parameters)
    : definition_(std::make_shared<Definition>(Definition{std::move(name), std::move(notation), std::move(forward),
                                                          std::move(rule), std::move(parameters)})) {}

Node Op::operator()(Inputs inputs) const {
    try {
        auto value = std::make_shared<Tensor>(definition_->forward(inputs));
        return Node(std::make_shared<Node::Record>(std::move(value), *this, std::move(inputs)));
    } catch (const detail::OperandError& error) {
        if (error.op != name()) throw;
        throw Error(name() + ": " + detail::fill_in(error.pattern, detail::labels(inputs)));
    }
}

Node Op::sharing(const Node& result, Inputs inputs) const {
    return Node(std::make_shared<Node::Record>(result.record_->value, *this, std::move(inputs)));
}

}  // namespace chalkgrad
