#include "core/ops/sparse/task/network_mask.h"

#include <cmath>

#include "core/ops/model/task/adapter.h"
#include "core/ops/model/task/dense_map.h"
#include "core/ops/model/task/detector.h"

namespace phaselens {
namespace {

class DetectedMask final : public MaskSource {
 public:
  DetectedMask(ModelFile model, Size size, const Pooling& pooling, const NetworkHost& host)
      : MaskSource(size), detector_(std::move(model), host), level_(pooling.level_of(1)) {}

  bool changes() const override { return true; }
  std::vector<std::string> warnings() const override { return detector_.warnings(); }
  std::string describe() const override {
    return "the boxes of " + detector_.model().name() + ", " + detector_.describe();
  }
  void begin(Backend& backend) override { detector_.begin_alone(backend); }
  void look_at(const Frame& frame) override { boxes_ = detector_.detect_alone(frame); }

 private:
  // Each pixel that a box touches.
  void draw(int /*frame*/, ImageView<std::uint16_t> mask) override {
    const auto within = [](float place, int side) {
      return static_cast<int>(std::clamp<double>(place, 0, side));
    };
    fill_rect(mask, {0, 0, mask.width, mask.height}, 0);
    for (const Detection& box : boxes_) {
      fill_rect(mask,
                {within(box.left, mask.width), within(box.top, mask.height),
                 within(std::ceil(box.right), mask.width), within(std::ceil(box.bottom), mask.height)},
                level_);
    }
  }

  Detector detector_;
  std::uint16_t level_;
  std::vector<Detection> boxes_;
};

class SegmentedMask final : public MaskSource {
 public:
  SegmentedMask(ModelFile model, Size size, const Pooling& pooling, const NetworkHost& host)
      : MaskSource(size), network_(std::move(model), host), level_(pooling.level_of(1)) {}

  bool changes() const override { return true; }
  void begin(Backend& backend) override { network_.begin_alone(backend); }
  void look_at(const Frame& frame) override { map_ = network_.run_alone(frame); }

 private:
  void draw(int /*frame*/, ImageView<std::uint16_t> mask) override {
    std::ranges::transform(map_->labels().pixels(), mask.data,
                           [&](int label) { return label != 0 ? level_ : 0; });
  }

  DenseNetwork network_;
  std::uint16_t level_;
  std::optional<DenseMap> map_;
};

}  // namespace

std::unique_ptr<MaskSource> network_mask(const std::string& path, Size size, const Pooling& pooling,
                                         const NetworkHost& host) {
  ModelFile model(path, host.sessions);
  const Adapter adapter = choose_adapter(model, "auto");
  if (adapter == Adapter::detector)
    return std::make_unique<DetectedMask>(std::move(model), size, pooling, host);
  if (adapter == Adapter::features)
    model.fail("it gives features, which mark nothing. Choose a detector or a segmentation network.");
  return std::make_unique<SegmentedMask>(require_map(std::move(model)), size, pooling, host);
}

}  // namespace phaselens
