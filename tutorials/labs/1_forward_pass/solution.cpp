// Lab 1: the forward pass, the cost and finite differences
//
// Replace each not_written_yet with your code, and run `./run lab 1` after every step.
//
// A Tensor is an array of doubles: x(i, j) is an entry, counted from 0, and x.shape(0) the number of rows. + - * /
// work entry by entry, as do xt::exp and xt::log. Store a result in a Tensor, never in `auto`. You also have
//
//     matmul(a, b)   transpose(a)   with_bias(a), which is [1 a]   total(a), the sum of all entries   norm(a)
//     zeros({rows, columns})   std::cout << to_text(a)
#include "1_forward_pass/tasks.hpp"

namespace lab {

// g(z) = 1 / (1 + e⁻ᶻ) of each entry. z may have any shape, and entries as large as ±1000.
Tensor sigmoid(const Tensor& z) {
    // BEGIN SOLUTION, in place of: not_written_yet("sigmoid");
    return 1.0 / (1.0 + xt::exp(-z));
    // END SOLUTION
}

// The network's outputs, m×K, for the m×n examples x:
//
//     a(1) = x        a(l+1) = g([1 a(l)] Θ(l)ᵀ)
//
// thetas[0] is Θ(1), with a row for each unit of layer 2 and the bias in its first column. Start with two Θs, then
// allow any number.
Tensor forward_pass(const std::vector<Tensor>& thetas, const Tensor& x) {
    // BEGIN SOLUTION, in place of: not_written_yet("forward_pass");
    Tensor a = x;
    for (const Tensor& theta : thetas) a = sigmoid(matmul(with_bias(a), transpose(theta)));
    return a;
    // END SOLUTION
}

// The cross-entropy of the outputs a against the targets y, both m×K. The sum is over all entries.
//
//     J = −(1/m) Σ [ y log a + (1 − y) log(1 − a) ]
double cost(const Tensor& a, const Tensor& y) {
    // BEGIN SOLUTION, in place of: not_written_yet("cost");
    const auto m = static_cast<double>(a.shape(0));
    return -total(y * xt::log(a) + (1.0 - y) * xt::log(1.0 - a)) / m;
    // END SOLUTION
}

// The gradient of f at the vector theta, from values of f alone. With eᵢ 1 at position i and 0 elsewhere, entry i is
//
//     (f(θ + h eᵢ) − f(θ − h eᵢ)) / 2h
//
// theta is your own copy, so you may change it. It has theta.size() entries.
Tensor numerical_gradient(const Function& f, Tensor theta, double h) {
    // BEGIN SOLUTION, in place of: not_written_yet("numerical_gradient");
    Tensor gradient = zeros(theta.shape());
    for (std::size_t i = 0; i < theta.size(); ++i) {
        const double centre = theta(i);
        theta(i) = centre + h;
        const double above = f(theta);
        theta(i) = centre - h;
        const double below = f(theta);
        theta(i) = centre;
        gradient(i) = (above - below) / (2 * h);
    }
    return gradient;
    // END SOLUTION
}

// How far apart two gradients are, whatever their scale: ‖n − g‖ / ‖n + g‖.
double relative_difference(const Tensor& numerical, const Tensor& gradient) {
    // BEGIN SOLUTION, in place of: not_written_yet("relative_difference");
    return norm(numerical - gradient) / norm(numerical + gradient);
    // END SOLUTION
}

}  // namespace lab
