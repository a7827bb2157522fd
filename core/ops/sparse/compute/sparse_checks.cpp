#include <fmt/core.h>

#include <random>

#include "core/base/memory_source.h"
#include "core/base/rgb_frame.h"
#include "core/ops/sparse/compute/motion_finder.h"
#include "core/ops/sparse/compute/sparse_reference.h"
#include "core/ops/sparse/compute/sparse_stage.h"
#include "core/ops/sparse/sparse.h"
#include "core/pipeline/pipeline.h"

namespace phaselens {
namespace {

using Mask = std::vector<std::uint16_t>;

Frame noise_tensor(Size size, int channels, unsigned seed) {
  Frame frame = grey_frame(Image<std::uint8_t>(size));
  const auto owner = std::make_shared<std::pair<std::shared_ptr<const void>, std::vector<float>>>(
      frame.owner, size.area() * channels);
  std::mt19937 random(seed);
  for (float& value : owner->second) value = static_cast<float>(random() % 2001) / 1000 - 1;
  frame.tensor = owner->second.data();
  frame.tensor_channels = channels;
  frame.owner = owner;
  return frame;
}

// A tenth of the picture, in the top left corner on even frames and in the bottom right one on odd frames.
PixelRect corner_box(Size size, int frame) {
  const int width = size.width * 32 / 100;
  const int height = size.height * 32 / 100;
  return frame % 2 == 0 ? PixelRect{0, 0, width, height}
                        : PixelRect{size.width - width, size.height - height, size.width, size.height};
}

bool holds(const PixelRect& rect, int x, int y) {
  return x >= rect.left && x < rect.right && y >= rect.top && y < rect.bottom;
}

Mask corner_mask(Size size, int frame) {
  Mask mask;
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x)
      mask.push_back(holds(corner_box(size, frame), x, y) * portable::kMaskOne);
  }
  return mask;
}

// A red box in a corner of a ramp, which is a fifth darker on odd frames.
Frame red_box_frame(Size size, int frame) {
  Image<Rgb> picture(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const auto grey =
          static_cast<std::uint8_t>((100 + 100 * x / size.width) * (frame % 2 == 0 ? 5 : 4) / 5);
      picture.view().at(x, y) =
          holds(corner_box(size, frame), x, y) ? Rgb{220, 40, 30} : Rgb{grey, grey, grey};
    }
  }
  return rgb_frame(std::move(picture));
}

std::vector<float> input_of(const Frame& frame) {
  const std::size_t area = frame.size().area();
  if (frame.tensor != nullptr) return {frame.tensor, frame.tensor + area * frame.tensor_channels};
  std::vector<float> values;
  for (const auto channel : {&Rgb::r, &Rgb::g, &Rgb::b}) {
    for (const Rgb& pixel : std::span(frame.rgb.data, area)) values.push_back(pixel.*channel);
  }
  return values;
}

// Relative to the largest value. Infinite if any grid has the wrong blocks.
double output_error(const SparseJob& job, const Frame& frame, const SparseResult& result) {
  std::vector<bool> is_active(job.size.area(), job.is_dense());
  for (std::size_t grid = 0; grid < job.grids.size(); ++grid) {
    if (!std::ranges::equal(result.blocks[grid], reference_blocks(result.mask, job.size, job.grids[grid])))
      return INFINITY;
  }
  for (const int block : job.is_dense() ? std::span<const int>() : result.blocks[0]) {
    const PixelRect rect = output_block(job.grids[0], block, job.size);
    for (int y = rect.top; y < rect.bottom; ++y)
      std::fill_n(is_active.begin() + y * job.size.width + rect.left, rect.width(), true);
  }
  const std::vector<float> input = input_of(frame);
  const std::vector<double> dense = reference_layers(input, job.size, job.stack);
  double worst = 0;
  double largest = 0;
  for (std::size_t i = 0; i < dense.size(); ++i) {
    const double elsewhere = job.stack.adds_input ? input[i] : 0;
    const double error = std::abs(result.output[i] - (is_active[i % job.size.area()] ? dense[i] : elsewhere));
    worst = std::isnan(error) ? INFINITY : std::max(worst, error);
    largest = std::max(largest, std::abs(dense[i]));
  }
  return worst / largest;
}

class SparseChecks {
 public:
  SparseChecks(Subject& device, Checklist& checklist) : device_(device), checklist_(checklist) {}

  void check_layers(const std::string& name, const SparseJob& job) {
    checklist_.check("sparse " + name, [&]() -> Outcome {
      const std::vector frames{noise_tensor(job.size, job.stack.inputs(), 1),
                               noise_tensor(job.size, job.stack.inputs(), 2)};
      double worst = 0;
      run(job, frames, [&](int frame, const SparseResult& result) {
        worst = std::max(worst, output_error(job, frames[frame], result));
      });
      return {worst < 1e-4, fmt::format("at most {:.1e} from the reference, relative", worst)};
    });
  }

