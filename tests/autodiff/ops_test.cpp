#include "chalkgrad/autodiff/ops.hpp"

#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/check/check_op.hpp"
#include "chalkgrad/tensor/random.hpp"
#include "support/expect.hpp"

using namespace chalkgrad;
using namespace chalkgrad::testing;

namespace {

using Function = std::function<Node(const Inputs&)>;

// Inputs stay clear of 0, where several ops have a kink or a pole.
void check_derivatives(const std::string& name, const Function& op, const std::vector<Shape>& shapes,
                       bool positive = false) {
    for (std::uint64_t seed = 1; seed <= 3; ++seed) {
        Random random(seed);
        std::vector<Tensor> inputs;
        for (const Shape& shape : shapes) {
            Tensor& input = inputs.emplace_back(random.uniform(shape, 0.3, 2));
            for (double& entry : input.storage()) entry *= positive || random.below(2) == 0 ? 1 : -1;
        }
        const GradientCheck check = check_op(op, inputs, {.order = 2, .seed = seed});
        CHECK_MESSAGE(check.verdict == Verdict::pass, name, " on ", to_text(shapes[0]), ": ", check.message);
    }
}

void check_unary(const std::string& name, Node (*op)(const Node&), bool positive = false) {
    check_derivatives(name, [&](const Inputs& in) { return op(in[0]); }, {{3, 4}}, positive);
}

double slope(Node (*op)(const Node&), double at) {
    const Node x{at};
    return grad(op(x), x).number();
}

}  // namespace

TEST_CASE("arithmetic has the right derivatives over each broadcast pattern") {
    const std::vector<std::vector<Shape>> patterns{{{}, {}},         {{2, 3}, {2, 3}}, {{2, 3}, {}},
                                                   {{2, 3}, {3}},    {{2, 3}, {1, 3}}, {{2, 3}, {2, 1}},
                                                   {{2, 3}, {1, 1}}, {{3}, {1, 1}},    {{2, 3, 2}, {3, 1}}};
    for (const auto& pattern : patterns) {
        for (const std::vector<Shape>& shapes : {pattern, {pattern[1], pattern[0]}}) {
            check_derivatives("add", [](const Inputs& in) { return in[0] + in[1]; }, shapes);
            check_derivatives("subtract", [](const Inputs& in) { return in[0] - in[1]; }, shapes);
            check_derivatives("multiply", [](const Inputs& in) { return in[0] * in[1]; }, shapes);
            check_derivatives("divide", [](const Inputs& in) { return in[0] / in[1]; }, shapes);
            // The sums keep both gradients from being zero when one operand wins everywhere.
            check_derivatives(
                "maximum", [](const Inputs& in) { return maximum(in[0], in[1]) + in[0] + in[1]; }, shapes);
        }
    }
    check_derivatives("add_all", [](const Inputs& in) { return add_all({in[0], in[1], in[0]}); }, {{3}, {3}});
}

TEST_CASE("functions of each entry have the right derivatives") {
    check_unary("negate", [](const Node& x) { return -x; });
    check_unary("square", square);
    check_unary("sqrt", sqrt, true);
    check_unary("pow", [](const Node& x) { return pow(x, 2.5); }, true);
    check_unary("whole pow", [](const Node& x) { return pow(x, -3); });
    check_unary("exp", exp);
    check_unary("log", log, true);
    check_unary("sin", sin);
    check_unary("cos", cos);
    check_unary("abs", abs);
    check_unary("sigmoid", sigmoid);
    check_unary("softplus", softplus);
    check_unary("tanh", tanh);
    check_unary("relu", relu);
    check_unary("step", [](const Node& x) { return step(x) + x; });
    check_unary("sign", [](const Node& x) { return sign(x) + x; });
}

TEST_CASE("reductions have the right derivatives along each axis") {
    check_unary("sum", sum);
    check_unary("mean", mean);
    check_unary("max", max);
    check_unary("sum_of_squares", sum_of_squares);
    const std::vector<Shape> cube{{2, 3, 4}};
    for (std::size_t axis = 0; axis < 3; ++axis) {
        check_derivatives("softmax", [&](const Inputs& in) { return softmax(in[0], axis); }, cube);
        for (const Axis then : {Axis::drop, Axis::keep}) {
            check_derivatives("sum", [&](const Inputs& in) { return sum(in[0], axis, then); }, cube);
            check_derivatives("mean", [&](const Inputs& in) { return mean(in[0], axis, then); }, cube);
            check_derivatives("max", [&](const Inputs& in) { return max(in[0], axis, then); }, cube);
            check_derivatives("logsumexp", [&](const Inputs& in) { return logsumexp(in[0], axis, then); }, cube);
        }
    }
}

