#include "ui/model/experiment_controller.h"

#include "core/capture/command_trial.h"
#include "core/run/experiments/trial.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

std::vector<StageReport> reports_of(const Summary& run) {
  return run.description ? run.description->reports : std::vector<StageReport>();
}

// It names what differs before it says how much faster that is.
Outcome outcome_of(const Comparison& comparison, const RunResults& before, const RunResults& after,
                   const Registry& registry) {
  Outcome outcome{.plot = comparison.plot(before.name.toStdString(), after.name.toStdString()),
                  .comparison = comparison,
                  .settings = differing_settings(comparison.before, comparison.after, registry),
                  .results = compared_results(before.reports, after.reports)};
  std::vector<std::string>& conclusions = outcome.plot.conclusions;
  if (!outcome.settings.empty())
    conclusions.front().insert(0, describe_differences(outcome.settings).toStdString() + ' ');
  for (const RunResults* run : {&before, &after})
    std::ranges::copy(run->caveats, std::back_inserter(conclusions));
  return outcome;
}

}  // namespace

ExperimentController::ExperimentController(Workspace& workspace) : workspace_(workspace) {
  connect(&workspace, &Workspace::closing, this, [this] { showing({})(); });
}

void ExperimentController::start(const QString& title,
                                 std::function<Tasks::Continuation(const Progress&)> experiment) {
  workspace_.player().set_playing(false);
  workspace_.engine().cancel();
  emit workspace_.messages_outdated();
  workspace_.tasks().start(title, std::move(experiment));
}

Tasks::Continuation ExperimentController::showing(Outcome outcome) {
  return [this, outcome = std::move(outcome)] {
    outcome_ = outcome;
    emit outcome_changed();
  };
}

std::vector<Fix> ExperimentController::fixes() const {
  const RunRecord* run = workspace_.log().shown();
  if (run == nullptr || !run->setup || workspace_.player().is_live()) return {};
  return find_fixes(run->summary, *run->setup, workspace_.devices(), workspace_.registry());
}

void ExperimentController::try_fix(const Fix& fix) {
  const RunRecord& run = *workspace_.log().shown();
  start("Trying: " + to_qt(fix.title),
        [this, fix, &workspace = workspace_, clip = workspace_.clip(), before = *run.setup, id = run.id,
         summary = run.summary](const Progress& progress) -> Tasks::Continuation {
          BenchmarkRunner bench(workspace.runner(), progress.stop);
          const Trial trial = phaselens::try_fix(bench, *clip, before, fix, progress);
          Outcome outcome{trial.comparison.plot("as it is", fix.flags.empty() ? "warm" : "with the fix"),
                          trial.comparison};
          outcome.plot.title = fix.title + ": wall share of a frame";
          outcome.plot.conclusions = trial.conclusions();
          if (trial.helps() && !fix.flags.empty()) outcome.cure = fix.after;
          return [this, id, outcome, finding = trial.cpu_faster(summary)] {
            if (finding) workspace_.log().add_finding(id, *finding);
            showing(outcome)();
          };
        });
}

void ExperimentController::compare(int before, int after) {
  const RunLog& log = workspace_.log();
  if (log.runs().at(before).timings.empty() || log.runs().at(after).timings.empty()) {
    emit workspace_.message(Severity::note, "One of those runs has measured nothing yet.");
    return;
  }
  workspace_.player().set_playing(false);
  workspace_.tasks().start(
      "Comparing",
      [this, a = log.runs()[before].profile, b = log.runs()[after].profile, clip = workspace_.clip(),
       gather_a = gather_results(workspace_, archive_, before),
       gather_b = gather_results(workspace_, archive_, after),
       &registry = workspace_.registry()](const Progress& progress) -> Tasks::Continuation {
        const Comparison comparison = a->origin == Origin::recorded_program && b->origin == a->origin
                                          ? compare_programs(*a, *b)
                                          : compare_runs(*a, *b);
        const std::array runs{gather_a(progress.part(0, 2)), gather_b(progress.part(1, 2))};
        return [this, clip, runs, outcome = outcome_of(comparison, runs[0], runs[1], registry)] {
          if (clip != workspace_.clip()) return;
          showing(outcome)();
          if (clip && !clip->info().is_live) pair_.open(runs);
        };
      });
}

void ExperimentController::compare_with_file(const QString& path) {
  workspace_.tasks().start(
      "Comparing", [this, path, shown = workspace_.log().shown()->profile, name = workspace_.title(),
                    &registry = workspace_.registry()](const Progress& progress) {
        const Recording other = open_recording(path.toStdString(), progress);
        if (other.runs.empty()) throw Error(other.path + ": it holds no timings. Choose another file.");
        const Comparison comparison = compare_runs(*shown, other.runs[other.main_run()].profile);
        return showing(outcome_of(comparison, {.name = name, .reports = reports_of(comparison.before)},
                                  {.name = path.section('/', -1), .reports = reports_of(comparison.after)},
                                  registry));
      });
}

std::vector<SweepAxis> ExperimentController::sweep_axes() const {
  const auto& clip = workspace_.clip();
  return clip && !clip->info().is_live
             ? phaselens::sweep_axes(workspace_.setup(), clip->info(), workspace_.registry())
             : std::vector<SweepAxis>();
}

void ExperimentController::sweep(const SweepAxis& axis) {
  start("Sweeping " + to_qt(axis.name),
        [this, axis, &runner = workspace_.runner(), clip = workspace_.clip(), setup = workspace_.setup(),
         devices = usable_devices(workspace_.devices(), workspace_.setup(), workspace_.registry())](
            const Progress& progress) {
          BenchmarkRunner bench(runner, progress.stop);
          return showing({phaselens::sweep(bench, *clip, setup, axis, devices, progress)});
        });
}

void ExperimentController::run_study(const Operator& kind, const Study& study) {
  start(to_qt(study.title), [this, &study, &runner = workspace_.runner(), clip = workspace_.clip(),
                             frame = workspace_.player().playhead(),
                             settings = workspace_.stage(kind.spec).settings,
                             setup = workspace_.setup()](const Progress& progress) {
    Plot plot;
    runner.measure_on(setup.device, progress.stop, [&](Backend& backend) {
      plot = study.run({*clip, frame, settings, setup.pipeline, backend, progress.stop, progress.listener});
    });
    return showing({plot});
  });
}

void ExperimentController::run_case(const Case& which) {
  const std::string device = workspace_.device() == "cpu" ? "auto" : workspace_.device();
  start(
      "Running the case both ways",
      [this, &which, device, &runner = workspace_.runner()](const Progress& progress) -> Tasks::Continuation {
        CaseResult result = phaselens::run_case(which, runner, device, progress);
        Contents contents{to_qt(which.title)};
        contents.origin.machine = describe_machine();
        for (SavedRun& run : result.runs) contents.runs.push_back(RunRecord::from(std::move(run)));
        return [this, contents, outcome = Outcome{result.plot, result.comparison}] {
          workspace_.adopt(contents, showing(outcome));
        };
      });
}

}  // namespace phaselens::ui
