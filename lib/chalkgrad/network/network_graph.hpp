#pragma once

#include "chalkgrad/autodiff/node.hpp"
#include "chalkgrad/by_hand/network.hpp"

// The network as Node operations. There is no derivative in this file: grad finds them.
namespace chalkgrad {

/// The weighted sums z2, z3, … of each layer, a row an example, for the m×n examples x.
std::vector<Node> weighted_sums(const std::vector<Node>& thetas, const Node& x,
                                Activation activation = Activation::sigmoid);

/// The output units' activations, m×K, from their weighted sums.
Node output_activations(const Node& z, Loss loss = Loss::cross_entropy);

/// The loss of each example, a vector of m, from the output layer's weighted sums and the targets, both m×K.
Node example_losses(const Node& z, const Node& y, Loss loss = Loss::cross_entropy);

/// Σ Θ(:, 2:end)² over all Θs, a scalar; the penalty is λ/2m times this.
Node squared_weights(const std::vector<Node>& thetas);

/// The whole cost as one graph, under the course's names. Entry l of z and a belongs to thetas[l], so z[0] is z2.
struct NetworkGraph {
    Node x, y, m, lambda;
    std::vector<Node> thetas, z, a;  ///< the cost is written in the last z, so the last a is not on its path
    Node cost;
};

/// The graph of a network's cost on examples x (m×n) with targets y (m×K).
NetworkGraph network_graph(const Network& network, const Tensor& x, const Tensor& y, double lambda);

}  // namespace chalkgrad
