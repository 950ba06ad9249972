#pragma once

#include <filesystem>

#include "chalkgrad/data/detail/variable.hpp"

// MAT files, v4 to v7.3, through matio.
namespace chalkgrad::detail {

bool is_mat(std::string_view bytes);

/// Throws unless each array of a v4 or v5 file has the bytes that its shape needs. matio believes the shape, and
/// would return what follows in the file, or zeros.
void require_whole_mat(std::string_view bytes, Budget budget);

/// The variables of a MAT file. `path` names a file with these same bytes, or is empty if there is none.
std::vector<Variable> read_mat(std::string_view bytes, const std::filesystem::path& path, Budget& budget);

/// The bytes of a v5 file with these matrices and lists of words.
std::string mat_bytes(const std::vector<Variable>& variables);

}  // namespace chalkgrad::detail
