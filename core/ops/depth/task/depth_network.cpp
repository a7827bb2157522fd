#include "core/ops/depth/task/depth_network.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace phaselens {
namespace {

const Activity kPad{Phase::host, "model", "pad"};
const Activity kCropBack{Phase::host, "model", "crop back"};

const PortNames kRgb{"rgb", "image"};
const PortNames kSparse{"d", "sparse", "sparse_depth"};
const PortNames kPosition{"position"};
const PortNames kCamera{"K", "intrinsics"};

constexpr int kUsualMultiple = 32;
// Depth files and scores have no place for zero or less.
constexpr float kNearest = 1e-3F;
constexpr float kFarthest = 1e6F;

PictureInput require_picture(const ModelFile& model) {
  if (!DepthNetwork::fits(model)) {
    model.fail(
        "a depth network takes rgb [1, 3, H, W] and d [1, 1, H, W], and may take position [1, 2, H, W] and K "
        "[1, 3, 3]. Export it so, or map its names in the JSON file beside it.");
  }
  return *PictureInput::of(model.signature.inputs[*model.find_input(kRgb)]);
}

// ENet gives its two branches first, and then their blend.
std::size_t find_depth(const ModelFile& model, std::optional<std::size_t> confidence) {
  const std::size_t last = model.signature.outputs.size() - 1;
  return model.find_output({"depth"}).value_or(last > 0 && confidence == last ? last - 1 : last);
}

}  // namespace

bool DepthNetwork::fits(const ModelFile& model) {
  const std::vector<Port>& inputs = model.signature.inputs;
  const auto is_planes = [&](std::optional<std::size_t> input, int channels) {
    if (!input) return false;
    const Dims& shape = inputs[*input].shape;
    return shape.size() == 4 && shape[0] <= 1 && (shape[1] == channels || shape[1] == kOpen);
  };
  const auto rgb = model.find_input(kRgb);
  const auto position = model.find_input(kPosition);
  return is_planes(rgb, 3) && !PictureInput::of(inputs[*rgb])->has_channels_last() &&
         is_planes(model.find_input(kSparse), 1) && (!position || is_planes(position, 2)) &&
         inputs.size() == 2U + position.has_value() + model.find_input(kCamera).has_value();
}

DepthNetwork::DepthNetwork(ModelFile model, DepthCrop crop, const NetworkHost& host, FrameRange frames,
                           DepthStage::Supply supply, Camera camera, DepthStage::Sink sink)
    : ForwardStage(frames),
      network_(std::move(model), host),
      crop_(crop),
      recorder_(host.recorder),
      supply_(std::move(supply)),
      camera_(std::move(camera)),
      sink_(std::move(sink)),
      picture_(require_picture(network_.model())),
      rgb_input_(*network_.model().find_input(kRgb)),
      depth_input_(*network_.model().find_input(kSparse)),
      position_input_(network_.model().find_input(kPosition)),
      camera_input_(network_.model().find_input(kCamera)),
      confidence_output_(network_.model().find_output({"confidence"})),
      depth_output_(find_depth(network_.model(), confidence_output_)),
      feed_([this](Size picture) { return picture_.stretch(picture, picture, network_.model(), {}); }) {}

void DepthNetwork::begin(Backend& backend, Size /*picture*/) {
  network_.open(backend.cuda_queue());
  feed_.begin(backend);
  backend_ = &backend;
}

void DepthNetwork::launch_frame(const Frame& frame) {
  feed_.launch(frame);
  sparse_ = &supply_(frame).metres;
}

