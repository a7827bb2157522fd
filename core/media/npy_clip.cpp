#include "core/media/npy_clip.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <mutex>
#include <optional>

#include "core/base/aligned_floats.h"
#include "core/base/float_picture.h"
#include "core/base/memory.h"
#include "core/base/rgb_frame.h"
#include "core/formats/npy.h"
#include "core/media/picture_limits.h"
#include "core/media/still_clip.h"

namespace phaselens {
namespace {

constexpr std::size_t kLongestSide = 16384;
constexpr std::size_t kMostItemValues = 1'000'000'000;

struct Batch {
  std::size_t items;
  std::size_t channels;
  std::size_t height;
  std::size_t width;
  bool channels_last;

  bool is_picture() const { return channels == 1 || channels == 3 || channels == 4; }
  Size size() const { return {static_cast<int>(width), static_cast<int>(height)}; }
  std::size_t area() const { return height * width; }
  std::size_t item_size() const { return channels * area(); }
};

std::optional<Batch> as_batch(const Shape& s) {
  const auto is_channels = [](std::size_t side) { return side == 1 || side == 3 || side == 4; };
  if (s.size() == 4 && is_channels(s[1])) return Batch{s[0], s[1], s[2], s[3], false};
  if (s.size() == 4 && is_channels(s[3])) return Batch{s[0], s[3], s[1], s[2], true};
  if (s.size() == 4) return Batch{s[0], s[1], s[2], s[3], false};
  if (s.size() == 3 && s[0] == 3) return Batch{1, 3, s[1], s[2], false};
  if (s.size() == 3 && is_channels(s[2])) return Batch{1, s[2], s[0], s[1], true};
  if (s.size() == 3) return Batch{s[0], 1, s[1], s[2], false};
  if (s.size() == 2) return Batch{1, 1, s[0], s[1], false};
  return std::nullopt;
}

void require_room(const std::string& path, const Shape& shape, const Batch& batch) {
  if (std::max({batch.width, batch.height, batch.channels}) > kLongestSide ||
      batch.item_size() > kMostItemValues) {
    throw Error(
        fmt::format("{}: its shape {} is too large. An item may have {} million values, and sides and "
                    "channels of {}. Split it.",
                    path, describe_shape(shape), kMostItemValues / 1'000'000, kLongestSide));
  }
  require_workable_size(path, batch.size());
  if (static_cast<double>(2 * sizeof(float) * batch.item_size()) > usable_memory_bytes())
    throw Error(fmt::format("{}: an item of its shape {} does not fit in memory. Split it.", path,
                            describe_shape(shape)));
}

// Lends out the room for items, and takes it back. New memory costs more than reading into it does.
class ItemPool : public std::enable_shared_from_this<ItemPool> {
 public:
  explicit ItemPool(std::size_t item_size) : item_size_(item_size) { spares_.reserve(kMostSpares); }

  std::shared_ptr<float> take() {
    const std::scoped_lock lock(mutex_);
    if (spares_.empty()) spares_.emplace_back(item_size_, false);
    const auto room = std::make_shared<AlignedFloats>(std::move(spares_.back()));
    spares_.pop_back();
    return {room->data(), [room, weak = weak_from_this()](float* /*values*/) {
              if (const auto pool = weak.lock()) pool->give_back(std::move(*room));
            }};
  }

 private:
  static constexpr std::size_t kMostSpares = 2;
  static constexpr std::size_t kMostSpareValues = 1 << 27;

  void give_back(AlignedFloats room) {
    const std::scoped_lock lock(mutex_);
    if (spares_.size() < std::min(kMostSpares, kMostSpareValues / item_size_))
      spares_.push_back(std::move(room));
  }

  std::size_t item_size_;
  std::mutex mutex_;
  std::vector<AlignedFloats> spares_;
};

// As [channel, y, x].
std::shared_ptr<const float> read_item(const NpyFile& file, const Batch& batch, int index, ItemPool& pool) {
  const std::shared_ptr<float> item = pool.take();
  const std::size_t first = index * batch.item_size();
  if (!batch.channels_last || batch.channels == 1) {
    file.read(first, {item.get(), batch.item_size()});
    return item;
  }
  constexpr std::size_t kPixelsPerPiece = 1 << 13;
  std::vector<float> piece(kPixelsPerPiece * batch.channels);
  for (std::size_t done = 0; done < batch.area(); done += kPixelsPerPiece) {
    const std::size_t count = std::min(kPixelsPerPiece, batch.area() - done);
    file.read(first + done * batch.channels, std::span(piece).first(count * batch.channels));
    for (std::size_t channel = 0; channel < batch.channels; ++channel) {
      float* plane = item.get() + channel * batch.area() + done;
      for (std::size_t i = 0; i < count; ++i) plane[i] = piece[i * batch.channels + channel];
    }
  }
  return item;
}

// A tensor that is no picture is shown as its first channel, stretched from black to white.
Frame to_frame(const std::shared_ptr<const float>& item, const Batch& batch) {
  const ValueRange range = batch.is_picture() ? ValueRange{0, 255} : value_range({item.get(), batch.area()});
  const std::size_t channel_step = batch.is_picture() && batch.channels > 1 ? batch.area() : 0;
  Frame frame = rgb_frame(float_picture(item.get(), channel_step, batch.size(), range));
  frame.tensor = item.get();
  frame.tensor_channels = static_cast<int>(batch.channels);
  frame.owner = std::make_shared<std::array<std::shared_ptr<const void>, 2>>(
      std::array<std::shared_ptr<const void>, 2>{frame.owner, item});
  return frame;
}

}  // namespace

std::shared_ptr<const Clip> open_npy_clip(const std::string& path) {
  const NpyFile file(path);
  const std::optional<Batch> batch = as_batch(file.shape());
  if (!batch || batch->items > kEndlessFrames) {
    throw Error(fmt::format("{}: its shape {} is not a batch of images or tensors. Save it as [N, C, H, W].",
                            path, describe_shape(file.shape())));
  }
  require_room(path, file.shape(), *batch);
  std::vector<std::string> warnings;
  const auto pool = std::make_shared<ItemPool>(batch->item_size());
  const auto [least, most] = value_range({read_item(file, *batch, 0, *pool).get(), batch->item_size()});
  if (batch->is_picture() && (least < -1 || most > 256 || (most > 0 && most <= 1))) {
    warnings.push_back(fmt::format(
        "{}: its first image runs from {:g} to {:g}, but images are read as 0 to 255.", path, least, most));
  }
  const ClipInfo info{path, batch->size(), static_cast<int>(batch->items)};
  return std::make_shared<StillClip>(
      info,
      [file, pool, batch = *batch](int index) {
        return to_frame(read_item(file, batch, index, *pool), batch);
      },
      std::vector{path}, warnings);
}

}  // namespace phaselens
