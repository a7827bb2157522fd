#include "core/media/depth_file.h"

#include <algorithm>

#include "core/base/error.h"
#include "core/formats/foreign_format.h"
#include "core/formats/input_file.h"
#include "core/formats/npz.h"
#include "core/media/depth_scale.h"
#include "core/media/stored_depth.h"
#include "core/media/tiff_pages.h"
#include "core/media/video_clip.h"

namespace phaselens {
namespace {

// Renderers mark the sky with 1e10 or more.
constexpr float kNearestDepth = 1e-6F;
constexpr float kFarthestDepth = 1e9F;
constexpr float kLargestWord = 65535;

// A PNG or TIFF is turned as its picture would be.
void make_upright(StoredDepth& stored) {
  if (stored.orientation.is_upright()) return;
  Image<float> upright(stored.orientation.apply(stored.values.size()));
  reorient<float>(stored.values.view(), stored.orientation, upright.view());
  stored.values = std::move(upright);
}

// Gives how many there were.
std::size_t clear_marks(StoredDepth& stored) {
  const std::span values(stored.values.view().data, stored.values.size().area());
  // Sensors write the largest 16-bit number, and it stays so when the map is converted to a wider type.
  if (std::ranges::count(values, kLargestWord) > 0 && std::ranges::none_of(values, [](float value) {
        return value > kLargestWord && value < kFarthestDepth;
      }))
    stored.marks.push_back(kLargestWord);
  std::size_t count = 0;
  for (const float mark : stored.marks) {
    count += mark != 0 ? std::ranges::count(values, mark) : 0;
    std::ranges::replace(values, mark, 0.0F);
  }
  return count;
}

// The three lowest bits are the highest. The result is still in eighths of a millimetre.
void undo_rotation(Image<float>& stored) {
  std::ranges::transform(stored.pixels(), stored.view().data, [](float value) {
    const auto units = static_cast<unsigned>(std::clamp(value, 0.0F, kLargestWord));
    return static_cast<float>((units & ~7U) | (units & 7U) << 16);
  });
}

StoredStack open_tiff(const std::string& path) {
  const TiffPages pages(path);
  return {pages.count(), [path, pages](int item) {
            TiffPage page = pages.read(
                item, [&](double width, double height) { checked_depth_size(path, width, height); });
            std::vector<Image<float>>& channels = page.picture.channels;
            if (page.bits <= 8) channels.size() > 1 ? refuse_as_colored(path) : refuse_as_8_bit(path);
            StoredDepth stored{as_grey(path, std::move(channels)), page.is_integer, page.orientation};
            if (page.no_data) stored.marks.push_back(static_cast<float>(*page.no_data));
            if (!page.is_integer && page.bits == 16) stored.marks.push_back(kLargestHalf);
            return stored;
          }};
}

StoredStack open_stored(const std::string& path, bool wants_truth) {
  require_readable_file(path);
  const std::string start = read_file_start(path, 16);
  const auto is = [&](std::initializer_list<std::string_view> marks) {
    return std::ranges::any_of(marks, [&](std::string_view mark) { return start.starts_with(mark); });
  };
  if (is({"\x93NUMPY"}) || is_npz_file(path)) return open_depth_arrays(path, wants_truth);
  if (is({"\x89PNG"})) return {1, [path](int) { return decode_depth_png(path, read_whole_file(path)); }};
  if (starts_as_tiff(start)) return open_tiff(path);
  if (is({"v/1\x01"})) return {1, [path](int) { return read_depth_exr(path); }};
  if (is({"P2", "P5", "P6", "Pf", "PF"}))
    return {1, [path](int) { return decode_depth_pnm(path, read_whole_file(path)); }};

  if (is({"\xFF\xD8", "BM", "GIF8"}) || start.find("WEBP") == 8) refuse_as_8_bit(path);
  refuse_if_foreign(path, "Save the depth as .npy or 16-bit PNG, or a scan as PLY or PCD.");
  const VideoTracks tracks = list_video_tracks(path);
  if (tracks.has_depth) return open_depth_video(path);
  if (tracks.has_picture) {
    throw Error(path +
                ": this video has no 16-bit grey track, so it has no distances in it. Use the depth that "
                "it was made from, or save that as gray16 with FFV1.");
  }
  throw Error(path +
              ": not a depth file. Use 16-bit PNG, PGM or video, PFM, TIFF, EXR, .npy, .npz, or a scan as "
              ".bin, .pcd or .ply.");
}

}  // namespace

DepthStack::DepthStack(std::string path, bool wants_truth)
    : path_(std::move(path)), stored_(std::make_shared<StoredStack>(open_stored(path_, wants_truth))) {}

int DepthStack::count() const { return stored_->count; }

const std::vector<double>& DepthStack::seconds() const { return stored_->seconds; }

DepthMap DepthStack::read(int item, double scale) const {
  if (item >= count()) refuse_as_damaged(path_);
  StoredDepth stored = stored_->read(item);
  make_upright(stored);
  const std::size_t marked = clear_marks(stored);
  if (scale == 0) scale = stored.is_integer ? kUsualIntegerScale : 1;
  if (scale == kRotatedBitsScale && stored.is_integer && has_rotated_bits(stored.values))
    undo_rotation(stored.values);
  float* values = stored.values.view().data;
  std::transform(values, values + stored.values.size().area(), values,
                 [units = static_cast<float>(scale)](float value) {
                   const float metres = value / units;
                   return metres > kNearestDepth && metres < kFarthestDepth ? metres : 0;
                 });
  return {std::move(stored.values), scale, stored.is_integer, marked};
}

}  // namespace phaselens
