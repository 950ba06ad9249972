#include <fmt/format.h>
#include <fmt/ranges.h>

#include "chalkgrad/explain/detail/program.hpp"

// Octave has only matrices, so a vector is a column here, and its axis 0 is Octave's dimension 1 as a matrix's is.
namespace chalkgrad::detail {
namespace {

constexpr const char* octave_reserved =
    " break case catch classdef continue do else elseif end end_try_catch end_unwind_protect endarguments endclassdef"
    " endenumeration endevents endfor endfunction endif endmethods endparfor endproperties endspmd endswitch endwhile"
    " for function global if otherwise parfor persistent return spmd switch try until unwind_protect"
    " unwind_protect_cleanup while nargin nargout varargin varargout"
    " abs assert backprop cat cos exp inf isequal log max nan reshape sign sin size sqrt sum tanh zeros ";

constexpr const char* octave_count_examples =
    "  {3} = size({1}, 1);\n"
    "  assert(isequal(size({2}), [{3}, size({0}, 1)]), '{2} needs a row an example and a column an output');\n";

const std::map<std::string, std::string> octave_helpers{
    {"sigmoid", "function a = sigmoid(z)\n  a = 1 ./ (1 + exp(-z));\nend\n"},
    {"softplus",
     "function s = softplus(z)\n  % log(1 + exp(z)), without overflow\n  s = max(z, 0) + log1p(exp(-abs(z)));\nend\n"},
    {"relu", "function a = relu(z)\n  a = max(z, 0);\nend\n"},
    {"step", "function s = step(z)\n  s = double(z > 0);\nend\n"},
    {"softmax", "function a = softmax(z, dim)\n  a = exp(z - max(z, [], dim));\n  a = a ./ sum(a, dim);\nend\n"},
    {"logsumexp",
     "function s = logsumexp(z, dim)\n  top = max(z, [], dim);\n  s = top + log(sum(exp(z - top), dim));\nend\n"},
    {"with_bias", "function b = with_bias(a)\n  b = [ones(size(a, 1), 1), a];\nend\n"},
    {"with_zero_bias", "function b = with_zero_bias(a)\n  b = [zeros(size(a, 1), 1), a];\nend\n"},
    {"scatter_add",
     "function y = scatter_add(x, at, dim, n)\n"
     "  if dim == 2, x = x'; end\n"
     "  y = zeros(n, size(x, 2));\n"
     "  for i = 1:numel(at), y(at(i), :) += x(i, :); end\n"
     "  if dim == 2, y = y'; end\n"
     "end\n"}};

std::string size_of(const Shape& shape) {
    return fmt::format("{}, {}", shape.empty() ? 1 : shape[0], shape.size() < 2 ? 1 : shape[1]);
}

std::string counted_from_one(const std::vector<double>& parameters, std::ptrdiff_t first) {
    std::vector<double> positions(parameters.begin() + first, parameters.end());
    for (double& position : positions) ++position;
    return fmt::format("[{}]", fmt::join(positions, " "));
}

// Ours goes row by row, and Octave's column by column.
std::string reshape_notation(const Shape& from, const Shape& to) {
    const char* x = from.size() == 2 ? "{0}'" : "{0}";
    if (to.size() < 2 || to[0] == 1 || to[1] == 1) return fmt::format("reshape({}, {})", x, size_of(to));
    return fmt::format("reshape({}, {}, {})'", x, to[1], to[0]);
}

std::string notation_along_axis(const Term& term) {
    const std::vector<double>& p = term.parameters;
    const double dim = p[0] + 1;
    if (term.is("slice") || term.is("gather")) {
        const std::string at = term.is("slice") ? fmt::format("{}:{}", p[1] + 1, p[2]) : counted_from_one(p, 1);
        return dim == 1 ? "{0}(" + at + ", :)" : "{0}(:, " + at + ")";
    }
    if (term.is("scatter_add")) return fmt::format("scatter_add({{0}}, {}, {}, {})", counted_from_one(p, 2), dim, p[1]);
    if (term.is("concat")) {
        std::string notation = fmt::format("cat({}", dim);
        for (std::size_t i = 0; i < term.inputs.size(); ++i) notation += fmt::format(", {{{}}}", i);
        return notation + ")";
    }
    const bool leaves_a_row = dim == 1 && term.shape.size() == 1 && term.inputs[0]->shape.size() == 2;
    return fmt::format("{}({{0}}, {}{}){}", term.name, term.is("max") ? "[], " : "", dim, leaves_a_row ? "'" : "");
}

std::string octave_notation(const Term& term) {
    const Shape& from = term.inputs[0]->shape;
    if (term.is("transpose")) return "{0}'";
    if (term.is("without_bias")) return "{0}(:, 2:end)";
    if (term.is("maximum")) return "max({0}, {1})";
    if (term.is("reshape")) return reshape_notation(from, term.shape);
    if (term.is("broadcast_to")) return "{0} + zeros(" + size_of(term.shape) + ")";
    if (!term.parameters.empty()) return notation_along_axis(term);
    return term.is("sum") && from.size() == 2 ? "sum(sum({0}))" : term.name + "({0})";
}

std::string octave_number(double number) { return exact_number(number, ""); }

std::string octave_literal(const Tensor& value) {
    const std::size_t columns = value.dimension() == 2 ? value.shape(1) : 1;
    std::string text = "[";
    for (std::size_t i = 0; i < value.size(); ++i) {
        text += (i == 0 ? "" : i % columns == 0 ? "; " : ", ") + octave_number(value.flat(i));
    }
    return text + "]";
}

}  // namespace

std::string as_octave(const Derivation& derivation) {
    const Language language{
        .after_number = " * ",
        .after_scalar = " * ",
        .entrywise_times = " .* ",
        .matrix_times = " * ",
        .entrywise_over = "{0} ./ {1}",
        .vectors_are_columns = true,
        .number = octave_number,
        .power = [](const std::string& base, double exponent) { return base + " .^ " + octave_number(exponent); },
        .notation = octave_notation};
    const Program program = program_of(derivation, {"Octave", language, octave_reserved, octave_helpers, "  ", "%", ";",
                                                    octave_literal, octave_count_examples});

    std::string code = fmt::format("function [{}] = backprop({})\n{}end\n", fmt::join(program.results, ", "),
                                   fmt::join(program.arguments, ", "), program.body);
    for (const std::string& helper : program.helpers) code += "\n" + helper;
    return code;
}

}  // namespace chalkgrad::detail
