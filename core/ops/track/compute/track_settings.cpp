#include "core/ops/track/compute/track_settings.h"

namespace phaselens {

const StageSpec& track_spec() {
  static const StageSpec spec{
      "track",
      "Track points",
      {{.name = "method",
        .label = "Method",
        .type = ParameterType::choice,
        .default_value = "robust",
        .help =
            "robust finds a point again after it was hidden; fast is Lucas-Kanade, which loses it for good; "
            "opencv is OpenCV's Lucas-Kanade, on the CPU; model runs your own network; features adds a "
            "pretrained backbone to robust, for animals and people",
        .choices = {kTrackMethodNames.begin(), kTrackMethodNames.end()}},
       {.name = "model",
        .label = "Network",
        .type = ParameterType::file,
        .default_value = "",
        .help =
            "An .onnx tracker in TAP-Net's, TAPIR's or online TAPIR's form. For features, another backbone "
            "than dinov2-small",
        .choices = {"dinov2-small"},
        .applies_when = {"method", {"features", "model"}}},
       {.name = "feature-cache",
        .label = "Keep features",
        .type = ParameterType::integer,
        .default_value = "256",
        .help =
            "Memory for frames' features, so that a later run on the same clip need not compute them again",
        .maximum = 65536,
        .unit = "MB",
        .zero_means = "none",
        .applies_when = {"method", {"features"}}},
       {.name = "chunk",
        .label = "Chunk",
        .type = ParameterType::integer,
        .default_value = "0",
        .help = "Points per launch, or 0 for all at once (for a network, 64). It changes the cost, never the "
                "tracks",
        .maximum = 1'000'000'000,
        .unit = "points",
        .zero_means = "all at once"},
       {.name = "compile",
        .label = "Compile",
        .type = ParameterType::choice,
        .default_value = "once",
        .help =
            "per-count has OpenCL build the kernel anew for each number of points, as a JIT compiler does",
        .choices = {"once", "per-count"},
        .applies_when = {"method", {"fast"}}}}};
  return spec;
}

TrackSettings TrackSettings::from(const Settings& settings) {
  return {settings.choice<TrackMethod>("method"), settings.integer("chunk"),
          settings.is("compile", "per-count")};
}

}  // namespace phaselens
