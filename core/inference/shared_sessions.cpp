#include <algorithm>
#include <filesystem>
#include <list>
#include <mutex>

#include "core/inference/session.h"

namespace phaselens {
namespace {

// One for each stage that can hold a network.
constexpr std::size_t kMostKept = 4;

struct Kept {
  std::string path;
  std::filesystem::file_time_type written;
  SessionOptions options;
  std::shared_ptr<Session> session;
};

}  // namespace

std::shared_ptr<Session> shared_session(const ModelFile& model, const SessionOptions& options) {
  static std::mutex mutex;
  static std::list<Kept> kept;  // the latest first
  std::error_code ignored;
  const auto written = std::filesystem::last_write_time(model.path, ignored);
  const std::scoped_lock lock(mutex);
  std::erase_if(kept, [&](const Kept& old) { return old.path == model.path && old.written != written; });
  const auto found = std::ranges::find_if(
      kept, [&](const Kept& old) { return old.path == model.path && old.options == options; });
  if (found != kept.end()) {
    kept.splice(kept.begin(), kept, found);
  } else {
    if (kept.size() == kMostKept) kept.pop_back();
    kept.push_front({model.path, written, options, load_session(model, options)});
  }
  return kept.front().session;
}

}  // namespace phaselens
