#include "ui/model/run_log.h"

#include <ranges>

#include "core/formats/profile_csv.h"
#include "core/ops/track/task/accuracy_report.h"
#include "core/pipeline/pass_plan.h"
#include "core/profile/fragment.h"
#include "core/profile/frames.h"
#include "core/profile/ranking.h"

namespace phaselens::ui {
namespace {

// Playback has no end to reach.
void mark_if_fragment(RunRecord& run) {
  const bool is_one = run.state != RunState::finished && !run.is_playback;
  mark_fragment(run.summary.caveats, is_one);
  if (is_fragment(run.profile->caveats) == is_one) return;
  if (run.profile.use_count() > 1) run.profile = std::make_shared<Profile>(*run.profile);
  mark_fragment(run.profile->caveats, is_one);
}

}  // namespace

RunRecord RunRecord::from(SavedRun saved) {
  const Analysis analysis(saved.profile);
  RunRecord run;
  run.what = QString::fromStdString(saved.title);
  run.is_playback = saved.is_playback;
  run.state = is_fragment(saved.profile.caveats) ? RunState::stopped : RunState::finished;
  run.profile = std::make_shared<Profile>(std::move(saved.profile));
  run.timings = analysis.timings();
  run.summary = analysis.summary();
  return run;
}

std::vector<Figure> RunRecord::figures() const {
  std::vector<Figure> all;
  if (!summary.description) return all;
  const bool is_chain = std::ranges::any_of(summary.description->settings, [](const StageSettings& stage) {
    return stage.values.contains("input");
  });
  for (const StageReport& report : summary.description->reports) {
    // While the truth is loaded, the points' panel has the scores.
    if (setup && report.stage == kAccuracyReport) continue;
    all.insert(is_chain ? all.begin() : all.end(), report.figures.begin(), report.figures.end());
  }
  return all;
}

std::vector<std::pair<int, int>> RunRecord::backward_passes() const {
  std::vector<std::pair<int, int>> ranges;
  PassFinder finder(summary.origin);
  for (int step = 0; step < std::ssize(timings); ++step) {
    if (!finder.is_backward(timings[step].step)) continue;
    if (ranges.empty() || ranges.back().second != step) ranges.emplace_back(step, step);
    ++ranges.back().second;
  }
  return ranges;
}

int RunRecord::planned_steps() const {
  return std::max(count_steps(passes), static_cast<int>(timings.size()));
}

int RunRecord::frame_at(int step) const {
  if (step < std::ssize(timings)) return timings[step].step.frame;
  for (const Pass& pass : passes) {
    if (step < pass.steps()) return pass.frame_at(step);
    step -= pass.steps();
  }
  return 0;
}

std::optional<int> RunRecord::step_of(int frame) const {
  int earlier_steps = 0;
  for (const Pass& pass : passes) {
    if (pass.frames.contains(frame)) return earlier_steps + pass.step_of(frame);
    earlier_steps += pass.steps();
  }
  const auto timing = std::ranges::find(timings, frame, [](const StepTiming& t) { return t.step.frame; });
  return timing != timings.end() ? std::optional(static_cast<int>(timing - timings.begin())) : std::nullopt;
}

RunLog::RunLog() {
  connect(this, &RunLog::list_changed, this, [this] {
    if (shown() == nullptr || shown()->id != selected_run_) select(std::nullopt);
  });
}

void RunLog::select(std::optional<Interval> times) {
  if (shown() == nullptr || (times && times->end <= times->start)) times.reset();
  if (!times && !selection_) return;
  selection_ = times;
  selected_run_ = times ? shown()->id : 0;
  emit selection_changed();
}

QString RunLog::describe_selection() const {
  if (!selection_) return {};
  const Profile& profile = *shown()->profile;
  return QString::fromStdString(describe_steps(profile, steps_touched(profile.steps, *selection_)));
}

FrameRange RunLog::selected_frames() const {
  if (!selection_) return {};
  const std::span<const Step> all = shown()->profile->steps;
  const StepRange touched = steps_touched(all, *selection_);
  if (touched.count() <= 0) return {};
  const auto [least, greatest] =
      std::ranges::minmax(all.subspan(touched.first, touched.count()), {}, &Step::frame);
  return {least.frame, greatest.frame + 1};
}

bool RunLog::select_frames(FrameRange frames) {
  if (shown() == nullptr) return false;
  const std::vector<Step>& steps = shown()->profile->steps;
  const auto is_inside = [frames](const Step& step) { return frames.contains(step.frame); };
  const auto first = std::ranges::find_if(steps, is_inside);
  if (first == steps.end()) return false;
  select(Interval{first->start, std::prev(std::find_if_not(first, steps.end(), is_inside))->end});
  return true;
}

void RunLog::show(int index) {
  if (index < 0 || index >= std::ssize(runs_)) return;
  shown_ = index;
  emit list_changed();
  emit shown_changed();
}

QString RunLog::title_of(int index) const {
  const RunRecord& run = runs_.at(index);
  const QString title =
      QString::fromStdString(name_run(index, run.what.toStdString(), run.summary.device.id));
  return run.state == RunState::stopped && !run.is_playback ? title + " · stopped" : title;
}

QString RunLog::label_of(int index) const {
  const RunRecord& run = runs_.at(index);
  QString label = title_of(index);
  if (!run.summary.description) return label;
  QStringList methods;
  for (const StageSettings& stage : run.summary.description->settings) {
    if (const auto method = stage.values.find("method"); method != stage.values.end())
      methods << QString::fromStdString(method->second);
  }
  const qsizetype before_device = label.lastIndexOf(" · " + QString::fromStdString(run.summary.device.id));
  return methods.empty() || before_device < 0 ? label
                                              : label.insert(before_device, " · " + methods.join(", "));
}

QStringList RunLog::labels() const {
  QStringList all;
  for (int index = 0; index < std::ssize(runs_); ++index) all << label_of(index);
  return all;
}

int RunLog::begin(RunRecord run) {
  const auto drop_last = [this] {
    emit dropped(runs_.back().id);
    runs_.pop_back();
  };
  if (!runs_.empty() && runs_.back().timings.empty()) drop_last();
  // Someone who went back to an earlier run stays there while playback loops.
  const bool is_next_lap = !runs_.empty() && runs_.back().is_playback && run.is_playback;
  const bool stays = is_next_lap && shown_ + 1 < std::ssize(runs_);
  const bool is_next_try = !runs_.empty() && run.gesture != 0 && runs_.back().gesture == run.gesture;
  if (is_next_lap || is_next_try) drop_last();
  if (!run.is_playback) accuracy_.reset();
  run.id = ++last_id_;
  mark_if_fragment(run);
  runs_.push_back(std::move(run));
  if (!stays) shown_ = static_cast<int>(runs_.size()) - 1;
  emit began(runs_.back());
  emit list_changed();
  // The figures on show stand until playback has warm ones of its own, so that they do not blink each lap.
  if (!runs_.back().is_playback && !is_next_try) emit shown_changed();
  return last_id_;
}

void RunLog::update(int id, const RunNews& news) {
  const auto run = std::ranges::find(runs_, id, &RunRecord::id);
  if (run == runs_.end()) return;
  if (run->passes.empty()) run->passes = news.passes;
  if (run->profile.use_count() > 1) run->profile = std::make_shared<Profile>(*run->profile);
  run->profile->append(*news.piece);
  emit grew(id, news.piece);
  if (news.timings.empty()) return;
  const bool is_first = run->timings.empty();
  run->timings.insert(run->timings.end(), news.timings.begin(), news.timings.end());
  run->summary = news.summary;
  mark_if_fragment(*run);
  if (run->is_playback) give_accuracy(*run);
  if (run->setup) run->setup->device = news.summary.device.id;
  if (is_first) emit list_changed();
  if (&*run == shown() && (!run->is_playback || news.summary.steady.frames > 0)) emit shown_changed();
}

void RunLog::replace_last(RunRecord run) {
  run.id = runs_.back().id;
  const bool is_first = std::exchange(runs_.back(), std::move(run)).timings.empty();
  if (is_first) emit list_changed();
  if (&runs_.back() == shown()) emit shown_changed();
}

void RunLog::end(int id, RunState state) {
  const auto run = std::ranges::find(runs_, id, &RunRecord::id);
  if (run == runs_.end()) return;
  run->state = state;
  mark_if_fragment(*run);
  if (state == RunState::finished) emit finished(id);
  emit list_changed();
  emit shown_changed();
}

void RunLog::add_finding(int id, const Finding& finding) {
  const auto run = std::ranges::find(runs_, id, &RunRecord::id);
  if (run == runs_.end()) return;
  std::erase_if(run->summary.findings, [&](const Finding& known) { return known.id == finding.id; });
  insert_finding(run->summary.findings, finding);
  emit shown_changed();
}

void RunLog::set_accuracy(const StageReport& accuracy) {
  accuracy_ = accuracy;
  for (RunRecord& run : std::views::reverse(runs_)) {
    give_accuracy(run);
    if (!run.is_playback) break;
  }
}

void RunLog::give_accuracy(RunRecord& run) {
  if (!accuracy_ || !run.profile->description || run.profile->description->points == 0) return;
  auto description = std::make_shared<RunDescription>(*run.profile->description);
  std::erase_if(description->reports,
                [](const StageReport& report) { return report.stage == kAccuracyReport; });
  description->reports.push_back(*accuracy_);
  if (run.profile.use_count() > 1) run.profile = std::make_shared<Profile>(*run.profile);
  run.summary.description = run.profile->description = description;
  emit grew(run.id, std::make_shared<const Profile>(
                        run.profile->after(run.profile->steps.size(), run.profile->spans.size())));
}

void RunLog::reset(std::vector<RunRecord> runs, int shown) {
  accuracy_.reset();
  runs_ = std::move(runs);
  for (RunRecord& run : runs_) run.id = ++last_id_;
  shown_ = std::max(shown, 0);
  emit list_changed();
  emit shown_changed();
}

}  // namespace phaselens::ui
