#include "ui/model/player.h"

#include "core/base/error.h"
#include "core/base/track_edits.h"
#include "core/pipeline/frame_cache.h"

namespace phaselens::ui {
namespace {

constexpr int kTickMilliseconds = 4;
// A move back by no more than this is taken for stepping, and the frames before it are kept ready.
constexpr int kLongestStepBack = 10;
// Layers that take longer than this are not waited for.
constexpr int kPatienceMilliseconds = 150;

}  // namespace

// Used on one thread only.
struct Player::Viewer {
  explicit Viewer(std::shared_ptr<const Clip> opened)
      : clip(std::move(opened)), reader(clip->make_reader(0)), cache(*reader) {}

  std::shared_ptr<const Clip> clip;
  std::unique_ptr<FrameSource> reader;
  FrameCache cache;
};

Player::Player(Runner& runner) : maker_(runner), second_maker_(runner) {
  ticker_.setTimerType(Qt::PreciseTimer);
  ticker_.setInterval(kTickMilliseconds);
  connect(&ticker_, &QTimer::timeout, this, &Player::tick);
  patience_.setSingleShot(true);
  patience_.setInterval(kPatienceMilliseconds);
  connect(&patience_, &QTimer::timeout, this, &Player::show_without_layers);
}

int Player::frames() const {
  if (!clip_) return frames_without_clip_;
  return is_live() ? playhead_ + 1 : clip_->info().frames;
}

void Player::set_clip(std::shared_ptr<const Clip> clip, int frames_without_clip) {
  set_playing(false);
  frames_without_clip_ = frames_without_clip;
  clip_ = std::move(clip);
  range_.reset();
  viewer_ = !clip_ || is_live() ? nullptr : std::make_shared<Viewer>(clip_);
  second_viewer_.reset();
  awaits_layers_ = false;
  live_frame_.reset();
  playhead_ = 0;
  is_preview_stale_ = true;
  end_preview();
}

void Player::set_stages(Setup stages) {
  if (stages == stages_) return;
  stages_ = std::move(stages);
  show_again();
}

void Player::show_again() {
  is_preview_stale_ = true;
  if (!is_previewing_) show_playhead(false);
}

void Player::preview(const Frame& frame, double pixel_aspect) {
  set_playing(false);
  is_previewing_ = true;
  awaits_layers_ = false;
  ++generation_;
  thread_.cancel();
  show([frame](int, const std::stop_token&) { return frame; }, pixel_aspect);
}

void Player::end_preview() {
  is_previewing_ = false;
  ++generation_;
  thread_.cancel();
  show_playhead(false);
  emit playhead_moved();
}

void Player::show_live(const Frame& frame) {
  if (!is_live() || is_previewing_) return;
  live_frame_ = frame;
  move_playhead(frame.index);
}

std::optional<double> Player::seconds_at(int frame) const {
  return clip_ && clip_->info().all_frames().contains(frame) ? std::optional(clip_->seconds_at(frame))
                                                             : std::nullopt;
}

void Player::set_range(FrameRange range) {
  const FrameRange all{0, frames()};
  range = overlap(range, all);
  const auto wanted = range.count() == 0 || range == all || is_live() ? std::nullopt : std::optional(range);
  if (std::exchange(range_, wanted) != wanted) emit range_changed();
}

void Player::set_speed(double speed) {
  if (speed == speed_) return;
  speed_ = speed;
  if (is_playing_ && !is_live()) restart_clock();
}

void Player::seek(int frame) {
  if (frames() == 0 || is_live() || is_previewing_) return;
  frame = std::clamp(frame, 0, frames() - 1);
  if (frame == playhead_) return;
  move_playhead(frame);
  if (is_playing_) restart_clock();
}

void Player::set_playing(bool playing) {
  playing = playing && clip_ && (frames() > 1 || is_live()) && !is_previewing_;
  if (playing == is_playing_) return;
  if (playing && !range().contains(playhead_)) seek(range().begin);
  is_playing_ = playing;
  awaits_layers_ = false;
  if (!playing) patience_.start();
  playing && !is_live() ? ticker_.start() : ticker_.stop();
  emit playing_changed();
  if (playing) restart_clock();
}

void Player::restart_clock() {
  clock_.start();
  clock_origin_seconds_ = clip_->seconds_at(playhead_);
  emit jumped();
}

void Player::tick() {
  const double now = clock_origin_seconds_ + speed_ * static_cast<double>(clock_.nsecsElapsed()) / 1e9;
  const FrameRange played = range();
  int due = playhead_;
  while (due + 1 < played.end && clip_->seconds_at(due + 1) <= now) ++due;
  const bool is_through = due == playhead_ && due == played.end - 1 &&
                          now >= clip_->seconds_at(due) + 1 / clip_->info().frames_per_second;
  if (is_through || !played.contains(due)) {
    seek(played.begin);
  } else if (due != playhead_) {
    move_playhead(due);
  }
}

void Player::move_playhead(int frame) {
  const bool steps_back = frame < playhead_ && playhead_ - frame <= kLongestStepBack;
  playhead_ = frame;
  show_playhead(steps_back);
  emit playhead_moved();
}

void Player::show_playhead(bool steps_back) {
  // The running read is left to finish, so that steady scrubbing still shows pictures.
  thread_.drop_waiting();
  if (live_frame_) {
    const auto read = [frame = *live_frame_](int index, const std::stop_token&) {
      Frame renumbered = frame;
      renumbered.index = index;
      return renumbered;
    };
    show(read, clip_->info().pixel_aspect);
  } else if (viewer_) {
    const auto read = [viewer = viewer_, steps_back](int frame, const std::stop_token& stop) {
      return steps_back ? viewer->cache.read_backwards(frame, 0, stop) : viewer->cache.read(frame, stop);
    };
    show(read, clip_->info().pixel_aspect);
    if (steps_back && playhead_ > 0) in_background(std::bind_front(read, playhead_ - 1));
    if (awaits_layers_) {
      show_without_layers();
    } else if (!patience_.isActive()) {
      patience_.start();
    }
  } else {
    shown_ = {};
    in_background([this](const std::stop_token& /*stop*/) { maker_.forget(); });
    emit picture_changed();
  }
}

void Player::show(const PictureMaker::Read& read, double pixel_aspect) {
  const auto deliver = [this, generation = generation_](const ShownFrame& frame) {
    post(this, [this, generation, frame] {
      if (generation != generation_ || (awaits_layers_ && frame.index != playhead_)) return;
      awaits_layers_ = false;
      const std::vector<std::string> known = std::exchange(shown_, frame).failures;
      for (const std::string& failure : frame.failures) {
        if (std::ranges::count(known, failure) == 0) emit preview_failed(QString::fromStdString(failure));
      }
      emit picture_changed();
    });
  };
  in_background([=, this, index = playhead_, clip = is_previewing_ ? nullptr : clip_,
                 stages = stages_](const std::stop_token& stop) {
    if (is_preview_stale_.exchange(false)) maker_.forget();
    ShownFrame frame = maker_.make(read(index, stop), pixel_aspect);
    if (clip && !stages.stages.empty()) {
      if (maker_.is_cold_for(stages)) deliver(frame);
      // A run that is compiling must not freeze the picture.
      const auto show_without = [&] {
        deliver(frame);
        if (thread_.has_waiting()) throw Cancelled();
      };
      try {
        maker_.add_layers(frame, *clip, read, stages, stop, show_without);
      } catch (const Cancelled&) {
        return;
      }
    }
    deliver(frame);
  });
}

// A stage may take seconds over one frame and cannot be interrupted, so this has a thread and a reader of its
// own. Playback waits instead, or the result would never be seen.
void Player::show_without_layers() {
  if (is_playing_ || is_previewing_ || !viewer_ || stages_.stages.empty() ||
      (shown_.index == playhead_ && !awaits_layers_))
    return;
  awaits_layers_ = true;
  if (!second_viewer_) second_viewer_ = std::make_shared<Viewer>(clip_);
  second_thread_.drop_waiting();
  second_thread_.add([this, viewer = second_viewer_, index = playhead_,
                      generation = generation_](const std::stop_token& stop) {
    const Frame read = viewer->cache.read(index, stop);
    post(this, [this, generation, frame = second_maker_.make(read, viewer->clip->info().pixel_aspect)] {
      if (generation != generation_ || !awaits_layers_) return;
      std::vector<std::string> known = std::exchange(shown_, frame).failures;
      shown_.failures = std::move(known);
      emit picture_changed();
    });
  });
}

void Player::in_background(const JobThread::Job& job) {
  thread_.add([job](const std::stop_token& stop) {
    yield_to_waker();
    job(stop);
  });
}

void Player::fail(const QString& message) {
  set_playing(false);
  emit failed(message);
}

}  // namespace phaselens::ui