TEST_CASE("matrix and shape ops have the right derivatives") {
    const auto product = [](Transposed how) { return [=](const Inputs& in) { return matmul(in[0], in[1], how); }; };
    check_derivatives("matmul", product(Transposed::neither), {{2, 3}, {3, 4}});
    check_derivatives("matmul left", product(Transposed::left), {{3, 2}, {3, 4}});
    check_derivatives("matmul right", product(Transposed::right), {{2, 3}, {4, 3}});
    check_derivatives("matmul both", product(Transposed::both), {{3, 2}, {4, 3}});
    check_unary("transpose", transpose);
    check_unary("transpose twice", [](const Node& x) { return transpose(transpose(x)); });
    check_unary("with_bias", with_bias);
    check_unary("without_bias", without_bias);
    check_unary("with_zero_bias", with_zero_bias);
    check_unary("reshape", [](const Node& x) { return reshape(x, {2, 6}); });
    check_unary("broadcast_to", [](const Node& x) { return broadcast_to(x, {2, 3, 4}); });
    check_unary("sum_to", [](const Node& x) { return sum_to(x, {3, 1}); });
    for (std::size_t axis = 0; axis < 2; ++axis) {
        check_derivatives("slice", [&](const Inputs& in) { return slice(in[0], axis, 1, 3); }, {{3, 4}});
        check_derivatives("gather", [&](const Inputs& in) { return gather(in[0], {2, 0, 2}, axis); }, {{3, 4}});
        check_derivatives("scatter_add", [&](const Inputs& in) { return scatter_add(in[0], {3, 0, 3}, axis, 5); },
                          {{3, 3}});
        check_derivatives("concat", [&](const Inputs& in) { return concat({in[0], in[1], in[0]}, axis); },
                          {{2, 3}, {2, 3}});
    }
}

TEST_CASE("each op computes what its name says") {
    const Node x{matrix({{1, -2, 3}, {4, 5, -6}})};
    const auto is = [](const Node& node, const Tensor& expected) { return distance(node.value(), expected) < 1e-15; };
    CHECK(is(x + Tensor{10, 20, 30}, matrix({{11, 18, 33}, {14, 25, 24}})));
    CHECK(is(column({1, 2}) - x, matrix({{0, 3, -2}, {-2, -3, 8}})));
    CHECK(is(x * x / 2, matrix({{0.5, 2, 4.5}, {8, 12.5, 18}})));
    CHECK(is(maximum(x, 2), matrix({{2, 2, 3}, {4, 5, 2}})));
    CHECK(is(abs(-x) * sign(x), x.value()));
    CHECK(is(relu(x) + step(x), matrix({{2, 0, 4}, {5, 6, 0}})));
    CHECK(is(sum(x, 0), {5, 3, -3}));
    CHECK(is(mean(x, 1, Axis::keep), column({2.0 / 3, 1})));
    CHECK(is(max(x, 1), {3, 5}));
    CHECK(max(x).number() == 5);
    CHECK(mean(x).number() == 5.0 / 6);
    CHECK(sum_of_squares(x).number() == 91);
    CHECK(is(with_bias(without_bias(x)), matrix({{1, -2, 3}, {1, 5, -6}})));
    CHECK(is(reshape(x, {3, 2}), matrix({{1, -2}, {3, 4}, {5, -6}})));
    CHECK(is(concat({slice(x, 1, 2, 3), gather(x, {0, 0}, 1)}, 1), matrix({{3, 1, 1}, {-6, 4, 4}})));
    CHECK(is(scatter_add(x, {1, 1}, 0, 2), matrix({{0, 0, 0}, {5, 3, -3}})));
    const Node t{0.7};
    CHECK(is(sin(t) + 2 * cos(t), std::sin(0.7) + 2 * std::cos(0.7)));
    CHECK(is(exp(t) + 2 * log(t), std::exp(0.7) + 2 * std::log(0.7)));
    CHECK(is(sqrt(t) + 2 * pow(t, 3), std::sqrt(0.7) + 2 * 0.343));
}

