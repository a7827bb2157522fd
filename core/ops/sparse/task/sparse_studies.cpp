#include "core/ops/sparse/task/sparse_studies.h"

#include <fmt/core.h>

#include "core/base/text.h"
#include "core/ops/sparse/task/sparse_picture.h"
#include "core/ops/sparse/task/sparse_race.h"
#include "core/ops/sparse/task/sparse_setup.h"

namespace phaselens {
namespace {

constexpr int kDense = 0;
constexpr int kSparse = 1;

// Rounds go on until either runs out.
class TimeBudget {
 public:
  TimeBudget(double seconds, int rounds) : milliseconds_(1000 * seconds), rounds_(rounds) {}

  double spent(int rounds_done) const {
    const double by_time = to_milliseconds(host_now() - start_) / milliseconds_;
    return std::min(1.0, std::max(by_time, static_cast<double>(rounds_done) / rounds_));
  }

 private:
  double milliseconds_;
  int rounds_;
  Nanoseconds start_ = host_now();
};

Bar mean_bar(const std::string& name, const LapTimes& sum, int laps, const DeviceInfo& device) {
  Bar bar{name, {{"Convolution", sum.convolving / laps}}};
  if (sum.reducing_mask > 0) {
    bar.parts.push_back({"Making the mask", sum.making_mask / laps});
    bar.parts.push_back({"Reducing the mask", sum.reducing_mask / laps});
  }
  const double rest = sum.wall - sum.convolving - sum.making_mask - sum.reducing_mask;
  if (device.has_queues()) bar.parts.push_back({"Launching, waiting", std::max(rest, 0.0) / laps});
  return bar;
}

std::string verdict(const LapTimes& sparse, const LapTimes& dense, int laps) {
  const double ratio = dense.wall / sparse.wall;
  return fmt::format("Sparse {}: {} a frame with its mask, against {} dense, so {:.1f}x as {}.",
                     ratio > 1 ? "pays" : "does not pay", format_duration(sparse.wall / laps),
                     format_duration(dense.wall / laps), ratio > 1 ? ratio : 1 / ratio,
                     ratio > 1 ? "fast" : "slow");
}

// Six boxes that cover the share between them. They jump to another corner of their sixth on each round.
void draw_boxes(ImageView<std::uint16_t> mask, double cover, int round) {
  std::fill_n(mask.data, mask.size().area(), 0);
  const auto extent = [&](int side, int part, int parts, bool is_at_end) {
    const int start = side * part / parts;
    const int end = side * (part + 1) / parts;
    const auto length = static_cast<int>(std::lround((end - start) * std::sqrt(cover)));
    return is_at_end ? std::pair(end - length, end) : std::pair(start, start + length);
  };
  for (int box = 0; box < 6; ++box) {
    const auto [left, right] = extent(mask.width, box % 3, 3, round % 2 == 1);
    const auto [top, bottom] = extent(mask.height, box / 3, 2, round % 4 >= 2);
    fill_rect(mask, {left, top, right, bottom}, portable::kMaskOne);
  }
}

// Dense and sparse take turns, and each counts with its best lap, since a point has time for only a few.
double speed_up(SparseRace& race, Size size, double cover) {
  Image<std::uint16_t> mask(size);
  const auto sparse_lap = [&](int round) {
    draw_boxes(mask.view(), cover, round);
    return race.lap(kSparse, [&] { return MaskLevels(mask.pixels()); }).wall;
  };
  const TimeBudget budget(0.1, 15);
  // This also leaves the blocks to clear that a mask of this size would have left.
  sparse_lap(0);
  double dense = INFINITY;
  double sparse = INFINITY;
  for (int round = 0; round == 0 || budget.spent(round) < 1; ++round) {
    dense = std::min(dense, race.lap(kDense).wall);
    sparse = std::min(sparse, sparse_lap(round + 1));
  }
  return dense / sparse;
}

// Those that leave an output block of at least half their side.
std::vector<int> blocks_to_sweep(int margin) {
  std::vector<int> blocks;
  for (int block = 8; blocks.size() < 4; block *= 2) {
    if (block >= 4 * margin) blocks.push_back(block);
  }
  return blocks;
}

void conclude_sweep(Plot& plot) {
  const Curve& best =
      *std::ranges::max_element(plot.curves, {}, [](const Curve& curve) { return curve.points.back().y; });
  plot.conclusions.push_back(fmt::format("At {:.0f}% sparsity {} does best, at {:.1f}x the speed of dense.",
                                         best.points.back().x, to_lower(best.name), best.points.back().y));
  for (const Curve& curve : plot.curves) {
    const std::optional<double> from = break_even(curve);
    if (from && *from > 0) {
      plot.marks.push_back({{*from, 1}, fmt::format("{}: {:.0f}%", curve.name, *from)});
      plot.conclusions.push_back(fmt::format("{} breaks even at {:.0f}% sparsity.", curve.name, *from));
    } else {
      plot.conclusions.push_back(curve.name +
                                 (from ? " keeps up with dense even on a full mask." : " never pays."));
    }
  }
  plot.conclusions.emplace_back(
      "The masks are six boxes that move on every frame. Sending and reducing them is counted; finding them "
      "is not.");
}

}  // namespace

std::optional<double> break_even(const Curve& curve) {
  const std::vector<PlotPoint>& points = curve.points;
  if (points.back().y < 1) return std::nullopt;
  for (std::size_t i = points.size() - 1; i > 0; --i) {
    const auto [x, y] = points[i - 1];
    // Time, unlike speed-up, is nearly a straight line in sparsity.
    if (y < 1) return std::lerp(x, points[i].x, (1 / y - 1) / (1 / y - 1 / points[i].y));
  }
  return points.front().x;
}

Plot study_versus_dense(const StudyContext& context) {
  constexpr int kFewestLaps = 3;
  constexpr int kMostLaps = 250;
  const ClipInfo& clip = context.clip.info();
  const SparseSetup setup(SparseParams(context.settings), context.clip);
  Recorder untimed(0, false);
  const SparseSetup::Masked masked = setup.masked_job({untimed, 0, context.stop});
  const std::unique_ptr<FrameSource> reader =
      context.clip.make_reader(PipelineParams::from(context.pipeline).threads);
  SparseRace race(context, std::array{setup.dense_job(), masked.job});
  if (masked.source) masked.source->begin(context.backend);

  // A clip's very first frame has no motion to find. A short range is gone through again.
  const int first = std::max(context.frame, masked.job.finds_motion() ? 1 : 0);
  const int length = std::min(clip.frames - first, kMostLaps);
  std::array<LapTimes, 2> sums{};
  double active_blocks = 0;
  const auto run_frame = [&](int frame, int turn) {
    const Frame picture = reader->read(frame, context.stop);
    if (masked.source) masked.source->look_at(picture);
    race.show(picture);
    const auto get_mask = [&] { return masked.source->at(frame); };
    for (const int job : {turn % 2, 1 - turn % 2})
      sums[job] += job == kSparse && masked.source ? race.lap(job, get_mask) : race.lap(job);
    active_blocks += race.convolver(kSparse).result().active_blocks;
  };
  run_frame(std::max(first - 1, 0), 0);
  sums = {};
  active_blocks = 0;

  const TimeBudget budget(2.5, std::max(length, 25));
  int laps = 0;
  for (; laps < kFewestLaps || budget.spent(laps) < 1; ++laps) {
    if (laps > 0 && laps % length == 0 && masked.job.finds_motion())
      race.convolver(kSparse).follow(reader->read(first - 1, context.stop));
    run_frame(first + laps % length, laps);
    context.report_progress(budget.spent(laps + 1));
  }

  const DeviceInfo& device = context.backend.info();
  const LapTimes& sparse = sums[kSparse];
  const double mask_cost = sparse.making_mask + sparse.reducing_mask;
  const int last = first + std::min(laps, length) - 1;
  return {.title = "Sparse against dense, on " + device.id,
          .x_label = "Time per frame, ms",
          .bars = {mean_bar("Sparse", sparse, laps, device), mean_bar("Dense", sums[kDense], laps, device)},
          .conclusions = {verdict(sparse, sums[kDense], laps),
                          fmt::format("The mask costs {} a frame, {:.0f}% of the sparse time.",
                                      format_duration(mask_cost / laps), 100 * mask_cost / sparse.wall),
                          fmt::format("Means of {} warm turns each on {}, at a sparsity of {}.", laps,
                                      last > first ? fmt::format("frames {} to {}", first, last)
                                                   : fmt::format("frame {}", first),
                                      sparsity_figure(active_blocks / laps, masked.job.grids[0]).text)}};
}

Plot study_sweep(const StudyContext& context) {
  const SparseSetup setup(SparseParams(context.settings), context.clip);
  const Frame frame = context.clip.make_reader(0)->read(context.frame, context.stop);
  Plot plot{"Speed-up against sparsity, on " + context.backend.info().id, "Mask sparsity, %",
            "Speed-up over dense"};
  const std::vector<int> blocks = blocks_to_sweep(setup.stack().margin());
  constexpr std::array kSparsities{0.0, 20.0, 40.0, 60.0, 75.0, 85.0, 90.0, 95.0};
  double points_done = 0;
  for (const int block : blocks) {
    SparseRace race(context, std::array{setup.dense_job(), setup.sparse_job(block)});
    race.show(frame);
    race.lap(kDense);
    Curve& curve = plot.curves.emplace_back(Curve{fmt::format("Block {}", block), {}});
    for (const double sparsity : kSparsities) {
      curve.points.push_back({sparsity, speed_up(race, frame.size(), 1 - sparsity / 100)});
      context.report_progress(++points_done / static_cast<double>(blocks.size() * kSparsities.size()));
    }
  }
  conclude_sweep(plot);
  return plot;
}

}  // namespace phaselens
