#pragma once

#include <limits>
#include <unordered_map>

#include "core/profile/attribution.h"

namespace phaselens {

// The host's spans, merged by the path of names that leads to each.
class CallTree {
 public:
  static constexpr int kNoNode = -1;
  static constexpr Interval kAlways{std::numeric_limits<Nanoseconds>::min(),
                                    std::numeric_limits<Nanoseconds>::max()};

  // One with no parent stands for a thread.
  struct Node {
    Label name;
    int parent = kNoNode;
    Phase phase = Phase::host;
    Action action = Action::other;
    bool is_stage = false;  // its spans name it as their stage: an outermost operator, or a piece of input
    bool is_call = false;   // to a device's runtime
    bool drives = false;
    std::int64_t count = 0;
    Nanoseconds total = 0;
    Nanoseconds self = 0;  // outside its children
  };

  // Adds the parts of the spans that lie in the window. Gives each span's node, or kNoNode.
  std::vector<int> add(std::span<const Span> spans, Interval window = kAlways);

  // A parent comes before its children.
  const std::vector<Node>& nodes() const { return nodes_; }

 private:
  struct Key {
    int parent = kNoNode;
    Phase phase = Phase::host;
    Label name;

    bool operator==(const Key&) const = default;
  };
  struct KeyHash {
    std::size_t operator()(const Key& key) const { return key.name.hash() + std::size_t{7919} * key.parent; }
  };
  struct Thread;

  int node_for(const Node& wanted);
  int enter(Thread& thread, const Span& span, Interval window);
  void advance(Thread& thread, Nanoseconds until, Nanoseconds must_last_until);

  std::vector<Node> nodes_;
  std::unordered_map<Key, int, KeyHash> numbers_;
};

// The ranges, operators, functions or calls of one name, on all threads.
struct HostRow {
  Label name;
  Phase phase = Phase::host;  // that of most of its own time
  std::int64_t count = 0;
  double total_ms = 0;  // a call inside another of the same name counts once
  double self_ms = 0;
};

// The most self time first, and last those in which a helper thread only sleeps.
std::vector<HostRow> tabulate_host(const CallTree& tree);

}  // namespace phaselens
