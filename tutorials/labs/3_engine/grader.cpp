#include "grading/grader.hpp"

#include <pthread.h>

#include <future>

#include "3_engine/tasks.hpp"
#include "chalkgrad/autodiff/grad.hpp"
#include "chalkgrad/autodiff/ops.hpp"
#include "chalkgrad/tensor/random.hpp"

using namespace grading;
using namespace lab;

namespace {

constexpr int depth = 50'000;

double g(double z) { return 1 / (1 + std::exp(-z)); }

Tensor gradients(const Node& output, const std::vector<Node>& nodes) {
    const std::vector<double> yours = grad(output, nodes);
    if (yours.size() != nodes.size()) FAIL("grad was given ", nodes.size(), " nodes, but returned ", yours.size(), ".");
    Tensor result = chalkgrad::zeros({yours.size()});
    std::copy(yours.begin(), yours.end(), result.data());
    return result;
}

double slope(const Node& output, const Node& node) { return gradients(output, {node})(0); }

// Builds one tangled graph twice, in your engine and in chalkgrad's.
void check_random_graph(std::uint64_t seed, const std::string& hint) {
    chalkgrad::Random random(seed);
    std::vector<Node> yours;
    std::vector<chalkgrad::Node> ours;
    for (int i = 0; i < 3; ++i) {
        ours.emplace_back(random.uniform(0.5, 1.5));
        yours.push_back(leaf(ours.back().number()));
    }
    for (int i = 0; i < 18; ++i) {
        const std::size_t last = ours.size() - 1;
        const std::size_t other = random.below(ours.size());
        const auto [a, b] = random.below(2) == 0 ? std::pair{last, other} : std::pair{other, last};
        yours.push_back(i % 3 == 0   ? add(yours[a], yours[b])
                        : i % 3 == 1 ? multiply(yours[a], yours[b])
                                     : sigmoid(yours[last]));
        ours.push_back(i % 3 == 0 ? ours[a] + ours[b] : i % 3 == 1 ? ours[a] * ours[b] : sigmoid(ours[last]));
    }
    Tensor right = chalkgrad::zeros({ours.size()});
    const auto slopes = chalkgrad::grad(ours.back(), ours, {.zeros_if_unused = true});
    for (std::size_t i = 0; i < ours.size(); ++i) right(i) = slopes[i].number();
    expect_or_hint("The gradient of a random graph", gradients(yours.back(), yours), right, hint);
}

// The stack's usual size differs between machines, and the marks should not.
void on_a_small_stack(const std::function<void()>& work) {
    std::packaged_task<void()> task(work);
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, std::size_t{512} * 1024);
    const auto run = [](void* task) -> void* {
        (*static_cast<std::packaged_task<void()>*>(task))();
        return nullptr;
    };
    pthread_t thread{};
    REQUIRE(pthread_create(&thread, &attributes, run, &task) == 0);
    pthread_join(thread, nullptr);
    task.get_future().get();
}

}  // namespace

TEST_CASE("values [2 points]") {
    expect("leaf(3)", value_of(leaf(3)), 3.0);
    expect("leaf(0.1)", value_of(leaf(0.1)), 0.1, {{static_cast<double>(0.1F), "That is a float. Store doubles."}});
    expect("add(3, −0.5)", value_of(add(leaf(3), leaf(-0.5))), 2.5);
    expect("multiply(3, −0.5)", value_of(multiply(leaf(3), leaf(-0.5))), -1.5);
    expect("sigmoid(0.7)", value_of(sigmoid(leaf(0.7))), g(0.7), {{g(-0.7), "Check the sign in the exponent."}});
    expect("logarithm(3)", value_of(logarithm(leaf(3))), std::log(3.0));
}

TEST_CASE("the chain rule [4 points]") {
    // Fresh leaves for each call, so that this part does not depend on the later ones.
    const auto slopes = [](const auto& function) {
        const Node a = leaf(3);
        const Node b = leaf(-0.5);
        return gradients(function(a, b), {a, b});
    };
    expect("The gradient of a + b", slopes(add), Tensor{1.0, 1.0},
           {{Tensor{0.0, 0.0}, "Nothing arrives. Start with ∂output/∂output = 1."}});
    expect("The gradient of a b at (3, −0.5)", slopes(multiply), Tensor{-0.5, 3.0},
           {{Tensor{3.0, -0.5}, "The two are swapped: ∂(a b)/∂a is b."}});

    const Node z = leaf(0.7);
    expect("The slope of sigmoid at 0.7", slope(sigmoid(z), z), g(0.7) * g(-0.7),
           {{0.7 * (1 - 0.7), "That is z (1 − z). The slope is a (1 − a), with a = g(z)."},
            {g(g(0.7)) * g(-g(0.7)), "The sigmoid is applied twice. The node's value is g(z) already."}});
    const Node x = leaf(4);
    expect("The slope of logarithm at 4", slope(logarithm(x), x), 0.25,
           {{1 / std::log(4.0), "That is one over the output. The slope is one over the input."}});

    const auto nested = [](const Node& a, const Node& b) {
        return multiply(leaf(2), logarithm(sigmoid(add(multiply(a, b), leaf(1)))));
    };
    expect_or_hint("The gradient of 2 log g(a b + 1) at (3, −0.5)", slopes(nested), Tensor{-g(0.5), 6 * g(0.5)},
                   "Each op is right alone. Does each multiply its slope by the gradient that arrives at it?");
    const Node inner = add(leaf(1), leaf(3));
    expect("The slope of log u by the inner node u = 1 + 3", slope(logarithm(inner), inner), 0.25,
           {{0.0, "grad may be asked about any node, not only leaves."}});
    expect("The slope by a node that is not used", slope(sigmoid(leaf(1)), leaf(2)), 0.0);
}