std::vector<Tensor> DepthNetwork::inputs_for(const Tile& tile, const Intrinsics& camera) {
  const ScopedSpan span(recorder_, kPad);
  const Size picture = feed_.size();
  const auto [width, height] = tile.size;
  const std::size_t area = tile.size.area();
  const int inside = std::min(width, picture.width - tile.left);
  const auto from_centre = [](int index, int side) { return 2.0F * index / std::max(side - 1, 1) - 1; };
  rgb_.resize(3 * area);
  measured_.assign(area, 0);
  position_.resize(2 * area);
  for (int y = 0; y < height; ++y) {
    const std::size_t row = static_cast<std::size_t>(y) * width;
    const int source_y = std::min(tile.top + y, picture.height - 1);
    for (std::size_t channel = 0; channel < 3; ++channel) {
      const float* from = &feed_.crops()[(channel * picture.height + source_y) * picture.width + tile.left];
      std::fill_n(std::copy_n(from, inside, &rgb_[channel * area + row]), width - inside, from[inside - 1]);
    }
    if (source_y == tile.top + y)
      std::copy_n(&sparse_->view().at(tile.left, source_y), inside, &measured_[row]);
    for (int x = 0; x < width; ++x) position_[row + x] = from_centre(x, width);
    std::fill_n(&position_[area + row], width, from_centre(y, height));
  }
  matrix_ = {static_cast<float>(camera.focal_x),
             0,
             static_cast<float>(camera.centre_x - tile.left),
             0,
             static_cast<float>(camera.focal_y),
             static_cast<float>(camera.centre_y - tile.top),
             0,
             0,
             1};

  const std::vector<Port>& ports = network_.model().signature.inputs;
  std::vector<Tensor> inputs(ports.size());
  inputs[rgb_input_] = {{1, 3, height, width}, rgb_};
  inputs[depth_input_] = {{1, 1, height, width}, measured_};
  if (position_input_) inputs[*position_input_] = {{1, 2, height, width}, position_};
  if (camera_input_)
    inputs[*camera_input_] = {ports[*camera_input_].shape.size() == 2 ? Dims{3, 3} : Dims{1, 3, 3}, matrix_};
  return inputs;
}

void DepthNetwork::crop_back(const Tensor& output, const Tile& tile, float least, float most,
                             Image<float>& map) const {
  const ScopedSpan span(recorder_, kCropBack);
  const ModelFile& model = network_.model();
  if (output.values.size() != tile.size.area() || output.shape.empty() ||
      output.shape.back() != tile.size.width) {
    model.fail(
        fmt::format("it gave {} in place of [1, 1, {}, {}]. Name its depth in the JSON file beside it.",
                    describe_dims(output.shape), tile.size.height, tile.size.width));
  }
  const int width = std::min(tile.size.width, map.size().width - tile.left);
  for (int y = 0; y < std::min(tile.size.height, map.size().height - tile.top); ++y) {
    const auto row = output.values.subspan(static_cast<std::size_t>(y) * tile.size.width, width);
    if (std::ranges::any_of(row, [](float value) { return std::isnan(value); }))
      model.fail("it gave NaN. Check the export, and that the depth is in metres (--depth-scale).");
    std::ranges::transform(row, &map.view().at(tile.left, tile.top + y),
                           [&](float value) { return std::clamp(value, least, most); });
  }
}

HandedDepth DepthNetwork::hand_on(const Frame& frame) {
  backend_->synchronize();
  complete(frame);
  if (crop_ == DepthCrop::none) return {metres_.pixels().data()};
  // Zeros would bleed into the crop, so its edges are drawn out.
  const Tile seen = plan_tiles(frame.size()).front();
  handed_ = metres_;
  const ImageView<float> map = handed_.view();
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      map.at(x, y) = map.at(std::clamp(x, seen.left, seen.left + seen.size.width - 1),
                            std::clamp(y, seen.top, seen.top + seen.size.height - 1));
    }
  }
  return {map.data};
}

ImageView<const float> DepthNetwork::within_crop(ImageView<const float> refined) {
  if (crop_ == DepthCrop::none) return refined;
  std::transform(refined.data, refined.data + refined.size().area(), metres_.pixels().begin(),
                 handed_.view().data, [](float value, float own) { return own > 0 ? value : 0; });
  return handed_.view();
}

