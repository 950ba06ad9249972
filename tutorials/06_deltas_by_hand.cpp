// The deltas by hand: the loop over examples, then matrices, then unrolling.
#include "support/lesson.hpp"

using namespace chalkgrad;

// There is no Node in this lesson. Between Tensors, * works entry by entry (⊙), and matmul is the matrix product.
// Both functions return Δ1 and Δ2, the gradients of Θ1 and Θ2 summed over the examples.

std::vector<Tensor> by_loop(const Tensor& theta1, const Tensor& theta2, const Tensor& x, const Tensor& y) {
    Tensor sum1 = zeros(theta1.shape());
    Tensor sum2 = zeros(theta2.shape());
    for (std::size_t i = 0; i < x.shape(0); ++i) {
        const Tensor a1 = gather(x, {i});  // row i
        const Tensor a2 = sigmoid(matmul(with_bias(a1), transpose(theta1)));
        const Tensor a3 = sigmoid(matmul(with_bias(a2), transpose(theta2)));

        const Tensor delta3 = a3 - gather(y, {i});
        const Tensor delta2 = matmul(delta3, without_bias(theta2)) * a2 * (1 - a2);

        sum1 += matmul(transpose(delta2), with_bias(a1));
        sum2 += matmul(transpose(delta3), with_bias(a2));
    }
    return {sum1, sum2};
}

std::vector<Tensor> by_matrices(const Tensor& theta1, const Tensor& theta2, const Tensor& x, const Tensor& y) {
    const Tensor a2 = sigmoid(matmul(with_bias(x), transpose(theta1)));
    const Tensor a3 = sigmoid(matmul(with_bias(a2), transpose(theta2)));

    const Tensor delta3 = a3 - y;
    const Tensor delta2 = matmul(delta3, without_bias(theta2)) * a2 * (1 - a2);

    return {matmul(transpose(delta2), with_bias(x)), matmul(transpose(delta3), with_bias(a2))};
}

// D = Δ/m + (λ/m) [0 Θ(:, 2:end)]
Tensor averaged_and_penalised(const Tensor& sum, const Tensor& theta, double m, double lambda) {
    return sum / m + lambda / m * with_zero_bias(without_bias(theta));
}

int main() {
    start("Lesson 6. The deltas by hand");
    // A test case from the course's mentors: a 2-2-4 network, three examples and λ = 4.
    const Tensor theta1 = matrix({{0.1, 0.3, 0.5}, {0.2, 0.4, 0.6}});
    const Tensor theta2 = matrix({{0.7, 1.1, 1.5}, {0.8, 1.2, 1.6}, {0.9, 1.3, 1.7}, {1.0, 1.4, 1.8}});
    const Tensor x = xt::cos(matrix({{1, 2}, {3, 4}, {5, 6}}));
    const Tensor y = one_hot({4, 2, 3}, 4);
    const double m = 3, lambda = 4;
    const Tensor published = {0.76614, 0.97990, 0.37246, 0.49749, 0.64174, 0.74614, 0.88342, 0.56876, 0.58467,
                              0.59814, 1.92598, 1.94462, 1.98965, 2.17855, 2.47834, 2.50225, 2.52644, 2.72233};

    say("For one example, call the slope of its cost by a unit's z that unit's δ. Three facts give every gradient:");
    fmt::print(
        "\n  δ3 = a3 − y                               the output's slope, from lesson 5\n"
        "  δ2 = (δ3 Θ2(:, 2:end)) ⊙ a2 ⊙ (1 − a2)    add over the unit's uses (lesson 4), then times g′\n"
        "  Δ += δᵀ [1 a]                             a weight's gradient is its δ times its input\n");
    say("Θ2(:, 2:end) is Θ2 without its first column: the bias unit has no inputs, so nothing flows back through it.");

    const std::vector<Tensor> looped = by_loop(theta1, theta2, x, y);
    const std::vector<Tensor> sums = by_matrices(theta1, theta2, x, y);
    fmt::print("\n  Δ1, one example at a time\n{}\n  Δ1, all at once\n{}\n", to_text(looped[0]), to_text(sums[0]));
    conclude(
        relative_difference(unroll(looped), unroll(sums)) < 1e-14,
        "The loop can go. With an example in each row, the sum inside the product δᵀ [1 a] is the sum over examples.");

    const Tensor d1 = averaged_and_penalised(sums[0], theta1, m, lambda);
    const Tensor d2 = averaged_and_penalised(sums[1], theta2, m, lambda);
    say("J is an average, so divide by m. It also has a penalty on large weights, (λ/2m) Σ θ², which spares the biases "
        "and adds (λ/m) θ to every other gradient. That gives D:");
    fmt::print("\n  D1\n{}\n  D2\n{}\n", to_text(d1, 6), to_text(d2, 6));

    const Tensor gradient = unroll({d1, d2});
    say("An optimiser knows nothing of layers: it wants one vector. unroll reads D1 and then D2 column by column, as "
        "Octave does, and roll cuts such a vector back into matrices.");
    fmt::print("\n  unrolled: {:.5f}\n", fmt::join(gradient.data(), gradient.data() + 9, " "));
    fmt::print("  and then: {:.5f}\n", fmt::join(gradient.data() + 9, gradient.data() + gradient.size(), " "));
    conclude(relative_difference(gradient, published) < 1e-5, "These are the numbers that the course's mentors give.");

    say("Try: penalise the biases too, by writing theta for with_zero_bias(without_bias(theta)). Which entries change? "
        "Would you have noticed with λ = 0?");
}
