#include "chalkgrad/network/initial_weights.hpp"

#include <cmath>

#include "chalkgrad/tensor/random.hpp"

namespace chalkgrad {

std::vector<Tensor> random_weights(const Layers& layers, std::uint64_t seed) {
    std::vector<Tensor> thetas = random_weights(layers, seed, 1);
    for (std::size_t l = 0; l < thetas.size(); ++l) {
        thetas[l] *= std::sqrt(6 / static_cast<double>(layers[l] + layers[l + 1]));
    }
    return thetas;
}

std::vector<Tensor> random_weights(const Layers& layers, std::uint64_t seed, double epsilon) {
    Random random(seed);
    std::vector<Tensor> thetas;
    for (const Shape& shape : theta_shapes(layers)) thetas.push_back(random.uniform(shape, -epsilon, epsilon));
    return thetas;
}

std::vector<Tensor> zero_weights(const Layers& layers) {
    std::vector<Tensor> thetas;
    for (const Shape& shape : theta_shapes(layers)) thetas.push_back(zeros(shape));
    return thetas;
}

}  // namespace chalkgrad
