#include <fmt/core.h>

#include <QLabel>
#include <nlohmann/json.hpp>
#include <random>

#include "core/base/text.h"
#include "core/formats/text_report.h"
#include "tests/support/expect_error.h"
#include "tests/support/spans.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/exports.h"
#include "ui/panels/frame_chart.h"

namespace phaselens::test {
namespace {

using nlohmann::json;

// A run whose figures are known from how it was made.
struct InventedRun {
  Profile profile{{"opencl:0", "invented"}, 0, {}, {}};
  bool is_cancelled = false;
  std::vector<PerPhase<Nanoseconds>> steps;
  std::vector<bool> goes_back;
  std::map<std::pair<int, int>, PerPhase<Nanoseconds>> warm_frames;

  explicit InventedRun(unsigned seed) : random_(seed) {
    const int frames = pick(4, 12);
    const int first_query = pick(0, frames - 3);
    const int last_query = pick(0, 1) == 0 ? -1 : pick(first_query, frames - 1);
    is_paced_ = pick(0, 1) == 1;
    is_cancelled = pick(0, 2) == 0;
    steps_left_ = is_cancelled ? pick(2, 2 * frames) : 1000;
    for (int repeat = 0, repeats = pick(1, 2); repeat < repeats; ++repeat) {
      for (int frame = first_query; frame < frames; ++frame) add_step(repeat, frame, false);
      for (int frame = last_query; frame >= 0; --frame) add_step(repeat, frame, true);
    }
    warm_frames.erase({0, first_query});
  }

  double mean_ms(Phase phase) const {
    double sum = 0;
    for (const auto& [frame, times] : warm_frames) sum += to_milliseconds(times[phase]);
    return sum / static_cast<double>(warm_frames.size());
  }

  double frame_ms() const {
    double sum = 0;
    for (const Phase phase : kPhases) sum += mean_ms(phase);
    return sum;
  }

  std::string percent(Phase phase) const {
    return fmt::format("{:.0f}%", 100 * mean_ms(phase) / (frame_ms() - mean_ms(Phase::idle)));
  }

 private:
  int pick(int least, int most) { return std::uniform_int_distribution(least, most)(random_); }

