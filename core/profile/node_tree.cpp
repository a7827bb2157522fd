#include "core/profile/node_tree.h"

#include <algorithm>

namespace phaselens {
namespace {

using Path = std::vector<std::string_view>;

// Names come from the user's file, and the trees are walked by recursion.
constexpr std::size_t kDeepest = 32;

// A node's span is called "Conv backbone.conv1/node_conv2d", or "Conv_12" where its name says both.
std::string_view operator_of(std::string_view node) {
  return node.substr(0, std::min(node.find(' '), node.find('_')));
}

// Of "/layer1/layer1.0/conv1/Conv", "layer1.0.conv1/node_conv2d" or "layer1.0.conv1".
Path modules_of(std::string_view node) {
  node.remove_prefix(node.find(' ') + 1);
  // ONNX Runtime adds its fusions to a name, as if they were further levels.
  if (const std::size_t fusion = node.find("Fusion"); fusion != std::string_view::npos)
    node = node.substr(0, node.rfind('/', fusion));
  const std::size_t own_name = node.rfind(node.find('/') != std::string_view::npos ? '/' : '.');
  Path path;
  for (std::size_t start = 0;
       own_name != std::string_view::npos && start < own_name && path.size() < kDeepest;) {
    const std::size_t end = std::min(node.find_first_of("/.", start), own_name);
    const std::string_view module = node.substr(start, end - start);
    const bool repeats_parent =
        node[end] == '.' && !path.empty() && path.back() == module && node[start - 1] == '/';
    if (!module.empty() && !repeats_parent) path.push_back(module);
    start = end + 1;
  }
  return path.empty() ? Path{kNoModule} : path;
}

void count(NodeGroup& group, const KernelTotal& node) {
  ++group.nodes;
  group.calls += node.count;
  group.total_ms += node.total_ms;
}

void add_node(NodeGroup& root, const Path& path, const KernelTotal& node) {
  NodeGroup* group = &root;
  for (const std::string_view name : path) {
    count(*group, node);
    const auto known = std::ranges::find_if(group->children, [&](const NodeGroup& child) {
      return !child.children.empty() && child.name == name;
    });
    group = known != group->children.end() ? &*known
                                           : &group->children.emplace_back(NodeGroup{std::string(name)});
  }
  count(*group, node);
  count(group->children.emplace_back(NodeGroup{std::string(node.name.text())}), node);
}

void tidy(NodeGroup& parent) {
  for (NodeGroup& group : parent.children) {
    while (group.children.size() == 1 && !group.children.front().children.empty()) {
      NodeGroup only = std::move(group.children.front());
      group.name += '.' + only.name;
      group.children = std::move(only.children);
    }
    tidy(group);
  }
  std::ranges::stable_sort(parent.children, std::greater(), &NodeGroup::total_ms);
}

}  // namespace

NodeTrees::NodeTrees(const Summary& summary) {
  if (summary.origin != Origin::phaselens) return;
  for (const KernelTotal& kernel : summary.kernels) {
    const std::string_view name = kernel.name.text();
    const bool is_whole_run = name.find(" provider: ") != std::string_view::npos;
    if (kernel.stage.text() != "model" || is_whole_run) continue;
    add_node(by_operator, {operator_of(name)}, kernel);
    add_node(by_module, modules_of(name), kernel);
  }
  tidy(by_operator);
  tidy(by_module);
}

}  // namespace phaselens
