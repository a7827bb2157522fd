#include <algorithm>
#include <deque>
#include <map>

#include "core/ops/track/task/model_tracker.h"
#include "core/profile/frame_windows.h"

namespace phaselens {
namespace {

const Activity kHold{Phase::host, "model", kHoldFrame};
const Activity kGather{Phase::host, "model", "gather frames"};
const Activity kReadResults{Phase::host, "model", kReadWindowResults};

constexpr int kUsualWindow = 300;

// Gathers frames until it has a window's worth. A longer pass takes several windows that overlap, and each
// point is handed on from where it was last seen in the overlap. One that was hidden there is looked for from
// its query again, whose frame then takes the place of the window's oldest.
class OfflineTracker final : public ModelTracker {
 public:
  OfflineTracker(ModelFile file, const NetworkHost& host, int chunk)
      : ModelTracker(std::move(file), host),
        recorder_(host.recorder),
        query_input_(*find_query_input(model())),
        points_(count_points(model().signature.inputs[query_input_], chunk)),
        window_(video_.frames_or(model().notes.frames > 0 ? model().notes.frames : kUsualWindow)) {
    if (window_ < 2) model().fail("it takes queries, but only one frame. Export it for several frames.");
  }

  void collect(const Frame& frame, int step, int started, const Sink& sink) override {
    {
      const ScopedSpan span(recorder_, kHold);
      held_.push_back({frame.index, {feed_.crops().begin(), feed_.crops().end()}});
      if (pass_.steps() > window_ && seeds_[started - 1].first_step == step)
        query_frames_[step] = held_.back().picture;
    }
    const bool is_last = step + 1 == pass_.steps();
    if (std::ssize(held_) < window_ && !is_last) return;
    first_step_ = step + 1 - static_cast<int>(held_.size());
    track_window(started, sink);
    reported_until_ = step + 1;
    held_.erase(held_.begin(), is_last ? held_.end() : held_.end() - overlap());
  }

 private:
  struct HeldFrame {
    int index = 0;
    std::vector<float> picture;
  };

  void begin(Backend& backend) override {
    feed_.begin(backend);
    model().require_room(video_.shape(size_, std::min(window_, pass_.steps())));
    held_.clear();
    query_frames_.clear();
    last_seen_ = seeds_;
    reported_until_ = 0;
  }

  int overlap() const { return std::max(window_ / 4, 1); }

  // The network sees time run forwards, also in a backward pass.
  int time_of(int step) const {
    const int rank = step - first_step_;
    return pass_.direction == Direction::forward ? rank : static_cast<int>(held_.size()) - 1 - rank;
  }

  // A graph of fixed length gets the latest frame over and over.
  void gather_video(int frames) {
    const ScopedSpan span(recorder_, kGather);
    clip_.resize(frames * feed_.crops().size());
    for (int time = 0; time < frames; ++time) {
      const int shown = std::min(time, static_cast<int>(held_.size()) - 1);
      video_.place(held_[time_of(first_step_ + shown)].picture, time, clip_);
    }
  }

  void track_window(int started, const Sink& sink) {
    std::vector<int> in_sight;
    std::map<int, std::vector<int>> lost;  // by the step of their query
    for (int seed = 0; seed < started; ++seed)
      (last_seen_[seed].first_step >= first_step_ ? in_sight : lost[seeds_[seed].first_step]).push_back(seed);
    const int frames = video_.frames_or(static_cast<int>(held_.size()));
    gather_video(frames);
    track_group(in_sight, frames, sink);
    for (const auto& [step, group] : lost) {
      // A backward pass pads with this frame too, so all is gathered anew.
      held_.front().picture = query_frames_.at(step);
      gather_video(frames);
      track_group(group, frames, sink);
    }
  }

  ModelQuery query_for(int seed) const {
    const auto [x, y, step] = last_seen_[seed];
    return step >= first_step_ ? query_at(x, y, time_of(step))
                               : query_at(seeds_[seed].x, seeds_[seed].y, time_of(first_step_));
  }

  void track_group(std::span<const int> group, int frames, const Sink& sink) {
    if (group.empty()) return;
    std::array<Tensor, 2> inputs;
    inputs.at(video_input_) = network_.place(video_input_, video_.tensor(clip_, size_, frames));
    for (std::size_t first = 0; first < group.size(); first += points_) {
      const std::span<const int> chunk =
          group.subspan(first, std::min<std::size_t>(points_, group.size() - first));
      std::vector<ModelQuery> queries(chunk.size());
      std::ranges::transform(chunk, queries.begin(), [&](int seed) { return query_for(seed); });
      inputs.at(query_input_) = pad_queries(queries, points_);
      const std::vector<Tensor> outputs = network_.run(inputs, {.read = sample_outputs()});
      const ScopedSpan span(recorder_, kReadResults);
      const std::vector<TrackSample> samples = samples_of(outputs, points_, frames);
      for (std::size_t i = 0; i < chunk.size(); ++i)
        report(chunk[i], std::span(samples).subspan(i * frames), sink);
    }
  }

  void report(int seed, std::span<const TrackSample> by_time, const Sink& sink) {
    const TrackSeed& start = seeds_[seed];
    for (int step = std::max(start.first_step, reported_until_); step < first_step_ + std::ssize(held_);
         ++step) {
      const TrackSample sample =
          step == start.first_step ? TrackSample{start.x, start.y, 1, 1} : by_time[time_of(step)];
      if (sample.visible != 0) last_seen_[seed] = {sample.x, sample.y, step};
      sink(seed, held_[step - first_step_].index, sample);
    }
  }

  Recorder& recorder_;
  std::size_t query_input_;
  int points_;
  int window_;
  std::deque<HeldFrame> held_;
  int first_step_ = 0;  // of the frames held
  int reported_until_ = 0;
  std::vector<TrackSeed> last_seen_;
  std::map<int, std::vector<float>> query_frames_;  // by step
  std::vector<float> clip_;
};

}  // namespace

std::unique_ptr<ModelTracker> make_offline_tracker(ModelFile model, const NetworkHost& host, int chunk) {
  return std::make_unique<OfflineTracker>(std::move(model), host, chunk);
}

}  // namespace phaselens
