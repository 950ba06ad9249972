#pragma once

#include "cli/command.hpp"

namespace chalkgrad::cli {

Action declare_demo(Command command);
Action declare_check(Command command);
Action declare_derive(Command command);

}  // namespace chalkgrad::cli
