#include "cli/check.hpp"

#include <fmt/format.h>

#include "chalkgrad/data/digits.hpp"
#include "chalkgrad/report/check_table.hpp"
#include "cli/network_options.hpp"
#include "cli/subcommands.hpp"

namespace chalkgrad::cli {
namespace {

struct CheckArguments {
    TrainOptions network;
    bool full = false;
    bool json = false;
};

Json method_name(std::optional<Method> method) {
    if (!method) return nullptr;
    if (method == Method::by_hand) return "manual";
    return method == Method::autodiff ? "autodiff" : "numerical";
}

Json case_to_json(const ThreeWayCheck& check) {
    Json rows = Json::array();
    for (const Agreement& row : check.rows) {
        rows.push_back(
            {{"name", row.name},
             {"verdict", to_text(row.verdict)},
             {"manual_vs_autodiff", row.manual_vs_autodiff},
             {"numerical_vs_autodiff", row.numerical_vs_autodiff ? Json(*row.numerical_vs_autodiff) : Json()}});
    }
    return {{"name", check.name},
            {"layers", check.layers},
            {"examples", check.examples},
            {"lambda", check.lambda},
            {"verdict", to_text(check.verdict)},
            {"message", check.message},
            {"odd_one_out", method_name(check.odd_one_out)},
            {"cost", check.cost},
            {"manual_vs_autodiff", check.manual_vs_autodiff},
            {"numerical_vs_autodiff", check.numerical_vs_autodiff},
            {"weights", check.gradient.size()},
            {"slopes", check.slopes},
            {"rows", rows}};
}

Exit check(const CheckArguments& arguments) {
    const TrainOptions& options = arguments.network;
    std::vector<CheckCase> cases = small_cases(options.activation, options.loss);
    const Dataset data = digits();
    cases.push_back({"digits", initial_network(data, options), data.x, data.y, options.lambda});

    const auto checks = run_checks(cases, {.full = arguments.full, .seed = options.seed, .threads = options.threads});
    if (arguments.json) {
        print_json(to_json(checks));
    } else {
        print_checks(checks);
    }
    return overall_verdict(checks) == Verdict::pass ? Exit::success : Exit::verdict_against;
}

}  // namespace

std::vector<ThreeWayCheck> run_checks(const std::vector<CheckCase>& cases, ThreeWayOptions options) {
    ProgressLine progress("finite differences");
    options.on_progress = [&](std::size_t done, std::size_t all) { progress.show(done, all); };
    std::vector<ThreeWayCheck> checks;
    checks.reserve(cases.size());
    for (const CheckCase& one : cases) checks.push_back(three_way_check(one, options));
    return checks;
}

void print_checks(const std::vector<ThreeWayCheck>& checks) {
    fmt::print("Each number is the difference between two methods, ‖a − b‖ / ‖a + b‖, from the output backwards.\n\n");
    for (const ThreeWayCheck& one : checks) fmt::print("{}\n", to_text(one));
    const Verdict verdict = overall_verdict(checks);
    fmt::print("Verdict: {}\n", coloured(to_text(verdict), verdict == Verdict::pass));
}

Json to_json(const std::vector<ThreeWayCheck>& checks) {
    Json cases = Json::array();
    for (const ThreeWayCheck& one : checks) cases.push_back(case_to_json(one));
    return {{"verdict", to_text(overall_verdict(checks))}, {"cases", cases}};
}

Action declare_check(Command command) {
    const auto arguments = std::make_shared<CheckArguments>();
    command.flag("--full", arguments->full, "Difference every weight, instead of a few random directions");
    add_network_options(command, arguments->network);
    add_json_flag(command, arguments->json);
    return [arguments] { return check(*arguments); };
}

}  // namespace chalkgrad::cli
