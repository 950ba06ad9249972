#include "chalkgrad/diagnose/diagnosis.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <array>
#include <cmath>

namespace chalkgrad {
namespace {

constexpr std::size_t margin = 15;
constexpr std::size_t page_width = 100;

// In characters: UTF-8 marks the later bytes of each with the bits 10.
std::size_t width_of(std::string_view text) {
    return static_cast<std::size_t>(
        std::ranges::count_if(text, [](char byte) { return (static_cast<unsigned char>(byte) & 0xc0U) != 0x80U; }));
}

// Breaks lines between words. A line that starts with a space is code or a formula, and stays whole.
std::vector<std::string_view> lines_of(std::string_view text) {
    std::vector<std::string_view> lines;
    while (!text.empty()) {
        std::string_view line = text.substr(0, text.find('\n'));
        while (!line.starts_with(' ') && margin + width_of(line) > page_width && line.find(' ') != std::string::npos) {
            line = line.substr(0, line.rfind(' '));
        }
        lines.push_back(line);
        text.remove_prefix(std::min(line.size() + 1, text.size()));
    }
    return lines;
}

std::string section(std::string_view label, const std::vector<std::string>& paragraphs) {
    std::string text;
    for (const std::string& paragraph : paragraphs) {
        for (const std::string_view line : lines_of(paragraph)) {
            text += fmt::format("{:<{}}{}\n", text.empty() ? label : "", margin, line);
        }
    }
    return text;
}

std::string place_in_words(const WrongPlace& place) {
    std::string where = fmt::format("Theta{}'s gradient", place.theta);
    if (place.part == "bias") where = "The bias column of " + where;
    if (place.part == "weights") where += " outside the bias column";
    const int digits = std::abs(place.yours - place.right) < 1e-2 * std::abs(place.right) ? 7 : 4;
    return fmt::format("{}, at λ = {}. Row {}, column {} is {:.{}g}, where it should be {:.{}g}.", where, place.lambda,
                       place.row, place.column, place.yours, digits, place.right, digits);
}

std::string mistake_in_words(const NamedMistake& mistake) {
    const std::string words = fmt::format("{}\n{}", mistake.id, mistake.explanation);
    return mistake.yours.empty() ? words
                                 : fmt::format("{}\n  yours: {}\n  right: {}", words, mistake.yours, mistake.right);
}

}  // namespace

std::string to_text(Outcome outcome) {
    constexpr std::array words{"correct", "wrong", "unfinished", "error", "inconclusive"};
    return words.at(static_cast<std::size_t>(outcome));
}

std::vector<std::string> mistake_ids(const Diagnosis& diagnosis) {
    std::vector<std::string> ids(diagnosis.mistakes.size());
    std::ranges::transform(diagnosis.mistakes, ids.begin(), &NamedMistake::id);
    return ids;
}

std::string to_text(const Diagnosis& diagnosis) {
    const bool unfinished = diagnosis.verdict == Outcome::unfinished;
    std::string text = section("Conventions", diagnosis.conventions) + section("Cost", {diagnosis.cost});
    text += diagnosis.gradient_is_right == true ? section("Gradient", {"Right, with and without the penalty."})
                                                : section("Already right", diagnosis.already_right);
    if (diagnosis.place) text += section(unfinished ? "First gap" : "First wrong", {place_in_words(*diagnosis.place)});
    for (const NamedMistake& mistake : diagnosis.mistakes) {
        text += section(unfinished ? "To do" : "Mistake", {mistake_in_words(mistake)});
    }
    for (const std::vector<std::string>& tie : diagnosis.ties) {
        text += section("Or else", {fmt::format("{}, which would give the same numbers.", fmt::join(tie, " + "))});
    }
    text += section(diagnosis.verdict == Outcome::error ? "Details" : "Clues", diagnosis.clues) +
            section("Notes", diagnosis.notes) + section("Next step", {diagnosis.next_step});
    return fmt::format("Verdict: {}. {}\n{}{}", to_text(diagnosis.verdict), diagnosis.summary, text.empty() ? "" : "\n",
                       text);
}

}  // namespace chalkgrad
