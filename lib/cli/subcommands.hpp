#pragma once

#include "cli/command.hpp"

namespace chalkgrad::cli {

Action declare_demo(Command command);
Action declare_check(Command command);
Action declare_train(Command command);
Action declare_evaluate(Command command);
Action declare_predict(Command command);
Action declare_diagnose(Command command);
Action declare_probe(Command command);
Action declare_derive(Command command);

}  // namespace chalkgrad::cli
