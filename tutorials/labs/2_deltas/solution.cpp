// Lab 2: the deltas, the penalty and unrolling
//
// Replace each not_written_yet with your code, and run `./run lab 2` after every step.
//
// x(i, j) is an entry of a Tensor, counted from 0, and x.shape(0) its number of rows. + - * / work entry by entry, so
// * is the formulas' ⊙. Store a result in a Tensor, never in `auto`. You also have
//
//     matmul(a, b)   transpose(a)   sigmoid(z)   total(a)   zeros({rows, columns})   std::cout << to_text(a)
//     with_bias(a), [1 a]   without_bias(theta), Θ(:, 2:end)   with_zero_bias(w), [0 w]   slice(x, 0, i, i + 1), row i
#include "2_deltas/tasks.hpp"

namespace lab {

// g′(z) = g(z) (1 − g(z)) of each entry.
Tensor sigmoid_gradient(const Tensor& z) {
    // BEGIN SOLUTION, in place of: not_written_yet("sigmoid_gradient");
    const Tensor a = sigmoid(z);
    return a * (1.0 - a);
    // END SOLUTION
}

// The cost without the penalty, and its gradients, for the m×n examples x and the m×K targets y:
//
//     δ(L) = a(L) − y        δ(l) = (δ(l+1) Θ(l)(:, 2:end)) ⊙ g′(z(l))        ∂J/∂Θ(l) = δ(l+1)ᵀ [1 a(l)] / m
//
// Start with two Θs, then allow any number. A loop over the examples earns the same marks as these matrices.
Term backprop(const std::vector<Tensor>& thetas, const Tensor& x, const Tensor& y) {
    const auto m = static_cast<double>(x.shape(0));

    // The forward pass is given. Lists count from 0: thetas[0] is Θ(1), a[0] is a(1) = x, and a[l] = g(z[l]) after it.
    std::vector<Tensor> z{x};  // z[0] only holds the place
    std::vector<Tensor> a{x};
    for (const Tensor& theta : thetas) {
        z.push_back(matmul(with_bias(a.back()), transpose(theta)));
        a.push_back(sigmoid(z.back()));
    }
    const double cost = total(softplus(z.back()) - y * z.back()) / m;

    std::vector<Tensor> gradients(thetas.size());
    // BEGIN SOLUTION, in place of: not_written_yet("backprop");
    Tensor delta = a.back() - y;
    for (std::size_t l = thetas.size(); l-- > 0;) {
        gradients[l] = matmul(transpose(delta), with_bias(a[l])) / m;
        if (l > 0) delta = matmul(delta, without_bias(thetas[l])) * sigmoid_gradient(z[l]);
    }
    // END SOLUTION
    return {cost, gradients};
}

// The penalty (λ/2m) Σ Θ(:, 2:end)², summed over all Θs, and its gradient by each Θ.
Term penalty(const std::vector<Tensor>& thetas, double lambda, double m) {
    // BEGIN SOLUTION, in place of: not_written_yet("penalty");
    Term term;
    for (const Tensor& theta : thetas) {
        const Tensor w = with_zero_bias(without_bias(theta));
        term.cost += lambda / (2 * m) * total(w * w);
        term.gradients.emplace_back(lambda / m * w);
    }
    return term;
    // END SOLUTION
}

// All entries in one vector, Θ after Θ and each column by column. zeros({n}) makes a vector of n.
Tensor unroll(const std::vector<Tensor>& thetas) {
    // BEGIN SOLUTION, in place of: not_written_yet("unroll");
    std::size_t size = 0;
    for (const Tensor& theta : thetas) size += theta.size();
    Tensor parameters = zeros({size});
    std::size_t next = 0;
    for (const Tensor& theta : thetas) {
        for (std::size_t j = 0; j < theta.shape(1); ++j) {
            for (std::size_t i = 0; i < theta.shape(0); ++i) parameters(next++) = theta(i, j);
        }
    }
    return parameters;
    // END SOLUTION
}

// The reverse of unroll. `layers` is a std::vector such as {400, 25, 10}, and Θ l is layers[l + 1] × (layers[l] + 1).
std::vector<Tensor> roll(const Tensor& parameters, const Layers& layers) {
    // BEGIN SOLUTION, in place of: not_written_yet("roll");
    std::vector<Tensor> thetas;
    std::size_t next = 0;
    for (std::size_t l = 0; l + 1 < layers.size(); ++l) {
        Tensor& theta = thetas.emplace_back(zeros({layers[l + 1], layers[l] + 1}));
        for (std::size_t j = 0; j < theta.shape(1); ++j) {
            for (std::size_t i = 0; i < theta.shape(0); ++i) theta(i, j) = parameters(next++);
        }
    }
    return thetas;
    // END SOLUTION
}

// The course's nnCostFunction, from the functions above: the whole cost, and its gradient unrolled. `labels` is a
// vector of m classes from 1 to K, and one_hot(labels, K) makes the targets.
Unrolled nn_cost_function(const Tensor& parameters, const Layers& layers, const Tensor& x, const Tensor& labels,
                          double lambda) {
    // BEGIN SOLUTION, in place of: not_written_yet("nn_cost_function");
    const std::vector<Tensor> thetas = roll(parameters, layers);
    const Term fit = backprop(thetas, x, one_hot(labels, layers.back()));
    const Term size = penalty(thetas, lambda, static_cast<double>(x.shape(0)));
    return {fit.cost + size.cost, unroll(fit.gradients) + unroll(size.gradients)};
    // END SOLUTION
}

}  // namespace lab
