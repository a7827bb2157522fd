#include <fmt/core.h>

#include <mutex>

#include "core/base/text.h"
#include "core/ops/model/task/class_results.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/pipeline/forward_stage.h"
#include "core/profile/frame_windows.h"

namespace phaselens {
namespace {

const Activity kHold{Phase::host, "model", kHoldFrame};
const Activity kGather{Phase::host, "model", "gather frames"};
const Activity kReadResults{Phase::host, "model", kReadWindowResults};

// As in the I3D preset.
constexpr int kUsualLength = 32;
constexpr int kUsualInterval = 2;

// A verdict needs the whole video, and pictures are made one frame at a time. So they show that of the last
// run. A run over only a part of its frames, such as playback, does not replace it.
class LastVerdict {
 public:
  // The stages that make the network's frames, and then its own.
  using Chain = std::vector<Settings>;

  void keep(const std::string& input, const Chain& chain, FrameRange frames,
            std::vector<float> probabilities) {
    const std::scoped_lock lock(mutex_);
    if (is_for(input, chain) && frames != frames_ && hull(frames, frames_) == frames_) return;
    input_ = input;
    chain_ = chain;
    frames_ = frames;
    probabilities_ = std::move(probabilities);
  }

  // Empty if there is none.
  std::vector<float> find(const std::string& input, const Chain& chain) const {
    const std::scoped_lock lock(mutex_);
    return is_for(input, chain) ? probabilities_ : std::vector<float>();
  }

 private:
  bool is_for(const std::string& input, const Chain& chain) const {
    return input == input_ && std::ranges::equal(chain, chain_, &Settings::measures_same_as);
  }

  mutable std::mutex mutex_;
  std::string input_;
  Chain chain_;
  FrameRange frames_;
  std::vector<float> probabilities_;
};

// Classifies clips that are spread over the frames. It holds a frame only until its last clip has run.
class ClipTask final : public StageTask, ForwardStage {
 public:
  ClipTask(ModelFile model, const Settings& settings, const TaskContext& context)
      : ForwardStage(context.frames),
        settings_(settings),
        context_(context),
        classifier_(std::move(model), context.networks, settings.text("crop"), settings.integer("size")),
        clips_(choose_clips()),
        results_(classifier_, context, static_cast<int>(clips_.size())) {
    for (std::size_t clip = 0; clip < clips_.size(); ++clip) {
      const int due = std::ranges::max(clips_[clip]);
      clips_due_.emplace(due, clip);
      for (const int frame : clips_[clip]) needed_until_[frame] = std::max(needed_until_[frame], due);
    }
  }

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange frames_done) override {
    if (frames_done.end <= needed_until_.rbegin()->first) {
      classifier_.model().fail(
          fmt::format("the stream stopped after {}, before its last clip. Ask for fewer.",
                      counted(frames_done.count(), "frame")));
    }
    const auto [width, height] = classifier_.crop_size();
    return results_.finish(fmt::format("a clip classifier; the mean of {} of {} frames, in {} of {}x{}",
                                       counted(std::ssize(clips_), "clip"), clips_.front().size(),
                                       counted(classifier_.crops(), "crop"), width, height));
  }

 private:
  std::vector<std::vector<int>> choose_clips() const {
    require_length(context_);
    const ModelNotes& notes = classifier_.model().notes;
    const int length = classifier_.input().frames_or(notes.frames > 0 ? notes.frames : kUsualLength);
    classifier_.model().require_room(classifier_.input().shape(classifier_.crop_size(), length));
    auto clips = sample_clips(settings_.integer("clips"), length,
                              notes.interval > 0 ? notes.interval : kUsualInterval, context_.frames);
    // In a short video they are all the same one.
    if (clips.front() == clips.back()) clips.resize(1);
    return clips;
  }

  LastVerdict::Chain chain() const {
    LastVerdict::Chain all = context_.upstream;
    all.push_back(settings_);
    return all;
  }

  bool only_shows() const { return static_cast<bool>(context_.on_result); }
  bool skips(int frame) const override { return !only_shows() && !needed_until_.contains(frame); }
  bool uses_planes() const override { return !only_shows(); }
  void end_run() noexcept override { classifier_.feed().end(); }

  void begin(Backend& backend, Size /*picture*/) override {
    if (!only_shows()) classifier_.begin(backend);
  }

  void launch_frame(const Frame& frame) override {
    if (!only_shows()) classifier_.feed().launch(frame);
  }

  void collect_frame(const Frame& frame) override {
    const std::string& input = context_.clip.info().path;
    if (only_shows()) {
      FrameResult result =
          show_classes(frame, classifier_, context_.shared.get<LastVerdict>().find(input, chain()));
      result.ranking_title += ", over all clips";
      context_.on_result(std::move(result));
      return;
    }
    hold(frame.index);
    const auto [first, last] = clips_due_.equal_range(frame.index);
    for (auto due = first; due != last; ++due) classify(due->second);
    std::erase_if(held_, [&](const auto& held) { return needed_until_[held.first] <= frame.index; });
    if (held_.empty() && frame.index == needed_until_.rbegin()->first)
      context_.shared.get<LastVerdict>().keep(input, chain(), context_.frames, results_.probabilities());
  }

  void hold(int frame) {
    const ScopedSpan span(context_.recorder, kHold);
    held_[frame].assign(classifier_.feed().crops().begin(), classifier_.feed().crops().end());
  }

  void gather(const std::vector<int>& frames, int crop) {
    const ScopedSpan span(context_.recorder, kGather);
    const std::size_t length = 3 * classifier_.crop_size().area();
    tensor_.resize(frames.size() * length);
    for (std::size_t time = 0; time < frames.size(); ++time)
      classifier_.input().place(std::span(held_.at(frames[time])).subspan(crop * length, length), time,
                                tensor_);
  }

  void classify(int clip) {
    const std::vector<int>& frames = clips_[clip];
    std::vector<std::vector<float>> crops(classifier_.crops());
    for (int crop = 0; crop < std::ssize(crops); ++crop) {
      gather(frames, crop);
      crops[crop] = classifier_.score_clip(tensor_, static_cast<int>(frames.size()));
    }
    const ScopedSpan span(context_.recorder, kReadResults);
    results_.add(clip, frames.front(), crops);
  }

  Settings settings_;
  TaskContext context_;
  Classifier classifier_;
  std::vector<std::vector<int>> clips_;
  ClassResults results_;
  // By frame.
  std::multimap<int, int> clips_due_;
  std::map<int, int> needed_until_;
  std::map<int, std::vector<float>> held_;
  std::vector<float> tensor_;
};

}  // namespace

std::unique_ptr<StageTask> make_clip_task(ModelFile model, const Settings& settings,
                                          const TaskContext& context) {
  return std::make_unique<ClipTask>(std::move(model), settings, context);
}

}  // namespace phaselens
