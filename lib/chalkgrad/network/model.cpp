#include "chalkgrad/network/model.hpp"

#include <cmath>

#include "chalkgrad/network/network_objective.hpp"
#include "chalkgrad/network/predict.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad {
namespace {

void score_regression(const Tensor& outputs, const Tensor& y, Score& score) {
    const auto m = static_cast<double>(y.shape(0));
    double error = 0;
    double spread = 0;
    for (std::size_t k = 0; k < y.shape(1); ++k) {
        // Measured from the first target, so that a constant column has a spread of exactly 0.
        double mean = 0;
        for (std::size_t i = 0; i < y.shape(0); ++i) mean += (y(i, k) - y(0, k)) / m;
        for (std::size_t i = 0; i < y.shape(0); ++i) {
            error += std::pow(outputs(i, k) - y(i, k), 2);
            spread += std::pow(y(i, k) - y(0, k) - mean, 2);
        }
    }
    score.rmse = std::sqrt(error / static_cast<double>(y.size()));
    if (spread > 0) score.r_squared = 1 - error / spread;
}

}  // namespace

Dataset scaled(Dataset data, const Model& model) {
    data.x = scaled(std::move(data.x), model.feature_scaling);
    data.y = scaled(std::move(data.y), model.target_scaling);
    return data;
}

Tensor predict(const Model& model, Tensor x, std::size_t threads) {
    return unscaled(predict(model.network, scaled(std::move(x), model.feature_scaling), threads), model.target_scaling);
}

Score evaluate(const Model& model, Dataset data, double lambda, std::size_t threads) {
    const Network& network = model.network;
    const Tensor y = data.y;
    data = scaled(std::move(data), model);
    const Cost cost = network_cost(network, data.x, data.y, {.lambda = lambda, .threads = threads});
    Score score{.cost = cost(unroll(network.thetas))};
    const Tensor outputs = unscaled(predict(network, data.x, threads), model.target_scaling);
    if (data.classes.empty() && network.loss == Loss::squared_error) {
        score_regression(outputs, y, score);
    } else {
        score.accuracy = accuracy(outputs, y);
        score.confusion = confusion_matrix(outputs, y);
    }
    return score;
}

}  // namespace chalkgrad