  // Both boxes are marked, and little else. Every device must also find the very mask that the CPU code does.
  void check_motion(const SparseJob& job) {
    checklist_.check("sparse motion mask", [&]() -> Outcome {
      const std::vector frames{red_box_frame(job.size, 0), red_box_frame(job.size, 1)};
      ThreadPool pool(1);
      MotionFinder on_cpu(plan_motion(job.size, job.motion_threshold), pool);
      bool agrees = true;
      int wrong = 0;
      run(job, frames, [&](int frame, const SparseResult& result) {
        agrees = std::ranges::equal(result.mask, on_cpu.find(frames[frame])) && agrees &&
                 output_error(job, frames[frame], result) < 1e-4;
        for (int pixel = 0; pixel < std::ssize(result.mask); ++pixel) {
          const auto is_within = [&](int margin) {
            return frame == 1 && std::ranges::any_of(std::array{0, 1}, [&](int box) {
                     return holds(grown(corner_box(job.size, box), margin), pixel % job.size.width,
                                  pixel / job.size.width);
                   });
          };
          wrong += result.mask[pixel] > 0 ? !is_within(8) : is_within(0);
        }
      });
      return {agrees && wrong == 0,
              fmt::format("{} pixels wrong; {} the reference", wrong, agrees ? "matches" : "differs from")};
    });
  }

  void time(const std::string& work, const SparseJob& job) {
    checklist_.print_timings(work, [&] {
      std::vector frames(4, noise_tensor(job.size, job.stack.inputs(), 1));
      for (int i = 0; i < 4 && job.finds_motion(); ++i) frames[i] = red_box_frame(job.size, i);
      return run(job, frames, {});
    });
  }

 private:
  Profile run(SparseJob job, const std::vector<Frame>& frames,
              const std::function<void(int, const SparseResult&)>& sink) {
    if (!backend_) backend_ = device_.open_backend();
    if (sink) job.read_back = SparseReadBack::everything;
    const std::array masks{corner_mask(job.size, 0), corner_mask(job.size, 1)};
    MemorySource source(frames);
    SparseStage stage(std::move(job), source.info().all_frames(),
                      {.mask_at = [&](int frame) { return MaskLevels(masks[frame % 2]); },
                       .has_exact_input = true,
                       .sink = sink});
    Recorder recorder;
    run_pipeline(source, *backend_, std::array<Stage*, 1>{&stage}, {}, recorder);
    return recorder.finish();
  }

  Subject& device_;
  Checklist& checklist_;
  std::unique_ptr<Backend> backend_;
};

SparseJob job_for(Size size, int inputs, const FilterBank& bank, int block) {
  SparseJob job{size, seeded_layers(inputs, bank)};
  if (block > 0) job.grids = {make_grid(size, block, job.stack.margin(), {})};
  return job;
}

SparseJob motion_job(Size size, int width) {
  SparseJob job = job_for(size, 3, {.width = width, .depth = 1, .kernel = 1}, 8);
  job.mask = MaskOrigin::motion;
  return job;
}

}  // namespace

void check_sparse(Subject& device, bool small, Checklist& checklist) {
  SparseChecks checks(device, checklist);
  const Size size = small ? Size{13, 10} : Size{203, 117};
  const int inputs = small ? 2 : 19;
  const int width = small ? 2 : 21;
  checks.check_layers("dense", job_for(size, inputs, {width, 1}, 0));
  checks.check_layers("fused stack", job_for(size, inputs, {width, 2}, small ? 9 : 16));

  SparseJob residual =
      job_for(size, inputs, {.width = width, .depth = 1, .is_residual = true}, small ? 7 : 13);
  residual.is_fused = false;
  checks.check_layers("residual unit in steps", residual);

  for (const bool on_host : {false, true}) {
    const Size mask = small ? size : Size{864, 416};
    const Pooling pooling{on_host, 0.25};
    SparseJob job = job_for(mask, 1, {.width = 1, .depth = 1, .kernel = 1}, 0);
    job.grids = detector_pyramid(mask, make_grid(mask, small ? 4 : 16, 0, pooling), pooling);
    if (small) job.grids.resize(3);
    job.syncs_on_host = on_host;
    const std::string name = on_host ? "pyramid, round trips" : "pyramid, one launch";
    checks.check_layers(name, job);
    if (!small) checks.time("sparse " + name, job);
  }
  checks.check_motion(motion_job(small ? Size{37, 26} : Size{645, 363}, 1));
  if (small) return;

  // A CPU that stands in for a GPU gets less to do.
  const int channels = device.has_queues() && !device.info().is_gpu ? 8 : 32;
  const auto at_704x400 = [&](std::string_view form) {
    return fmt::format("{}, 704x400, {} channels", form, channels);
  };
  checks.time(at_704x400("dense 3x3"), job_for({704, 400}, channels, {channels, 1}, 0));
  SparseJob tenth = job_for({704, 400}, channels, {channels, 1}, 16);
  checks.time(at_704x400("sparse 3x3 on a tenth, fused"), tenth);
  tenth.is_fused = false;
  checks.time(at_704x400("sparse 3x3 on a tenth, in steps"), tenth);
  checks.time("motion mask and sparse 1x1, 768x432", motion_job({768, 432}, 16));
}

}  // namespace phaselens
