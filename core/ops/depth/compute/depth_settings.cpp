#include "core/ops/depth/compute/depth_settings.h"

namespace phaselens {

const StageSpec& depth_spec() {
  static const StageSpec spec{
      "depth",
      "Complete depth",
      {{.name = "sparse",
        .label = "Sparse",
        .type = ParameterType::file,
        .default_value = "",
        .help = "The measured depth: 16-bit PNG, PGM or video, PFM, TIFF, EXR, .npy, .npz, a scan (.bin, "
                ".pcd or .ply), "
                "or a folder of them"},
       {.name = "depth-scale",
        .label = "Units per m",
        .type = ParameterType::real,
        .default_value = "0",
        .help =
            "Stored units to the metre: 256 for KITTI, 1000 for millimetres, 5000 for TUM. 0 takes 256 for "
            "whole numbers and 1 for floats",
        .maximum = 1e6,
        .zero_means = "by file type",
        .choices = {"256", "1000", "5000"}},
       {.name = "method",
        .label = "Method",
        .type = ParameterType::choice,
        .default_value = "guided",
        .help = "fast closes the gaps in a LiDAR scan; guided fits planes and follows the picture's edges; "
                "model runs your own network",
        .choices = {"fast", "guided", "model"}},
       {.name = "model",
        .label = "Network",
        .type = ParameterType::file,
        .default_value = "",
        .help = "An .onnx network in PENet's and ENet's form",
        .applies_when = {"method", {"model"}}},
       {.name = "crop",
        .label = "Crop",
        .type = ParameterType::choice,
        .default_value = "none",
        .help = "The part of a larger picture that the network runs on; PENet's is the bottom. With none, it "
                "runs on tiles",
        .choices = {"none", "bottom", "centre"},
        .applies_when = {"method", {"model"}}},
       {.name = "propagate",
        .label = "Propagate",
        .type = ParameterType::integer,
        .default_value = "3",
        .help = "Steps of spatial propagation that end the guided method",
        .maximum = 96,
        .unit = "steps",
        .zero_means = "off",
        .applies_when = {"method", {"guided"}}},
       {.name = "edges",
        .label = "Edges",
        .type = ParameterType::real,
        .default_value = "1",
        .help = "How firmly the picture's edges hold depth back. Raise it for scans that line up with the "
                "picture exactly",
        .maximum = 100,
        .applies_when = {"method", {"guided"}},
        .slider = {0.1, 100}},
       {.name = "sample",
        .label = "Keep",
        .type = ParameterType::integer,
        .default_value = "0",
        .help = "Keeps only this many of the measured points, and scores against the rest",
        .maximum = 100'000'000,
        .unit = "points",
        .zero_means = "all"},
       {.name = "truth",
        .label = "Truth",
        .type = ParameterType::file,
        .default_value = "",
        .help = "True depth to score against: a file or a folder"},
       {.name = "truth-scale",
        .label = "Its scale",
        .type = ParameterType::real,
        .default_value = "0",
        .help = "The truth's stored units to the metre, where they differ from the sparse depth's",
        .maximum = 1e6,
        .unit = "per m",
        .zero_means = "the same",
        .choices = {"256", "1000", "5000"}},
       {.name = "calib",
        .label = "Calibration",
        .type = ParameterType::file,
        .default_value = "",
        .help = "KITTI's calibration for scans, or a camera's (OpenCV, ROS, Open3D or a bare matrix) for "
                "point clouds; a "
                "file or a folder"},
       {.name = "write",
        .label = "Export",
        .type = ParameterType::choice,
        .default_value = "depth",
        .help = "The map that goes into PNG and .npy outputs",
        .choices = {"depth", "confidence"}},
       {.name = "view",
        .label = "View",
        .type = ParameterType::choice,
        .default_value = "dense",
        .help =
            "What is drawn: the sparse points, dense depth, confidence, error against the truth, or a point "
            "cloud (in the window only)",
        .choices = {"sparse", "dense", "confidence", "error", "cloud"},
        .is_view = true},
       {.name = "opacity",
        .label = "Opacity",
        .type = ParameterType::real,
        .default_value = "0.75",
        .help = "How much the colours cover the picture",
        .maximum = 1,
        .applies_when = {"view", {"dense", "confidence", "error"}},
        .slider = {0, 1},
        .is_view = true}}};
  return spec;
}

DepthJob depth_job(const Settings& settings) {
  return {settings.is("method", "fast") ? DepthMethod::fast : DepthMethod::guided,
          settings.integer("propagate"), static_cast<float>(settings.real("edges"))};
}

}  // namespace phaselens
