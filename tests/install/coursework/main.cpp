// A piece of coursework outside the checkout: a network of the student's own design, checked and then trained.
#include <chalkgrad/chalkgrad.hpp>
#include <iostream>

using namespace chalkgrad;

namespace {

Node scores(const std::vector<Node>& theta, const Node& x) {
    const Node z2 = matmul(with_bias(x), transpose(theta[0]));
    return matmul(with_bias(z2 * sigmoid(z2)), transpose(theta[1]));
}

Node losses(const std::vector<Node>& theta, const Block& block) {
    const Node z3 = scores(theta, block.x);
    return logsumexp(z3, 1) - sum(block.y * z3, 1);
}

}  // namespace

int main() try {
    const auto [training, test] = split(digits());
    const Layers layers{400, 25, 10};
    const std::vector<Shape> shapes = theta_shapes(layers);
    const Objective objective = blockwise_objective({.shapes = shapes, .loss = losses}, training.x, training.y);

    // The library frees an array that xtensor made here, so both sides must agree on its type and its allocator.
    const Tensor start = 0.5 * unroll(random_weights(layers));
    const GradientCheck check = check_gradient(objective, start, {.directions = 3});
    const std::vector<Tensor> theta = roll(lbfgs(objective, start).parameters, shapes);
    const double held_out = accuracy(scores({Node{theta[0]}, Node{theta[1]}}, Node{test.x}).value(), test.y);

    std::cout << "gradient check: " << to_text(check.verdict) << ", held-out accuracy: " << held_out << '\n';
    return check.verdict == Verdict::pass && held_out > 0.88 ? 0 : 1;
} catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 2;
}
