#include "core/run/experiments/sweep.h"

#include <fmt/core.h>

#include <cmath>

#include "core/formats/scratch_folder.h"
#include "core/media/resize.h"
#include "core/media/still_clip.h"
#include "core/profile/statistics.h"
#include "core/sample/moving_texture.h"

namespace phaselens {
namespace {

constexpr int kFrames = 8;
constexpr int kMostRounds = 15;
constexpr double kSmallNoise = 0.02;
constexpr double kMostMsForAValue = 1500;
constexpr int kTallest = 8192;

std::vector<double> spread_over(const Parameter& parameter) {
  constexpr int kValues = 5;
  const auto [low, high] = parameter.slider;
  std::vector<double> values;
  for (int i = 0; i < kValues; ++i) {
    const double share = static_cast<double>(i) / (kValues - 1);
    const double value = low > 0 ? low * std::pow(high / low, share) : high * share;
    const double rounded = parameter.type == ParameterType::integer || value >= 10
                               ? std::round(value)
                               : std::round(100 * value) / 100;
    if (values.empty() || rounded > values.back()) values.push_back(rounded);
  }
  return values;
}

// By the nearest pixel, which is enough for timing.
Frame scaled(const Frame& frame, Size size) {
  const auto planes = std::make_shared<std::array<Image<std::uint8_t>, 3>>();
  Frame result{.index = frame.index,
               .y = {},
               .u = {},
               .v = {},
               .chroma_shift_x = frame.chroma_shift_x,
               .chroma_shift_y = frame.chroma_shift_y,
               .matrix = frame.matrix,
               .full_range = frame.full_range,
               .rgb = {},
               .surface = {},
               .owner = planes};
  const Size chroma{divide_up(size.width, 1 << frame.chroma_shift_x),
                    divide_up(size.height, 1 << frame.chroma_shift_y)};
  const auto scale = [](const Plane& from, Size to, Image<std::uint8_t>& image) {
    image = Image<std::uint8_t>(to);
    resize_image(from, image.view(), Interpolation::nearest);
    return image.view();
  };
  result.y = scale(frame.y, size, (*planes)[0]);
  result.u = scale(frame.u, chroma, (*planes)[1]);
  result.v = scale(frame.v, chroma, (*planes)[2]);
  return result;
}

// The setup and its frames at one value of the axis.
class Variant {
 public:
  Variant(Setup setup, ClipInfo info, std::vector<Frame> frames)
      : setup_(std::move(setup)), info_(std::move(info)), frames_(std::move(frames)) {
    setup_.pipeline.set("decoder", "cpu").set("prefetch", "0").set("warmup", "1");
  }

  void vary(const SweepAxis& axis, double value, const Registry& registry, const ScratchFolder& folder) {
    const std::string& name = axis.name;
    if (name == "points") {
      set_points(whole(name, value, 1, kMaxPoints));
    } else if (name == "resolution") {
      set_height(whole(name, value, 16, kTallest));
    } else {
      for (Settings& stage : setup_.stages) {
        if (std::ranges::count(registry.of(stage).sweep_axes, name, &SweepAxis::name) > 0)
          axis.apply(stage, value, info_.size, folder);
        if (std::ranges::count(stage.spec().parameters, name, &Parameter::name) > 0)
          stage.set(name, fmt::format("{}", value));
      }
    }
  }

  Profile measure(BenchmarkRunner& bench, const std::string& device) {
    setup_.device = device;
    // A motion mask looks a little way back.
    const auto read = [&](int index) {
      return frames_[std::clamp(index - setup_.frames.begin, 0, setup_.frames.count() - 1)];
    };
    return bench.measure(StillClip(info_, read, {}, {}), setup_);
  }

 private:
  static int whole(const std::string& name, double value, int least, int most) {
    if (value < least || value > most || value != std::floor(value))
      throw Error(fmt::format("{} cannot be swept to {}. Keep it whole, and from {} to {}.", name, value,
                              least, most));
    return static_cast<int>(value);
  }

  void set_points(int count) {
    setup_.queries = scattered_queries(info_.size, count, 0);
    for (Query& query : setup_.queries) query.at.frame = setup_.frames.begin;
  }

