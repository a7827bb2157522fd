#include "core/ops/sparse/task/mask_source.h"

#include <fmt/core.h>

#include <filesystem>
#include <utility>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/input_file.h"
#include "core/formats/npy.h"
#include "core/media/clip.h"
#include "core/media/rgb_converter.h"
#include "core/ops/sparse/task/boxes_csv.h"

namespace phaselens {
namespace {

// A file with one mask for all frames, or one for each.
class StoredMasks : public MaskSource {
 public:
  bool changes() const final { return count_ > 1; }

 protected:
  StoredMasks(std::string path, const ClipInfo& input) : MaskSource(input.size), path_(std::move(path)) {}

  void require_fit(std::size_t count, std::size_t width, std::size_t height, const std::string& holds,
                   const ClipInfo& input) {
    const auto [wanted_width, wanted_height] = input.size;
    if (std::cmp_not_equal(width, wanted_width) || std::cmp_not_equal(height, wanted_height)) {
      throw Error(
          fmt::format("{0}: {1}, but {2} is {3}x{4}. Give masks of that size; as an array, [N, {4}, {3}].",
                      path_, holds, input.path, wanted_width, wanted_height));
    }
    if (count != 1 && std::cmp_not_equal(count, input.frames) && !input.is_live) {
      throw Error(fmt::format("{}: {}, but {} has {}. Give one mask for each frame, or one for all.", path_,
                              holds, input.path, counted(input.frames, "frame")));
    }
    count_ = count;
  }

  int item_for(int frame) const {
    if (changes() && std::cmp_greater_equal(frame, count_))
      throw Error(
          fmt::format("{0}: its {1} masks have run out. Stop there with --frames 0:{1}.", path_, count_));
    return changes() ? frame : 0;
  }

 private:
  std::string path_;
  std::size_t count_ = 0;
};

class ArrayMasks final : public StoredMasks {
 public:
  ArrayMasks(const std::string& path, const ClipInfo& input, const Pooling& pooling)
      : StoredMasks(path, input), file_(path), pooling_(pooling), row_(input.size.width) {
    Shape shape = file_.shape();
    const std::string described = describe_shape(shape);
    // A channel axis of one changes no value's place.
    if (shape.size() > 2 && shape.back() == 1 && input.size.width > 1) shape.pop_back();
    if (shape.size() == 4 && shape[1] == 1) shape.erase(shape.begin() + 1);
    if (shape.size() == 2) shape.insert(shape.begin(), 1);
    if (shape.size() != 3)
      throw Error(
          fmt::format("{}: its shape {} is not that of masks. Save them as [N, H, W].", path, described));
    require_fit(shape[0], shape[2], shape[1],
                fmt::format("its shape {} is {} of {}x{}", described,
                            counted(static_cast<std::int64_t>(shape[0]), "mask"), shape[2], shape[1]),
                input);
  }

 private:
  void draw(int frame, ImageView<std::uint16_t> mask) override {
    const std::size_t first = item_for(frame) * mask.size().area();
    // Masks are mostly long runs of one value.
    float last = 0;
    std::uint16_t level = 0;
    for (int y = 0; y < mask.height; ++y) {
      file_.read(first + y * row_.size(), row_);
      std::ranges::transform(row_, mask.row(y), [&](float value) {
        if (value != last) level = pooling_.level_of(last = value);
        return level;
      });
    }
  }

  NpyFile file_;
  Pooling pooling_;
  std::vector<float> row_;
};

// A pixel counts as its brightest channel.
class PictureMasks final : public StoredMasks {
 public:
  PictureMasks(const std::string& path, const ClipInfo& input, const Pooling& pooling)
      : StoredMasks(path, input), clip_(open_clip(path)), reader_(clip_->make_reader(1)) {
    const ClipInfo& own = clip_->info();
    require_fit(
        own.frames, own.size.width, own.size.height,
        fmt::format("it holds {} of {}x{}", counted(own.frames, "mask"), own.size.width, own.size.height),
        input);
    for (int byte = 0; byte < 256; ++byte) levels_[byte] = pooling.level_of(byte / 255.0F);
  }

  std::vector<std::string> files() const override { return clip_->files(); }
  std::vector<std::string> warnings() const override { return clip_->warnings(); }

