#include "core/run/assembly.h"

#include "core/base/error.h"
#include "core/run/provider_report.h"

namespace phaselens {
namespace {

// Asks for every frame, and hands each over.
class FrameTap final : public ForwardStage {
 public:
  FrameTap(FrameRange frames, std::function<void(const Frame&)> sink)
      : ForwardStage(frames), sink_(std::move(sink)) {}

  bool takes_any_size() const override { return true; }
  bool overlaps_steps() const override { return true; }

 private:
  void begin(Backend& /*backend*/, Size /*picture*/) override {}
  void launch_frame(const Frame& /*frame*/) override {}
  void collect_frame(const Frame& frame) override { sink_(frame); }

  std::function<void(const Frame&)> sink_;
};

}  // namespace

Assembly::Assembly(const RunRequest& request, const RunObserver& observer, const Registry& registry,
                   NetworkHost host, SharedState& shared) {
  const Setup& setup = request.setup;
  host.networks_to_report = request.purpose == Purpose::preview ? nullptr : &networks_;
  const std::vector<const Settings*> order = running_order(setup, registry);
  for (const Settings* settings : order) {
    const std::string& id = settings->spec().id;
    TaskContext context{request.clip, setup.frames, request.purpose, host.recorder, host, shared};
    if (const auto out = request.outputs.find(id); out != request.outputs.end()) context.out = out->second;
    if (const auto raw = request.raw_outputs.find(id); raw != request.raw_outputs.end())
      context.networks.raw_outputs = &raw_outputs_.try_emplace(id, raw->second).first->second;
    if (observer.on_results)
      context.on_result = [this](FrameResult result) { results_.push_back(std::move(result)); };
    context.input = find_task(setup.input_of(id));
    if (context.input == nullptr && !setup.input_of(id).empty()) continue;
    context.upstream = setup.leading_to(setup.input_of(id)).stages;
    context.is_read = std::ranges::any_of(
        order, [&](const Settings* later) { return setup.input_of(later->spec().id) == id; });
    context.points = setup.queries;
    context.on_sample = observer.on_sample ? observer.on_sample : [](int, int, const TrackSample&) {};
    const std::size_t networks_before = networks_.size();
    try {
      const ScopedSpan span(host.recorder, {Phase::setup, Label(id), "open files"});
      tasks_.push_back({id, registry.get(id).make_task(*settings, context)});
    } catch (const Error& error) {
      if (request.purpose != Purpose::preview) throw;
      failures_.emplace_back(error.what());
      continue;
    }
    if (context.networks.raw_outputs != nullptr && networks_.size() == networks_before) {
      throw Error(request.raw_outputs.at(id) + ": " + id +
                  " runs no network here, so it has no raw outputs.");
    }
    Stage& stage = *stages_.emplace_back(&tasks_.back().work->stage());
    stage.set_name(Label(id));
    if (context.input != nullptr)
      stage.read_from(context.input->stage(), PipelineParams::from(setup.pipeline).handoff);
  }
  if (!observer.on_frame) return;
  frame_tap_ = std::make_unique<FrameTap>(setup.frames, observer.on_frame);
  stages_.push_back(frame_tap_.get());
}

Assembly::~Assembly() {
  try {
    record_node_times();
  } catch (const std::exception&) {  // NOLINT(bugprone-empty-catch): the run has its own failure to report
  }
  // A reader may refer to the task that it reads.
  while (!tasks_.empty()) tasks_.pop_back();
}

StageTask* Assembly::find_task(std::string_view id) const {
  const auto task = std::ranges::find(tasks_, id, &Task::id);
  return task != tasks_.end() ? task->work.get() : nullptr;
}

std::vector<std::string> Assembly::files() const {
  std::vector<std::string> all;
  for (const Task& task : tasks_) std::ranges::move(task.work->files(), std::back_inserter(all));
  for (const Network* network : networks_)
    std::ranges::move(network->model().files(), std::back_inserter(all));
  return all;
}

void Assembly::record_node_times() {
  for (Network* network : networks_) network->record_node_times();
}

void Assembly::end_repeat() {
  for (auto& [id, outputs] : raw_outputs_) outputs.stop_taking();
}

std::vector<StageReport> Assembly::finish(FrameRange frames_done) {
  record_node_times();
  std::vector<StageReport> reports;
  if (!networks_.empty()) reports.push_back(report_providers(networks_));
  for (const Task& task : tasks_) reports.emplace_back(task.work->finish(frames_done)).stage = task.id;
  for (auto& [id, outputs] : raw_outputs_) reports.push_back({.lines = outputs.commit(), .stage = id});
  return reports;
}

}  // namespace phaselens
