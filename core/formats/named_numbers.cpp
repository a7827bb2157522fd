#include "core/formats/named_numbers.h"

#include <fmt/core.h>
#include <yaml-cpp/yaml.h>

#include <algorithm>
#include <functional>
#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/foreign_format.h"
#include "core/formats/input_file.h"
#include "core/formats/npz.h"

namespace phaselens {
namespace {

constexpr std::size_t kLargestText = 4 << 20;
constexpr std::size_t kLargestMatrix = 16;

NamedNumbers read_plain(std::string_view text) {
  constexpr std::string_view kSeparators = " \t\r\n:,;=[]()";
  NamedNumbers numbers;
  std::string name;
  for (std::size_t at = 0; (at = text.find_first_not_of(kSeparators, at)) != std::string_view::npos;) {
    const std::size_t end =
        std::min(text.find_first_of(text[at] == '#' ? "\r\n" : kSeparators, at), text.size());
    const std::string_view word = text.substr(at, end - at);
    at = end;
    if (const std::optional<double> number = parse_number(word)) {
      numbers[name].push_back(*number);
    } else if (!word.starts_with('#')) {
      name = to_lower(word);
    }
  }
  return numbers;
}

class TreeReader {
 public:
  NamedNumbers read(const YAML::Node& root) && {
    add("", root, 0);
    return std::move(numbers_);
  }

 private:
  // Aliases let a small file hold an endless tree.
  static constexpr int kDeepest = 12;
  static constexpr int kMostNodes = 200'000;

  void add(const std::string& name, const YAML::Node& node, int depth) {
    std::vector<double> found;
    gather(node, found, depth);
    if (!found.empty()) numbers_.emplace(to_lower(name), std::move(found));
  }

  void gather(const YAML::Node& node, std::vector<double>& found, int depth) {
    if (depth > kDeepest || ++nodes_ > kMostNodes) return;
    if (const auto number = node.IsScalar() ? parse_number(node.Scalar()) : std::nullopt)
      found.push_back(*number);
    for (const auto& item : node) {
      // OpenCV and ROS put a matrix's numbers under "data".
      if (node.IsMap() && item.first.Scalar() != "data") {
        add(item.first.Scalar(), item.second, depth + 1);
      } else {
        gather(node.IsMap() ? item.second : static_cast<const YAML::Node&>(item), found, depth + 1);
      }
    }
  }

  NamedNumbers numbers_;
  int nodes_ = 0;
};

NamedNumbers read_tree(const std::string& path, std::string text) try {
  // OpenCV's first line is no YAML, and JSON may be indented with tabs.
  if (text.starts_with("%YAML:")) text.front() = '#';
  std::ranges::replace(text, '\t', ' ');
  return TreeReader().read(YAML::Load(text));
} catch (const YAML::Exception& failure) {
  throw Error(fmt::format("{}, line {}: not valid YAML or JSON: {}. Mend that line.", path,
                          failure.mark.line + 1, shorten(failure.msg, 80)));
}

std::vector<double> small_array(const NpyFile& array) {
  const std::size_t count =
      std::reduce(array.shape().begin(), array.shape().end(), std::size_t{1}, std::multiplies());
  std::vector<float> values(count <= kLargestMatrix ? count : 0);
  array.read(0, values);
  return {values.begin(), values.end()};
}

}  // namespace

NamedNumbers read_named_numbers(const std::string& path) {
  if (!read_file_start(path, 1).empty() && is_npy_file(path)) return {{"", small_array(NpyFile(path))}};
  if (is_npz_file(path)) {
    const NpzFile archive(path);
    const auto name = archive.find({"camera_matrix", "cameramatrix", "mtx", "k", "intrinsics", "arr_0"});
    return name ? NamedNumbers{{"", small_array(archive.array(*name))}} : NamedNumbers();
  }
  refuse_if_foreign(path, "Save the camera matrix as text, YAML or JSON.");
  std::string text = read_text_file(path);
  if (text.size() > kLargestText)
    throw Error(path + ": a calibration may have 4 MiB. Check that it is the right file.");
  if (text.starts_with("<?xml"))
    throw Error(path + ": this is XML, which PhaseLens does not read. Have OpenCV save it as .yml or .json.");
  const std::string ending = file_ending(path);
  const bool is_tree = ending == ".yml" || ending == ".yaml" || ending == ".json" ||
                       text.starts_with("%YAML") || trim(text).starts_with('{') ||
                       text.find("data:") != std::string::npos;
  return is_tree ? read_tree(path, std::move(text)) : read_plain(text);
}

}  // namespace phaselens
