#include "core/inference/node_times.h"

#include <utility>

#include "core/base/text.h"
#include "core/formats/traces/json_scanner.h"
#include "core/inference/node_modules.h"

namespace phaselens {
namespace {

constexpr std::string_view kNodeEnding = "_kernel_time";

struct Event {
  std::string name;
  std::string operation;
  bool is_on_cpu = true;
  Nanoseconds start = 0;
  Nanoseconds duration = 0;
};

Event read_event(JsonScanner& json) {
  Event event;
  const auto time = [&] { return static_cast<Nanoseconds>(1000 * parse_number(json.value()).value_or(0)); };
  const auto read_argument = [&](std::string_view key) {
    const std::string_view value = json.value();
    if (key == "op_name") event.operation = value;
    if (key == "provider") event.is_on_cpu = value.starts_with("CPU");
  };
  json.members([&](std::string_view key) {
    if (key == "args") {
      json.members(read_argument);
    } else if (key == "name") {
      event.name = unescape_json(json.value());
    } else if (key == "ts" || key == "dur") {
      (key == "ts" ? event.start : event.duration) = time();
    } else {
      json.value();
    }
  });
  json.take(',');
  return event;
}

}  // namespace

std::vector<RunNodes> read_node_times(const std::string& path, const std::string& model_path) try {
  const NodeModules modules(model_path);
  const Progress unwatched;
  ByteStream bytes(path, unwatched);
  JsonScanner json(bytes);
  json.piece([&] { json.expect('['); });
  std::vector<RunNodes> runs;
  RunNodes nodes;
  // Events come in the order in which they ended, so whatever holds others follows them.
  while (!json.piece([&] { return json.take(']'); })) {
    Event event = json.piece([&] { return read_event(json); });
    if (event.name == "model_run") {
      for (NodeTime& node : nodes) {
        node.start -= event.start;
        node.end -= event.start;
      }
      runs.push_back(std::exchange(nodes, {}));
    } else if (event.name.ends_with(kNodeEnding)) {
      event.name.resize(event.name.size() - kNodeEnding.size());
      while (!nodes.empty() && nodes.back().start > event.start) nodes.pop_back();
      event.name = modules.path_of(event.name);
      const bool names_operator =
          event.name == event.operation || event.name.starts_with(event.operation + '_');
      nodes.push_back({Label(names_operator ? event.name : event.operation + ' ' + event.name), event.start,
                       event.start + event.duration, event.is_on_cpu});
    }
  }
  return runs;
} catch (const JsonScanner::CutOff&) {
  throw Error(path +
              ": ONNX Runtime could not write all its node times. Free some room there, or set TMPDIR.");
}

}  // namespace phaselens
