#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

namespace phaselens {

struct CsvColumn {
  // The first is its proper name. All are lower case, and earlier ones win.
  std::vector<std::string_view> names;
  bool required = true;
  bool numeric = true;
};

// The wanted columns of a table as people save it: any common encoding, separator, decimal mark and column
// order, with a title above the header and blank rows. Every failure is an Error naming the file and line.
class CsvTable {
 public:
  CsvTable(const std::string& path, std::span<const CsvColumn> columns);
  // For a file whose text has been read.
  CsvTable(std::string path, std::string text, std::span<const CsvColumn> columns);
  CsvTable(const CsvTable&) = delete;
  CsvTable& operator=(const CsvTable&) = delete;

  std::size_t rows() const { return lines_.size(); }
  int line(std::size_t row) const { return lines_[row]; }
  bool has(std::size_t column) const { return positions_[column].has_value(); }
  // Which of its names the file uses; empty if it has none.
  std::string_view heading(std::size_t column) const {
    return has(column) ? std::string_view(headings_[*positions_[column]]) : "";
  }

  // Columns are numbered as they were asked for.
  std::string_view cell(std::size_t row, std::size_t column) const {
    return has(column) ? cells_[column][row] : std::string_view();
  }
  // Undoes csv_text.
  std::string text(std::size_t row, std::size_t column) const;
  double number(std::size_t row, std::size_t column) const;
  int whole_number(std::size_t row, std::size_t column) const;

  [[noreturn]] void fail(std::size_t row, std::string_view cause) const { fail_at(lines_[row], cause); }
  [[noreturn]] void fail_in_header(std::string_view cause) const { fail_at(header_line_, cause); }

 private:
  [[noreturn]] void fail_at(int line, std::string_view cause) const;
  std::size_t find_header();
  void read_rows(std::size_t start);
  void choose_decimal_mark();

  std::string path_;
  std::span<const CsvColumn> columns_;
  std::string text_;
  char separator_ = ',';
  char decimal_mark_ = 0;  // 0 where the file does not tell
  int header_line_ = 0;
  std::vector<std::string> headings_;
  std::vector<std::optional<std::size_t>> positions_;
  std::vector<std::vector<std::string_view>> cells_;  // by column; empty for one that the file lacks
  std::vector<int> lines_;
};

// A user's text as a CSV field that a spreadsheet will not run as a formula.
std::string csv_text(std::string_view text);

}  // namespace phaselens
