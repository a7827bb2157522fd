#include "core/ops/filter/compute/filter_settings.h"

#include <fmt/core.h>

#include <algorithm>
#include <numbers>

#include "core/base/error.h"

namespace phaselens {
namespace {

constexpr int kLargestRadius = 256;

}  // namespace

const StageSpec& filter_spec() {
  using enum ParameterType;
  static const Condition on_lattice{"method", {"lattice"}};
  static const StageSpec spec{
      "filter",
      "Filter",
      {{.name = "method",
        .label = "Method",
        .type = choice,
        .default_value = "bilateral",
        .help = "bilateral sums over a round window; lattice approximates the sum over the whole picture; "
                "opencv is OpenCV's bilateral filter, on the CPU",
        .choices = {kFilterMethodNames.begin(), kFilterMethodNames.end()}},
       {.name = "sigma-space",
        .label = "Space σ",
        .type = real,
        .default_value = "4",
        .help = "How far the smoothing reaches",
        .minimum = 0.001,
        .maximum = 1e9,
        .unit = "px",
        .slider = {1, 100}},
       {.name = "sigma-color",
        .label = "Colour σ",
        .type = real,
        .default_value = "40",
        .help = "How different two colours may be and still mix, in levels of 0 to 255",
        .minimum = 0.001,
        .maximum = 1e9,
        .slider = {1, 200}},
       {.name = "radius",
        .label = "Radius",
        .type = integer,
        .default_value = "0",
        .help = "The round window's radius, or 0 for 1.5 times the space sigma",
        .maximum = kLargestRadius,
        .unit = "px",
        .zero_means = "1.5 σ",
        .applies_when = {"method", {"bilateral", "opencv"}}},
       {.name = "guide",
        .label = "Guide",
        .type = file,
        .default_value = "",
        .help = "Takes the edges from this picture, or from a clip as long as the input"},
       {.name = "values",
        .label = "Values",
        .type = file,
        .default_value = "",
        .help = "On the lattice, filters this .npy array of [N, C, H, W], or this .onnx network's scores, in "
                "place of the picture"},
       {.name = "unnormalized",
        .label = "Plain sums",
        .type = flag,
        .default_value = "off",
        .help = "Gives W*Z in place of W*Z / W*1",
        .applies_when = on_lattice},
       {.name = "transpose",
        .label = "Transpose",
        .type = flag,
        .default_value = "off",
        .help = "Applies the exact adjoint, as a backward pass needs",
        .applies_when = on_lattice},
       {.name = "table",
        .label = "Table",
        .type = choice,
        .default_value = "device",
        .help = "host allocates, builds and uploads the lattice on every call, to show what that costs",
        .choices = {"device", "host"},
        .applies_when = on_lattice},
       {.name = "view",
        .label = "View",
        .type = choice,
        .default_value = "result",
        .help = "What is drawn: the result, how much changed, one channel, or the largest channel",
        .choices = {"result", "difference", "channel", "labels"},
        .is_view = true},
       {.name = "channel",
        .label = "Channel",
        .type = integer,
        .default_value = "0",
        .help = "The channel that is drawn as a heat map",
        .maximum = 16383,
        .applies_when = {"view", {"channel"}},
        .is_view = true}}};
  return spec;
}

FilterJob filter_job(const Settings& settings) {
  FilterJob job{.method = settings.choice<FilterMethod>("method"),
                .sigma_space = settings.real("sigma-space"),
                .sigma_color = settings.real("sigma-color")};
  if (job.method == FilterMethod::lattice) {
    job.is_normalised = !settings.is_on("unnormalized");
    job.is_transposed = settings.is_on("transpose");
    job.is_table_on_host = settings.is("table", "host");
    return job;
  }
  // As OpenCV picks it, with halves rounded to even.
  const double radius = settings.integer("radius") > 0 ? settings.real("radius")
                                                       : std::max(1.0, std::nearbyint(1.5 * job.sigma_space));
  if (radius > kLargestRadius) {
    throw Error(
        fmt::format("A space sigma of {:g} needs a window of radius {:.0f}, and {} is the most. Give a "
                    "radius, or use the "
                    "lattice method.",
                    job.sigma_space, radius, kLargestRadius));
  }
  job.radius = static_cast<int>(radius);
  return job;
}

portable::BilateralPlan plan_bilateral(const FilterJob& job) {
  const auto gain = [](double sigma) {
    return static_cast<float>(-std::numbers::log2e / (2 * sigma * sigma));
  };
  return {job.radius, gain(job.sigma_space), gain(job.sigma_color)};
}

}  // namespace phaselens
