#include "cli/command.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <CLI/CLI.hpp>
#include <algorithm>
#include <charconv>
#include <cmath>
#include <cstdio>

#include "chalkgrad/tensor/error.hpp"

namespace chalkgrad::cli {
namespace {

template <class Number>
bool read_all_of(const std::string& text, Number& number) {
    const auto [end, error] = std::from_chars(text.data(), text.data() + text.size(), number);
    return error == std::errc{} && end == text.data() + text.size();
}

Exit complain(const std::string& message) {
    fmt::print(stderr, "chalkgrad: {}\n", message);
    return Exit::bad_input;
}

Exit parse_and_run(const std::vector<Subcommand>& subcommands, int argc, char** argv) {
    CLI::App app("Teaches backpropagation: one gradient by autodiff, by the delta formulas and by finite differences.",
                 "chalkgrad");
    app.set_version_flag("--version", "chalkgrad " CHALKGRAD_VERSION);
    app.require_subcommand(0, 1);
    app.footer("Start with: chalkgrad demo. Each command has its own --help.");
    std::vector<Action> actions;
    actions.reserve(subcommands.size());
    for (const Subcommand& one : subcommands) {
        actions.push_back(one.declare(Command(*app.add_subcommand(one.name, one.summary))));
    }
    try {
        app.parse(argc, argv);
    } catch (const CLI::Success& help_or_version) {
        app.exit(help_or_version);
        return Exit::success;
    } catch (const CLI::ParseError& error) {
        const std::string chosen = app.get_subcommands().empty() ? "" : app.get_subcommands()[0]->get_name() + " ";
        // Some versions of CLI11 put the command's name in front, as complain does.
        std::string message = error.what();
        if (message.starts_with("chalkgrad: ")) message.erase(0, message.find(' ') + 1);
        return complain(fmt::format("{}. See chalkgrad {}--help.", message, chosen));
    }
    for (std::size_t i = 0; i < subcommands.size(); ++i) {
        if (app.got_subcommand(subcommands[i].name)) return actions[i]();
    }
    return complain("Name a command. Start with chalkgrad demo, or see chalkgrad --help.");
}

}  // namespace

void Command::option(const std::string& name, const std::string& placeholder, const std::string& help,
                     const std::function<void(const std::string&)>& read) {
    const auto read_or_explain = [name, read](const std::string& text) {
        try {
            read(text);
        } catch (const Error& error) {
            throw Error(name + ": " + error.what());
        }
    };
    app_->add_option_function<std::string>(name, read_or_explain, help)->type_name(placeholder);
}

void Command::text(const std::string& name, const std::string& placeholder, std::string& target,
                   const std::string& help) {
    option(name, placeholder, help, [&target](const std::string& text) {
        if (text.empty()) throw Error("it is empty.");
        target = text;
    });
}

void Command::count(const std::string& name, std::size_t& target, std::size_t least, const std::string& help) {
    option(name, "N", help, [&target, least](const std::string& text) { target = read_count(text, least); });
}

void Command::number(const std::string& name, double& target, const std::string& help) {
    option(name, "NUMBER", help, [&target](const std::string& text) { target = read_number(text); });
}

void Command::flag(const std::string& name, bool& target, const std::string& help) {
    app_->add_flag(name, target, help);
}

void Command::pick(const std::string& name, const std::vector<std::string>& words, const std::string& help,
                   const std::function<void(std::size_t)>& chosen) {
    option(name, fmt::format("{}", fmt::join(words, "|")), help, [words, chosen](const std::string& text) {
        const auto found = std::ranges::find(words, text);
        if (found == words.end()) throw Error(fmt::format("\"{}\" is not one of {}.", text, fmt::join(words, ", ")));
        chosen(static_cast<std::size_t>(found - words.begin()));
    });
}

void Command::require(const std::string& name) { app_->get_option(name)->required(); }

bool Command::given(const std::string& name) const { return app_->count(name) > 0; }

void Command::footer(const std::string& text) { app_->footer(text); }

Exit run(const std::vector<Subcommand>& subcommands, int argc, char** argv) {
    try {
        const Exit exit = parse_and_run(subcommands, argc, argv);
        if (std::fflush(stdout) != 0 || std::ferror(stdout) != 0)
            return complain("Standard output could not be written.");
        return exit;
    } catch (const std::bad_alloc&) {
        return complain("There is not enough memory for this. Try fewer examples or a smaller network.");
    } catch (const std::exception& error) {
        return complain(error.what());
    }
}

std::size_t read_count(const std::string& text, std::size_t least) {
    std::size_t count = 0;
    if (read_all_of(text, count) && count >= least) return count;
    throw Error(fmt::format("\"{}\" is not a whole number from {} up.", text, least));
}

double read_number(const std::string& text) {
    double number = 0;
    if (read_all_of(text, number) && std::isfinite(number) && number >= 0) return number;
    throw Error(fmt::format("\"{}\" is not a number from 0 up, such as 0.5 or 1e-3.", text));
}

}  // namespace chalkgrad::cli
