#include "cli/subcommands.hpp"

int main(int argc, char** argv) {
    using namespace chalkgrad::cli;
    const std::vector<Subcommand> subcommands{
        {"demo", "Check the gradient three ways, then train on handwritten digits", declare_demo},
        {"check", "Compare autodiff, the delta formulas and finite differences", declare_check},
        {"derive", "Print the formulas of backpropagation, read off the graph", declare_derive},
    };
    return static_cast<int>(run(subcommands, argc, argv));
}
