#include <fmt/format.h>
#include <fmt/ranges.h>

#include "chalkgrad/explain/detail/program.hpp"

namespace chalkgrad::detail {
namespace {

constexpr const char* numpy_reserved =
    " False None True and as assert async await break class continue def del elif else except finally for from global"
    " if import in is lambda nonlocal not or pass raise return try while with yield backprop np ";

constexpr const char* numpy_count_examples =
    "    {3} = {1}.shape[0]\n"
    "    assert {2}.shape == ({3}, {0}.shape[0]), \"{2} needs a row an example and a column an output\"\n";

const std::map<std::string, std::string> numpy_helpers{
    {"sigmoid", "def sigmoid(z):\n    return 1 / (1 + np.exp(-z))\n"},
    {"softplus", "def softplus(z):\n    # log(1 + exp(z)), without overflow\n    return np.logaddexp(0, z)\n"},
    {"relu", "def relu(z):\n    return np.maximum(z, 0)\n"},
    {"step", "def step(z):\n    return np.heaviside(z, 0)\n"},
    {"softmax",
     "def softmax(z, axis):\n"
     "    a = np.exp(z - np.max(z, axis, keepdims=True))\n"
     "    return a / np.sum(a, axis, keepdims=True)\n"},
    {"logsumexp",
     "def logsumexp(z, axis, keepdims=False):\n"
     "    top = np.max(z, axis, keepdims=True)\n"
     "    s = top + np.log(np.sum(np.exp(z - top), axis, keepdims=True))\n"
     "    return s if keepdims else np.squeeze(s, axis)\n"},
    {"with_bias", "def with_bias(a):\n    return np.insert(a, 0, 1, axis=1)\n"},
    {"with_zero_bias", "def with_zero_bias(a):\n    return np.insert(a, 0, 0, axis=1)\n"},
    {"scatter_add",
     "def scatter_add(x, at, axis, length):\n"
     "    y = np.zeros(x.shape[:axis] + (length,) + x.shape[axis + 1 :])\n"
     "    np.add.at(y, (slice(None),) * axis + (at,), x)\n"
     "    return y\n"}};

std::string tuple_of(const Shape& shape) {
    return fmt::format("({}{})", fmt::join(shape, ", "), shape.size() == 1 ? "," : "");
}

std::string list_of(const std::vector<double>& parameters, std::ptrdiff_t first) {
    return fmt::format("[{}]", fmt::join(parameters.begin() + first, parameters.end(), ", "));
}

std::string numpy_notation(const Term& term) {
    const std::vector<double>& p = term.parameters;
    const std::string function = numpy_helpers.contains(term.name) ? term.name : "np." + term.name;
    if (term.is("transpose")) return "{0}.T";
    if (term.is("without_bias")) return "{0}[:, 1:]";
    if (term.is("maximum")) return "np.maximum({0}, {1})";
    if (term.is("reshape")) return "np.reshape({0}, " + tuple_of(term.shape) + ")";
    // np.broadcast_to would return an array that cannot be written to.
    if (term.is("broadcast_to")) return "np.full(" + tuple_of(term.shape) + ", {0}, dtype=float)";
    if (p.empty()) return function + "({0})";

    if (term.is("slice")) {
        std::string notation = "{0}[";
        for (int axis = 0; axis < p[0]; ++axis) notation += ":, ";
        return notation + fmt::format("{}:{}]", p[1], p[2]);
    }
    if (term.is("gather")) return fmt::format("np.take({{0}}, {}, axis={})", list_of(p, 1), p[0]);
    if (term.is("scatter_add"))
        return fmt::format("scatter_add({{0}}, {}, axis={}, length={})", list_of(p, 2), p[0], p[1]);
    if (term.is("concat")) {
        std::string notation = "np.concatenate([{0}";
        for (std::size_t i = 1; i < term.inputs.size(); ++i) notation += fmt::format(", {{{}}}", i);
        return notation + fmt::format("], axis={})", p[0]);
    }
    return fmt::format("{}({{0}}, axis={}{})", function, p[0], p.size() > 1 && p[1] == 1 ? ", keepdims=True" : "");
}

std::string numpy_number(double number) { return exact_number(number, "np."); }

std::string numpy_literal(const Tensor& value) {
    std::string entries;
    for (std::size_t i = 0; i < value.size(); ++i) entries += (i == 0 ? "" : ", ") + numpy_number(value.flat(i));
    return fmt::format("np.array([{}], dtype=float).reshape({})", entries, tuple_of(value.shape()));
}

}  // namespace

std::string as_numpy(const Derivation& derivation) {
    const Language language{
        .after_number = " * ",
        .after_scalar = " * ",
        .entrywise_times = " * ",
        .matrix_times = " @ ",
        .number = numpy_number,
        .power = [](const std::string& base, double exponent) { return base + " ** " + numpy_number(exponent); },
        .notation = numpy_notation};
    const Program program = program_of(derivation, {"NumPy", language, numpy_reserved, numpy_helpers, "    ", "#", "",
                                                    numpy_literal, numpy_count_examples});

    std::string code = fmt::format("import numpy as np\n\n\ndef backprop({}):\n{}    return {}\n",
                                   fmt::join(program.arguments, ", "), program.body, fmt::join(program.results, ", "));
    for (const std::string& helper : program.helpers) code += "\n\n" + helper;
    return code;
}

}  // namespace chalkgrad::detail
