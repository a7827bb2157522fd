#include "core/run/assembly.h"

#include "core/ops/track/task/model_tracker.h"
#include "core/run/provider_report.h"

namespace phaselens {

Assembly::Assembly(const Setup& setup, const Clip& clip, Recorder& recorder, TrackStage::Sink on_sample,
                   const std::string& out, const std::stop_token& stop) {
  if (!on_sample) on_sample = [](int, int, const TrackSample&) {};
  const NetworkHost host{recorder, setup.pipeline.integer("threads"), stop, &networks_};
  if (!setup.queries.empty()) {
    if (setup.track.text("method") == "model") {
      const ScopedSpan span(recorder, {Phase::setup, "track", "open files"});
      model_tracker_ = make_model_tracker(setup.track, clip.info(), host);
    }
    stages_.push_back(&tracking_.emplace(setup.queries, setup.frames, TrackSettings::from(setup.track),
                                         std::move(on_sample), model_tracker_.get()));
  }
  for (const Settings& settings : setup.stages) {
    const std::string_view id = settings.spec().id;
    const ScopedSpan span(recorder, {Phase::setup, id, "open files"});
    tasks_.push_back(find_stage_kind(id)->make_task(settings, {clip, setup.frames, recorder, out, {}, host}));
    task_ids_.emplace_back(id);
    stages_.push_back(&tasks_.back()->stage());
  }
}

Assembly::~Assembly() {
  try {
    record_node_times();
  } catch (const std::exception&) {
    // The run has failed or was cancelled, and has said so.
    return;
  }
}

std::vector<std::string> Assembly::files() const {
  std::vector<std::string> all;
  for (const auto& task : tasks_) std::ranges::move(task->files(), std::back_inserter(all));
  for (const Network* network : networks_)
    std::ranges::move(network->model().files(), std::back_inserter(all));
  return all;
}

void Assembly::record_node_times() {
  for (Network* network : networks_) network->record_node_times();
}

std::vector<StageReport> Assembly::finish(FrameRange frames_done) {
  record_node_times();
  std::vector<StageReport> reports;
  if (!networks_.empty()) reports.push_back(report_providers(networks_));
  for (std::size_t i = 0; i < tasks_.size(); ++i)
    reports.emplace_back(tasks_[i]->finish(frames_done)).stage = task_ids_[i];
  return reports;
}

}  // namespace phaselens
