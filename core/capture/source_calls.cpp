#include "core/capture/source_calls.h"

#include <cctype>
#include <filesystem>
#include <fstream>
#include <sstream>

namespace phaselens {
namespace {

std::vector<std::string> read_lines(const std::string& path) {
  constexpr std::uintmax_t kLargestSource = 4 << 20;
  std::vector<std::string> lines;
  if (std::error_code ignored; std::filesystem::file_size(path, ignored) > kLargestSource) return lines;
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) lines.push_back(line);
  return lines;
}

// The dotted name before the brackets that end the expression.
std::string_view name_called_by(std::string_view expression) {
  if (!expression.ends_with(')')) return {};
  std::size_t end = expression.size();
  for (int depth = 0; end == expression.size() || (depth > 0 && end > 0);) {
    const char c = expression[--end];
    depth += c == ')' ? 1 : c == '(' ? -1 : 0;
  }
  const auto is_of_name = [](unsigned char c) {
    return std::isalnum(c) != 0 || c == '_' || c == '.' || c >= 0x80;
  };
  std::size_t begin = end;
  while (begin > 0 && is_of_name(expression[begin - 1])) --begin;
  // In `a + f(x)`, the instruction is the addition.
  const bool is_whole = begin == 0 || expression[begin] == '.';
  if (begin < end && expression[begin] == '.') ++begin;
  return is_whole ? expression.substr(begin, end - begin) : "";
}

}  // namespace

std::string SourceCalls::callee_at(std::string_view file, std::string_view place) {
  int first = 0;
  int begin = 0;
  int last = 0;
  int end = 0;
  std::istringstream(std::string(place)) >> first >> begin >> last >> end;
  const auto [known, is_new] = lines_by_file_.try_emplace(std::string(file));
  if (is_new) known->second = read_lines(known->first);
  const std::vector<std::string>& lines = known->second;
  if (first < 1 || last < first || last > std::ssize(lines) || begin < 0 || end < 0) return {};
  std::string expression;
  for (int line = first; line <= last; ++line)
    expression += lines[line - 1].substr(0, line == last ? end : std::string::npos);
  return std::string(
      name_called_by(std::string_view(expression).substr(std::min<std::size_t>(begin, expression.size()))));
}

}  // namespace phaselens
