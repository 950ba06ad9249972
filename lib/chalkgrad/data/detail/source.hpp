#pragma once

#include "chalkgrad/data/detail/table.hpp"

namespace chalkgrad::detail {

/// The tables that a data set is made from, with one example in each row.
struct Source {
    Table table = {};
    std::optional<Table> labels = {};  ///< if they stand in a variable or a file of their own
    bool labels_elsewhere = false;     ///< also true where such labels were not needed, and so not read
    LoadOptions options = {};          ///< without the names of variables, so that its lists hold only columns
    Schema schema = {};                ///< the part on variables
    ImageLayout image = {};
    std::vector<std::filesystem::path> files = {};
};

/// Opens a file and its labels, picks the variables, and turns those whose examples are in columns. `like` is the
/// schema that the data must fit, or null.
Source open_source(const std::filesystem::path& path, const LoadOptions& options, const Schema* like,
                   bool needs_labels);

}  // namespace chalkgrad::detail
