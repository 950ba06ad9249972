// Lab 4 with other ops and other algebra.
#include "4_graphs/tasks.hpp"
#include "mistake.hpp"

namespace lab {

Node output_sums(const std::vector<Node>& thetas, const Node& x) {
    Node a = x;
    Node z = x;
    for (const Node& theta : thetas) {
        z = matmul(a, without_bias(theta), Transposed::right) + transpose(slice(theta, 1, 0, 1));
        a = makes("graph_cut") ? Node{sigmoid(z.value())} : sigmoid(z);
    }
    return makes("returns_activations") ? a : z;
}

Node cross_entropy(const Node& z, const Node& y) {
    const Node losses = makes("log_of_sigmoid") ? -y * log(sigmoid(z)) - (1 - y) * log(1 - sigmoid(z))
                                                : y * softplus(-z) + (1 - y) * softplus(z);
    return makes("mean_of_entries") ? mean(losses) : mean(sum(losses, 1));
}

Node penalty(const std::vector<Node>& thetas, double lambda, double m) {
    if (makes("integer_half")) lambda = 0;
    std::vector<Node> terms;
    for (const Node& theta : thetas) {
        const Node w = slice(theta, 1, makes("penalty_on_bias") ? 0 : 1, theta.shape()[1]);
        terms.push_back(sum(w * w) * lambda / m / 2);
    }
    return add_all(terms);
}

std::vector<Node> descend(const Node& cost, const std::vector<Node>& thetas, double rate) {
    std::vector<Node> next;
    for (const Node& theta : thetas) {
        const Node moved = theta + grad(cost, theta) * (makes("uphill") ? rate : -rate);
        next.push_back(makes("not_detached") ? moved : Node{moved.value()});
    }
    return next;
}

Node swish(const Node& z) {
    if (makes("no_op")) return z * sigmoid(z);
    const auto forward = [](const Inputs& in) { return (in[0] / (1 + exp(-in[0]))).value(); };
    const auto rule = [](const Edge& edge) {
        const Node& x = edge.input();
        Node slope = sigmoid(x) * ((makes("half_the_product_rule") ? 0 : 1) + x * sigmoid(-x));
        if (makes("ignores_out_grad")) return slope;
        return edge.out_grad * (makes("frozen_rule") ? detach(slope) : slope);
    };
    return Op{"swish", "swish({0})", forward, rule}(z);
}

Node soft_size(const Node& x) { return pow(x * x + 1, 0.5); }

Node rotate(const Node& x) {
    if (makes("values_changed")) return x;
    const std::size_t n = x.shape()[1];
    Indices next(n);
    for (std::size_t j = 0; j < n; ++j) next[j] = (j + 1) % n;
    const auto forward = [=](const Inputs& in) { return gather(in[0].value(), next, 1); };
    const auto rule = [=](const Edge& edge) {
        return makes("bug_left_in") ? gather(edge.out_grad, next, 1) : scatter_add(edge.out_grad, next, 1, n);
    };
    return Op{"rotate", "rotate({0})", forward, rule}(x);
}

Node centre(const Node& x) { return x - sum(x, 1, Axis::keep) / static_cast<double>(x.shape()[1]); }

void hunt() {}

}  // namespace lab
