#pragma once

#include <vector>

#include "chalkgrad/tensor/tensor.hpp"

namespace chalkgrad {

/// The function of the hidden units.
enum class Activation { sigmoid, tanh, relu };

/// The cost of one example, which also settles the output units.
enum class Loss {
    cross_entropy,  ///< K independent sigmoids: −Σ y log a + (1 − y) log(1 − a)
    softmax,        ///< one softmax over K classes: −Σ y log a
    squared_error,  ///< linear outputs: Σ (a − y)² / 2
};

/// The number of units in each layer from the input to the output, bias units not counted, such as {400, 25, 10}.
using Layers = std::vector<std::size_t>;

/// A network is its weights and its kind of units. thetas[0] is the course's Θ1, s₂ × (s₁ + 1) with the bias first.
struct Network {
    std::vector<Tensor> thetas;
    Activation activation = Activation::sigmoid;
    Loss loss = Loss::cross_entropy;
};

/// The shape of each Θ of a network with these layers.
std::vector<Shape> theta_shapes(const Layers& layers);

/// The layers of a network; throws if one Θ does not fit the next.
Layers layers_of(const Network& network);

namespace detail {

/// Throws unless x is m×n for the network's n inputs.
void require_fit(const Network& network, const Tensor& x);

/// Throws unless y is also m×K for its K outputs, m is not 0, and λ is a number from 0 up.
void require_fit(const Network& network, const Tensor& x, const Tensor& y, double lambda);

}  // namespace detail
}  // namespace chalkgrad
