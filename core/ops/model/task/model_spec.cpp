#include "core/ops/model/task/model_spec.h"

namespace phaselens {

const StageSpec& model_spec() {
  using enum ParameterType;
  const Condition when_classifying{"adapter", {"auto", "classifier"}};
  const Condition when_fed{"adapter", {"auto", "classifier", "dense"}};
  const Condition when_dense{"adapter", {"auto", "dense"}};
  static const StageSpec spec{
      "model",
      "Run a network",
      {{.name = "model",
        .label = "Network",
        .type = file,
        .default_value = "",
        .help = "An .onnx file, or a pretrained network's name. A .json beside the file may give its size, "
                "normalisation and labels",
        .choices = {"resnet18", "dinov2-small"}},
       {.name = "adapter",
        .label = "Adapter",
        .type = choice,
        .default_value = "auto",
        .help =
            "How it is fed and read. auto goes by its inputs and outputs; timing runs it on made-up values",
        .choices = {"auto", "classifier", "dense", "timing"}},
       {.name = "labels",
        .label = "Labels",
        .type = file,
        .default_value = "",
        .help = "A text file with the name of a class on each line",
        .applies_when = when_fed},
       {.name = "size",
        .label = "Short side",
        .type = integer,
        .default_value = "0",
        .help =
            "What the short side is resized to. 0 is 256 for a crop of 224, and unchanged for dense output",
        .maximum = 8192,
        .unit = "px",
        .zero_means = "usual",
        .applies_when = when_fed},
       {.name = "crop",
        .label = "Crop",
        .type = choice,
        .default_value = "auto",
        .help = "What a classifier sees. auto is the centre of a picture, and three crops of a clip",
        .choices = {"auto", "none", "centre", "three"},
        .applies_when = when_classifying},
       {.name = "clips",
        .label = "Clips",
        .type = integer,
        .default_value = "10",
        .help = "How many clips a clip classifier's scores are averaged over",
        .minimum = 1,
        .maximum = 10'000,
        .applies_when = when_classifying},
       {.name = "view",
        .label = "View",
        .type = choice,
        .default_value = "auto",
        .help = "How dense output is drawn: each pixel's class, the length of its values, or one channel",
        .choices = {"auto", "labels", "heat", "channel"},
        .applies_when = when_dense,
        .is_view = true},
       {.name = "channel",
        .label = "Channel",
        .type = integer,
        .default_value = "0",
        .help = "The one that the channel view draws",
        .maximum = 1'000'000,
        .applies_when = {"view", {"channel"}},
        .is_view = true},
       {.name = "opacity",
        .label = "Opacity",
        .type = real,
        .default_value = "0.6",
        .help = "How much dense output covers the picture",
        .maximum = 1,
        .applies_when = when_dense,
        .slider = {0, 1},
        .is_view = true}}};
  return spec;
}

}  // namespace phaselens
