#pragma once

#include <functional>
#include <vector>

#include "chalkgrad/optimize/blockwise.hpp"

// Cutting the examples into blocks, and adding up what the blocks give, whichever method computes it.
namespace chalkgrad::detail {

/// A running sum of costs and of gradients.
class Tally {
public:
    explicit Tally(const std::vector<Shape>& shapes);

    void add_cost(double cost) { cost_ += cost; }

    /// Adds to one parameter's gradient.
    void add(std::size_t parameter, const Tensor& gradient, double factor = 1);

    /// The same from the gradient's transpose, which is cheaper: its entries are in the order of unrolling already.
    void add_transposed(std::size_t parameter, const Tensor& gradient);

    /// The sums, unrolled.
    Evaluation finish() &&;

private:
    double cost_ = 0;
    Indices starts_;
    Tensor unrolled_;
    std::vector<bool> begun_;
    std::vector<Tensor> as_shaped_;
};

/// How to get a cost and a gradient for one setting of the parameters; each function adds its part to the tally.
struct Work {
    std::function<void(const Block& block, Tally& tally)> block;
    std::function<void(Tally& tally)> penalty;
};

/// A way to compute a Blockwise cost: given the unrolled parameters and m, it prepares what all blocks share.
struct Method {
    std::vector<Shape> shapes;
    std::function<Work(const Tensor& parameters, double m)> prepare;
    std::size_t threads = 0;
    bool has_gradient = true;
};

/// The method over all rows of x and y, which are cut into blocks once.
Objective over_all_rows(Method method, const Tensor& x, const Tensor& y);

/// The method over the rows chosen at each call.
BatchObjective over_chosen_rows(Method method, Tensor x, Tensor y);

}  // namespace chalkgrad::detail
