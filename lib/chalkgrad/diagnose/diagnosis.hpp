#pragma once

#include <optional>
#include <string>
#include <vector>

namespace chalkgrad {

/// How much a diagnosis gives away; each level adds to the one before.
enum class Hints {
    verdict,  ///< whether it is correct
    place,    ///< what is already right, and the first place that is not
    name,     ///< the mistake, in words
    formula,  ///< the formula that you seem to have used, the right one, and the fix
};

/// An error means that the function gave no answer to judge. Inconclusive is never a pass, and comes with its reason.
enum class Outcome { correct, wrong, unfinished, error, inconclusive };

/// "correct", "wrong", "unfinished", "error" or "inconclusive".
std::string to_text(Outcome outcome);

/// The first place from the output at which a gradient is wrong.
struct WrongPlace {
    std::size_t theta = 0;  ///< 1 for Theta1
    std::string part = {};  ///< "bias", "weights" or "all"
    std::size_t row = 0;    ///< the worst entry there, counted from 1
    std::size_t column = 0;
    double yours = 0;
    double right = 0;
    double lambda = 0;  ///< 0 unless the gradient is right without the penalty
};

/// A mistake from the catalogue that reproduces the function's numbers.
struct NamedMistake {
    std::string id = {};
    std::string explanation = {};
    std::string yours = {};  ///< the formula that it seems to use
    std::string right = {};
};

/// What diagnose found. Whatever the level of hints holds back is left empty.
struct Diagnosis {
    Outcome verdict = Outcome::inconclusive;
    std::string summary = {};  ///< the verdict in a sentence; for an error, its place and cause

    std::vector<std::string> conventions = {};
    std::vector<std::string> already_right = {};
    std::string cost = {};  ///< whether the cost is right, in words
    std::optional<bool> cost_is_right = {};
    std::optional<bool> gradient_is_right = {};
    std::optional<bool> gradient_fits_cost = {};  ///< whether it is the derivative of the function's own cost
    std::optional<WrongPlace> place = {};

    std::vector<NamedMistake> mistakes = {};
    std::vector<std::vector<std::string>> ties = {};  ///< other lists of ids that give the same numbers
    bool unexplained = false;                         ///< whether something is wrong that no mistake accounts for
    std::vector<std::string> clues = {};              ///< what the numbers show about that

    std::vector<std::string> notes = {};  ///< what is no mistake but worth knowing, such as single precision
    std::string next_step = {};
};

/// The ids of the named mistakes, the cost's first.
std::vector<std::string> mistake_ids(const Diagnosis& diagnosis);

/// The whole answer, as lines to print.
std::string to_text(const Diagnosis& diagnosis);

}  // namespace chalkgrad
