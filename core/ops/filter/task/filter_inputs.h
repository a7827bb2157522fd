#pragma once

#include "core/formats/npy.h"
#include "core/media/rgb_converter.h"
#include "core/ops/filter/compute/filter_stage.h"
#include "core/run/operator.h"

namespace phaselens {

class DenseNetwork;
class DepthSource;

// Puts each frame together with its guide and its values. Failures throw Error, naming the file.
class FilterInputs {
 public:
  FilterInputs(const Settings& settings, const TaskContext& context);
  ~FilterInputs();

  // It refers to this object.
  FilterStage::Feed feed();

  // Null unless an earlier stage gives the values.
  DepthSource* depth() const { return depth_; }
  bool has_values() const { return !values_path_.empty() || depth_ != nullptr; }
  const std::string& guide_name() const { return (guide_ ? *guide_ : clip_).info().path; }
  std::vector<std::string> files() const { return guide_ ? guide_->files() : std::vector<std::string>(); }

 private:
  void open_guide(const std::string& path);
  void open_values();
  void require_room(std::size_t channels) const;
  FilterInput input_for(const Frame& frame);
  Raster picture_of(const Frame& frame, const Clip& clip, bool keeps_yuv);
  Raster guide_for(const Frame& frame);
  Raster depth_for(const Frame& frame);
  Raster values_for(const Frame& frame);

  const Clip& clip_;
  Recorder& recorder_;
  DepthSource* depth_;
  bool keeps_yuv_;
  bool draws_difference_;  // the one use of the values after the launch
  RgbConverter converter_;
  std::shared_ptr<const Clip> guide_;
  std::unique_ptr<FrameSource> guide_reader_;
  std::optional<Raster> still_guide_;
  std::string values_path_;
  std::optional<NpyFile> values_;
  std::unique_ptr<DenseNetwork> network_;  // in place of the array
  std::vector<float> item_;
};

}  // namespace phaselens
