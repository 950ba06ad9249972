#pragma once

#include "chalkgrad/data/detail/table.hpp"

namespace chalkgrad::detail {

/// What a file holds: a table of text, or else variables.
struct Contents {
    std::string format = {};  ///< such as "MAT"; empty for a table
    std::optional<Table> table = {};
    std::vector<Variable> variables = {};
};

/// Reads a file of any format, which its first bytes tell and never its name.
Contents read_contents(const std::filesystem::path& path, const LoadOptions& options = {},
                       const std::vector<std::string>& known_names = {});

/// The variable of this name, or null.
Variable* find_variable(std::vector<Variable>& variables, std::string_view name);

}  // namespace chalkgrad::detail
