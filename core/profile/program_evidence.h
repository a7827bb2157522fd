#pragma once

#include "core/profile/culprits.h"

namespace phaselens {

enum class Framework : std::uint8_t { none, pytorch, jax, tensorflow, onnx_runtime, tensorrt };

// What the user's program is made with, and which cures it has already.
struct ProgramFacts {
  Framework framework = Framework::none;
  bool has_device_work = false;
  bool has_stacks = false;
  bool has_data_loader = false;
  bool has_workers = false;
  bool reads_video = false;
  bool decodes_on_device = false;
  bool has_graphs = false;
  bool is_compiled = false;  // by torch.compile
  bool has_half_precision = false;
  bool has_unified_memory = false;
  bool empties_cache = false;
  bool trains = false;
  bool pins_memory = false;  // some upload is from pinned memory
  // Of the device's time in copies.
  Nanoseconds pageable_uploads = 0;
  Nanoseconds pageable_downloads = 0;
};

// What the spans tell of the user's program, beyond the time of each phase.
struct ProgramEvidence {
  ProgramFacts facts;
  // Where the driving threads spent each phase's wall time in warm steps. For transfers, and a recorded
  // program's kernels, where they were asked for.
  PerPhase<std::vector<CodePlace>> places;
  std::vector<CodePlace> pageable_places;
  // The same for all phases of a warm-up step.
  std::vector<CodePlace> start_up_places;
};

// Gathers that, piece by piece or all at once.
class ProgramTally {
 public:
  // Takes what lies in the window. Windows do not overlap. The first of the steps has the index `first_step`.
  void add(std::span<const Span> spans, Interval window, std::span<const Step> steps, int first_step,
           Origin origin);
  // Charges wall time to one of the spans that were last added.
  void blame(std::size_t span_index, const Step& step, Nanoseconds time);

  ProgramEvidence evidence(Origin origin) const;
  std::vector<HostRow> host_table() const { return tabulate_host(tree_); }

 private:
  struct Charges {
    Nanoseconds wall = 0;
    Nanoseconds start_up = 0;
    Nanoseconds copying = 0;
    Nanoseconds pageable = 0;
    Nanoseconds computing = 0;
  };

  ProgramFacts facts(Origin origin) const;

  bool names_launches_ = false;
  CallTree tree_;
  std::vector<int> node_of_;
  std::vector<Charges> charges_;  // by node
  std::unordered_map<Label, Nanoseconds, LabelHash> device_time_;
  ProgramFacts copies_;
};

}  // namespace phaselens
