#include "chalkgrad/by_hand/network.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <cmath>

namespace chalkgrad {

std::vector<Shape> theta_shapes(const Layers& layers) {
    if (layers.size() < 2 || std::ranges::count(layers, 0) > 0) {
        throw Error("A network needs an input and an output layer, and at least one unit in every layer.");
    }
    std::vector<Shape> shapes;
    for (std::size_t l = 0; l + 1 < layers.size(); ++l) shapes.push_back({layers[l + 1], layers[l] + 1});
    return shapes;
}

Layers layers_of(const Network& network) {
    if (network.thetas.empty()) throw Error("The network has no weights: it needs at least Theta1.");
    Layers layers;
    for (std::size_t l = 1; l <= network.thetas.size(); ++l) {
        const Shape& shape = network.thetas[l - 1].shape();
        if (shape.size() != 2 || shape[0] < 1 || shape[1] < 2) {
            throw Error(
                fmt::format("Theta{} is {}, but it needs a row for each unit, a bias column and a column for "
                            "each input.",
                            l, to_text(shape)));
        }
        if (l == 1) layers.push_back(shape[1] - 1);
        if (shape[1] != layers.back() + 1) {
            throw Error(
                fmt::format("Theta{} is {}, but it needs {} columns: one for the bias and one for each row of "
                            "Theta{}.",
                            l, to_text(shape), layers.back() + 1, l - 1));
        }
        layers.push_back(shape[0]);
    }
    return layers;
}

void detail::require_fit(const Network& network, const Tensor& x) {
    const std::size_t inputs = layers_of(network).front();
    if (x.dimension() != 2 || x.shape(1) != inputs) {
        throw Error(
            fmt::format("X is {}, but the network takes a row of {} features for each example, without a "
                        "column of ones.",
                        to_text(x.shape()), inputs));
    }
}

void detail::require_fit(const Network& network, const Tensor& x, const Tensor& y, double lambda) {
    require_fit(network, x);
    const Shape wanted{x.shape(0), network.thetas.back().shape(0)};
    if (y.shape() != wanted) {
        throw Error(
            fmt::format("Y is {}, but it must be {}: a row for each example and a column for each output. "
                        "one_hot makes that from labels.",
                        to_text(y.shape()), to_text(wanted)));
    }
    if (x.shape(0) == 0) throw Error("X has no rows, and the cost is an average over examples.");
    if (!std::isfinite(lambda) || lambda < 0) throw Error(fmt::format("λ is {}, but it must be 0 or more.", lambda));
}

}  // namespace chalkgrad
