#pragma once

#include "core/formats/recording/recording.h"
#include "core/media/clip.h"
#include "core/ops/track/compute/track_settings.h"
#include "core/pipeline/pipeline.h"

namespace phaselens {

// All that decides a run, besides its input.
struct Setup {
  std::string device = "auto";
  FrameRange frames;
  Settings pipeline{pipeline_spec()};
  Settings track{track_spec()};
  std::vector<Query> queries;
  std::vector<Settings> stages;

  // The settings of the pipeline or of a stage that runs; otherwise null.
  Settings* find(std::string_view id);
  // Cut down to at most so many frames, from the first query on.
  Setup shortened(int most_frames) const;
};

SavedStage save_stage(const Settings& settings, bool is_on);

// Fingerprints the input and the files that the stages name.
SavedSetup save_setup(const std::string& input, const Setup& setup,
                      std::span<const SavedStage> stages_off = {});

// A recording's settings, and where its files are now.
struct Restored {
  // Empty if it cannot be found.
  std::string input;
  Setup setup;
  std::vector<Settings> stages_off;
  std::vector<std::string> warnings;
};

// With `input`, that file stands in for the recorded one.
Restored restore(const Recording& recording, const std::string& input = {});

// The program's version, the system, the processor and the memory.
std::string describe_machine();

// A reader with the decoder and threads that the pipeline's settings ask for.
std::unique_ptr<FrameSource> make_reader_for(const Clip& clip, Backend& backend, const Settings& pipeline);

}  // namespace phaselens
