// Lab 4: the network as a graph, a new op and a planted bug
//
// Replace each not_written_yet with your code, and run `./run lab 4` after every step.
//
// Here you use chalkgrad's engine. Compute with Nodes and grad finds the derivatives; x.value() is a plain Tensor,
// through which no gradient flows. You have + - * /, and
//
//     matmul  transpose  with_bias  without_bias  sigmoid  softplus  square  sum  grad  detach
//
// and the rest of lib/chalkgrad/autodiff/ops/.
#include "4_graphs/tasks.hpp"

namespace lab {

// z(L), the weighted sums of the output layer before its sigmoid, m×K, for any number of Θs:
//
//     a(1) = x        z(l+1) = [1 a(l)] Θ(l)ᵀ        a(l+1) = g(z(l+1))
Node output_sums(const std::vector<Node>& thetas, const Node& x) {
    // BEGIN SOLUTION, in place of: not_written_yet("output_sums");
    Node z = matmul(with_bias(x), transpose(thetas[0]));
    for (std::size_t l = 1; l < thetas.size(); ++l) z = matmul(with_bias(sigmoid(z)), transpose(thetas[l]));
    return z;
    // END SOLUTION
}

// J = −(1/m) Σ [ y log g(z) + (1 − y) log(1 − g(z)) ], a scalar, for z and y of m×K.
//
// It must stay right at z = ±1000. Simplify it on paper first, using softplus(z) = log(1 + eᶻ).
Node cross_entropy(const Node& z, const Node& y) {
    // BEGIN SOLUTION, in place of: not_written_yet("cross_entropy");
    return sum(softplus(z) - y * z) / static_cast<double>(z.shape()[0]);
    // END SOLUTION
}

// (λ/2m) Σ Θ(:, 2:end)² over all Θs, a scalar.
Node penalty(const std::vector<Node>& thetas, double lambda, double m) {
    // BEGIN SOLUTION, in place of: not_written_yet("penalty");
    Node squares{0.0};
    for (const Node& theta : thetas) squares = squares + sum(square(without_bias(theta)));
    return lambda / (2 * m) * squares;
    // END SOLUTION
}

// One step of gradient descent: Θ − rate ∂cost/∂Θ for each Θ. The new Θs must not keep the old graph alive.
std::vector<Node> descend(const Node& cost, const std::vector<Node>& thetas, double rate) {
    // BEGIN SOLUTION, in place of: not_written_yet("descend");
    std::vector<Node> next = grad(cost, thetas);
    for (std::size_t l = 0; l < thetas.size(); ++l) next[l] = detach(thetas[l] - rate * next[l]);
    return next;
    // END SOLUTION
}

// A new op, swish(z) = z g(z) of each entry, as one node with a rule of its own. The three ops below show the form.
Node swish(const Node& z) {
    // The output's value, a Tensor, from in[0].value().
    const auto forward = [](const Inputs& in) -> Tensor {
        // BEGIN SOLUTION, in place of: not_written_yet("swish's forward");
        return in[0].value() * sigmoid(in[0].value());
        // END SOLUTION
    };
    // ∂J/∂z from edge.input(), edge.output and edge.out_grad, which is ∂J/∂output. Write it in Node operations.
    const auto rule = [](const Edge& edge) -> Node {
        // BEGIN SOLUTION, in place of: not_written_yet("swish's rule");
        return edge.out_grad * (edge.output + sigmoid(edge.input()) * (1 - edge.output));
        // END SOLUTION
    };
    return Op{"swish", "swish({0})", forward, rule}(z);
}

// The planted bug. These three ops take a matrix, and all compute the right values. But one has a wrong rule, though
// it passes a check of sum(op(x)) against finite differences. Find it with hunt, below, and repair it.

// √(x² + 1) of each entry.
Node soft_size(const Node& x) {
    const auto forward = [](const Inputs& in) { return sqrt(square(in[0]) + 1).value(); };
    const auto rule = [](const Edge& edge) { return edge.out_grad * edge.input() / edge.output; };
    return Op{"soft_size", "soft_size({0})", forward, rule}(x);
}

// Each row moved one place to the left, with its first entry going to the end.
Node rotate(const Node& x) {
    const std::size_t n = x.shape()[1];
    const auto cut_at = [n](const Node& a, std::size_t k) { return concat({slice(a, 1, k, n), slice(a, 1, 0, k)}, 1); };
    const auto forward = [=](const Inputs& in) { return cut_at(in[0], 1).value(); };
    // BEGIN SOLUTION, in place of: const auto rule = [=](const Edge& edge) { return cut_at(edge.out_grad, 1); };
    const auto rule = [=](const Edge& edge) { return cut_at(edge.out_grad, n - 1); };
    // END SOLUTION
    return Op{"rotate", "rotate({0})", forward, rule}(x);
}

// Each row less its mean.
Node centre(const Node& x) {
    const auto less_mean = [](const Node& a) { return a - mean(a, 1, Axis::keep); };
    const auto forward = [=](const Inputs& in) { return less_mean(in[0]).value(); };
    const auto rule = [=](const Edge& edge) { return less_mean(edge.out_grad); };
    return Op{"centre", "centre({0})", forward, rule}(x);
}

// Your experiments: the grader calls this, and shows what it prints until the bug is repaired. For a start,
//
//     const Tensor x = Random(1).normal({2, 2});
//     std::cout << check_op([](const Inputs& in) { return centre(in[0]); }, {x}).message << '\n';
void hunt() {
    // BEGIN SOLUTION, in place of: not_written_yet("hunt");
    // With two columns, left and right are the same way round.
    const Tensor x = Random(1).normal({2, 5});
    for (const auto op : {soft_size, rotate, centre}) {
        std::cout << check_op([=](const Inputs& in) { return op(in[0]); }, {x}).message << '\n';
    }
    // END SOLUTION
}

}  // namespace lab
