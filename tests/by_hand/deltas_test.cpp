#include "chalkgrad/by_hand/deltas.hpp"

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/check/cases.hpp"
#include "chalkgrad/network/initial_weights.hpp"
#include "chalkgrad/network/network_graph.hpp"
#include "chalkgrad/network/network_objective.hpp"
#include "chalkgrad/tensor/functions.hpp"
#include "chalkgrad/tensor/measure.hpp"
#include "chalkgrad/tensor/random.hpp"
#include "chalkgrad/tensor/rearrange.hpp"
#include "support/expect.hpp"

using namespace chalkgrad;
using namespace chalkgrad::testing;

namespace {

// Every way that the library has to a cost and a gradient.
std::vector<Evaluation> every_way(const Network& network, const Tensor& x, const Tensor& y, double lambda) {
    const by_hand::Pass matrices = by_hand::matrix_form(network, x, y, lambda);
    const by_hand::Pass loop = by_hand::loop_form(network, x, y, lambda);
    const NetworkGraph graph = network_graph(network, x, y, lambda);
    std::vector<Tensor> gradients;
    for (const Node& gradient : grad(graph.cost, graph.thetas)) gradients.push_back(gradient.value());
    const Tensor parameters = unroll(network.thetas);
    return {{matrices.cost, unroll(matrices.gradients)},
            {loop.cost, unroll(loop.gradients)},
            {graph.cost.number(), unroll(gradients)},
            network_objective(network, x, y, {lambda, GradientBy::autodiff})(parameters),
            network_objective(network, x, y, {lambda, GradientBy::hand})(parameters)};
}

void check_all_agree(const Network& network, const Tensor& x, const Tensor& y) {
    const std::vector<Evaluation> ways = every_way(network, x, y, 0.7);
    for (const Evaluation& way : ways) {
        CHECK(std::abs(way.cost - ways[0].cost) < 1e-13 * ways[0].cost);
        CHECK(relative_difference(way.gradient, ways[0].gradient) < 1e-13);
    }
    const NetworkGraph graph = network_graph(network, x, y, 0.7);
    for (const auto& pass : {by_hand::matrix_form(network, x, y, 0.7), by_hand::loop_form(network, x, y, 0.7)}) {
        for (std::size_t l = 0; l < network.thetas.size(); ++l) {
            CHECK(distance(pass.z[l], graph.z[l].value()) < 1e-13);
            CHECK(distance(pass.a[l], graph.a[l].value()) < 1e-13);
            CHECK(distance(pass.delta[l], graph.m.number() * grad(graph.cost, graph.z[l]).value()) < 1e-13);
        }
    }
}

}  // namespace

TEST_CASE("the course's small check has its published costs") {
    for (const auto& [lambda, cost] : {std::pair{0, 2.100950569902465}, {3, 2.146359815024358}}) {
        const CheckCase small = course_case(lambda);
        for (const Evaluation& way : every_way(small.network, small.x, small.y, lambda)) {
            CHECK(std::abs(way.cost - cost) < 1e-14);
        }
    }
}

TEST_CASE("the course mentors' test has its published costs and gradients") {
    const Tensor parameters = Tensor{1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 16, 17, 18} / 10;
    const Network network{roll(parameters, theta_shapes({2, 2, 4}))};
    const Tensor x = xt::cos(matrix({{1, 2}, {3, 4}, {5, 6}}));
    const Tensor y = one_hot({4, 2, 3}, 4);
    for (const Evaluation& way : every_way(network, x, y, 0)) {
        CHECK(std::abs(way.cost - 7.4070) < 5e-5);
        CHECK(distance(way.gradient, {0.766138, 0.979897, -0.027540, -0.035844, -0.024929, -0.053862, 0.883417,
                                      0.568762, 0.584668, 0.598139, 0.459314, 0.344618, 0.256313, 0.311885, 0.478337,
                                      0.368920, 0.259771, 0.322331}) < 5e-7);
    }
    for (const Evaluation& way : every_way(network, x, y, 4)) {
        CHECK(std::abs(way.cost - 19.474) < 5e-4);
        CHECK(distance(way.gradient,
                       {0.76614, 0.97990, 0.37246, 0.49749, 0.64174, 0.74614, 0.88342, 0.56876, 0.58467, 0.59814,
                        1.92598, 1.94462, 1.98965, 2.17855, 2.47834, 2.50225, 2.52644, 2.72233}) < 5e-6);
    }
}

TEST_CASE("loop, matrices, graph and blocks agree for every depth, activation and loss") {
    Random random(1);
    const Tensor x = random.normal({150, 4});
    const Tensor y = softmax(random.normal({150, 3}), 1);
    for (const Layers& layers : {Layers{4, 3}, {4, 5, 3}, {4, 6, 2, 5, 3}}) {
        for (const Activation activation : {Activation::sigmoid, Activation::tanh, Activation::relu}) {
            for (const Loss loss : {Loss::cross_entropy, Loss::softmax, Loss::squared_error}) {
                check_all_agree({random_weights(layers), activation, loss}, x, y);
            }
        }
    }
}

TEST_CASE("each loss has its textbook value") {
    Network network{{matrix({{0, 1}, {1, 1}})}};
    const auto cost = [&](Loss loss) {
        network.loss = loss;
        return by_hand::matrix_form(network, column({1}), row({0, 1}), 0).cost;
    };
    CHECK(std::abs(cost(Loss::cross_entropy) + std::log(1 - sigmoid(1)) + std::log(sigmoid(2))) < 1e-15);
    CHECK(std::abs(cost(Loss::softmax) + std::log(std::exp(2) / (std::exp(1) + std::exp(2)))) < 1e-15);
    CHECK(cost(Loss::squared_error) == 1);
}

TEST_CASE("a network that does not fit its data is refused with the sizes") {
    const Network network{zero_weights({2, 3, 4})};
    const auto refusal = [&](const Tensor& x, const Tensor& y, double lambda) {
        return error_of([&] { by_hand::matrix_form(network, x, y, lambda); });
    };
    CHECK(mentions(refusal(zeros({5, 3}), zeros({5, 4}), 0), "X is 5×3, but the network takes a row of 2"));
    CHECK(mentions(refusal(zeros({5, 2}), zeros({5}), 0), "it must be 5×4"));
    CHECK(mentions(refusal(zeros({0, 2}), zeros({0, 4}), 0), "no rows"));
    CHECK(mentions(refusal(zeros({5, 2}), zeros({5, 4}), -1), "λ is -1"));
    CHECK(mentions(error_of([] { layers_of({{zeros({3, 3}), zeros({4, 3})}}); }),
                   "Theta2 is 4×3, but it needs 4 columns"));
}
