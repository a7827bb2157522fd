#include "ui/model/experiment_controller.h"

#include "core/capture/command_trial.h"
#include "core/run/experiments/trial.h"
#include "ui/style/theme.h"

namespace phaselens::ui {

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
          Outcome outcome{trial.comparison.plot("as it is", fix.flags.empty() ? "warm" : fix.flags),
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
  if (log.runs().at(before).timings.empty() || log.runs().at(after).timings.empty()) return;
  workspace_.tasks().start(
      "Comparing", [this, a = log.runs()[before].profile, b = log.runs()[after].profile,
                    a_name = log.title_of(before), b_name = log.title_of(after)](const Progress&) {
        const Comparison comparison = a->origin == Origin::recorded_program && b->origin == a->origin
                                          ? compare_programs(*a, *b)
                                          : compare_runs(*a, *b);
        return showing({comparison.plot(a_name.toStdString(), b_name.toStdString()), comparison});
      });
}

void ExperimentController::compare_with_file(const QString& path) {
  workspace_.tasks().start("Comparing", [this, path, shown = workspace_.log().shown()->profile,
                                         name = workspace_.title()](const Progress& progress) {
    const Recording other = open_recording(path.toStdString(), progress);
    if (other.runs.empty()) throw Error(other.path + ": it holds no timings. Choose another file.");
    const Comparison comparison = compare_runs(*shown, other.runs[other.main_run()].profile);
    return showing({comparison.plot(name.toStdString(), path.section('/', -1).toStdString()), comparison});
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