  void add_step(int repeat, int frame, bool is_backward) {
    if (steps_left_-- <= 0) return;
    const auto index = static_cast<int>(steps.size());
    const Nanoseconds start = now_;
    PerPhase<Nanoseconds>& times = steps.emplace_back();
    times[Phase::decode] = pick(100'000, 1'000'000);
    times[Phase::transfer] = pick(100'000, 1'000'000);
    times[Phase::kernel] = pick(5'000'000, 9'000'000);
    times[Phase::idle] = is_paced_ ? pick(0, 30'000'000) : 0;
    for (const Phase phase : kPhases) {
      if (times[phase] > 0) profile.spans.push_back(on_host(phase, now_, now_ + times[phase], index));
      now_ += times[phase];
      warm_frames[{repeat, frame}][phase] += times[phase];
    }
    profile.steps.push_back({repeat, index, frame, index == 0, start, now_});
    goes_back.push_back(is_backward);
  }

  std::mt19937 random_;
  bool is_paced_ = false;
  int steps_left_ = 0;
  Nanoseconds now_ = 0;
};

class SameFigures : public Window {
 protected:
  // In two pieces, as the engine does while it runs.
  void show(const InventedRun& run) {
    ui::RunLog& log = workspace_.log();
    ui::RunRecord record;
    record.what = "invented";
    const int id = log.begin(std::move(record));
    Analysis analysis;
    Profile first = run.profile;
    first.steps.resize(first.steps.size() / 2);
    first.drop_unowned_spans();
    for (const Profile& piece : {first, run.profile.after(first.steps.size(), first.spans.size())}) {
      const auto known = std::ssize(analysis.timings());
      analysis.add(piece, piece.steps.back() == run.profile.steps.back());
      log.update(id, {{},
                      std::make_shared<const Profile>(piece),
                      {analysis.timings().begin() + known, analysis.timings().end()},
                      analysis.summary()});
    }
    log.end(id, run.is_cancelled ? ui::RunState::stopped : ui::RunState::finished);
    window_.grab();
  }

  std::string exported(void (*write)(ui::Workspace&, const QString&), const char* name) {
    write(workspace_, QString::fromStdString(folder_ / name));
    settle();
    return folder_ / name;
  }

  void expect_in_chart_and_csv(const InventedRun& run) {
    const PlainCsv csv(exported(ui::export_timings, "t.csv"));
    const auto& chart = find<ui::FrameChart>("wall-share-chart");
    const ui::RunRecord& shown = *workspace_.log().shown();
    ASSERT_EQ(csv.rows.size(), run.steps.size());
    ASSERT_EQ(chart.plotted_steps(), std::ssize(run.steps));
    std::vector<bool> marked(run.steps.size());
    for (const auto& [first, end] : shown.backward_passes())
      std::fill(marked.begin() + first, marked.begin() + end, true);
    EXPECT_EQ(marked, run.goes_back);
    for (std::size_t step = 0; step < run.steps.size(); ++step) {
      EXPECT_EQ(csv.text(step, "pass"), run.goes_back[step] ? "backward" : "forward");
      EXPECT_EQ(csv.text(step, "run_name"),
                workspace_.log().title_of(workspace_.log().shown_index()).toStdString());
      for (const Phase phase : kPhases) {
        EXPECT_EQ(chart.layers()[static_cast<int>(phase)].time_in(shown.timings[step]),
                  run.steps[step][phase]);
        EXPECT_NEAR(csv.number(step, fmt::format("{}_ms", phase_name(phase))),
                    to_milliseconds(run.steps[step][phase]), 1e-6);
      }
    }
  }
};

TEST_F(SameFigures, StandInTheVerdictTableChartAndEveryExport) {
  for (unsigned seed = 1; seed <= 30; ++seed) {
    SCOPED_TRACE(seed);
    const InventedRun run(seed);
    show(run);
    expect_in_chart_and_csv(run);
    json summary = json::parse(read_file(exported(ui::export_summary, "s.json")));
    const std::string page = read_file(exported(ui::export_report, "r.html"));
    const std::string text = text_report(workspace_.log().shown()->summary);

    EXPECT_EQ(summary["frames"], run.warm_frames.size() + 1);
    EXPECT_EQ(summary["steps"], run.steps.size());
    EXPECT_NEAR(summary["steady"]["fps"].get<double>(), 1000 / run.frame_ms(), 1e-6);
    const std::string rate = fmt::format("{:.1f} frames/s over {}", 1000 / run.frame_ms(),
                                         counted(std::ssize(run.warm_frames), "warm frame"));
    const std::string verdict = "Computing takes " + run.percent(Phase::kernel);
    for (const std::string& report : {page, text}) EXPECT_TRUE(mentions(report, {rate, verdict}));
    for (const std::string& said : {text_of("verdict"), summary["findings"][0]["message"].get<std::string>()})
      EXPECT_TRUE(mentions(said, {verdict}));
    for (const Phase phase : {Phase::decode, Phase::transfer, Phase::kernel}) {
      const std::string name(phase_name(phase));
      const std::string mean = format_duration(run.mean_ms(phase));
      EXPECT_NEAR(summary["steady"]["phases_ms"][name].get<double>(), run.mean_ms(phase), 1e-9);
      EXPECT_EQ(text_of((name + "-wall").c_str()), mean);
      EXPECT_EQ(text_of((name + "-percent").c_str()), run.percent(phase));
      EXPECT_TRUE(mentions(text, {fmt::format("{:<14}{:>11}{:>6}", name, mean, run.percent(phase))}));
      EXPECT_TRUE(mentions(page, {"<td>" + mean + "</td>"}));
    }
  }
}

TEST_F(SameFigures, ARangeTakesEachStepThatItTouchesUnderItsRunsOwnNumber) {
  const InventedRun run(2);
  show(InventedRun(1));
  show(run);
  const PlainCsv all(exported(ui::export_all_timings, "all.csv"));
  const std::vector<Step>& steps = run.profile.steps;
  workspace_.log().select(Interval{steps[0].end - 1, steps[1].start + 1});
  ui::export_timings(workspace_, QString::fromStdString(folder_ / "part.csv"));
  settle();
  const PlainCsv part(folder_ / "part.csv");
  ASSERT_EQ(part.rows.size(), 2U);
  EXPECT_GT(part.number(0, "run"), 0);
  EXPECT_EQ(part.text(0, "run"), all.text(all.rows.size() - steps.size(), "run"));
  EXPECT_NE(all.text(0, "run_name"), part.text(0, "run_name"));

  QString said;
  const QObject listener;
  QObject::connect(&workspace_, &ui::Workspace::message, &listener,
                   [&](ui::Severity, const QString& text) { said = text; });
  workspace_.log().select(Interval{steps.back().end, steps.back().end + 9});
  ui::export_timings(workspace_, QString::fromStdString(folder_ / "none.csv"));
  settle();
  EXPECT_TRUE(mentions(said.toStdString(), {"was not written"}));
  EXPECT_EQ(std::ranges::count(folder_.names(), "none.csv"), 0);
}

TEST_F(SameFigures, TheSummaryHasTheAccuracyMethodAndInputOfTheRunOnShow) {
  const auto track_with = [&](const char* method) {
    workspace_.set_stage({settings_of("track").set("method", method), true});
    settle();
  };
  workspace_.add_queries({{"a", {0, 100, 100}}});
  choose_file("Ctrl+L", folder_.write("truth.csv", "id,frame,x,y,visible\na,1,300,200,1\nb,1,5,5,1\n"));
  for (const char* method : {"fast", "opencv"}) {
    track_with(method);
    ASSERT_TRUE(eventually(
        [&] { return workspace_.log().shown()->summary.description->reports.back().stage == "accuracy"; }));
  }
  EXPECT_TRUE(mentions(text_of("scores"), {"over 1 point", "its id: \"b\""}));
  workspace_.log().show(workspace_.log().shown_index() - 1);
  json summary = json::parse(read_file(exported(ui::export_summary, "s.json")));
  EXPECT_EQ(summary["settings"]["track"]["method"], "fast");
  EXPECT_EQ(summary["input"], video_);
  EXPECT_EQ(summary["accuracy"]["scored_rows"], 1);
  EXPECT_EQ(summary["accuracy"]["average_jaccard"], 0);
}

}  // namespace
}  // namespace phaselens::test
