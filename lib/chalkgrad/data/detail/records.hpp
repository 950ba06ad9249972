#pragma once

#include <deque>
#include <string>
#include <string_view>
#include <vector>

// Cutting text into records and fields, and finding the table among them.
namespace chalkgrad::detail {

constexpr std::size_t most_columns = 1'000'000;

using Fields = std::vector<std::string_view>;

/// Reads one record after another. Blank lines, and comments that open with "# " or "% ", are passed over.
class Records {
public:
    /// A space as the separator stands for any run of spaces and tabs.
    Records(std::string_view text, char separator) : text_(text), separator_(separator) {}

    /// Moves to the next record; false at the end.
    bool next();

    /// The record's fields, without their quotes, until the next call.
    [[nodiscard]] const Fields& fields() const { return fields_; }

    /// The line on which the record starts, from 1.
    [[nodiscard]] std::size_t line() const { return record_line_; }

    /// The last comment between this record and the one before.
    [[nodiscard]] std::string_view comment() const { return comment_; }

    [[nodiscard]] std::size_t bytes_read() const { return at_; }

private:
    [[nodiscard]] bool at_line_end() const { return at_ == text_.size() || text_[at_] == '\n' || text_[at_] == '\r'; }
    [[nodiscard]] bool at_field_end() const;
    void skip_blanks();
    void skip_line_end();
    bool skip_to_record();
    bool read_quoted();

    std::string_view text_;
    char separator_;
    std::size_t at_ = 0;
    std::size_t line_ = 1;
    std::size_t record_line_ = 0;
    std::string_view comment_;
    Fields fields_;
    std::deque<std::string> unquoted_;
};

/// The number of fields up to the last one that is not blank.
std::size_t filled_width(const Fields& fields);

/// Where a table stands in a text.
struct TableLayout {
    char separator = ',';
    std::size_t width = 0;
    std::size_t records_above = 0;  ///< titles and their like
};

/// Tries each separator on the first records, and takes the one that gives the most even rows with the most numbers.
TableLayout layout_of(std::string_view text);

}  // namespace chalkgrad::detail
