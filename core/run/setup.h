#pragma once

#include "core/run/registry.h"

namespace phaselens {

// All that decides a run, besides its input.
struct Setup {
  std::string device = "auto";
  FrameRange frames;
  Settings pipeline{pipeline_spec()};
  std::vector<Query> queries;
  // At most one for each operator.
  std::vector<Settings> stages;
  // By a stage's id, the stage whose result it reads. The others read the source.
  std::map<std::string, std::string, std::less<>> inputs = {};

  // The settings of the pipeline or of one of the stages; otherwise null.
  Settings* find(std::string_view id);
  // Empty for the source.
  std::string_view input_of(std::string_view id) const;
  // Cut down to at most so many frames, from the first query on.
  Setup shortened(int most_frames) const;
  // With only that stage, and those that it reads from.
  Setup leading_to(std::string_view id) const;

  bool operator==(const Setup&) const = default;
};

// The stages that have something to work on, each after the one that it reads. Throws Error if they cannot be
// chained so.
std::vector<const Settings*> running_order(const Setup& setup, const Registry& registry);

inline Family family_of(const DeviceInfo& device) {
  return device.has_queues() ? Family::device : Family::cpu;
}

// Whether every stage's method exists there.
bool can_run_on(const Setup& setup, Family family, const Registry& registry);

}  // namespace phaselens
