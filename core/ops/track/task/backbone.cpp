#include "core/ops/track/task/backbone.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/inference/patch_tokens.h"
#include "core/inference/pretrained.h"

namespace phaselens {
namespace {

const Activity kPackFeatures{Phase::host, "track", "pack features"};
const PortNames kFeatures{"features", "last_hidden_state"};

// 1200 of DINOv2's patches, whatever the picture's size.
constexpr double kInputPixels = 1200 * 14 * 14;
// Patches of 8, 14 and 16 pixels all fit it.
constexpr int kUsualMultiple = 112;

ModelFile open_backbone(const Settings& settings, SessionCache* sessions) {
  const std::string& path = settings.text("model");
  return ModelFile(path.empty() ? pretrained_path("dinov2-small") : path, sessions);
}

[[noreturn]] void fail_as_backbone(const ModelFile& model) {
  model.fail(
      "a backbone takes one picture, and gives patch tokens [1, N, C] or a feature map [1, C, H, W]. Export "
      "it "
      "without its head, and with one output, or name that as \"features\" in the JSON file beside it.");
}

PictureInput find_picture_input(const ModelFile& model) {
  const std::optional<PictureInput> input = PictureInput::only_one_of(model);
  if (!input || input->is_clip()) fail_as_backbone(model);
  return *input;
}

std::size_t find_features_output(const ModelFile& model) {
  if (const auto named = model.find_output(kFeatures)) return *named;
  const std::vector<Port>& outputs = model.signature.outputs;
  const auto is_spatial = [](const Port& port) { return port.shape.size() == 3 || port.shape.size() == 4; };
  if (std::ranges::count_if(outputs, is_spatial) != 1) fail_as_backbone(model);
  return std::ranges::find_if(outputs, is_spatial) - outputs.begin();
}

Size input_size(const ModelFile& model, Size picture) {
  if (model.notes.size.area() > 0) return model.notes.size;
  const int multiple = model.notes.multiple > 0 ? model.notes.multiple : kUsualMultiple;
  const double zoom = std::sqrt(kInputPixels / static_cast<double>(picture.area()));
  const auto side = [&](int pixels) {
    constexpr double kLongest = 2048;
    return multiple *
           std::max(1, static_cast<int>(std::lround(std::min(pixels * zoom, kLongest) / multiple)));
  };
  return {side(picture.width), side(picture.height)};
}

}  // namespace

Backbone::Backbone(const Settings& settings, const TaskContext& context)
    : FeatureFollower(TrackSettings::from(settings)),
      recorder_(context.recorder),
      network_(open_backbone(settings, context.networks.sessions), context.networks),
      input_(find_picture_input(model())),
      output_(find_features_output(model())),
      feed_([this](Size picture) {
        return input_.stretch(picture, input_.size_or(input_size(model(), picture)), model(), kImageNet);
      }),
      cache_(context.shared.get<FeatureCache>()),
      source_{context.clip.weak_from_this(), context.upstream, {}, {}},
      frames_(context.frames),
      budget_(context.clip.info().is_live ? 0 : std::size_t{1'000'000} * settings.integer("feature-cache")) {
  std::error_code ignored;
  for (const std::string& file : model().files())
    source_.model_files.emplace_back(file, std::filesystem::last_write_time(file, ignored));
}

void Backbone::begin_pass(Backend& backend, const Pass& pass, Size picture,
                          std::span<const TrackSeed> seeds) {
  backend_ = &backend;
  source_.device = backend.info().id;
  if (!kept_) kept_ = cache_.open(source_, frames_, budget_);
  // Loading the network takes longer than a whole run without it.
  if (std::distance(kept_->lower_bound(pass.frames.begin), kept_->lower_bound(pass.frames.end)) <
      pass.frames.count()) {
    network_.open(backend.cuda_queue());
    feed_.begin(backend, network_.takes_on_device(0) && input_.takes_plain_picture());
  }
  FeatureFollower::begin_pass(backend, pass, picture, seeds);
}

void Backbone::end_run() noexcept {
  feed_.end();
  FeatureFollower::end_run();
}

std::shared_ptr<const FeatureMap> Backbone::features_of(const Frame& frame) {
  std::shared_ptr<const FeatureMap> features;
  if (const auto kept = kept_->find(frame.index); kept != kept_->end()) {
    features = kept->second;
    frames_from_cache_.insert(frame.index);
  } else {
    features = run_network(frame);
    cache_.add(source_, frame.index, features);
  }
  const portable::FeatureGrid& grid = features->grid();
  if (grid_.channels > 0 &&
      (grid.columns != grid_.columns || grid.rows != grid_.rows || grid.channels != grid_.channels))
    model().fail("the shape of its features changes from frame to frame, which a backbone's does not.");
  grid_ = grid;
  return features;
}

std::shared_ptr<const FeatureMap> Backbone::run_network(const Frame& frame) {
  feed_.launch(frame);
  if (!network_.takes_on_device(0) || !input_.takes_plain_picture()) backend_->synchronize();
  const std::vector<Tensor> outputs = network_.run(std::array{feed_.tensor_for(input_)}, {.read = {output_}});
  const ScopedSpan span(recorder_, kPackFeatures);
  return read_features(outputs[output_]);
}

std::shared_ptr<const FeatureMap> Backbone::read_features(const Tensor& output) const {
  const Dims& shape = output.shape;
  if (output.values.empty() || shape.size() < 3 || shape.size() > 4) fail_as_backbone(model());
  if (!std::ranges::all_of(output.values, [](float value) { return std::isfinite(value); }))
    model().fail("its features are not all finite. Check the export, and the mean and std in its JSON file.");
  if (shape.size() == 3) {
    const std::optional<Size> cells = find_patch_grid(shape[1], feed_.size(), model().notes.patch);
    if (!cells) {
      model().fail(
          fmt::format("its output {} is no grid of patches over a picture of {}x{}. A backbone's is.",
                      describe_dims(shape), feed_.size().width, feed_.size().height));
    }
    return std::make_shared<FeatureMap>(patches_of(output, *cells).values, *cells, true);
  }
  const bool has_channels_last = input_.has_channels_last();
  const Size cells{static_cast<int>(shape[has_channels_last ? 2 : 3]),
                   static_cast<int>(shape[has_channels_last ? 1 : 2])};
  if (cells.area() == 1) fail_as_backbone(model());
  return std::make_shared<FeatureMap>(output.values.first(output.values.size() / shape[0]), cells,
                                      has_channels_last);
}

StageReport Backbone::report() const {
  if (grid_.channels == 0) return {};
  const auto reused = std::ssize(frames_from_cache_);
  StageReport report{fmt::format("Features {}x{} cells of {} channels, from {}\n", grid_.columns, grid_.rows,
                                 grid_.channels, model().name())};
  if (reused == 0) return report;
  report.lines += fmt::format(
      "         those of {} were kept from an earlier run, and their cost is not in these times\n",
      counted(reused, "frame"));
  report.figures.push_back({"frames_with_kept_features", "Backbone skipped", static_cast<double>(reused),
                            counted(reused, "frame")});
  return report;
}

}  // namespace phaselens
