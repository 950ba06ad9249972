#pragma once

#include "chalkgrad/data/detail/table.hpp"

// Choosing a table's columns, and judging what each one holds. `rows` are the rows that are kept.
namespace chalkgrad::detail {

/// How a user names column j in an option: its name, or else its number.
std::string name_of(const Table& table, std::size_t j);

/// "iris.csv, line 7, column width".
std::string place_of(const Table& table, std::size_t i, std::size_t j);

/// The column of each name, in any case and whatever stands between its words; throws if two have it.
std::vector<std::optional<std::size_t>> columns_named(const Table& table, const std::vector<std::string>& names);

inline std::optional<std::size_t> column_named(const Table& table, const std::string& name) {
    return columns_named(table, {name})[0];
}

/// The columns in an option's list of names, numbers and ranges.
Indices columns_in(const Table& table, const std::string& list, const char* option);

/// A feature's categories; none if it is numbers. Throws if it is neither, unless it was declared categorical.
std::vector<std::string> categories_of(const Table& table, std::size_t j, const Indices& rows, bool categorical);

/// A label's classes; none if it is a quantity. Throws if it does not suit the loss, unless it was declared
/// categorical.
std::vector<std::string> classes_in(const Table& table, std::size_t j, const Indices& rows, bool categorical,
                                    Loss loss);

/// Throws if a column of numbers only numbers the rows.
void refuse_row_numbers(const Table& table, std::size_t j);

/// Throws if the last row sums up the others.
void refuse_totals(const Table& table);

/// The place of each row's value among the categories; throws if one is not there.
Indices codes_of(const Table& table, std::size_t j, const Indices& rows, const std::vector<std::string>& categories);

/// Throws for a cell that should be a finite number, but is not.
[[noreturn]] void refuse_cell(const Table& table, std::size_t i, std::size_t j);

}  // namespace chalkgrad::detail
