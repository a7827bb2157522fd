#pragma once

#include <QElapsedTimer>
#include <QTimer>

#include "core/media/clip.h"
#include "ui/model/job_thread.h"
#include "ui/model/picture_maker.h"

namespace phaselens::ui {

// The one playhead, and the picture at it. Pictures are decoded on a thread of their own, apart from any
// run, so showing them is never counted as pipeline time.
class Player : public QObject {
  Q_OBJECT

 public:
  explicit Player(Runner& runner);

  // Without a clip there are no pictures, but the playhead can still move over so many frames.
  void set_clip(std::shared_ptr<const Clip> clip, int frames_without_clip = 0);
  // Shows a picture of a clip that is still being opened, until set_clip or end_preview.
  void preview(const Frame& frame, double pixel_aspect);
  void end_preview();
  // A live clip has no frames to seek among. Its run brings them, one by one.
  void show_live(const Frame& frame);
  // The stages whose results are drawn, and the device that makes them.
  void set_stages(Setup stages);
  // Makes the layers anew, from the files as they are now.
  void show_again();

  const std::shared_ptr<const Clip>& clip() const { return clip_; }
  // Where the playhead is; the picture may still be an earlier one.
  int playhead() const { return playhead_; }
  int frames() const;
  // The picture has gone ahead of a slow stage.
  bool awaits_layers() const { return awaits_layers_; }
  const ShownFrame& shown() const { return shown_; }
  bool is_playing() const { return is_playing_; }
  bool is_live() const { return clip_ && clip_->info().is_live; }
  // The newest picture of a live clip.
  const std::optional<Frame>& live_frame() const { return live_frame_; }
  bool is_previewing() const { return is_previewing_; }

  // From the in frame to the out frame. It limits tracking, playback and exports, but not seeking.
  FrameRange range() const { return range_.value_or(FrameRange{0, frames()}); }
  bool has_range() const { return range_.has_value(); }
  // Of playback, where 1 is the clip's own pace.
  double speed() const { return speed_; }
  // From the first frame, by the frame's own timestamp. Nothing without a clip.
  std::optional<double> seconds_at(int frame) const;

  // One with none of the clip's frames stands for all of them.
  void set_range(FrameRange range);
  void set_speed(double speed);
  void seek(int frame);
  void set_playing(bool playing);

 signals:
  void playhead_moved();
  void picture_changed();
  void playing_changed();
  void range_changed();
  // Playback went on from somewhere else: it started, looped, or was moved.
  void jumped();
  void failed(const QString& message);
  // The picture is shown without that stage's result.
  void preview_failed(const QString& message);

 private:
  struct Viewer;

  void fail(const QString& message);
  void tick();
  void move_playhead(int frame);
  void restart_clock();
  void show_playhead(bool steps_back);
  void show(const PictureMaker::Read& read, double pixel_aspect);
  void show_without_layers();
  void in_background(const JobThread::Job& job);

  std::shared_ptr<const Clip> clip_;
  std::shared_ptr<Viewer> viewer_;
  std::shared_ptr<Viewer> second_viewer_;
  int generation_ = 0;  // pictures asked for before the clip changed are dropped
  int playhead_ = 0;
  std::optional<FrameRange> range_;
  double speed_ = 1;
  bool is_playing_ = false;
  bool is_previewing_ = false;
  bool awaits_layers_ = false;
  std::optional<Frame> live_frame_;
  int frames_without_clip_ = 0;
  Setup stages_;
  ShownFrame shown_;
  QTimer ticker_;
  QTimer patience_;
  QElapsedTimer clock_;
  double clock_origin_seconds_ = 0;
  std::atomic<bool> is_preview_stale_ = false;
  PictureMaker maker_;
  PictureMaker second_maker_;
  JobThread thread_{failures_to(this, &Player::fail)};
  JobThread second_thread_{failures_to(this, &Player::fail)};
};

}  // namespace phaselens::ui
