#include <chalkgrad/chalkgrad.hpp>
#include <iostream>
using namespace chalkgrad;

int main() {
    const Node x{matrix({{0, 1}, {1, 1}}), "X"};
    const Node y{column({0, 1}), "Y"};
    const Node theta{row({0.1, -0.2, 0.3}), "Theta"};
    const Node z = matmul(with_bias(x), transpose(theta)).named("z");
    const Node cost = sum(softplus(z) - y * z).named("J");  // the cross-entropy of sigmoid(z)
    std::cout << to_text(grad(cost, theta).value()) << '\n' << derive(cost, {theta});
}
