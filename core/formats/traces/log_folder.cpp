#include "core/formats/traces/log_folder.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// As in logs/RUN/train/plugins/profile/DATE.
constexpr int kDeepest = 5;
// A folder with more than this in it is data, or a whole project.
constexpr int kMostEntries = 5000;

struct Found {
  bool is_readable = false;
  fs::file_time_type written;
  std::string path;

  auto operator<=>(const Found&) const = default;
};

std::vector<Found> profiles_in(const std::string& folder) {
  std::vector<Found> found;
  std::error_code failure;
  fs::recursive_directory_iterator entry(folder, fs::directory_options::skip_permission_denied, failure);
  for (int seen = 0; !failure && entry != end(entry) && seen < kMostEntries;
       entry.increment(failure), ++seen) {
    const std::string name = to_lower(entry->path().filename().string());
    if (entry.depth() >= kDeepest || name.starts_with('.')) entry.disable_recursion_pending();
    const bool is_trace = name.ends_with(".trace.json") || name.ends_with(".trace.json.gz");
    std::error_code ignored;
    if (!name.starts_with('.') && (is_trace || name.ends_with(".xplane.pb")))
      found.push_back({is_trace, entry->last_write_time(ignored), entry->path()});
  }
  return found;
}

bool holds_pictures(const std::string& folder) {
  std::error_code failure;
  for (fs::directory_iterator entry(folder, failure); !failure && entry != end(entry);
       entry.increment(failure)) {
    const std::string ending = to_lower(entry->path().extension().string());
    for (const char* picture : {".png", ".jpg", ".jpeg", ".bmp", ".tif", ".tiff", ".webp", ".ppm", ".pgm"}) {
      if (ending == picture) return true;
    }
  }
  return false;
}

}  // namespace

bool is_log_folder(const std::string& path) { return !holds_pictures(path) && !profiles_in(path).empty(); }

std::string trace_to_open(const std::string& path, std::vector<std::string>& warnings) {
  const std::vector<Found> found = profiles_in(path);
  if (std::error_code ignored; found.empty() && fs::is_directory(path, ignored))
    throw Error(path + ": this is a folder, with no *.trace.json or *.trace.json.gz in it. Choose a file.");
  if (found.empty()) return path;
  const Found& newest = *std::ranges::max_element(found);
  if (const auto traces = std::ranges::count(found, true, &Found::is_readable); traces > 1)
    warnings.push_back(
        fmt::format("{}: it holds {} traces. This is the newest, {}.", path, traces, newest.path));
  return newest.path;
}

}  // namespace phaselens