TEST_CASE("kinks and edges follow the documented conventions") {
    CHECK(slope(relu, 0) == 0);
    CHECK(slope(abs, 0) == 0);
    CHECK(slope([](const Node& x) { return maximum(x, 0); }, 0) == 0.5);
    CHECK(slope([](const Node& x) { return pow(x, 0); }, 0) == 0);
    CHECK(slope([](const Node& x) { return pow(x, 1); }, 0) == 1);
    CHECK(slope(sqrt, 0) == HUGE_VAL);
    CHECK(slope(log, 0) == HUGE_VAL);
    CHECK(slope(exp, -1000) == 0);
    for (const double far : {-1000, 1000}) {
        CHECK(slope(sigmoid, far) == 0);
        CHECK(slope(tanh, far) == 0);
        CHECK(slope(softplus, far) == (far > 0 ? 1 : 0));
    }
    const Node ties{Tensor{3, 1, 3}};
    CHECK(distance(grad(max(ties), ties).value(), {0.5, 0, 0.5}) == 0);
    const Node huge{Tensor{1000, -1000}};
    CHECK(distance(grad(logsumexp(huge, 0), huge).value(), {1, 0}) == 0);
    CHECK(std::isnan(max(Node{Tensor{1, std::nan(""), 2}}).number()));
    CHECK(std::isnan(maximum(Node{1.0}, std::nan("")).number()));
    const Node empty{zeros({0, 3})};
    CHECK(grad(sum(sigmoid(empty) + Tensor{1, 2, 3}), empty).shape() == Shape{0, 3});
}

TEST_CASE("cross-entropy and two derivatives are finite and right at 0 and ±1000") {
    struct Point {
        double z, y, cost, first, second;
    };
    for (const Point point : {Point{0, 1, std::log(2), -0.5, 0.25},
                              {0, 0, std::log(2), 0.5, 0.25},
                              {1000, 1, 0, 0, 0},
                              {1000, 0, 1000, 1, 0},
                              {-1000, 1, 1000, -1, 0},
                              {-1000, 0, 0, 0, 0}}) {
        const Node z{point.z};
        const Node cost = softplus(z) - point.y * z;
        CHECK(std::abs(cost.number() - point.cost) < 2e-16);
        CHECK(grad(cost, z).number() == point.first);
        CHECK(grad(grad(cost, z), z).number() == point.second);
    }
}

TEST_CASE("a Node with a Tensor or a number gives a Node") {
    Node node{column({1, 2})};
    Tensor tensor = column({3, 5});
    static_assert(std::is_same_v<decltype(node * tensor), Node>);
    static_assert(std::is_same_v<decltype(tensor - node), Node>);
    static_assert(std::is_same_v<decltype(zeros({2, 1}) / std::as_const(node)), Node>);
    static_assert(std::is_same_v<decltype(maximum(tensor, node)), Node>);
    CHECK(distance(grad(sum(node * (1 - tensor)), node).value(), column({-2, -4})) == 0);
    CHECK(abs(-1.5) == 1.5);
}

TEST_CASE("shape errors name the operands, their shapes and the likely fix") {
    const Node a2{zeros({5000, 25}), "a2"};
    const Node theta2{zeros({10, 26}), "Theta2"};
    CHECK(error_of([&] { matmul(a2, transpose(theta2)); }) ==
          "matmul: a2 is 5000×25, but Theta2ᵀ is 26×10. One column short: is with_bias(a2) missing?");
    CHECK(mentions(error_of([&] { matmul(with_bias(a2), theta2); }), "transpose of Theta2"));

    const std::string both = error_of([] { Node{zeros({4, 1}), "h"} - Node{zeros({4}), "y"}; });
    CHECK(mentions(both, "subtract: h is 4×1, but y is a vector of 4"));
    CHECK(mentions(both, "broadcast_to"));
    CHECK(mentions(error_of([&] { a2 + theta2; }), "lengths must be equal or 1"));
    CHECK(mentions(error_of([&] { sum(a2, 2); }), "sum: a2 is 5000×25, so it has no axis 2"));
    CHECK(mentions(error_of([&] { reshape(theta2, {7}); }), "Theta2 is 10×26, with 260 entries"));
    CHECK(mentions(error_of([&] { slice(a2, 1, 3, 26); }), "a2 is 5000×25"));
    CHECK(mentions(error_of([&] { gather(theta2, {10}); }), "no index 10"));
    CHECK(mentions(error_of([&] { scatter_add(theta2, {0}, 0, 3); }), "needs 10 indices"));
    CHECK(mentions(error_of([&] { concat({a2, a2, theta2}, 0); }), "a2 is 5000×25, but Theta2 is 10×26"));
    CHECK(mentions(error_of([&] { broadcast_to(theta2, {26}); }), "does not stretch"));
    CHECK(mentions(error_of([&] { sum_to(theta2, {10}); }), "not a stretched form"));
    CHECK(mentions(error_of([&] { add_all({a2, theta2}); }), "All terms need one shape"));
    CHECK(mentions(error_of([] { transpose(Node{zeros({3}), "v"}); }), "v is a vector of 3"));
}
