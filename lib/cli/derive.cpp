#include "chalkgrad/explain/derive.hpp"

#include <fmt/format.h>

#include <optional>

#include "chalkgrad/explain/dot.hpp"
#include "chalkgrad/network/initial_weights.hpp"
#include "cli/network_options.hpp"
#include "cli/subcommands.hpp"

namespace chalkgrad::cli {
namespace {

// A graph holds values, so even formulas need a network in memory and some examples.
constexpr std::size_t examples = 5;
constexpr double most_weights = 5e6;

struct DeriveArguments {
    Layers layers{400, 25, 10};
    Activation activation = Activation::sigmoid;
    Loss loss = Loss::cross_entropy;
    std::optional<Format> format = Format::text;  ///< none for a drawing
};

Layers read_layers(const std::string& text) {
    Layers layers = read_widths(text);
    if (layers.size() < 2) throw Error("it needs at least the inputs and the outputs, such as 400,10.");
    double weights = 0;
    for (std::size_t l = 1; l < layers.size(); ++l) {
        weights += static_cast<double>(layers[l]) * (static_cast<double>(layers[l - 1]) + 1);
    }
    if (weights > most_weights) {
        throw Error(fmt::format("that is more than {} weights. Narrower layers have the same formulas.", most_weights));
    }
    return layers;
}

Exit print_derivation(const DeriveArguments& arguments) {
    const auto& [layers, activation, loss, format] = arguments;
    if (loss == Loss::softmax && layers.back() == 1) {
        throw Error("Softmax over one output is always 1. Give each class an output, or use --loss cross-entropy.");
    }
    const NetworkGraph graph = network_graph({zero_weights(layers), activation, loss},
                                             zeros({examples, layers.front()}), zeros({examples, layers.back()}), 1);
    fmt::print("{}", format ? derive(graph, {.format = *format}) : to_dot(graph.cost, {.values = false}));
    return Exit::success;
}

}  // namespace

Action declare_derive(Command command) {
    const auto arguments = std::make_shared<DeriveArguments>();
    command.option("--layers", "WIDTHS", "The units in each layer, from the input to the output (default 400,25,10)",
                   [arguments](const std::string& text) { arguments->layers = read_layers(text); });
    add_unit_options(command, arguments->activation, arguments->loss);
    command.choice("--format", arguments->format,
                   {{"text", Format::text},
                    {"latex", Format::latex},
                    {"octave", Format::octave},
                    {"numpy", Format::numpy},
                    {"dot", std::nullopt}},
                   "Formulas to read, a function to run, or the graph for Graphviz (default text)");
    command.footer(
        "Examples:\n"
        "  chalkgrad derive --layers 400,50,25,10 --activation relu --loss softmax\n"
        "  chalkgrad derive --format octave > backprop.m\n"
        "  chalkgrad derive --format dot | dot -Tsvg > graph.svg");
    return [arguments] { return print_derivation(*arguments); };
}

}  // namespace chalkgrad::cli