void DepthNetwork::collect_frame(const Frame& frame) {
  if (readers().empty()) complete(frame);
  sink_(frame, {metres_.view(), confidence_.view()});
}

Size DepthNetwork::input_size(Size picture) const {
  const ModelNotes& notes = network_.model().notes;
  const int multiple = notes.multiple > 0 ? notes.multiple : kUsualMultiple;
  const auto side = [&](int own) {
    return multiple * (crop_ == DepthCrop::none ? divide_up(own, multiple) : std::max(own / multiple, 1));
  };
  return picture_.size_or(notes.size.area() > 0 ? notes.size
                                                : Size{side(picture.width), side(picture.height)});
}

std::vector<DepthNetwork::Tile> DepthNetwork::plan_tiles(Size picture) const {
  const Size size = input_size(picture);
  const Size spare{std::max(picture.width - size.width, 0), std::max(picture.height - size.height, 0)};
  if (crop_ != DepthCrop::none) {
    // Halves round to even, as in PENet's loader.
    const auto half = [](int length) { return static_cast<int>(std::lrint(length / 2.0)); };
    return {{half(spare.width), crop_ == DepthCrop::bottom ? spare.height : half(spare.height), size}};
  }
  // The last tiles overlap their neighbours.
  std::vector<Tile> tiles;
  for (int top = 0; top < picture.height; top += size.height) {
    for (int left = 0; left < picture.width; left += size.width)
      tiles.push_back({std::min(left, spare.width), std::min(top, spare.height), size});
  }
  return tiles;
}

void DepthNetwork::complete(const Frame& frame) {
  if (metres_.size() != frame.size()) {
    metres_ = confidence_ = Image<float>(frame.size());
    if (frame.size().area() > largest_picture_.area()) largest_picture_ = frame.size();
  }
  network_.model().require_room(picture_.shape(input_size(frame.size())));
  const Intrinsics camera = needs_camera() ? camera_(frame) : Intrinsics();
  WantedOutputs wanted{.read = {depth_output_}};
  if (confidence_output_) wanted.read.push_back(*confidence_output_);
  for (const Tile& tile : plan_tiles(frame.size())) {
    const std::vector<Tensor> outputs = network_.run(inputs_for(tile, camera), wanted);
    crop_back(outputs[depth_output_], tile, kNearest, kFarthest, metres_);
    // A network that gives no confidence is sure wherever it has looked.
    crop_back(outputs[confidence_output_.value_or(depth_output_)], tile, confidence_output_ ? 0 : 1, 1,
              confidence_);
  }
}

void DepthNetwork::report_tiling(StageReport& report) const {
  const auto [width, height] = largest_picture_;
  const std::vector<Tile> tiles = plan_tiles(largest_picture_);
  const auto [left, top, size] = tiles.front();
  if (size.width >= width && size.height >= height) return;
  const std::string sizes = fmt::format("{} takes {}x{}, and the picture is {}x{}", network_.model().name(),
                                        size.width, size.height, width, height);
  if (crop_ == DepthCrop::none) {
    report.lines +=
        fmt::format("Tiles    {}, so each frame runs it {} times. To run it once, set Crop (--crop)\n", sizes,
                    tiles.size());
    report.figures.push_back(
        {"tiles", "Tiles", static_cast<double>(tiles.size()), fmt::format("{} runs a frame", tiles.size())});
    return;
  }
  report.lines += fmt::format(
      "Crop     {}, so it ran from ({}, {}). The rest has no depth, and is not scored\n", sizes, left, top);
  report.figures.push_back(
      {"crop_left", "Crop from x", static_cast<double>(left), fmt::format("{} px", left)});
  report.figures.push_back({"crop_top", "Crop from y", static_cast<double>(top), fmt::format("{} px", top)});
}

}  // namespace phaselens
