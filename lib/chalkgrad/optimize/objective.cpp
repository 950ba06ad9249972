#include "chalkgrad/optimize/objective.hpp"

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/tensor/rearrange.hpp"

namespace chalkgrad {

Objective graph_objective(std::vector<Shape> shapes, ScalarGraph cost) {
    return [shapes = std::move(shapes), build = std::move(cost)](const Tensor& unrolled) {
        std::vector<Node> parameters;
        for (Tensor& value : roll(unrolled, shapes)) {
            parameters.emplace_back(std::move(value), "parameter " + std::to_string(parameters.size() + 1));
        }
        const Node output = build(parameters);
        std::vector<Tensor> gradients;
        for (const Node& gradient : grad(output, parameters)) gradients.push_back(gradient.value());
        return Evaluation{output.number(), unroll(gradients)};
    };
}

}  // namespace chalkgrad
