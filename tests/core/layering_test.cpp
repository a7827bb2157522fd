#include <gtest/gtest.h>

#include <filesystem>
#include <regex>
#include <set>

#include "app/operators.h"
#include "tests/support/files.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// By folder, the folders that its files include.
using Graph = std::map<std::string, std::set<std::string>>;

std::vector<fs::path> sources_in(const std::string& folder) {
  std::vector<fs::path> files;
  for (const fs::path& file : fs::recursive_directory_iterator(test::source_file(folder))) {
    if (std::set<std::string>{".h", ".cpp", ".cu", ".cuh"}.contains(file.extension()))
      files.push_back(file.lexically_relative(test::source_file("")));
  }
  return files;
}

// A folder is one with those below it, except that a layer's and an operator's parts are judged apart.
std::string folder_of(const fs::path& file, std::size_t operator_depth) {
  const fs::path whole = file.parent_path();
  const std::size_t depth = whole.string().starts_with("core/ops") ? operator_depth : 2;
  fs::path folder;
  for (auto part = whole.begin();
       part != whole.end() && std::distance(whole.begin(), part) < static_cast<long>(depth); ++part)
    folder /= *part;
  return folder;
}

Graph read_includes(std::size_t operator_depth) {
  const std::string directive = "#include \"";
  Graph graph;
  for (const char* layer : {"app", "core", "cuda", "ui"}) {
    for (const fs::path& file : sources_in(layer)) {
      std::istringstream lines(test::read_file(test::source_file(file.string())));
      for (std::string line; std::getline(lines, line);) {
        if (!line.starts_with(directive)) continue;
        const std::string from = folder_of(file, operator_depth);
        const std::string to = folder_of(line.substr(directive.size()), operator_depth);
        if (from != to) graph[from].insert(to);
      }
    }
  }
  return graph;
}

// What is left once every folder that includes nothing has been taken away, again and again.
Graph cycles_in(Graph graph) {
  for (bool has_shrunk = true; has_shrunk;) {
    for (auto& [folder, included] : graph)
      std::erase_if(included, [&](const std::string& other) { return !graph.contains(other); });
    has_shrunk = std::erase_if(graph, [](const auto& folder) { return folder.second.empty(); }) > 0;
  }
  return graph;
}

TEST(Layering, ACycleIsFound) {
  EXPECT_EQ(cycles_in({{"a", {"b"}}, {"b", {"c", "d"}}, {"c", {"a"}}, {"d", {"e"}}}),
            (Graph{{"a", {"b"}}, {"b", {"c"}}, {"c", {"a"}}}));
}

TEST(Layering, NoFoldersIncludeEachOther) {
  for (const std::size_t operator_depth : {3, 4}) {
    const Graph graph = read_includes(operator_depth);
    EXPECT_TRUE(graph.at("core/run").contains("core/pipeline"));
    EXPECT_EQ(cycles_in(graph), Graph());
  }
}

TEST(Layering, ArrowsRunOneWay) {
  for (const auto& [from, included] : read_includes(4)) {
    for (const std::string& to : included) {
      const bool is_own_layer = to.substr(0, 2) == from.substr(0, 2);
      EXPECT_TRUE(from.starts_with("app") || to.starts_with("core") || is_own_layer)
          << from << " includes " << to;
      // The self-test links these, and no files.
      if (!from.ends_with("/compute")) continue;
      for (const char* barred : {"/task", "/formats", "/media", "/inference", "/run"})
        EXPECT_FALSE(to.ends_with(barred)) << from << " includes " << to;
    }
  }
}

TEST(Layering, TheMiddleNamesNoOperator) {
  // The word "model" is also what these folders call a network's file.
  std::string ids;
  for (const Operator* own : built_in_operators().operators()) {
    if (own->spec.id != "model") ids += "|\"" + own->spec.id + "\"|\\b" + own->spec.id + "_(spec|operator)";
  }
  const std::regex names("core/ops/" + ids);
  for (const char* folder : {"core/pipeline", "core/inference", "core/run"}) {
    for (const fs::path& file : sources_in(folder)) {
      if (file.filename() == "cases.cpp") continue;
      EXPECT_FALSE(std::regex_search(test::read_file(test::source_file(file.string())), names)) << file;
    }
  }
}

}  // namespace
}  // namespace phaselens
