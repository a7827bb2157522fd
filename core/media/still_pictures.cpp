#include "core/media/still_pictures.h"

#include <algorithm>
#include <array>
#include <regex>

#include "core/base/rgb_frame.h"
#include "core/formats/file_names.h"
#include "core/formats/foreign_format.h"
#include "core/media/frame_index.h"
#include "core/media/picture_limits.h"
#include "core/media/still_clip.h"
#include "core/media/tiff_pages.h"

namespace phaselens {
namespace {

// A camera's raw file is a TIFF too, which FFmpeg develops.
bool is_tiff(const std::string& path) {
  return starts_as_tiff(read_file_start(path, 4)) && file_ending(path) != ".dng";
}

bool is_heic(const std::string& path) {
  constexpr std::array<std::string_view, 5> kBrands{"ftypheic", "ftypheix", "ftypheim", "ftypheis",
                                                    "ftypmif1"};
  const std::string start = read_file_start(path, 12);
  return std::ranges::any_of(kBrands, [&](std::string_view brand) { return start.ends_with(brand); });
}

TiffPage read_page(const std::string& path, const TiffPages& pages, int index) {
  return pages.read(index, [&](double width, double height) {
    const auto side = [](double value) { return static_cast<int>(std::min<double>(value, 1 << 30)); };
    require_workable_size(path, {side(width), side(height)});
  });
}

// Whole-numbered colour fills its type, as it does in a PNG.
std::optional<DeepPicture> if_deep(TiffPage page) {
  const bool is_deep = page.bits > 8 && (page.picture.channels.size() == 1 || !page.is_integer);
  return is_deep ? std::optional(std::move(page.picture)) : std::nullopt;
}

Frame to_frame(const TiffPage& page, std::optional<GreyRange> range) {
  const std::vector<Image<float>>& channels = page.picture.channels;
  const Size size = channels.front().size();
  std::vector<Image<std::uint8_t>> levels;
  for (const Image<float>& channel : channels) {
    apply_range(channel, range && page.bits > 8 ? *range : GreyRange{0, page.picture.full_scale},
                levels.emplace_back(size).view());
  }
  Image<Rgb> stored(size);
  for (std::size_t i = 0; i < size.area(); ++i)
    stored.view().data[i] = {levels.front().pixels()[i], levels[levels.size() / 2].pixels()[i],
                             levels.back().pixels()[i]};
  Image<Rgb> upright(page.orientation.apply(size));
  reorient<Rgb>(stored.view(), page.orientation, upright.view());
  Frame frame = rgb_frame(std::move(upright));
  frame.is_grey = channels.size() == 1;
  return frame;
}

}  // namespace

std::shared_ptr<const Clip> open_tiff_or_heic(const std::string& path, GreyRange wanted) {
  if (is_heic(path)) {
    const Frame photo = rgb_frame(read_heic(path));
    return std::make_shared<StillClip>(
        ClipInfo{path, photo.size(), 1}, [photo](int) { return Frame(photo); }, std::vector{path},
        std::vector<std::string>());
  }
  if (!is_tiff(path)) return nullptr;
  const auto pages = std::make_shared<const TiffPages>(path);
  const std::optional<GreyRange> range = choose_range(
      pages->count(), [&](int index) { return if_deep(read_page(path, *pages, index)); }, wanted);
  const Frame first = to_frame(read_page(path, *pages, 0), range);
  return std::make_shared<StillClip>(
      ClipInfo{path, first.size(), pages->count()},
      [=](int index) { return index == 0 ? first : to_frame(read_page(path, *pages, index), range); },
      std::vector{path}, pages->warnings(), range);
}

Frame read_picture(const std::string& path, std::optional<GreyRange> range) {
  if (is_heic(path)) return rgb_frame(read_heic(path));
  return is_tiff(path) ? to_frame(read_page(path, TiffPages(path), 0), range) : read_first_frame(path, range);
}

std::optional<DeepPicture> read_deep_picture(const std::string& path) {
  if (is_tiff(path)) return if_deep(read_page(path, TiffPages(path), 0));
  return holds_deep_grey(path) ? read_first_deep_picture(path) : std::nullopt;
}

bool holds_deep_grey(const std::string& path) try {
  constexpr std::size_t kPngBitsAt = 24;
  const std::string start = read_file_start(path, 200);
  if (start.starts_with("\x89PNG"))
    return start.size() > kPngBitsAt + 1 && start[kPngBitsAt] == 16 && (start[kPngBitsAt + 1] & 2) == 0;
  static const std::regex kPgm(R"(P[25](?:(?:\s|#[^\n]*\n)+(\d{1,9})){3})");
  if (std::smatch header; std::regex_search(start, header, kPgm, std::regex_constants::match_continuous))
    return std::stoi(header[1]) > 255;
  return is_tiff(path) && TiffPages(path).is_deep_grey();
} catch (const Error&) {
  return false;
}

}  // namespace phaselens
