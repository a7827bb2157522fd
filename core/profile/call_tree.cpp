#include "core/profile/call_tree.h"

#include <algorithm>
#include <numeric>
#include <tuple>

namespace phaselens {

struct CallTree::Thread {
  struct Open {
    const Span* span = nullptr;
    Nanoseconds end = 0;  // within the window
    int node = kNoNode;
  };

  int root = kNoNode;
  Nanoseconds now = kAlways.start;
  std::vector<Open> stack = {};
};

std::vector<int> CallTree::add(std::span<const Span> spans, Interval window) {
  const auto place = [](const Span& span) { return std::pair(span.start, -span.end); };
  // Left empty for a trace's millions of spans, which come in order.
  std::vector<std::size_t> order(std::ranges::is_sorted(spans, {}, place) ? 0 : spans.size());
  std::iota(order.begin(), order.end(), 0);
  std::ranges::stable_sort(order, {}, [&](std::size_t i) { return place(spans[i]); });

  std::vector<int> node_of(spans.size(), kNoNode);
  std::unordered_map<Label, Thread, LabelHash> threads;
  for (std::size_t rank = 0; rank < spans.size(); ++rank) {
    const std::size_t i = order.empty() ? rank : order[rank];
    const Span& span = spans[i];
    const bool is_outside =
        span.start >= window.end || (span.end <= window.start && span.start < window.start);
    if (span.lane_kind == LaneKind::device || is_outside) continue;
    Thread& thread = threads[span.lane];
    if (thread.root == kNoNode)
      thread.root = node_for({.name = span.lane, .drives = span.lane_kind == LaneKind::driver});
    node_of[i] = enter(thread, span, window);
  }
  for (auto& [name, thread] : threads) advance(thread, kAlways.end, kAlways.end);
  return node_of;
}

int CallTree::node_for(const Node& wanted) {
  const auto [known, is_new] =
      numbers_.try_emplace({wanted.parent, wanted.phase, wanted.name}, static_cast<int>(nodes_.size()));
  if (is_new) nodes_.push_back(wanted);
  return known->second;
}

int CallTree::enter(Thread& thread, const Span& span, Interval window) {
  const Interval time{std::max(span.start, window.start), std::min(span.end, window.end)};
  advance(thread, time.start, time.end);
  const Thread::Open around =
      thread.stack.empty() ? Thread::Open{nullptr, 0, thread.root} : thread.stack.back();
  const int node = node_for({span.name, around.node, span.phase, span.action, span.stage == span.name,
                             span.correlation != 0, span.lane_kind == LaneKind::driver});
  // The part of a call in which it is blocked has a span of its own, and is no second call.
  const bool is_part = span.correlation != 0 && around.span != nullptr && around.span->name == span.name;
  if (!is_part && span.start >= window.start) ++nodes_[node].count;
  nodes_[node].total += time.end - time.start;
  if (thread.stack.empty()) nodes_[thread.root].total += time.end - time.start;
  thread.stack.push_back({&span, time.end, node});
  return node;
}

// Gives the time up to `until` to the innermost spans, and closes those that cannot hold what comes next.
void CallTree::advance(Thread& thread, Nanoseconds until, Nanoseconds must_last_until) {
  for (; !thread.stack.empty(); thread.stack.pop_back()) {
    const Thread::Open& open = thread.stack.back();
    const Nanoseconds end = std::min(open.end, until);
    nodes_[open.node].self += std::max<Nanoseconds>(0, end - thread.now);
    thread.now = std::max(thread.now, end);
    if (open.end >= must_last_until && open.end > until) break;
  }
  thread.now = until;
}

std::vector<HostRow> tabulate_host(const CallTree& tree) {
  const std::vector<CallTree::Node>& nodes = tree.nodes();
  std::vector<std::vector<int>> children(nodes.size());
  std::vector<int> to_visit;  // a node to enter, or the complement of one to leave
  for (int i = 0; i < std::ssize(nodes); ++i) {
    const int parent = nodes[i].parent;
    if (parent != CallTree::kNoNode)
      (nodes[parent].parent == CallTree::kNoNode ? to_visit : children[parent]).push_back(i);
  }
  struct Tally {
    HostRow row;
    PerPhase<Nanoseconds> self;
    int open = 0;
  };
  std::unordered_map<Label, Tally, LabelHash> tallies;
  while (!to_visit.empty()) {
    const int index = to_visit.back();
    to_visit.pop_back();
    if (index < 0) {
      --tallies[nodes[~index].name].open;
      continue;
    }
    const CallTree::Node& node = nodes[index];
    Tally& tally = tallies.try_emplace(node.name, Tally{{node.name, node.phase}, {}}).first->second;
    if (tally.open++ == 0) tally.row.total_ms += to_milliseconds(node.total);
    tally.row.count += node.count;
    tally.row.self_ms += to_milliseconds(node.self);
    tally.self[node.phase] += node.self;
    if (tally.self[node.phase] > tally.self[tally.row.phase]) tally.row.phase = node.phase;
    to_visit.push_back(~index);
    to_visit.insert(to_visit.end(), children[index].begin(), children[index].end());
  }
  std::vector<HostRow> rows;
  rows.reserve(tallies.size());
  for (const auto& [name, tally] : tallies) rows.push_back(tally.row);
  std::ranges::sort(rows, {}, [](const HostRow& row) {
    return std::tuple(row.phase == Phase::idle, -row.self_ms, row.name.text());
  });
  return rows;
}

}  // namespace phaselens
