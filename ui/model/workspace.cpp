#include "ui/model/workspace.h"

#include <QScopedValueRollback>

#include "core/base/text.h"

namespace phaselens::ui {
namespace {

// A live stream is measured in laps of this many frames, so that its timings stay bounded.
constexpr int kLiveLapFrames = 900;

std::string first_misfit(std::span<const Query> queries, const ClipInfo& clip) {
  for (const Query& query : queries) {
    std::vector<Anchor> anchors = query.corrections;
    anchors.insert(anchors.begin(), query.at);
    for (const Anchor& anchor : anchors) {
      if (const std::string why = validate(anchor, clip, clip.all_frames()); !why.empty())
        return "point " + query.id + " does not fit it: " + why;
    }
  }
  return {};
}

// The clip gives way to the points, since what is open may be saved over their only copy.
void drop_clip_unless_points_fit(Contents& contents) {
  const std::string misfit =
      contents.clip ? first_misfit(contents.origin.queries, contents.clip->info()) : "";
  if (misfit.empty()) return;
  contents.origin.warnings.push_back(contents.clip->info().path + ": it is not shown, since " + misfit + '.');
  contents.clip = nullptr;
  contents.reference = {};
}

std::vector<StageChoice> default_stages(const Registry& registry) {
  std::vector<StageChoice> stages;
  for (const Operator* own : registry.operators()) stages.push_back({Settings(own->spec), own->reads_points});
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

Workspace::Workspace(const Registry& registry, const DeviceCatalog& catalog, std::string device)
    : runner_(registry, catalog),
      device_(std::move(device)),
      stages_(default_stages(registry)),
      player_(runner_),
      engine_(runner_, log_, points_) {
  connect(&player_, &Player::failed, this, &Workspace::show_error);
  connect(&player_, &Player::preview_failed, this, &Workspace::show_error);
  connect(&tasks_, &Tasks::failed, this, &Workspace::show_error);
  connect(&truth_, &TruthScorer::failed, this, &Workspace::show_error);
  connect(&engine_, &RunEngine::failed, this, &Workspace::show_error);
  connect(&engine_, &RunEngine::warned, this,
          [this](const QString& text) { emit message(Severity::warning, text); });
  connect(&engine_, &RunEngine::failed, this, [this] { player_.set_playing(false); });
  connect(&tasks_, &Tasks::changed, this, [this] {
    if (!tasks_.is_busy() && player_.is_previewing()) player_.end_preview();
  });

  connect(&points_, &PointSet::anchors_changed, this, [this] {
    if (!is_adopting_) run_incomplete(false);
  });
  connect(&player_, &Player::range_changed, this, [this] {
    points_.set_range(player_.range());
    if (!is_adopting_) run_incomplete(engine_.is_working());
  });
  connect(&player_, &Player::jumped, this, &Workspace::measure_playback);
  connect(&player_, &Player::playing_changed, this, [this] {
    if (!player_.is_playing() && !engine_.is_working()) engine_.cancel();
  });
  connect(&engine_, &RunEngine::finished, this, [this] {
    show_new_warnings();
    // Some stages, such as a clip classifier, have nothing to show until a run is through.
    if (!shown_stages().stages.empty() && !player_.is_playing()) player_.show_again();
    if (player_.is_live() || !log_.runs().back().is_playback) measure_playback();
  });
  connect(&engine_, &RunEngine::live_frame_done, &player_, &Player::show_live);
  list_devices();
}

void Workspace::show_error(const QString& text) { emit message(Severity::error, text); }

void Workspace::list_devices() {
  helper_.add([this](const std::stop_token&) {
    post(this, [this, devices = runner_.catalog().list()] {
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

void Workspace::adopt(Contents contents, const std::function<void()>& then) {
  const auto proceed = [this, next = std::make_shared<Contents>(std::move(contents)), then] {
    replace_with(std::move(*next));
    if (then) then();
  };
  guard_ ? guard_(proceed) : proceed();
}

void Workspace::replace_with(Contents contents) {
  engine_.cancel();
  emit closing(contents);
  drop_clip_unless_points_fit(contents);
  const int frames = count_frames(contents);
  title_ = contents.title;
  clip_ = contents.clip;
  origin_ = std::move(contents.origin);
  std::vector<Query> queries = std::exchange(origin_.queries, {});
  const std::vector<Track> tracks = std::exchange(origin_.tracks, {});
  const std::vector<TrackEdits> edits = std::exchange(origin_.edits, {});
  sources_.clear();
  for (const SavedFile& file : origin_.setup.files) sources_.push_back(file.path);
  for (const StageChoice& choice : contents.stages) own_stage(choice.settings.spec()) = choice;
  is_device_new_ = false;
  if (!contents.device.empty()) {
    device_ = contents.device;
    emit devices_changed();
  }
  warnings_shown_ = 0;
  const bool has_runs = !contents.runs.empty();
  log_.reset(std::move(contents.runs), contents.main_run);
  truth_.set_reference({});
  player_.set_clip(clip_, frames);
  show_stages();
  {
    const QScopedValueRollback adopting(is_adopting_, true);
    points_.reset(player_.is_live() ? FrameRange() : FrameRange{0, player_.frames()}, std::move(queries),
                  tracks, edits, origin_.setup.scale);
    player_.set_range(origin_.setup.frames);
  }
  player_.seek(player_.range().begin);
  truth_.set_reference(std::move(contents.reference));
  emit clip_changed();
  // A recording is shown as it was, until something is changed.
  if (!has_runs) run_incomplete(!shown_stages().stages.empty());
  if (player_.is_live()) player_.set_playing(true);
  for (const std::string& warning : origin_.warnings)
    emit message(Severity::warning, QString::fromStdString(warning));
  if (clip_) show_new_warnings();
}

void Workspace::replace_clip(std::shared_ptr<const Clip> clip) {
  const int playhead = player_.playhead();
  const FrameRange range = player_.range();
  engine_.cancel();
  clip_ = std::move(clip);
  player_.set_clip(clip_);
  player_.set_range(range);
  player_.seek(playhead);
  show_stages();
  run_everything();
}

std::vector<std::string> Workspace::inputs() const {
  std::vector<std::string> files = clip_ ? clip_->files() : std::vector<std::string>();
  files.push_back(reference().path.toStdString());
  for (const StageChoice& choice : stages_)
    std::ranges::move(choice.settings.files(), std::back_inserter(files));
  return files;
}

void Workspace::add_source(const std::string& path) {
  sources_.push_back(path);
  emit sources_changed();
}

void Workspace::show_new_warnings() {
  const std::vector<std::string> warnings = clip_->warnings();
  for (; warnings_shown_ < warnings.size(); ++warnings_shown_) {
    emit message(Severity::warning, QString::fromStdString(warnings[warnings_shown_]));
  }
}

void Workspace::set_device(const std::string& id) {
  if (id == device_) return;
  device_ = id;
  is_device_new_ = true;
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
  const auto proceed = [=, this] { change_stage(choice, gesture); };
  stage_guard_ ? stage_guard_(choice, proceed) : proceed();
}

void Workspace::change_stage(const StageChoice& choice, int gesture) {
  StageChoice& own = own_stage(choice.settings.spec());
  if (own == choice) return;
  const bool changes_run =
      own.is_on != choice.is_on ||
      (own.is_on && (own.input != choice.input || !own.settings.measures_same_as(choice.settings)));
  own = choice;
  keep_chains_whole(own);
  if (changes_run) emit messages_outdated();
  show_stages();
  if (changes_run) run_everything(gesture);
}

void Workspace::keep_chains_whole(const StageChoice& changed) {
  const std::string& id = changed.settings.spec().id;
  for (StageChoice& other : stages_) {
    const bool is_its_input = changed.is_on && other.settings.spec().id == changed.input;
    if (other.input == id && (!changed.is_on || is_its_input)) other.input.clear();
    if (is_its_input && !std::exchange(other.is_on, true)) keep_chains_whole(other);
  }
}

void Workspace::apply(const Setup& setup) {
  own_stage(pipeline_spec()).settings = setup.pipeline;
  for (const Settings& settings : setup.stages)
    own_stage(settings.spec()) = {settings, true, std::string(setup.input_of(settings.spec().id))};
  device_ = setup.device;
  is_device_new_ = true;
  emit devices_changed();
  show_stages();
  run_everything();
}

bool Workspace::reads_points(const StageChoice& choice) const {
  const Operator* own = registry().find(choice.settings.spec().id);
  return own != nullptr && own->reads_points;
}

bool Workspace::uses_points() const {
  return std::ranges::any_of(
      stages_, [this](const StageChoice& choice) { return choice.is_on && reads_points(choice); });
}

Setup Workspace::shown_stages() const {
  Setup shown = base_request().setup;
  shown.frames = {};
  std::erase_if(shown.stages, [this](const Settings& stage) { return registry().of(stage).reads_points; });
  return shown;
}

void Workspace::show_stages() {
  player_.set_stages(shown_stages());
  emit stages_changed();
}

Setup Workspace::setup() const {
  Setup setup = base_request().setup;
  if (uses_points()) setup.queries = points_.queries();
  setup.frames = frames_to_track(setup.queries, setup.frames);
  return setup;
}

SavedSetup Workspace::saved_setup() const {
  if (!clip_) return origin_.setup;
  std::vector<Settings> off;
  for (const StageChoice& choice : stages_) {
    if (!choice.is_on) off.push_back(choice.settings);
  }
  SavedSetup saved = save_setup(clip_->info().path, base_request().setup, off);
  // The command line replays a recording with these.
  saved.repeat = origin_.setup.repeat;
  if (!is_device_new_ && !origin_.setup.device.empty()) saved.device = origin_.setup.device;
  saved.truth = {reference().path.toStdString(), reference().reading};
  saved.scale = points_.scale();
  saved.add_files(sources_);
  saved.add_files({&saved.truth.path, 1});
  saved.frame_seconds = clip_->frame_seconds();
  return saved;
}

TrackGauge Workspace::gauge() const {
  if (clip_) return {points_.scale(), [clip = clip_](int frame) { return clip->seconds_at(frame); }};
  const std::vector<double>& seconds = origin_.setup.frame_seconds;
  if (std::ssize(seconds) < player_.frames()) return {points_.scale(), {}};
  return {points_.scale(), [seconds](int frame) { return seconds.at(frame); }};
}

bool Workspace::can_edit_points() const { return clip_ && !player_.is_previewing() && uses_points(); }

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
  if (uses_points() && !player_.is_live()) points_.invalidate_tracks();
  run_incomplete(true, gesture);
}

void Workspace::cancel() {
  tasks_.cancel();
  engine_.cancel();
}

RunOrder Workspace::base_request() const {
  RunOrder request;
  request.clip = clip_;
  Setup& setup = request.setup;
  setup.device = device_;
  if (clip_) setup.frames = player_.is_live() ? clip_->info().all_frames() : player_.range();
  setup.pipeline = stage(pipeline_spec()).settings;
  for (const auto& [settings, is_on, input] : stages_) {
    if (!is_on || &settings.spec() == &pipeline_spec()) continue;
    setup.stages.push_back(settings);
    if (!input.empty()) setup.inputs[settings.spec().id] = input;
  }
  return request;
}

void Workspace::run_incomplete(bool even_without_points, int gesture) {
  if (!clip_) return;
  RunOrder request = base_request();
  for (const PointSet::Point& point : points_.points()) {
    if (point.is_complete || !uses_points()) continue;
    request.setup.queries.push_back(point.query);
    request.revisions.push_back(point.revision);
  }
  if (player_.is_live() || (request.setup.queries.empty() && !even_without_points)) {
    // A live stream has only playback. Otherwise, whatever is running was for points that are gone.
    engine_.cancel();
    measure_playback();
    return;
  }
  request.setup.frames = frames_to_track(request.setup.queries, request.setup.frames);
  std::vector<std::string> parts;
  if (!request.setup.queries.empty()) parts.push_back(counted(std::ssize(request.setup.queries), "point"));
  for (const Settings& settings : shown_stages().stages) parts.push_back(settings.spec().id);
  if (const auto [begin, end] = request.setup.frames; player_.has_range())
    parts.push_back("frames " + std::to_string(begin) + "–" + std::to_string(end - 1));
  request.what = parts.empty() ? "whole clip" : QString::fromStdString(join(parts, ", "));
  request.gesture = gesture;
  engine_.start(std::move(request));
}

// While the clip plays, the pipeline runs beside it at the clip's own pace, so that the charts show what
// keeping up costs. It starts from where the points are now. Only on a live stream does it make their tracks.
void Workspace::measure_playback() {
  if (!player_.is_playing() || engine_.is_working() || !player_.range().contains(player_.playhead())) return;
  RunOrder request = base_request();
  const int frame = player_.playhead();
  const bool is_live = player_.is_live();
  request.is_playback = true;
  request.what = is_live ? "live" : "playback";
  request.setup.frames = {frame, is_live ? frame + kLiveLapFrames : player_.range().end};
  request.first_live_frame = player_.live_frame();
  for (Settings& settings : request.setup.stages) {
    if (const auto suit = registry().of(settings).suit_playback) suit(settings);
  }
  for (const PointSet::Point& point : points_.points()) {
    // A click on a live picture may be a frame or two old by now.
    const Track& track = point.tracked();
    const TrackSample* now = track.at(is_live ? std::min(frame, track.frames().end - 1) : frame);
    if (now == nullptr || !uses_points() || !clip_->info().contains(now->x, now->y)) continue;
    request.setup.queries.push_back({point.query.id, {frame, now->x, now->y}});
    if (is_live) request.revisions.push_back(point.revision);
  }
  engine_.start(std::move(request));
}

}  // namespace phaselens::ui
