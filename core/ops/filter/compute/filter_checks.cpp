#include <fmt/core.h>

#include <numeric>
#include <random>

#include "core/base/memory_source.h"
#include "core/base/rgb_frame.h"
#include "core/ops/filter/compute/filter_reference.h"
#include "core/ops/filter/compute/filter_stage.h"
#include "core/ops/filter/filter.h"
#include "core/ops/preprocess/compute/preprocess_stage.h"
#include "core/pipeline/pipeline.h"
#include "core/sample/moving_texture.h"

namespace phaselens {
namespace {

struct Filtered {
  std::vector<float> values;
  int vertices = 0;
  double energy = 0;
};

// Three smooth textures, each a channel.
Frame color_frame(Size size, int index = 0) {
  std::array<Frame, 3> channels;
  for (unsigned i = 0; i < 3; ++i) channels[i] = MovingTexture{.size = size, .seed = i}.frame(index);
  Image<Rgb> picture(size);
  for (std::size_t i = 0; i < size.area(); ++i)
    picture.view().data[i] = {channels[0].y.data[i], channels[1].y.data[i], channels[2].y.data[i]};
  return rgb_frame(std::move(picture));
}

Raster yuv_of(Frame frame) {
  frame.rgb = {};
  return raster_of(frame);
}

Raster grey_of(Frame frame) {
  frame.is_grey = true;
  return raster_of(frame);
}

// From 0 to 1.
Raster noise(Size size, int channels, unsigned seed) {
  const auto values = std::make_shared<std::vector<float>>(size.area() * channels);
  std::mt19937 random(seed);
  for (float& value : *values) value = static_cast<float>(random() >> 8) * 0x1p-24F;
  Raster raster = raster_of(*values, size);
  raster.owner = values;
  return raster;
}

double dot(std::span<const float> a, std::span<const float> b) {
  return std::inner_product(a.begin(), a.end(), b.begin(), 0.0);
}

template <class Number>
double relative_error(std::span<const float> got, const std::vector<Number>& expected) {
  double error = 0;
  double size = 0;
  for (std::size_t i = 0; i < got.size(); ++i) {
    error += (got[i] - expected.at(i)) * (got[i] - expected[i]);
    size += expected[i] * expected[i];
  }
  return std::sqrt(error / size);
}

// A later stage must see the same picture whichever way it is handed on.
Outcome check_handoff(Subject& device, const Frame& frame, bool is_rounded) {
  const auto seen_through = [&](Handoff handoff) {
    std::vector<float> seen;
    FilterStage filter({.sigma_color = 30, .is_rounded = is_rounded, .is_read_back = false}, {0, 1},
                       {[](const Frame& source) { return FilterInput{raster_of(source)}; }},
                       [](int, const FilterInput&, const FilterResult&) {});
    const Settings whole = Settings(preprocess_spec()).set("size", "5").set("crop-size", "5");
    PreprocessStage reader(whole, frame.size(), {0, 1}, [&](int, std::span<const float> tensor) {
      seen.assign(tensor.begin(), tensor.end());
    });
    reader.read_from(filter, handoff);
    MemorySource source({frame});
    Recorder recorder;
    run_pipeline(source, *device.open_backend(), std::array<Stage*, 2>{&filter, &reader}, {}, recorder);
    return seen;
  };
  const std::vector<float> kept = seen_through(Handoff::device);
  const bool same = !kept.empty() && kept == seen_through(Handoff::host);
  return {same, same ? "identical to the picture sent through the host" : "differs through the host"};
}

class FilterChecks {
 public:
  FilterChecks(Subject& device, Size size) : device_(device), frame_(color_frame(size)) {}

  const Frame& frame() const { return frame_; }

  Outcome bilateral(const FilterInput& input, int radius, bool is_rounded) {
    const FilterJob job{
        .sigma_space = 0.6 * radius, .sigma_color = 30, .radius = radius, .is_rounded = is_rounded};
    const std::vector<float> got = filter(job, input).values;
    const std::vector<double> expected = reference_bilateral(job, input);
    double worst = 0;
    for (std::size_t i = 0; i < expected.size(); ++i) {
      const double error = std::abs(got.at(i) - expected[i]);
      worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    }
    return {worst < (is_rounded ? 0.51 : 0.01),
            fmt::format("at most {:.3f} grey levels from the reference", worst)};
  }

  // Few pixels average less of the noise away, so the bound follows the size.
  Outcome lattice(const Raster& guide, int channels) {
    const FilterInput input{guide, noise(guide.size(), channels, 1)};
    std::vector<double> means = exact_gaussian_sums(lattice_job(), input);
    const std::size_t area = guide.size().area();
    for (std::size_t i = 0; i < channels * area; ++i) means[i] /= means[channels * area + i % area];
    const double error = relative_error(filter(lattice_job(), input).values, means);
    return {error < (area > 4000 ? 0.01 : 0.04), fmt::format("{:.2f}% from the exact sum", 100 * error)};
  }

  Outcome adjoint() {
    FilterJob job = lattice_job();
    const Raster a = noise(frame_.size(), 2, 2);
    const Raster b = noise(frame_.size(), 2, 3);
    const double forward = dot(to_floats(a), filter(job, {raster_of(frame_), b}).values);
    job.is_transposed = true;
    const double backward = dot(filter(job, {raster_of(frame_), a}).values, to_floats(b));
    const double gap = std::abs(backward / forward - 1);
    return {gap < 1e-6, fmt::format("<a, Wb> and <W'a, b> differ by {:.1e}", gap)};
  }

