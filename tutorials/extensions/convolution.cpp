// A convolution from gather and matmul, with no new derivative written.
#include "../support/lesson.hpp"

using namespace chalkgrad;

constexpr std::size_t side = 20;                        // of an image
constexpr std::size_t patch = 5;                        // the side of a filter
constexpr std::size_t pooled = (side - patch + 1) / 2;  // a filter fits in 16×16 places, which pooling makes 8×8
constexpr std::size_t filters = 16;
constexpr std::size_t features = pooled * pooled * filters;

// The filters, a column each; their biases; and the output layer's Θ.
const std::vector<Shape> shapes{{patch * patch, filters}, {filters}, {10, features + 1}};

// The pixels of every patch, patch after patch. The four patches of each 2×2 pooling window come together.
Indices pixels_of_patches() {
    Indices pixels;
    for (std::size_t window = 0; window < pooled * pooled; ++window) {
        for (std::size_t corner = 0; corner < 4; ++corner) {
            const std::size_t left = 2 * (window / pooled) + corner / 2, top = 2 * (window % pooled) + corner % 2;
            for (std::size_t k = 0; k < patch * patch; ++k)
                pixels.push_back((left + k / patch) * side + top + k % patch);
        }
    }
    return pixels;
}

// The output layer's z for m images.
Node forward(const std::vector<Node>& weights, const Node& x) {
    static const Indices pixels = pixels_of_patches();
    const std::size_t m = x.shape()[0], windows = m * pooled * pooled;
    const Node patches = reshape(gather(x, pixels, 1), {windows * 4, patch * patch});  // a patch in each row
    const Node responses = matmul(patches, weights[0]);                                // the convolution
    const Node strongest = max(reshape(responses, {windows, 4, filters}), 1);          // the pooling
    const Node a = reshape(relu(strongest + weights[1]), {m, features});
    return matmul(with_bias(a), transpose(weights[2]));
}

Node loss(const std::vector<Node>& weights, const Block& block) {
    return example_losses(forward(weights, block.x), block.y, Loss::softmax);
}

Tensor initial_weights(std::uint64_t seed) {
    Random random(seed);
    return unroll({random.uniform(shapes[0], -0.2, 0.2), random.uniform(shapes[1], -0.2, 0.2),
                   random.uniform(shapes[2], -0.03, 0.03)});
}

int main() {
    start("Extension. A convolution");
    say("Lesson 11's network must learn a stroke anew in every place where it can appear. A convolution slides one "
        "small filter over the whole image. That is only a matrix product: gather copies each {0}×{0} patch into a "
        "row, and matmul applies {1} filters to all the rows. Pooling then keeps the strongest response in each 2×2 "
        "window. Each of these ops has its rule already, so we write no derivative. We still check:",
        patch, filters);
    const Dataset all = digits();

    // On noise, since a digit's blank patches tie for the strongest response, and a tie is a kink.
    const Objective on_noise =
        blockwise_objective({shapes, loss}, Random(1).normal({2, side * side}), gather(all.y, {0, 999}));
    const GradientCheck check =
        check_gradient(on_noise, initial_weights(1),
                       {.step = 1e-6,
                        .arrays = {{"filters", shapes[0]}, {"biases", shapes[1]}, {"Theta", shapes[2]}},
                        .directions = 4});
    fmt::print("\n  gradient check: {}\n", to_text(check.verdict));
    conclude(check.verdict == Verdict::pass,
             "A filter is used in many places, and its gradient is the sum over them: lesson 4 at work.");

    say("Now train it with Adam, beside lesson 11's network. Each seed draws its own split and its own weights.");
    fmt::print("\n  {:<12}{:>14}{:>14}\n", "held out, %", "convolution", "400-25-10");
    constexpr int seeds = 3;
    double convolution = 0, dense = 0;
    std::vector<Tensor> weights;
    for (std::uint64_t seed = 1; seed <= seeds; ++seed) {
        const auto [training, test] = split(all, 0.2, seed);
        const Minimum end =
            adam(blockwise_batches({shapes, loss}, training.x, training.y), training.x.shape(0), initial_weights(seed),
                 {.epochs = 8, .batch_size = 32, .learning_rate = 0.005, .seed = seed});
        weights = roll(end.parameters, shapes);
        const Node z = forward({Node{weights[0]}, Node{weights[1]}, Node{weights[2]}}, Node{test.x});
        const Network plain = train(training, {.optimizer = Optimizer::lbfgs, .iterations = 100, .seed = seed}).network;
        const double ours = 100 * accuracy(z.value(), test.y), theirs = 100 * accuracy(predict(plain, test.x), test.y);
        fmt::print("  seed {:<7}{:>14.1f}{:>14.1f}\n", seed, ours, theirs);
        convolution += ours / seeds;
        dense += theirs / seeds;
    }
    fmt::print("  {:<12}{:>14.1f}{:>14.1f}\n", "mean", convolution, dense);
    conclude(convolution > dense,
             fmt::format("With {} weights against {}, the convolution makes {:.0f} % fewer mistakes.",
                         unroll(weights).size(), unroll(zero_weights({400, 25, 10})).size(),
                         100 * (convolution - dense) / (100 - dense)));
    show(draw_images(transpose(weights[0]), {patch, patch, true},
                     {.title = "The filters", .shades = Shades::signed_colours, .columns = 8}),
         "convolution_filters");

    say("Try: pool with mean instead of max. For a project, shift the held-out digits by a pixel or two and compare "
        "the "
        "two networks again; then add a second convolution, whose gather picks from the first one's output.");
}