  void set_height(int height) {
    const double factor = static_cast<double>(height) / info_.size.height;
    info_.size = {std::clamp(static_cast<int>(std::lround(info_.size.width * factor)), 1, 2 * kTallest),
                  height};
    for (Frame& frame : frames_) frame = scaled(frame, info_.size);
    if (!setup_.queries.empty()) set_points(static_cast<int>(setup_.queries.size()));
  }

  Setup setup_;
  ClipInfo info_;
  std::vector<Frame> frames_;
};

// The devices take turns, until all are steady or the time is up.
std::vector<double> race(BenchmarkRunner& bench, Variant& variant, std::span<const std::string> devices) {
  std::vector<std::vector<double>> times(devices.size());
  const Nanoseconds start = host_now();
  for (int round = 1; round <= kMostRounds; ++round) {
    bool is_steady = round >= 3;
    for (std::size_t i = 0; i < devices.size(); ++i) {
      times[i].push_back(mean_frame_ms(variant.measure(bench, devices[i])));
      const Estimate estimate = estimate_mean(times[i]);
      is_steady = is_steady && estimate.standard_error < kSmallNoise * estimate.mean;
    }
    if (is_steady || to_milliseconds(host_now() - start) > kMostMsForAValue) break;
  }
  std::vector<double> medians(devices.size());
  std::ranges::transform(times, medians.begin(),
                         [](const std::vector<double>& ms) { return describe(ms).median; });
  return medians;
}

}  // namespace

std::vector<SweepAxis> sweep_axes(const Setup& setup, const ClipInfo& clip, const Registry& registry) {
  std::vector<SweepAxis> axes;
  if (!setup.queries.empty()) axes.push_back({"points", "points", {1, 4, 16, 64, 256, 1024}});
  bool reads_files = false;
  for (const Settings& stage : setup.stages) {
    if (registry.of(stage).reads_points) continue;
    reads_files = reads_files || !stage.files().empty();
    std::ranges::copy(registry.of(stage).sweep_axes, std::back_inserter(axes));
    for (const Parameter& parameter : stage.spec().parameters) {
      if (parameter.slider[1] > 0 && !parameter.is_view && stage.applies(parameter))
        axes.push_back({parameter.name, parameter.name, spread_over(parameter)});
    }
  }
  // A stage's own files have the clip's size.
  if (!reads_files && clip.size.width <= 8 * clip.size.height)
    axes.push_back({"resolution", "picture height, px", {120, 240, 480, 720, 1080}});
  return axes;
}

std::vector<std::string> usable_devices(std::span<const DeviceInfo> devices, const Setup& setup,
                                        const Registry& registry) {
  std::vector<std::string> ids;
  for (const DeviceInfo& device : devices) {
    if (device.available && can_run_on(setup, family_of(device), registry)) ids.push_back(device.id);
  }
  return ids;
}

Plot sweep(BenchmarkRunner& bench, const Clip& clip, const Setup& setup, const SweepAxis& axis,
           std::span<const std::string> devices, const Progress& progress) {
  if (clip.info().is_live)
    throw Error(clip.info().path + ": a live stream cannot be swept. Record it first.");
  const Setup base = setup.shortened(kFrames);
  const std::unique_ptr<FrameSource> reader = clip.make_reader(0);
  std::vector<Frame> frames;
  for (int frame = base.frames.begin; frame < base.frames.end; ++frame)
    frames.push_back(reader->read(frame, progress.stop));

  const ScratchFolder folder;
  std::vector<SweptDevice> swept(devices.size());
  for (std::size_t index = 0; index < axis.values.size(); ++index) {
    progress.part(index, axis.values.size()).report(0);
    Variant variant(base, clip.info(), frames);
    variant.vary(axis, axis.values[index], bench.registry(), folder);
    for (std::size_t i = 0; index == 0 && i < devices.size(); ++i) {
      bench.close(devices[i]);
      const Profile cold = variant.measure(bench, devices[i]);
      swept[i] = {{cold.device.id, {}}, working_ms(cold, 0, 1) - mean_frame_ms(cold)};
    }
    const std::vector<double> ms = race(bench, variant, devices);
    for (std::size_t i = 0; i < devices.size(); ++i)
      swept[i].frame_ms.points.push_back({axis.values[index], ms[i]});
  }
  return plot_sweep(axis, swept);
}

}  // namespace phaselens
