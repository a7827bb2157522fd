#pragma once

#include "core/formats/calibration.h"
#include "core/ops/depth/compute/depth_stage.h"
#include "core/ops/depth/task/depth_params.h"
#include "core/ops/preprocess/task/picture_input.h"
#include "core/profile/stage_report.h"

namespace phaselens {

// Completes depth with a network in PENet's and ENet's form: rgb from 0 to 255, d in metres and, if it takes
// them, position from -1 to 1 and the camera matrix K.
class DepthNetwork final : public ForwardStage {
 public:
  using Camera = std::function<Intrinsics(const Frame&)>;

  static bool fits(const ModelFile& model);

  // Fails unless it fits.
  DepthNetwork(ModelFile model, DepthCrop crop, const NetworkHost& host, FrameRange frames,
               DepthStage::Supply supply, Camera camera, DepthStage::Sink sink);

  bool needs_camera() const { return camera_input_.has_value(); }
  // Without it, confidence is 1 everywhere.
  bool has_confidence() const { return confidence_output_.has_value(); }

  // Runs it now on the frame just launched, and not when that is collected.
  HandedDepth hand_on(const Frame& frame);
  // A later stage's result for that frame, with 0 outside the crop. Valid until the next frame.
  ImageView<const float> within_crop(ImageView<const float> refined);

  // Says so if a picture was cropped, or ran on several tiles.
  void report_tiling(StageReport& report) const;

  bool takes_any_size() const override { return true; }
  void end_run() noexcept override { feed_.end(); }

 private:
  // The part of the picture that one run sees. It may reach past the right and the bottom.
  struct Tile {
    int left = 0;
    int top = 0;
    Size size;
  };

  void begin(Backend& backend, Size picture) override;
  void launch_frame(const Frame& frame) override;
  void collect_frame(const Frame& frame) override;

  Size input_size(Size picture) const;
  std::vector<Tile> plan_tiles(Size picture) const;
  void complete(const Frame& frame);
  std::vector<Tensor> inputs_for(const Tile& tile, const Intrinsics& camera);
  void crop_back(const Tensor& output, const Tile& tile, float least, float most, Image<float>& map) const;

  Network network_;
  DepthCrop crop_;
  Recorder& recorder_;
  DepthStage::Supply supply_;
  Camera camera_;
  DepthStage::Sink sink_;
  PictureInput picture_;
  std::size_t rgb_input_;
  std::size_t depth_input_;
  std::optional<std::size_t> position_input_;
  std::optional<std::size_t> camera_input_;
  std::optional<std::size_t> confidence_output_;
  std::size_t depth_output_;
  PictureFeed feed_;
  Backend* backend_ = nullptr;
  const Image<float>* sparse_ = nullptr;
  std::vector<float> rgb_;
  std::vector<float> measured_;
  std::vector<float> position_;
  std::array<float, 9> matrix_{};
  Image<float> metres_;
  Image<float> confidence_;
  // What a later stage reads of a crop, and then what it has made of that.
  Image<float> handed_;
  Size largest_picture_;
};

}  // namespace phaselens
