#include "tests/support/files.h"

#include <algorithm>
#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/base/text.h"

namespace phaselens::test {

namespace fs = std::filesystem;

TempFolder::TempFolder() : path_(fs::temp_directory_path() / "phaselens-test-XXXXXX") {
  if (mkdtemp(path_.data()) == nullptr) throw std::runtime_error("cannot make " + path_);
}

TempFolder::~TempFolder() {
  std::error_code ignored;
  fs::remove_all(path_, ignored);
}

std::string TempFolder::write(std::string_view name, std::string_view bytes) const {
  std::ofstream(*this / name, std::ios::binary) << bytes;
  return *this / name;
}

std::vector<std::string> TempFolder::names() const {
  std::vector<std::string> names;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_))
    names.push_back(entry.path().filename());
  std::ranges::sort(names);
  return names;
}

std::string read_file(const std::string& path) {
  std::ostringstream bytes;
  bytes << std::ifstream(path, std::ios::binary).rdbuf();
  return bytes.str();
}

PlainCsv::PlainCsv(const std::string& path) {
  std::ifstream file(path);
  for (std::string line; std::getline(file, line);) {
    std::vector<std::string>& fields = header.empty() ? header : rows.emplace_back();
    std::istringstream rest(line);
    for (std::string field; std::getline(rest, field, ',');) fields.push_back(field);
  }
}

const std::string& PlainCsv::text(std::size_t row, std::string_view column) const {
  return rows.at(row).at(std::ranges::find(header, column) - header.begin());
}

double PlainCsv::number(std::size_t row, std::string_view column) const {
  return parse_number(text(row, column)).value();
}

double PlainCsv::sum(std::string_view column) const {
  double total = 0;
  for (std::size_t row = 0; row < rows.size(); ++row) total += number(row, column);
  return total;
}

std::string source_file(std::string_view name) { return fs::path(PHASELENS_SOURCE_DIR) / name; }

std::string real_data(std::string_view name) {
  const char* folder = std::getenv("PHASELENS_TEST_DATA");
  return fs::path(folder != nullptr ? folder : source_file("../shared/data")) / name;
}

bool has_real_data() {
  if (fs::exists(real_data("tracks"))) return true;
  const char* needed = std::getenv("PHASELENS_TESTS_NEED_DATA");
  if (needed != nullptr && std::string_view(needed) == "1")
    throw std::runtime_error("PHASELENS_TESTS_NEED_DATA is set, but there is no " + real_data("tracks"));
  return false;
}

}  // namespace phaselens::test
