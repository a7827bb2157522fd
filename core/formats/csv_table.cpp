#include "core/formats/csv_table.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/csv_splitter.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

constexpr int kMostLinesAboveHeader = 100;
constexpr std::string_view kSeparators = ",;\t| ";
constexpr std::string_view kFormulaStarts = "=+-@\t\r";
constexpr auto kNowhere = std::string_view::npos;

using Positions = std::vector<std::optional<std::size_t>>;

// "# Point ID" becomes "point_id", and "X (px)" becomes "x".
std::string normal_name(std::string_view heading) {
  if (heading.starts_with('#')) heading.remove_prefix(1);
  for (const std::string_view unit : {"(px)", "[px]", "(pixels)", "[pixels]", "_px"}) {
    if (to_lower(heading).ends_with(unit)) heading.remove_suffix(unit.size());
  }
  std::string name = to_lower(trim(heading));
  std::ranges::replace_if(name, [](char letter) { return letter == ' ' || letter == '-'; }, '_');
  return name;
}

std::vector<std::string> headings_of(std::string line, char separator) {
  if (line.starts_with('#')) line.erase(0, 1);
  CsvSplitter splitter(line, separator);
  splitter.next_row();
  std::vector<std::string> headings;
  for (const std::string_view field : splitter.fields()) headings.push_back(normal_name(field));
  return headings;
}

Positions locate(std::span<const CsvColumn> columns, const std::vector<std::string>& headings) {
  Positions positions(columns.size());
  for (std::size_t column = 0; column < columns.size(); ++column) {
    for (const std::string_view name : columns[column].names) {
      const auto found = std::ranges::find(headings, name);
      if (found != headings.end() && !positions[column]) positions[column] = found - headings.begin();
    }
  }
  return positions;
}

std::vector<std::string_view> missing_names(std::span<const CsvColumn> columns, const Positions& positions) {
  std::vector<std::string_view> missing;
  for (std::size_t column = 0; column < columns.size(); ++column) {
    if (columns[column].required && !positions[column]) missing.push_back(columns[column].names.front());
  }
  return missing;
}

// pandas writes an index that is also a column twice, so only twins that differ are a fault.
std::vector<std::pair<std::size_t, std::size_t>> find_twins(const Positions& positions,
                                                            const std::vector<std::string>& headings) {
  std::vector<std::pair<std::size_t, std::size_t>> twins;
  for (const auto& position : positions) {
    if (!position) continue;
    for (std::size_t other = *position + 1; other < headings.size(); ++other) {
      if (headings[other] == headings[*position]) twins.emplace_back(*position, other);
    }
  }
  return twins;
}

// "1,234" and "1.234" are either a decimal or a thousand.
bool may_be_grouped(std::string_view number, std::size_t mark) {
  const std::size_t first = number.find_first_not_of("+-");
  return first < mark && mark - first <= 3 && number[first] != '0' && number.size() - mark == 4 &&
         number.find_first_not_of("0123456789", mark + 1) == kNowhere;
}

// The decimal mark that a number proves; 0 if none.
char decimal_mark_of(std::string_view number) {
  const std::size_t last = number.find_last_of(".,");
  if (last == kNowhere) return 0;
  const std::size_t first = number.find_first_of(".,");
  if (first != last) return number[first] != number[last] ? number[last] : 0;
  return may_be_grouped(number, last) ? 0 : number[last];
}

// With a point as its decimal mark, and without the marks that group thousands.
std::string plain_number(std::string_view number, char decimal_mark) {
  std::string plain;
  if (number.starts_with("\xE2\x88\x92")) plain = '-', number.remove_prefix(3);
  for (std::size_t i = 0; i < number.size(); ++i) {
    const bool groups = number[i] != decimal_mark && std::string_view(".,' ").find(number[i]) != kNowhere;
    const std::size_t digits_end = std::min(number.find_first_not_of("0123456789", i + 1), number.size());
    if (groups && i > 0 && digits_end == i + 4) continue;
    plain += number[i] == decimal_mark ? '.' : groups ? '?' : number[i];
  }
  return plain;
}

bool needs_guard(std::string_view text) {
  const std::size_t first = text.find_first_not_of('\'');
  return first != kNowhere && kFormulaStarts.find(text[first]) != kNowhere && !parse_number(text);
}

}  // namespace

CsvTable::CsvTable(const std::string& path, std::span<const CsvColumn> columns)
    : CsvTable(path, read_text_file(path), columns) {}

CsvTable::CsvTable(std::string path, std::string text, std::span<const CsvColumn> columns)
    : path_(std::move(path)), columns_(columns), text_(std::move(text)), cells_(columns.size()) {
  read_rows(find_header());
  choose_decimal_mark();
}

