// Lab 3: your own reverse-mode engine
//
// Replace each not_written_yet with your code, and run `./run lab 3` after every step.
//
// The engine works on single numbers. A Node is a std::shared_ptr<Record>, and what a Record holds is up to you.
// Get a simple version right first: the later parts show, one at a time, what it lacks.
#include "3_engine/tasks.hpp"

#include <algorithm>
#include <functional>
#include <iostream>
#include <unordered_map>
#include <unordered_set>

namespace lab {

// One number in a computation, and whatever grad needs to know of how it was made.
//
// For the last part: a graph must be freed when its last handle goes, even if it is 50,000 nodes deep.
struct Record {
    // BEGIN SOLUTION, in place of: // Your members go here.
    double value;
    std::vector<Node> inputs;
    std::vector<double> slopes;  // ∂value/∂input for each input

    Record(double value, std::vector<Node> inputs, std::vector<double> slopes)
        : value(value), inputs(std::move(inputs)), slopes(std::move(slopes)) {}

    // Left to itself, each destructor would call the next. So take over the inputs of each record about to die.
    ~Record() {
        while (!inputs.empty()) {
            const Node input = std::move(inputs.back());
            inputs.pop_back();
            if (input.use_count() > 1) continue;
            for (Node& next : input->inputs) inputs.push_back(std::move(next));
            input->inputs.clear();
        }
    }
    // END SOLUTION
};

// A number that no operation made, such as a weight.
Node leaf(double value) {
    // BEGIN SOLUTION, in place of: not_written_yet("leaf");
    return std::make_shared<Record>(value, std::vector<Node>{}, std::vector<double>{});
    // END SOLUTION
}

double value_of(const Node& node) {
    // BEGIN SOLUTION, in place of: not_written_yet("value_of");
    return node->value;
    // END SOLUTION
}

// a + b
Node add(const Node& a, const Node& b) {
    // BEGIN SOLUTION, in place of: not_written_yet("add");
    return std::make_shared<Record>(a->value + b->value, std::vector{a, b}, std::vector{1.0, 1.0});
    // END SOLUTION
}

// a b
Node multiply(const Node& a, const Node& b) {
    // BEGIN SOLUTION, in place of: not_written_yet("multiply");
    return std::make_shared<Record>(a->value * b->value, std::vector{a, b}, std::vector{b->value, a->value});
    // END SOLUTION
}

// g(z) = 1 / (1 + e⁻ᶻ)
Node sigmoid(const Node& z) {
    // BEGIN SOLUTION, in place of: not_written_yet("sigmoid");
    const double a = 1 / (1 + std::exp(-z->value));
    return std::make_shared<Record>(a, std::vector{z}, std::vector{a * (1 - a)});
    // END SOLUTION
}

// The natural logarithm.
Node logarithm(const Node& x) {
    // BEGIN SOLUTION, in place of: not_written_yet("logarithm");
    return std::make_shared<Record>(std::log(x->value), std::vector{x}, std::vector{1 / x->value});
    // END SOLUTION
}

// ∂output/∂node for each of `nodes`, leaves or inner ones; 0 for a node that the output does not depend on.
//
//   - A node may be used many times, and the time must grow with the number of nodes, not of paths.
//   - A call must not change what a later call returns.
//   - The graph may be 50,000 nodes deep, which is too deep for recursion.
std::vector<double> grad(const Node& output, const std::vector<Node>& nodes) {
    // BEGIN SOLUTION, in place of: not_written_yet("grad");
    std::unordered_map<const Record*, int> uses_left;
    for (std::vector<const Record*> unseen{output.get()}; !unseen.empty();) {
        const Record* record = unseen.back();
        unseen.pop_back();
        for (const Node& input : record->inputs) {
            if (++uses_left[input.get()] == 1) unseen.push_back(input.get());
        }
    }

    // A node passes its gradient on only when every use of it has added its share.
    std::unordered_map<const Record*, double> gradients{{output.get(), 1.0}};
    for (std::vector<const Record*> ready{output.get()}; !ready.empty();) {
        const Record* record = ready.back();
        ready.pop_back();
        const double out_grad = gradients[record];
        for (std::size_t i = 0; i < record->inputs.size(); ++i) {
            const Record* input = record->inputs[i].get();
            gradients[input] += out_grad * record->slopes[i];
            if (--uses_left[input] == 0) ready.push_back(input);
        }
    }

    std::vector<double> wanted;
    wanted.reserve(nodes.size());
    for (const Node& node : nodes) wanted.push_back(gradients[node.get()]);
    return wanted;
    // END SOLUTION
}

}  // namespace lab
