#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/formats/text_report.h"

namespace phaselens {
namespace {

std::vector<Query> grid_queries(Size picture, int side, int frame) {
  const Region whole{0, 0, static_cast<float>(picture.width), static_cast<float>(picture.height)};
  std::vector<Query> queries;
  for (const Anchor& anchor : grid_anchors(whole, side, frame)) {
    queries.push_back({std::to_string(queries.size()), anchor});
  }
  return queries;
}

void run_study(PipelineCommand& command, const PipelineFlags& flags, const StageFlags& stage) {
  const Study& study = *std::ranges::find(stage.own.studies, stage.study, &Study::id);
  Plot plot;
  command.runner().measure_on(flags.device, flags.stop, [&](Backend& backend) {
    ProgressLine progress(study.title);
    plot = study.run({command.input(), command.setup().frames.begin, stage.settings, flags.settings, backend,
                      flags.stop, [&](double fraction) { progress.show(fraction); }});
  });
  print_text(describe_plot(plot));
}

std::vector<Query> read_points(PipelineCommand& command, const StageFlags& stage) {
  const ScopedSpan span(command.recorder(), {Phase::setup, Label(stage.own.spec.id), "read points"});
  const FrameRange frames = command.setup().frames;
  return stage.points.grid > 0
             ? grid_queries(command.clip().size, stage.points.grid, frames.begin)
             : reported(read_queries(stage.points.queries, command.clip(), frames, stage.points.reading));
}

void add_stage(Setup& setup, const StageFlags& stage) {
  if (!setup.stages.empty()) {
    const std::string& earlier = setup.stages.back().spec().id;
    // Points are followed in the picture that the detector saw.
    const std::string input = stage.follows_boxes ? std::string(setup.input_of(earlier)) : earlier;
    if (!input.empty()) setup.inputs[stage.own.spec.id] = input;
  }
  setup.stages.push_back(stage.settings);
}

// Before the clock starts. The timed run then does the detector's work again, on every frame.
std::vector<Query> find_points_in_boxes(Runner& runner, PipelineFlags flags,
                                        std::span<const StageFlags> stages) {
  for (std::string* output : {&flags.timings, &flags.spans, &flags.summary, &flags.record, &flags.render})
    output->clear();
  PipelineCommand search(runner, flags, {}, {});
  for (const StageFlags& stage : stages.first(stages.size() - 1)) add_stage(search.setup(), stage);
  const PointFlags& points = stages.back().points;
  ProgressLine progress("Finding objects");
  return seed_from_boxes(runner, search.input(), search.setup(),
                         {std::max(points.grid, 1), points.seed_interval}, progress.watch(flags.stop));
}

}  // namespace

void chain_command(Runner& runner, const PipelineFlags& flags, std::span<const StageFlags> stages) {
  std::vector<std::string> inputs;
  std::vector<std::string> outputs;
  for (const StageFlags& stage : stages) {
    std::ranges::move(stage.settings.files(), std::back_inserter(inputs));
    inputs.insert(inputs.end(), {stage.points.queries, stage.points.truth});
    outputs.insert(outputs.end(), {stage.out, stage.raw_out});
  }
  const bool seeds_from_boxes = stages.back().follows_boxes && stages.back().points.queries.empty();
  const std::vector<Query> seeds =
      seeds_from_boxes ? find_points_in_boxes(runner, flags, stages) : std::vector<Query>();
  PipelineCommand command(runner, flags, std::move(inputs), std::move(outputs));
  if (!stages.front().study.empty()) {
    run_study(command, flags, stages.front());
    return;
  }
  Setup& setup = command.setup();
  const StageFlags* with_points = nullptr;
  for (const StageFlags& stage : stages) {
    const std::string& id = stage.own.spec.id;
    add_stage(setup, stage);
    if (!stage.raw_out.empty()) command.send_raw_outputs(id, stage.raw_out);
    if (stage.own.reads_points) with_points = &stage;
    if (!stage.own.reads_points) command.send_output(id, stage.out);
  }
  if (with_points != nullptr) {
    setup.queries = seeds_from_boxes ? seeds : read_points(command, *with_points);
    run_with_points(command, with_points->settings, with_points->points.truth, with_points->out,
                    with_points->points.reading);
  } else if (command.run(stages.back().own.spec.title)) {
    command.finish();
  }
}

}  // namespace phaselens