TEST_CASE("shared nodes [5 points]") {
    const Node x = leaf(3);
    expect("The slope of x x at 3", slope(multiply(x, x), x), 6.0,
           {{3.0, "x is used twice, and one use was lost. The gradients from a node's uses add up."}});

    const std::string order =
        "A node must pass its gradient on exactly once, and only after all its uses have added their shares. Visit the "
        "nodes in reverse topological order.";
    for (const bool shortcut_first : {true, false}) {
        const Node w = leaf(0.4);
        const Node u = multiply(w, leaf(2));
        const Node detour = logarithm(sigmoid(u));
        const Node output = shortcut_first ? add(u, detour) : add(detour, u);
        expect_or_hint("With u = 2w, the slope of u + log g(u) by w", slope(output, w), 2 * (1 + g(-0.8)), order);
    }
    for (std::uint64_t seed = 1; seed <= 5; ++seed) check_random_graph(seed, order);
}

TEST_CASE("each node once [2 points]") {
    const Node x = leaf(1);
    Node y = x;
    for (int i = 0; i < 60; ++i) y = add(y, y);
    if_it_never_returns(
        "y = y + y, sixty times over, has 61 nodes but 2⁶⁰ paths. Visit each node once, not each path.");
    expect("After y = y + y sixty times, the slope", slope(y, x), std::pow(2.0, 60));
}

TEST_CASE("repeated calls [3 points]") {
    const Node a = leaf(3);
    const Node b = leaf(-0.5);
    const Node product = multiply(a, b);
    const Node first = multiply(product, leaf(2));
    expect("The gradient of 2 a b at (3, −0.5)", gradients(first, {a, b}), Tensor{-1.0, 6.0});

    const std::string hint =
        "An earlier call left something behind, such as gradients or visited marks. Keep them in grad's own variables.";
    expect_or_hint("The same gradient, asked for again", gradients(first, {a, b}), Tensor{-1.0, 6.0}, hint);
    expect_or_hint("Then the gradient of a b + 1", gradients(add(product, leaf(1)), {a, b}), Tensor{-0.5, 3.0}, hint);
    expect_or_hint("Then the gradient of log a", gradients(logarithm(a), {a, b}), Tensor{1 / 3.0, 0.0}, hint);
}

TEST_CASE("a deep graph [2 points]") {
    // Never freed, because freeing is the next part.
    static auto& chain = *new std::vector<Node>{leaf(1)};
    for (int i = 0; i < depth; ++i) chain.push_back(multiply(chain.back(), leaf(1.0001)));
    if_it_never_returns(
        "The graph is 50,000 nodes deep. Recursion overflows the stack there: keep the nodes still to visit in a "
        "std::vector. Searching a list for each node is too slow: use a std::unordered_set or map.");
    double yours = 0;
    on_a_small_stack([&] { yours = slope(chain.back(), chain.front()); });
    expect("The slope of 50,000 products", yours, std::pow(1.0001, depth));
}

TEST_CASE("freeing a deep graph [2 points]") {
    const Node x = leaf(3);
    const Node kept = multiply(x, leaf(2));
    Node chain = add(kept, leaf(1));
    const std::weak_ptr<Record> first_link = chain;
    for (int i = 0; i < depth; ++i) chain = i % 2 == 0 ? add(chain, leaf(1)) : add(leaf(1), chain);
    if_it_never_returns(
        "Freeing a node frees its inputs, which free theirs, 50,000 calls deep. Give Record a destructor that does it "
        "in a loop, taking over the inputs of each input whose use_count() is 1.");
    on_a_small_stack([&] { chain.reset(); });
    if (!first_link.expired())
        FAIL("The graph outlives its last handle. Does a global list hold it, or a node itself?");

    if_it_never_returns("");
    expect_or_hint("The slope of 2x, after a graph that used it was freed", slope(kept, x), 2.0,
                   "Freeing must leave alone a node that something else still holds.");
}
