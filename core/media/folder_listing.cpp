#include "core/media/folder_listing.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/media/frame_names.h"
#include "core/media/still_pictures.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

using Files = std::vector<std::string>;

constexpr std::array<std::string_view, 14> kImageEndings{".png",  ".jpg",  ".jpeg", ".bmp", ".tif",
                                                         ".tiff", ".webp", ".ppm",  ".pgm", ".pnm",
                                                         ".jp2",  ".tga",  ".heic", ".heif"};
constexpr std::array<std::string_view, 11> kDepthEndings{".png", ".pgm", ".pfm", ".tif", ".tiff", ".exr",
                                                         ".npy", ".npz", ".bin", ".pcd", ".ply"};
constexpr std::array<std::string_view, 4> kCalibrationEndings{".txt", ".yml", ".yaml", ".json"};

bool has_image_ending(const std::string& path) {
  return std::ranges::count(kImageEndings, file_ending(path)) > 0;
}

// Each run of digits is led by its length, so that plain order on the result is natural order.
std::string natural_key(std::string_view name) {
  std::string key;
  for (std::size_t i = 0; i < name.size();) {
    const std::size_t end = std::min(name.find_first_not_of("0123456789", i), name.size());
    if (end == i) {
      key += name[i++];
      continue;
    }
    const std::size_t first = std::min(name.find_first_not_of('0', i), end - 1);
    key += fmt::format("{:03}{}", end - first, name.substr(first, end - first));
    i = end;
  }
  return to_lower(key);
}

}  // namespace

Files list_folder(const std::string& path, std::span<const std::string_view> endings) {
  std::error_code failure;
  std::set<std::pair<std::string, std::string>> in_order;
  for (const fs::directory_entry& entry : fs::directory_iterator(path, failure)) {
    const std::string name = entry.path().filename();
    if (!name.starts_with('.') && std::ranges::count(endings, file_ending(entry.path())) > 0)
      in_order.emplace(natural_key(name), entry.path());
  }
  if (failure) throw Error(fmt::format("{}: the folder cannot be read: {}.", path, failure.message()));
  Files files;
  files.reserve(in_order.size());
  for (const auto& [key, file] : in_order) files.push_back(file);
  return files;
}

Files list_pictures(const std::string& path) {
  Files images = list_folder(path, kImageEndings);
  std::multiset<std::string> keys;
  for (const std::string& image : images) keys.insert(frame_key(image));
  // NYU's raw recordings have r-TIME.ppm and d-TIME.pgm.
  const auto is_suspect = [&](const std::string& image) {
    return names_depth(image) || keys.count(frame_key(image)) > 1 ||
           (frame_time(image) && file_ending(images.front()) != file_ending(images.back()));
  };
  if (std::ranges::all_of(images, names_depth)) return images;
  Files pictures = images;
  std::erase_if(pictures,
                [&](const std::string& image) { return is_suspect(image) && holds_deep_grey(image); });
  return pictures.empty() ? images : pictures;
}

Files list_with_depth_endings(const std::string& path) { return list_folder(path, kDepthEndings); }

Files list_depth_files(const std::string& path) {
  Files files = list_folder(path, kDepthEndings);
  return std::ranges::any_of(files, may_be_depth) ? files : Files();
}

Files list_depth_beside_pictures(const std::string& path) {
  const Files listed = list_pictures(path);
  const std::set<std::string> pictures(listed.begin(), listed.end());
  Files files = list_folder(path, kDepthEndings);
  std::erase_if(files, [&](const std::string& file) { return pictures.contains(file); });
  return files;
}

Files list_calibrations(const std::string& path) { return list_folder(path, kCalibrationEndings); }

bool has_depth_ending(const std::string& path) {
  return std::ranges::count(kDepthEndings, file_ending(path)) > 0;
}

bool has_still_ending(const std::string& path) { return has_image_ending(path) || has_depth_ending(path); }

bool may_be_depth(const std::string& path) {
  return has_depth_ending(path) && (!has_image_ending(path) || holds_deep_grey(path));
}

}  // namespace phaselens
