#include "core/ops/model/model.h"

#include "core/base/error.h"
#include "core/ops/model/task/adapter.h"
#include "core/ops/model/task/model_spec.h"
#include "core/ops/model/task/model_tasks.h"
#include "core/ops/preprocess/task/picture_input.h"
#include "core/run/box_seeds.h"

namespace phaselens {
namespace {

std::unique_ptr<StageTask> make_task(const Settings& settings, const TaskContext& context) {
  ModelFile model(settings.text("model"), context.networks.sessions);
  if (const std::string& path = settings.text("labels"); !path.empty()) {
    model.notes.labels = read_label_file(path);
    model.notes.labels_path = path;
  }
  const std::optional<PictureInput> input = PictureInput::only_one_of(model);
  const Adapter adapter = choose_adapter(model, settings.text("adapter"));
  if (adapter == Adapter::dense) return make_dense_task(std::move(model), settings, context);
  if (adapter == Adapter::features) return make_features_task(std::move(model), settings, context);
  if (adapter == Adapter::detector) return make_detector_task(std::move(model), settings, context);
  if (adapter == Adapter::classifier)
    return (input && input->is_clip() ? make_clip_task : make_image_task)(std::move(model), settings,
                                                                          context);
  std::string hint;
  if (adapter == Adapter::depth) hint = "To complete depth with it, give it to the depth stage as --model.";
  if (adapter == Adapter::tracker) hint = "To track points with it, give it to the track stage as --model.";
  return make_timing_task(std::move(model), hint, context);
}

}  // namespace

int require_length(const TaskContext& context) {
  if (context.frames.end != kEndlessFrames) return context.frames.count();
  throw Error(context.clip.info().path +
              ": a live stream has no end, and this needs one. Give it, as in --frames 0:300.");
}

const Operator& model_operator() {
  static const Operator description{
      .spec = model_spec(),
      .help = "Run your own ONNX network, and time its nodes",
      .leading_setting = "model",
      .out_help =
          "Writes the network's output as .npy; a classifier's top five as .csv or .json; a detector's boxes "
          "as .csv; or dense "
          "output or features as they are drawn, as .png or a folder of PNGs",
      .outputs = {{"Network's output as .npy", ".npy"},
                  {.title = "Boxes or top classes of every frame as CSV",
                   .ending = ".csv",
                   .is_of_every_frame = true},
                  {.title = "Network's raw outputs as .npz", .ending = ".npz", .is_raw = true}},
      .takes = {"picture"},
      .gives = std::string(kGivesBoxes),
      .savings = {{"Export the network for a smaller input"}},
      .make_task = make_task};
  return description;
}

}  // namespace phaselens
