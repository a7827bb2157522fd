#include "core/media/frame_names.h"

#include <algorithm>
#include <array>
#include <cmath>
#include <filesystem>
#include <span>

#include "core/base/text.h"

namespace phaselens {
namespace {

using Words = std::span<const std::string_view>;

constexpr std::string_view kDigits = "0123456789";
constexpr std::array<std::string_view, 3> kTruthWords{"groundtruth", "truth", "gt"};
constexpr std::array<std::string_view, 7> kDepthWords{"depth",    "depths", "depthmap", "sparse",
                                                      "velodyne", "lidar",  "dense"};
constexpr std::array<std::string_view, 16> kOtherRoleWords{
    "image", "img",   "rgb",        "color", "colors", "colour", "frame",  "raw",
    "sync",  "calib", "intrinsics", "mm",    "metres", "meters", "ground", "scan"};

// nuScenes ends its scans in .pcd.bin.
std::string name_of(const std::string& path) {
  const std::filesystem::path name = std::filesystem::path(path).stem();
  return name.extension() == ".pcd" ? name.stem() : name;
}

std::vector<std::string> words_of(const std::string& path) {
  const std::string name = to_lower(name_of(path));
  std::vector<std::string> words;
  for (std::string_view rest = name; !rest.empty();) {
    const std::size_t digits = std::min(rest.find_first_not_of(kDigits), rest.size());
    std::string_view word = rest.substr(0, digits > 0 ? digits : rest.find_first_of("0123456789_-. "));
    rest.remove_prefix(std::max<std::size_t>(word.size(), 1));
    while (word.size() > 1 && word.front() == '0') word.remove_prefix(1);
    if (!word.empty()) words.emplace_back(word);
  }
  return words;
}

bool is_among(Words words, std::string_view word) { return std::ranges::count(words, word) > 0; }

bool names_any(const std::string& path, Words words) {
  return std::ranges::any_of(words_of(path), [&](const std::string& word) { return is_among(words, word); });
}

template <class Key>
std::vector<int> find_all(const std::multimap<Key, int>& files, const Key& key) {
  std::vector<int> found;
  for (auto [file, end] = files.equal_range(key); file != end; ++file) found.push_back(file->second);
  return found;
}

}  // namespace

std::string frame_key(const std::string& path) {
  std::vector<std::string> words = words_of(path);
  std::erase_if(words, [](const std::string& word) {
    return is_among(kTruthWords, word) || is_among(kDepthWords, word) || is_among(kOtherRoleWords, word);
  });
  return join(words, " ");
}

std::optional<double> frame_time(const std::string& path) {
  constexpr std::size_t kSecondsDigits = 10;
  const std::string name = name_of(path);
  for (std::size_t at = 0, end = 0; (at = name.find_first_of(kDigits, end)) != std::string::npos;) {
    end = std::min(name.find_first_not_of(kDigits, at), name.size());
    const std::size_t digits = end - at;
    if (name[at] != '1' || digits < kSecondsDigits || digits % 3 != 1) continue;
    // Seconds with decimals, or whole milli-, micro- or nanoseconds.
    const bool has_decimals = end + 1 < name.size() && name[end] == '.';
    if (!has_decimals && digits == kSecondsDigits) continue;
    const std::size_t last = has_decimals ? name.find_first_not_of(kDigits, end + 1) : end;
    if (const std::optional<double> time = parse_number(name.substr(at, last - at)))
      return *time / std::pow(10.0, digits - kSecondsDigits);
  }
  return std::nullopt;
}

bool names_depth(const std::string& path) { return names_any(path, kDepthWords) || names_truth(path); }
bool names_truth(const std::string& path) { return names_any(path, kTruthWords); }

FrameNames::FrameNames(const std::vector<std::string>& files) {
  for (int index = 0; index < std::ssize(files); ++index) {
    by_name_.emplace(name_of(files[index]), index);
    by_key_.emplace(frame_key(files[index]), index);
    if (const std::optional<double> time = frame_time(files[index])) by_time_.emplace(*time, index);
  }
}

std::vector<int> FrameNames::find_key(const std::string& key) const { return find_all(by_key_, key); }

FrameNames::Match FrameNames::find(const std::string& picture) const {
  if (std::vector<int> same = find_all(by_name_, name_of(picture)); !same.empty()) return {same};
  if (std::vector<int> alike = find_key(frame_key(picture)); !alike.empty()) return {alike};
  const std::optional<double> time = frame_time(picture);
  if (!time || by_time_.empty()) return {};
  auto nearest = by_time_.lower_bound(*time);
  if (nearest == by_time_.end() ||
      (nearest != by_time_.begin() && *time - std::prev(nearest)->first < nearest->first - *time))
    --nearest;
  const double apart = std::abs(nearest->first - *time);
  return apart <= kFarthestSeconds ? Match{find_all(by_time_, nearest->first), apart} : Match();
}

}  // namespace phaselens