  // The host's table is the CPU's, so on a device this holds the hashing kernels against other code.
  Outcome host_table(double sigma) {
    FilterJob job = lattice_job();
    job.sigma_space = job.sigma_color = sigma;
    job.is_normalised = false;
    const FilterInput input{raster_of(frame_), noise(frame_.size(), 1, 4)};
    const Filtered own = filter(job, input);
    job.is_table_on_host = true;
    const Filtered host = filter(job, input);
    const double error =
        std::max(relative_error(own.values, host.values), std::abs(own.energy / host.energy - 1));
    return {
        own.vertices == host.vertices && error < 1e-6,
        fmt::format("{} vertices against {}; results differ by {:.1e}", own.vertices, host.vertices, error)};
  }

  // A flat frame leaves too little room for the next, and that one a full table for the last.
  Outcome growth() {
    FilterJob job = lattice_job();
    job.sigma_color = 2;
    const std::vector<float> zeros(3 * frame_.size().area());
    const std::vector<float> levels = to_floats(raster_of(frame_));
    const Raster values = noise(frame_.size(), 1, 5);
    const std::array inputs{FilterInput{raster_of(zeros, frame_.size()), values},
                            FilterInput{raster_of(levels, frame_.size()), values}};
    std::vector<Filtered> own;
    Recorder recorder;
    run(
        job, {frame_, frame_, frame_}, [&](const Frame& frame) { return inputs[frame.index % 2]; },
        [&](int, const FilterInput&, const FilterResult& result) {
          own.push_back({to_floats(result.pixels), result.vertices});
        },
        recorder);
    job.is_table_on_host = true;
    const Filtered host = filter(job, inputs[1]);
    const double error = relative_error(own.at(1).values, host.values);
    return {own[1].vertices == host.vertices && error < 1e-6 && own.at(2).values == own[0].values &&
                own[2].vertices == own[0].vertices,
            fmt::format("from {} vertices to {} and back; {:.1e} from the host's table", own[0].vertices,
                        own[1].vertices, error)};
  }

  Profile time(FilterJob job, Size size) {
    const std::array pair{color_frame(size), color_frame(size, 1)};
    std::vector<Frame> frames;
    for (int i = 0; i < 3; ++i) frames.insert(frames.end(), pair.begin(), pair.end());
    job.is_rounded = true;
    Recorder recorder;
    run(
        job, frames, [](const Frame& frame) { return FilterInput{yuv_of(frame)}; },
        [](int, const FilterInput&, const FilterResult&) {}, recorder);
    return recorder.finish();
  }

  static FilterJob lattice_job() {
    return {.method = FilterMethod::lattice, .sigma_space = 100, .sigma_color = 15, .with_energy = true};
  }

 private:
  void run(const FilterJob& job, std::vector<Frame> frames,
           std::function<FilterInput(const Frame&)> input_for, FilterStage::Sink sink, Recorder& recorder) {
    if (!backend_) backend_ = device_.open_backend();
    MemorySource source(std::move(frames));
    FilterStage stage(job, source.info().all_frames(), {std::move(input_for)}, std::move(sink));
    run_pipeline(source, *backend_, std::array<Stage*, 1>{&stage}, {}, recorder);
  }

  Filtered filter(const FilterJob& job, const FilterInput& input) {
    Filtered filtered;
    Recorder recorder;
    run(
        job, {frame_}, [&](const Frame&) { return input; },
        [&](int, const FilterInput&, const FilterResult& result) {
          filtered = {to_floats(result.pixels), result.vertices, result.energy};
        },
        recorder);
    return filtered;
  }

  Subject& device_;
  Frame frame_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace

void check_filter(Subject& device, bool small, Checklist& checklist) {
  FilterChecks checks(device, small ? Size{11, 5} : Size{77, 53});
  const Frame& frame = checks.frame();
  const int radius = small ? 1 : 4;
  checklist.check("bilateral, colour", [&] { return checks.bilateral({yuv_of(frame)}, radius, true); });
  checklist.check("bilateral, grey",
                  [&] { return checks.bilateral({grey_of(frame)}, small ? 2 : 19, false); });
  checklist.check("bilateral, guided",
                  [&] { return checks.bilateral({grey_of(frame), raster_of(frame)}, radius, false); });
  checklist.check("lattice, grey", [&] { return checks.lattice(grey_of(frame), 5); });
  checklist.check("lattice, adjoint", [&] { return checks.adjoint(); });
  if (device.has_queues()) checklist.check("lattice, table", [&] { return checks.host_table(30); });
  if (device.has_queues()) checklist.check("lattice, growing", [&] { return checks.growth(); });
  if (device.has_queues())
    checklist.check("filter, handed on", [&] { return check_handoff(device, frame, true); });
  if (small) return;
  if (device.has_queues())
    checklist.check("filter, floats handed on", [&] { return check_handoff(device, frame, false); });
  checklist.check("lattice, colour", [&] { return checks.lattice(yuv_of(frame), 2); });
  if (device.has_queues()) checklist.check("lattice, sparse table", [&] { return checks.host_table(1); });
  checklist.print_timings("bilateral, 640x480, radius 4", [&] {
    return checks.time({.sigma_space = 3, .sigma_color = 30, .radius = 4}, {640, 480});
  });
  checklist.print_timings("lattice, 224x224, sigmas 100 and 15",
                          [&] { return checks.time(FilterChecks::lattice_job(), {224, 224}); });
}

}  // namespace phaselens