std::size_t CsvTable::find_header() {
  std::vector<std::string_view> fewest_missing = missing_names(columns_, Positions(columns_.size()));
  const std::vector<std::string_view> required = fewest_missing;
  int closest_line = 0;
  int line = 1;
  for (std::size_t start = 0; start < text_.size() && line <= kMostLinesAboveHeader; ++line) {
    const std::size_t end = std::min(text_.find_first_of("\r\n", start), text_.size());
    for (const char separator : kSeparators) {
      const std::vector<std::string> headings = headings_of(text_.substr(start, end - start), separator);
      positions_ = locate(columns_, headings);
      const std::vector<std::string_view> missing = missing_names(columns_, positions_);
      if (missing.size() < fewest_missing.size()) fewest_missing = missing, closest_line = line;
      // A title may mention the columns, so between spaces every word must be one.
      const std::set<std::optional<std::size_t>> distinct(positions_.begin(), positions_.end());
      const auto known = std::ssize(distinct) - (distinct.contains(std::nullopt) ? 1 : 0);
      if (!missing.empty() || (separator == ' ' && known < std::ssize(headings) - headings.back().empty()))
        continue;
      header_line_ = line;
      headings_ = headings;
      separator_ = separator;
      return start + (text_[start] == '#');
    }
    start = end + (text_.compare(end, 2, "\r\n") == 0 ? 2 : 1);
  }
  if (closest_line == 0 || fewest_missing.empty()) {
    throw Error(fmt::format("{}: no header row was found. Add one that names the columns {}.", path_,
                            join(required, ", ")));
  }
  fail_at(closest_line, fmt::format("the header has no column named {}. It needs {}",
                                    join(fewest_missing, " or "), join(required, ", ")));
}

void CsvTable::read_rows(std::size_t start) {
  CsvSplitter splitter(std::span<char>(text_).subspan(start), separator_, header_line_);
  splitter.next_row();
  const std::vector<std::string_view> header = splitter.fields();
  const auto is_empty = [](std::string_view field) { return field.empty() || field == "\x1A"; };
  const auto twins = find_twins(positions_, headings_);
  while (splitter.next_row()) {
    const std::vector<std::string_view>& fields = splitter.fields();
    if (splitter.has_open_quote()) fail_at(splitter.line(), "a quotation mark is never closed");
    const bool is_comment = fields.front().starts_with('#') && fields.size() < header.size();
    if (is_comment || fields == header || std::ranges::all_of(fields, is_empty)) continue;
    if (fields.size() > header.size() &&
        !std::ranges::all_of(std::span(fields).subspan(header.size()), is_empty)) {
      fail_at(splitter.line(),
              fmt::format("{} values under {} headings. Put quotes around values that hold '{}'",
                          fields.size(), header.size(), separator_));
    }
    for (const auto& [first, second] : twins) {
      if (second < fields.size() && fields[first] != fields[second])
        fail_in_header(fmt::format("two columns are named {}. Remove or rename one", headings_[first]));
    }
    for (std::size_t column = 0; column < positions_.size(); ++column) {
      if (const std::optional<std::size_t> position = positions_[column])
        cells_[column].push_back(*position < fields.size() ? fields[*position] : std::string_view());
    }
    lines_.push_back(splitter.line());
  }
}

void CsvTable::choose_decimal_mark() {
  bool has_point = false;
  bool has_comma = false;
  for (std::size_t i = 0; i < rows() * columns_.size() && decimal_mark_ == 0; ++i) {
    if (!columns_[i % columns_.size()].numeric) continue;
    const std::string_view field = cell(i / columns_.size(), i % columns_.size());
    decimal_mark_ = decimal_mark_of(field);
    has_point = has_point || field.find('.') != kNowhere;
    has_comma = has_comma || field.find(',') != kNowhere;
  }
  // Where no number settles it, the separator's usual partner does, if nothing speaks against it.
  if (decimal_mark_ == 0 && separator_ == ';' && !has_point) decimal_mark_ = ',';
  if (decimal_mark_ == 0 && separator_ != ';' && !has_comma) decimal_mark_ = '.';
}

std::string CsvTable::text(std::size_t row, std::size_t column) const {
  const std::string_view field = cell(row, column);
  return std::string(field.starts_with('\'') && needs_guard(field.substr(1)) ? field.substr(1) : field);
}

double CsvTable::number(std::size_t row, std::size_t column) const {
  const std::string_view field = cell(row, column);
  const std::string_view name = columns_[column].names.front();
  if (field.empty()) fail(row, fmt::format("{} is missing", name));
  if (decimal_mark_ == 0 && field.find_first_of(".,") != kNowhere) {
    fail(row,
         fmt::format("{} is '{}', which may be a decimal or a thousand. Save it with plain decimal points "
                     "and commas between the columns",
                     name, field));
  }
  const std::optional<double> value = parse_number(plain_number(field, decimal_mark_));
  if (!value) {
    const char mark = decimal_mark_of(field);
    fail(row, fmt::format("{} is '{}', which {}", name, field,
                          mark != 0 && mark != decimal_mark_ ? "has another decimal mark than the rows above"
                                                             : "is not a number"));
  }
  return *value;
}

int CsvTable::whole_number(std::size_t row, std::size_t column) const {
  const double value = number(row, column);
  if (value != std::floor(value) || std::abs(value) > 2e9) {
    fail(row, fmt::format("{} is '{}', which is not a whole number in range", columns_[column].names.front(),
                          cell(row, column)));
  }
  return static_cast<int>(value);
}

void CsvTable::fail_at(int line, std::string_view cause) const {
  throw Error(fmt::format("{}, line {}: {}.", path_, line, cause));
}

std::string csv_text(std::string_view text) {
  std::string guarded = needs_guard(text) ? fmt::format("'{}", text) : std::string(text);
  if (guarded.find_first_of(",;\t\"\r\n") == kNowhere) return guarded;
  std::string quoted = "\"";
  for (const char letter : guarded) quoted.append(letter == '"' ? 2 : 1, letter);
  return quoted + '"';
}

}  // namespace phaselens
