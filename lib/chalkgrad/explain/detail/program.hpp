#pragma once

#include <map>

#include "chalkgrad/explain/detail/derivation.hpp"
#include "chalkgrad/explain/detail/language.hpp"

// A derivation as a function, backprop, followed by the small functions that it calls.
namespace chalkgrad::detail {

std::string as_octave(const Derivation& derivation);
std::string as_numpy(const Derivation& derivation);

/// What a programming language needs beyond its formulas.
struct Syntax {
    std::string name;
    Language language;                           ///< without `symbol` and `fill`
    std::string reserved;                        ///< the words that no variable may have, with spaces around each
    std::map<std::string, std::string> helpers;  ///< the source of a function for each op that the language lacks
    std::string indent;
    std::string comment;  ///< what starts one
    std::string end;      ///< what ends a statement
    std::function<std::string(const Tensor&)> literal;
};

/// The parts of the function. No text of the user's is in them but names, and those only as plain identifiers.
struct Program {
    std::vector<std::string> arguments;  ///< for a network the Θs, X, Y and λ: the function must define m itself
    std::vector<std::string> results;
    std::string about;                 ///< comment lines on the arguments and results
    std::string body;                  ///< the two passes
    std::vector<std::string> helpers;  ///< the source of those that the body calls
};

/// Throws if the derivation holds anything that the language cannot write.
Program program_of(const Derivation& derivation, const Syntax& syntax);

/// The number with every digit that it needs; `prefix` goes before inf and nan.
std::string exact_number(double number, const std::string& prefix);

}  // namespace chalkgrad::detail