 private:
  void draw(int frame, ImageView<std::uint16_t> mask) override {
    const Frame stored = reader_->read(item_for(frame), {});
    clip_->info().require_own_size(stored);
    const ImageView<const Rgb> picture = converter_.to_rgb(stored);
    const int darkest = is_lossy(stored) ? kRinging : 0;
    for (int y = 0; y < mask.height; ++y) {
      std::transform(picture.row(y), picture.row(y) + mask.width, mask.row(y), [&](Rgb pixel) {
        const int byte = std::max({pixel.r, pixel.g, pixel.b});
        return levels_[byte < darkest ? 0 : byte];
      });
    }
  }

  bool is_lossy(const Frame& stored) const {
    const ClipInfo& own = clip_->info();
    const std::string ending =
        file_ending(own.frame_files.empty() ? own.path : own.frame_files[stored.index]);
    return ending == ".jpg" || ending == ".jpeg" || (stored.rgb.empty() && !stored.is_grey);
  }

  // Compression leaves ripples up to this bright in the black around a shape.
  static constexpr int kRinging = 32;

  std::shared_ptr<const Clip> clip_;
  std::unique_ptr<FrameSource> reader_;
  RgbConverter converter_;
  std::array<std::uint16_t, 256> levels_{};
};

class BoxMasks final : public MaskSource {
 public:
  BoxMasks(const std::string& path, const ClipInfo& input, const Pooling& pooling)
      : MaskSource(input.size), boxes_(read_boxes_csv(path, input)), level_(pooling.level_of(1)) {}

  bool changes() const override { return boxes_.has_frames; }
  std::vector<std::string> warnings() const override { return boxes_.warnings; }

 private:
  void draw(int frame, ImageView<std::uint16_t> mask) override {
    const auto paint = [&](int of_frame, std::uint16_t level) {
      const auto [first, last] = boxes_.by_frame.equal_range(of_frame);
      for (auto box = first; box != last; ++box) fill_rect(mask, box->second, level);
    };
    paint(drawn_, 0);
    paint(drawn_ = changes() ? frame : 0, level_);
  }

  FrameBoxes boxes_;
  std::uint16_t level_;
  int drawn_ = -1;
};

class BrushMask final : public MaskSource {
 public:
  BrushMask(std::vector<Dab> dabs, Size size, const Pooling& pooling)
      : MaskSource(size), dabs_(std::move(dabs)), level_(pooling.level_of(1)) {}

  bool changes() const override { return false; }

 private:
  // A dab covers the pixels whose centres it holds.
  void draw(int /*frame*/, ImageView<std::uint16_t> mask) override {
    const auto nearest = [](double place) { return static_cast<int>(std::lround(place)); };
    for (const auto [x, y, radius] : dabs_) {
      const int bottom = std::min(nearest(y + std::abs(radius)), mask.height);
      for (int row = std::max(nearest(y - std::abs(radius)), 0); row < bottom; ++row) {
        const double half = std::sqrt(std::max(0.0, std::pow(radius, 2) - std::pow(row + 0.5 - y, 2)));
        fill_rect(mask, {nearest(x - half), row, nearest(x + half), row + 1}, radius > 0 ? level_ : 0);
      }
    }
  }

  std::vector<Dab> dabs_;
  std::uint16_t level_;
};

}  // namespace

MaskLevels MaskSource::at(int frame) {
  const bool is_first = levels_.size() != size_;
  if (is_first) levels_ = Image<std::uint16_t>(size_);
  if (is_first || changes()) draw(frame, levels_.view());
  return levels_.pixels();
}

std::unique_ptr<MaskSource> open_mask(const std::string& path, const ClipInfo& input,
                                      const Pooling& pooling) {
  const std::string ending = file_ending(path);
  if (ending == ".csv" || ending == ".tsv" || ending == ".txt")
    return std::make_unique<BoxMasks>(path, input, pooling);
  if (std::error_code ignored; !std::filesystem::is_directory(path, ignored)) {
    require_readable_file(path);
    if (ending == ".npy" || is_npy_file(path)) return std::make_unique<ArrayMasks>(path, input, pooling);
  }
  return std::make_unique<PictureMasks>(path, input, pooling);
}

std::unique_ptr<MaskSource> brush_mask(std::vector<Dab> dabs, Size size, const Pooling& pooling) {
  return std::make_unique<BrushMask>(std::move(dabs), size, pooling);
}

void fill_rect(ImageView<std::uint16_t> mask, const PixelRect& rect, std::uint16_t level) {
  const PixelRect inside = clipped(rect, mask.size());
  for (int y = inside.top; y < inside.bottom && inside.width() > 0; ++y)
    std::fill_n(&mask.at(inside.left, y), inside.width(), level);
}

}  // namespace phaselens
