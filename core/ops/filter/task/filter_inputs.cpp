#include "core/ops/filter/task/filter_inputs.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/ops/depth/task/depth_source.h"
#include "core/ops/model/task/adapter.h"
#include "core/ops/model/task/dense_map.h"

namespace phaselens {
namespace {

const Activity kConvert{Phase::decode, "filter", "convert to RGB"};
const Activity kCheck{Phase::host, "filter", "check pixels"};
const Activity kReadGuide{Phase::decode, "filter", "read guide"};
const Activity kReadValues{Phase::decode, "filter", "read values"};
const Activity kEnlargeScores{Phase::host, "filter", "enlarge scores"};

// Sums of products of two values must stay within float32.
constexpr float kLargestValue = 1e12F;
// Depth on a device is not measured. This bound sets the scale of its sums, which have bits to spare.
constexpr float kFarthestDepth = 1e6F;
constexpr std::size_t kMostChannels = 16384;
// The values as read and as filtered, with their share of the lattice.
constexpr double kBytesPerValue = 24;

bool is_video(const ClipInfo& clip) {
  return clip.frames > 1 && clip.frame_files.empty() && (clip.is_live || !is_npy_file(clip.path));
}

void require_finite(const Raster& raster, const std::string& path, int item) {
  if (std::isnan(raster.lowest)) {
    throw Error(fmt::format("{}: item {} holds NaN or an infinity. Replace those, as numpy.nan_to_num does.",
                            path, item));
  }
  if (std::max(-raster.lowest, raster.highest) > kLargestValue) {
    throw Error(
        fmt::format("{}: item {} runs from {:g} to {:g}, and sums of that would overflow. Keep it within "
                    "±{:g}.",
                    path, item, raster.lowest, raster.highest, kLargestValue));
  }
}

// Nothing if the shape does not fit the clip. An axis of length 1 in front may be left out.
std::optional<std::size_t> count_channels(const Shape& shape, const ClipInfo& clip) {
  const std::size_t axes = shape.size();
  const auto frames = static_cast<std::size_t>(clip.frames);
  if (axes < 2 || axes > 4 || std::cmp_not_equal(shape[axes - 1], clip.size.width) ||
      std::cmp_not_equal(shape[axes - 2], clip.size.height)) {
    return std::nullopt;
  }
  if (axes < 4 && frames == 1) return axes == 3 ? shape[0] : 1;
  if (axes > 2 && shape[0] == frames) return axes == 4 ? shape[1] : 1;
  return std::nullopt;
}

Error wrong_guide_size(const std::string& guide, Size own, const std::string& input, Size needed) {
  return Error{fmt::format("{}: the guide is {}x{}, and {} is {}x{}. Give a guide of the same size.", guide,
                           own.width, own.height, input, needed.width, needed.height)};
}

}  // namespace

FilterInputs::FilterInputs(const Settings& settings, const TaskContext& context)
    : clip_(context.clip),
      recorder_(context.recorder),
      depth_(dynamic_cast<DepthSource*>(context.input)),
      keeps_yuv_(is_video(context.clip.info()) && !settings.is("method", "opencv")),
      draws_difference_(settings.is("view", "difference")),
      values_path_(settings.text("values")) {
  if (depth_ != nullptr && !values_path_.empty())
    throw Error(values_path_ +
                ": the filter reads completed depth, and cannot take these values too. Leave one out.");
  if (settings.is("method", "opencv") && (depth_ != nullptr || !settings.text("guide").empty()))
    throw Error(
        "OpenCV's bilateral filter takes no guide, so it can only filter a picture by its own edges. Choose "
        "the method bilateral.");
  if (!values_path_.empty() && !settings.is("method", "lattice"))
    throw Error(values_path_ + ": only the lattice filters values. Choose the method lattice.");
  if (!settings.text("guide").empty()) open_guide(settings.text("guide"));
  if (is_model_path(values_path_)) {
    network_ = std::make_unique<DenseNetwork>(require_map(ModelFile(values_path_, context.networks.sessions)),
                                              context.networks);
  } else if (!values_path_.empty()) {
    open_values();
  }
}

FilterInputs::~FilterInputs() = default;

void FilterInputs::open_guide(const std::string& path) {
  guide_ = open_clip(path);
  const ClipInfo& own = guide_->info();
  const ClipInfo& input = clip_.info();
  if (own.size != input.size) throw wrong_guide_size(path, own.size, input.path, input.size);
  if (own.is_live || (own.frames != 1 && own.frames != input.frames)) {
    throw Error(fmt::format(
        "{}: a guide is one picture, or a file with a picture for each frame of {}. Choose another.", path,
        input.path));
  }
  guide_reader_ = guide_->make_reader(1);
}

void FilterInputs::open_values() {
  const ClipInfo& input = clip_.info();
  if (input.is_live)
    throw Error(values_path_ + ": values cannot be matched to a live stream. Record it first.");
  const Shape& shape = values_.emplace(values_path_).shape();
  const std::optional<std::size_t> channels = count_channels(shape, input);
  if (!channels) {
    throw Error(
        fmt::format("{}: its shape {} does not match {}, which has {} of {}x{}. Save it as [{}, C, {}, {}].",
                    values_path_, describe_shape(shape), input.path, counted(input.frames, "frame"),
                    input.size.width, input.size.height, input.frames, input.size.height, input.size.width));
  }
  require_room(*channels);
  item_.resize(*channels * input.size.area());
}

void FilterInputs::require_room(std::size_t channels) const {
  const double bytes = static_cast<double>(channels * clip_.info().size.area()) * kBytesPerValue;
  if (channels <= kMostChannels && bytes <= usable_memory_bytes()) return;
  throw Error(
      fmt::format("{}: {} channels are too many to filter at once. Split the file.", values_path_, channels));
}

FilterStage::Feed FilterInputs::feed() {
  return {[this](const Frame& frame) { return input_for(frame); }, keeps_yuv_ && !(guide_ && has_values()),
          values_path_.empty(), values_path_.empty() || !draws_difference_,
          [this](Backend& backend) {
            if (network_) network_->begin_alone(backend);
          }};
}

// A video's frames are converted where they are filtered. Other YUV pictures are converted as for showing.
Raster FilterInputs::picture_of(const Frame& frame, const Clip& clip, bool keeps_yuv) {
  if (frame.tensor != nullptr) {
    const ScopedSpan span(recorder_, kCheck);
    const Raster raster = raster_of(frame);
    if (raster.layout.channels != 1 && raster.layout.channels != 3) {
      throw Error(
          fmt::format("{}: it has {} channels, and a picture has 1 or 3. Give it as the values of a picture.",
                      clip.info().path, raster.layout.channels));
    }
    require_finite(raster, clip.info().path, frame.index);
    return raster;
  }
  if (keeps_yuv || !frame.rgb.empty()) return raster_of(frame);
  const ScopedSpan span(recorder_, kConvert);
  const ImageView<Rgb> converted = converter_.to_rgb(frame);
  Image<Rgb> picture(frame.size());
  for (int y = 0; y < converted.height; ++y)
    std::copy_n(converted.row(y), converted.width, picture.view().row(y));
  return raster_of(std::move(picture));
}

Raster FilterInputs::guide_for(const Frame& frame) {
  const bool is_still = guide_->info().frames == 1;
  const auto read = [&] {
    const ScopedSpan span(recorder_, kReadGuide);
    return guide_reader_->read(is_still ? 0 : frame.index, {});
  };
  const Raster guide = still_guide_ ? *still_guide_ : picture_of(read(), *guide_, false);
  if (is_still) still_guide_ = guide;
  if (guide.size() != frame.size()) {
    throw wrong_guide_size(guide_name(), guide.size(),
                           fmt::format("frame {} of {}", frame.index, clip_.info().path), frame.size());
  }
  return guide;
}

Raster FilterInputs::depth_for(const Frame& frame) {
  const HandedDepth handed = depth_->hand_on(frame);
  Raster metres = packed_raster(plain_layout(frame.size(), 1, portable::kFloatPlanes), handed.on_host);
  metres.on_device = handed.on_device;
  metres.highest = kFarthestDepth;
  return metres;
}

Raster FilterInputs::values_for(const Frame& frame) {
  if (depth_ != nullptr) return depth_for(frame);
  const std::optional<DenseMap> map = network_ ? std::optional(network_->run_alone(frame)) : std::nullopt;
  const ScopedSpan span(recorder_, map ? kEnlargeScores : kReadValues);
  if (map) {
    require_room(map->channels());
    item_ = map->scores();
  } else {
    values_->read(frame.index * item_.size(), item_);
  }
  const Raster values = raster_of(item_, frame.size());
  require_finite(values, values_path_, frame.index);
  return values;
}

FilterInput FilterInputs::input_for(const Frame& frame) {
  FilterInput input{guide_ ? guide_for(frame) : picture_of(frame, clip_, keeps_yuv_)};
  if (guide_ || has_values())
    input.values = has_values() ? values_for(frame) : picture_of(frame, clip_, keeps_yuv_);
  return input;
}

}  // namespace phaselens
