#include "core/ops/sparse/task/lagged_mask.h"

#include <algorithm>

namespace phaselens {
namespace {

class LaggedMask final : public MaskSource {
 public:
  LaggedMask(std::unique_ptr<MaskSource> source, const Clip& clip, const Pooling& pooling)
      : MaskSource(clip.info().size), source_(std::move(source)), clip_(clip), full_(pooling.level_of(1)) {}

  bool changes() const override { return true; }
  std::vector<std::string> files() const override { return source_->files(); }
  std::vector<std::string> warnings() const override { return source_->warnings(); }
  void begin(Backend& backend) override { source_->begin(backend); }

  std::string describe() const override {
    const std::string own = source_->describe();
    return own + (own.empty() ? "" : "; ") + "from the frame before";
  }

  void look_at(const Frame& frame) override {
    const int before = frame.index - 1;
    // A run may start in mid-clip, and the window jumps about.
    if (seen_ != before && before >= 0 && !clip_.info().is_live) {
      const Frame earlier = clip_.make_reader(1)->read(before, {});
      clip_.info().require_own_size(earlier);
      source_->look_at(earlier);
      seen_ = before;
    }
    if (seen_ == before) {
      const MaskLevels levels = source_->at(before);
      levels_.assign(levels.begin(), levels.end());
    } else {
      levels_.assign(clip_.info().size.area(), full_);
    }
    source_->look_at(frame);
    seen_ = frame.index;
  }

 private:
  void draw(int /*frame*/, ImageView<std::uint16_t> mask) override { std::ranges::copy(levels_, mask.data); }

  std::unique_ptr<MaskSource> source_;
  const Clip& clip_;
  std::uint16_t full_;
  // The frame that the source has looked at last.
  std::optional<int> seen_;
  std::vector<std::uint16_t> levels_;
};

}  // namespace

std::unique_ptr<MaskSource> lagged_mask(std::unique_ptr<MaskSource> source, const Clip& clip,
                                        const Pooling& pooling) {
  return std::make_unique<LaggedMask>(std::move(source), clip, pooling);
}

}  // namespace phaselens
