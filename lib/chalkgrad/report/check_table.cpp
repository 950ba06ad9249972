#include "chalkgrad/report/check_table.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <cmath>

namespace chalkgrad {
namespace {

std::string table_line(const Agreement& row) {
    const auto number = [](double value) { return std::isnan(value) ? "undefined" : fmt::format("{:.1e}", value); };
    return fmt::format("  {:<16}{:>12}{:>22}   {}\n", row.name, number(row.manual_vs_autodiff),
                       row.numerical_vs_autodiff ? number(*row.numerical_vs_autodiff) : "-", to_text(row.verdict));
}

}  // namespace

std::string to_text(const ThreeWayCheck& check) {
    std::string text = fmt::format("{}: {} network, m = {}, λ = {:g}, J = {:.6f}\n", check.name,
                                   fmt::join(check.layers, "-"), check.examples, check.lambda, check.cost);
    text += fmt::format("  {:<16}{:>12}{:>22}\n", "autodiff against", "by hand", "finite differences");
    for (const Agreement& row : check.rows) text += table_line(row);
    text += table_line({"whole gradient", check.verdict, check.manual_vs_autodiff, check.numerical_vs_autodiff});
    if (check.slopes > 0 && check.slopes < check.gradient.size()) {
        text += fmt::format("  By hand, all {} weights were compared; finite differences took {} random directions.\n",
                            check.gradient.size(), check.slopes);
    }
    return text + "  " + check.message + "\n";
}

}  // namespace chalkgrad
