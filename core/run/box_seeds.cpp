#include "core/run/box_seeds.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/run/runner.h"

namespace phaselens {
namespace {

// One reader for all the previews, so that none has to seek.
class BorrowedSource final : public FrameSource {
 public:
  explicit BorrowedSource(FrameSource& source) : source_(source) {}

  const ClipInfo& info() const override { return source_.info(); }
  Frame read(int index, const std::stop_token& stop) override { return source_.read(index, stop); }

 private:
  FrameSource& source_;
};

double area_of(int left, int top, int right, int bottom) {
  return static_cast<double>(std::max(right - left, 0)) * std::max(bottom - top, 0);
}

// A box grows as its object comes into the picture, so the overlap is judged by the smaller one. A class may
// waver, as between car and truck, but then the box stays much the same.
bool is_same_object(const Box& a, const Box& b) {
  const double shared = area_of(std::max(a.left, b.left), std::max(a.top, b.top), std::min(a.right, b.right),
                                std::min(a.bottom, b.bottom));
  const auto [smaller, larger] =
      std::minmax({area_of(a.left, a.top, a.right, a.bottom), area_of(b.left, b.top, b.right, b.bottom)});
  return shared > (a.label == b.label ? 0.2 * smaller : 0.4 * larger);
}

std::vector<Box> detect(Runner& runner, RunRequest& request, int frame) {
  request.setup.frames = {frame, frame + 1};
  FrameResult last;
  const RunOutcome outcome = runner.run(request, {.on_results = [&](int, std::vector<FrameResult> results) {
                                          last = std::move(results.back());
                                        }});
  if (!outcome.failures.empty()) throw Error(outcome.failures.front());
  if (!last.has_detections)
    throw Error(
        "The network is no detector, so it has no boxes to put points in. Give the points (--queries).");
  return last.boxes;
}

}  // namespace

std::vector<Anchor> anchors_in(const Box& box, Size picture, int side, int frame) {
  const auto within = [](int place, int length) { return static_cast<float>(std::clamp(place, 0, length)); };
  const float left = within(box.left, picture.width);
  const float top = within(box.top, picture.height);
  const Region region{left, top, within(box.right, picture.width) - left,
                      within(box.bottom, picture.height) - top};
  return region.width > 0 && region.height > 0 ? grid_anchors(region, side, frame) : std::vector<Anchor>();
}

std::vector<Query> seed_from_boxes(Runner& runner, const Clip& clip, const Setup& setup,
                                   const BoxSeeding& seeding, const Progress& progress) {
  const ClipInfo& info = clip.info();
  if (info.is_live)
    throw Error(info.path +
                ": a live stream cannot be searched for objects ahead of the run. Record it first.");
  const std::unique_ptr<FrameSource> reader = clip.make_reader(0);
  RunRequest request{
      .clip = clip,
      .setup = setup,
      .purpose = Purpose::preview,
      .stop = progress.stop,
      .make_source = [&](const ReaderMaker& /*usual*/) { return std::make_unique<BorrowedSource>(*reader); }};
  const FrameRange frames = setup.frames;
  std::vector<Query> queries;
  std::map<std::string, int> objects;
  // Of the last two looks, since a detector may miss an object once.
  std::array<std::vector<Box>, 2> known;
  for (int frame = frames.begin; frame < frames.end;
       frame += seeding.interval > 0 ? seeding.interval : frames.count()) {
    std::vector<Box> boxes = detect(runner, request, frame);
    for (const Box& box : boxes) {
      const auto is_it = [&](const Box& earlier) { return is_same_object(earlier, box); };
      if (std::ranges::any_of(known[0], is_it) || std::ranges::any_of(known[1], is_it)) continue;
      const std::string name = fmt::format("{}-{}", box.label, ++objects[box.label]);
      int point = 0;
      for (const Anchor& anchor : anchors_in(box, info.size, seeding.grid, frame))
        queries.push_back({seeding.grid > 1 ? fmt::format("{}-{}", name, ++point) : name, anchor});
      require_room_for_tracks(queries.size(), frames);
    }
    known = {std::move(boxes), std::move(known[0])};
    progress.report(static_cast<double>(frame + 1 - frames.begin) / frames.count());
  }
  runner.drop_preview();
  if (queries.empty())
    throw Error(info.path + ": the detector found nothing to track. Lower its least score (--score).");
  return queries;
}

}  // namespace phaselens
