#include "core/ops/sparse/task/network_mask.h"

#include "core/ops/model/task/dense_map.h"

namespace phaselens {
namespace {

class NetworkMask final : public MaskSource {
 public:
  NetworkMask(const std::string& path, Size size, const Pooling& pooling, const NetworkHost& host)
      : MaskSource(size), network_(ModelFile(path, host.sessions), host), level_(pooling.level_of(1)) {}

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
  return std::make_unique<NetworkMask>(path, size, pooling, host);
}

}  // namespace phaselens
