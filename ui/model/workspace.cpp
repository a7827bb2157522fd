#include "ui/model/workspace.h"

#include <QScopedValueRollback>

#include "core/base/text.h"
#include "core/ops/model/task/model_spec.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"
#include "core/ops/track/compute/track_settings.h"

namespace phaselens::ui {
namespace {

// A live stream is measured in laps of this many frames, so that its timings stay bounded.
constexpr int kLiveLapFrames = 900;

bool fits(const Query& query, const ClipInfo& clip) {
  const auto is_inside = [&](const Anchor& anchor) {
    return validate(anchor, clip, clip.all_frames()).empty();
  };
  return is_inside(query.at) && std::ranges::all_of(query.corrections, is_inside);
}

std::vector<StageChoice> default_stages() {
  std::vector<StageChoice> stages{{Settings(track_spec()), true}};
  for (const StageKind* kind : stage_kinds()) stages.push_back({Settings(kind->spec), false});
  stages.push_back({Settings(pipeline_spec()), true});
  return stages;
}

int count_frames(const Contents& contents) {
  int frames = contents.origin.tracks.empty() ? 0 : contents.origin.tracks.front().frames().end;
  for (const Query& query : contents.origin.queries) frames = std::max(frames, query.at.frame + 1);
  for (const RunRecord& run : contents.runs) {
    for (const Step& step : run.profile->steps)
      frames = std::max(frames, std::min(step.frame, kEndlessFrames) + 1);
  }
  return frames;
}

}  // namespace

Workspace::Workspace(const DeviceCatalog& catalog, std::string device)
    : catalog_(catalog),
      device_(std::move(device)),
      stages_(default_stages()),
      player_(catalog, device_lock_),
      engine_(catalog, device_lock_, log_, points_) {
  const auto show_error = [this](const QString& text) { emit message(Severity::error, text); };
  connect(&player_, &Player::failed, this, show_error);
  connect(&tasks_, &Tasks::failed, this, show_error);
  connect(&engine_, &RunEngine::failed, this, show_error);
  connect(&engine_, &RunEngine::warned, this,
          [this](const QString& text) { emit message(Severity::warning, text); });
  connect(&engine_, &RunEngine::failed, this, [this] { player_.set_playing(false); });
  connect(&tasks_, &Tasks::changed, this, [this] {
    if (!tasks_.is_busy() && player_.is_previewing()) player_.end_preview();
  });

  connect(&points_, &PointSet::edited, this, [this] {
    if (!is_adopting_) run_incomplete(false);
  });
  connect(&player_, &Player::jumped, this, &Workspace::measure_playback);
  connect(&player_, &Player::playing_changed, this, [this] {
    if (!player_.is_playing() && !engine_.is_working()) engine_.cancel();
  });
  connect(&engine_, &RunEngine::finished, this, [this] {
    show_new_warnings();
    // A clip classifier has nothing to show until a run is through.
    if (stage(model_spec()).is_on && !player_.is_playing()) player_.show_again();
    if (player_.is_live() || !log_.runs().back().is_playback) measure_playback();
  });
  connect(&engine_, &RunEngine::live_frame_done, &player_, &Player::show_live);
  connect(&engine_, &RunEngine::finished, this, &Workspace::score_against_reference);
  connect(&points_, &PointSet::edited, this, &Workspace::score_against_reference);
  connect(this, &Workspace::reference_changed, this, &Workspace::score_against_reference);
  list_devices();
}

void Workspace::list_devices() {
  helper_.add([this](const std::stop_token&) {
    post(this, [this, devices = catalog_.list()] {
      devices_ = devices;
      try {
        device_ = choose_device(device_, devices_).id;
      } catch (const Error& error) {
        emit message(Severity::error, QString::fromUtf8(error.what()));
      }
      emit devices_changed();
    });
  });
}

void Workspace::adopt(Contents contents) {
  engine_.cancel();
  emit closing();
  if (clip_ && !clip_->info().is_live) points_of_closed_clips_[clip_->info().path] = points_.queries();
  const int frames = count_frames(contents);
  title_ = contents.title;
  clip_ = contents.clip;
  origin_ = std::move(contents.origin);
  std::vector<Query> queries = std::exchange(origin_.queries, {});
  std::vector<Track> tracks = std::exchange(origin_.tracks, {});
  if (clip_) {
    const std::vector<Query>& earlier = points_of_closed_clips_[clip_->info().path];
    if (origin_.path.empty() && !earlier.empty()) queries = earlier;
    if (std::erase_if(queries, [&](const Query& query) { return !fits(query, clip_->info()); }) > 0)
      tracks.clear();
  }
  for (const StageChoice& choice : contents.stages) own_stage(choice.settings.spec()) = choice;
  warnings_shown_ = 0;
  const bool has_runs = !contents.runs.empty();
  log_.reset(std::move(contents.runs), contents.main_run);
  set_reference({});
  player_.set_clip(clip_, frames);
  show_stages();
  {
    const QScopedValueRollback adopting(is_adopting_, true);
    points_.reset(player_.is_live() ? FrameRange() : FrameRange{0, player_.frames()}, std::move(queries),
                  tracks);
  }
  emit clip_changed();
  // A recording is shown as it was, until something is changed.
  if (!has_runs) run_incomplete(!running_stages().empty());
  if (player_.is_live()) player_.set_playing(true);
  for (const std::string& warning : origin_.warnings)
    emit message(Severity::warning, QString::fromStdString(warning));
  if (clip_) show_new_warnings();
}

std::vector<std::string> Workspace::inputs() const {
  std::vector<std::string> files = clip_ ? clip_->files() : std::vector<std::string>();
  files.push_back(reference_.path.toStdString());
  for (const StageChoice& choice : stages_)
    std::ranges::move(choice.settings.files(), std::back_inserter(files));
  return files;
}

void Workspace::show_new_warnings() {
  const std::vector<std::string> warnings = clip_->warnings();
  for (; warnings_shown_ < warnings.size(); ++warnings_shown_) {
    emit message(Severity::warning, QString::fromStdString(warnings[warnings_shown_]));
  }
}

void Workspace::score_against_reference() {
  const int round = ++scoring_round_;
  if (!reference_.tracks || !clip_) {
    emit scores_changed();
    return;
  }
  std::vector<Query> queries;
  std::vector<Track> tracks;
  for (const PointSet::Point& point : points_.points()) {
    if (!point.is_complete) continue;
    queries.push_back(point.query);
    tracks.push_back(point.track);
  }
  helper_.add([this, round, queries = std::move(queries), tracks = std::move(tracks),
               truth = reference_.tracks, clip = clip_->info()](const std::stop_token&) {
    post(this, [this, round,
                metrics = score_tracks(queries, pointers_to(tracks), *truth, clip.size, clip.all_frames())] {
      if (round != scoring_round_) return;
      reference_.metrics = metrics;
      emit scores_changed();
    });
  });
}

void Workspace::set_reference(Reference reference) {
  reference_ = std::move(reference);
  emit reference_changed();
}

void Workspace::set_device(const std::string& id) {
  if (id == device_) return;
  device_ = id;
  emit devices_changed();
  show_stages();
  run_everything();
}

const StageChoice& Workspace::stage(const StageSpec& spec) const {
  return *std::ranges::find(stages_, &spec,
                            [](const StageChoice& choice) { return &choice.settings.spec(); });
}

StageChoice& Workspace::own_stage(const StageSpec& spec) { return stages_[&stage(spec) - stages_.data()]; }

void Workspace::set_stage(const StageChoice& choice, int gesture) {
  StageChoice& own = own_stage(choice.settings.spec());
  if (own.settings == choice.settings && own.is_on == choice.is_on) return;
  const bool changes_run =
      own.is_on != choice.is_on || (own.is_on && !own.settings.measures_same_as(choice.settings));
  own = choice;
  if (changes_run) emit messages_outdated();
  show_stages();
  if (changes_run) run_everything(gesture);
}

void Workspace::apply(const Setup& setup) {
  own_stage(pipeline_spec()).settings = setup.pipeline;
  own_stage(track_spec()).settings = setup.track;
  for (const Settings& settings : setup.stages) own_stage(settings.spec()) = {settings, true};
  device_ = setup.device;
  emit devices_changed();
  show_stages();
  run_everything();
}

std::vector<Settings> Workspace::running_stages() const {
  std::vector<Settings> running;
  for (const StageKind* kind : stage_kinds()) {
    if (stage(kind->spec).is_on) running.push_back(stage(kind->spec).settings);
  }
  return running;
}

void Workspace::show_stages() {
  player_.set_stages({device_, running_stages()});
  emit stages_changed();
}

Setup Workspace::setup() const {
  Setup setup = base_request().setup;
  if (stage(track_spec()).is_on) setup.queries = points_.queries();
  return setup;
}

SavedSetup Workspace::saved_setup() const {
  if (!clip_) return origin_.setup;
  std::vector<SavedStage> off;
  for (const StageChoice& choice : stages_) {
    if (!choice.is_on) off.push_back(save_stage(choice.settings, false));
  }
  return save_setup(clip_->info().path, base_request().setup, off);
}

bool Workspace::can_edit_points() const {
  return clip_ && !player_.is_previewing() && stage(track_spec()).is_on;
}

void Workspace::add_points(const std::vector<Anchor>& anchors) {
  std::vector<Query> queries(anchors.size());
  for (std::size_t i = 0; i < anchors.size(); ++i) queries[i].at = anchors[i];
  if (can_edit_points()) add_queries(std::move(queries));
}

void Workspace::add_queries(std::vector<Query> queries) {
  try {
    points_.add(std::move(queries));
  } catch (const std::exception& failure) {
    emit message(Severity::error, QString::fromUtf8(explain(failure)));
  }
}

void Workspace::run_everything(int gesture) {
  if (!clip_) return;
  if (stage(track_spec()).is_on && !player_.is_live()) points_.invalidate_tracks();
  run_incomplete(true, gesture);
}

void Workspace::cancel() {
  tasks_.cancel();
  engine_.cancel();
}

RunRequest Workspace::base_request() const {
  RunRequest request;
  request.clip = clip_;
  request.setup = {device_,
                   clip_ ? clip_->info().all_frames() : FrameRange(),
                   stage(pipeline_spec()).settings,
                   stage(track_spec()).settings,
                   {},
                   running_stages()};
  return request;
}

void Workspace::run_incomplete(bool even_without_points, int gesture) {
  if (!clip_) return;
  RunRequest request = base_request();
  for (const PointSet::Point& point : points_.points()) {
    if (point.is_complete || !stage(track_spec()).is_on) continue;
    request.setup.queries.push_back(point.query);
    request.revisions.push_back(point.revision);
  }
  if (player_.is_live() || (request.setup.queries.empty() && !even_without_points)) {
    // A live stream has only playback. Otherwise, whatever is running was for points that are gone.
    engine_.cancel();
    measure_playback();
    return;
  }
  std::vector<std::string> parts;
  if (!request.setup.queries.empty()) parts.push_back(counted(std::ssize(request.setup.queries), "point"));
  for (const Settings& settings : request.setup.stages) parts.push_back(settings.spec().id);
  request.what = parts.empty() ? "whole clip" : QString::fromStdString(join(parts, ", "));
  request.gesture = gesture;
  engine_.start(std::move(request));
}

// While the clip plays, the pipeline runs beside it at the clip's own pace, so that the charts show what
// keeping up costs. It starts from where the points are now. Only on a live stream does it make their tracks.
void Workspace::measure_playback() {
  if (!player_.is_playing() || engine_.is_working()) return;
  RunRequest request = base_request();
  const int frame = player_.playhead();
  const bool is_live = player_.is_live();
  request.is_playback = true;
  request.what = is_live ? "live" : "playback";
  request.setup.frames = {frame, is_live ? frame + kLiveLapFrames : clip_->info().frames};
  request.first_live_frame = player_.live_frame();
  if (Settings* preprocessing = request.setup.find(preprocess_spec().id)) preprocessing->set("clips", "0");
  for (const PointSet::Point& point : points_.points()) {
    // A click on a live picture may be a frame or two old by now.
    const TrackSample* now = point.track.at(is_live ? std::min(frame, point.track.frames().end - 1) : frame);
    if (now == nullptr || !stage(track_spec()).is_on || !clip_->info().contains(now->x, now->y)) continue;
    request.setup.queries.push_back({point.query.id, {frame, now->x, now->y}});
    if (is_live) request.revisions.push_back(point.revision);
  }
  engine_.start(std::move(request));
}

}  // namespace phaselens::ui
