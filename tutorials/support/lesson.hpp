// How the lessons talk. Nothing here computes: everything else that a lesson calls is chalkgrad's public API.
#pragma once

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <chalkgrad/chalkgrad.hpp>
#include <string>
#include <utility>

/// Prints the title. From here on, an error ends the program with its message and exit code 2.
void start(const std::string& title);

/// Prints text after a blank line, broken into lines that fit a terminal.
void print_paragraph(const std::string& text);

/// Prints a paragraph, with a value in the place of each {}.
template <class... Values>
void say(fmt::format_string<Values...> text, Values&&... values) {
    print_paragraph(fmt::format(text, std::forward<Values>(values)...));
}

/// States a claim if the numbers bear it out, and else says that they do not, as may happen once you change a lesson.
void conclude(bool holds, const std::string& claim);

/// Writes a figure to figures/NAME.svg, and says so.
void show(const chalkgrad::Figure& figure, const std::string& name);
