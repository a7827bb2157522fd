#include "core/formats/node_tables.h"

#include <fmt/core.h>

#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr std::size_t kNameWidth = 44;

class NodeTable {
 public:
  // A group gets a row from the least share of the time on.
  NodeTable(std::string_view title, const NodeGroup& root, double least_share)
      : text_(fmt::format("\n{:<{}}{:>9}{:>12}{:>8}\n", title, kNameWidth, "nodes", "total", "share")),
        all_ms_(root.total_ms),
        least_ms_(least_share * root.total_ms) {
    add_children(root, 1);
  }

  const std::string& text() const { return text_; }

 private:
  void add_row(const NodeGroup& group, std::size_t depth) {
    const std::size_t indent = std::min(2 * depth, kNameWidth / 2);
    text_ += fmt::format("{:<{}}{:>9}{:>12}{:>7.1f}%\n",
                         std::string(indent, ' ') + shorten(group.name, kNameWidth - indent - 1), kNameWidth,
                         group.nodes, format_duration(group.total_ms),
                         all_ms_ > 0 ? 100 * group.total_ms / all_ms_ : 0);
  }

  void add_children(const NodeGroup& parent, std::size_t depth) {
    NodeGroup rest{"the rest"};
    for (const NodeGroup& group : parent.children) {
      if (!group.children.empty() && group.total_ms >= least_ms_) {
        add_row(group, depth);
        add_children(group, depth + 1);
      } else {
        rest.nodes += group.nodes;
        rest.total_ms += group.total_ms;
      }
    }
    if (rest.nodes > 0 && rest.nodes < parent.nodes) add_row(rest, depth);
  }

  std::string text_;
  double all_ms_;
  double least_ms_;
};

}  // namespace

std::string node_tables(const NodeTrees& trees) {
  if (trees.by_operator.nodes < 2) return {};
  const std::vector<NodeGroup>& modules = trees.by_module.children;
  const bool has_modules = modules.size() > 1 || modules.front().name != kNoModule;
  return NodeTable("Network by operator, whole run", trees.by_operator, 0.005).text() +
         (has_modules ? NodeTable("Network by module, whole run", trees.by_module, 0.03).text() : "");
}

}  // namespace phaselens
