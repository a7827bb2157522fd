#include "core/inference/session_cache.h"

#include <algorithm>

namespace phaselens {

std::shared_ptr<Session> SessionCache::get(const ModelFile& model, const SessionOptions& options) {
  // A file that has gone is reported by the loading.
  std::error_code ignored;
  const std::filesystem::path path = std::filesystem::canonical(model.path, ignored);
  const FileVersion version{std::filesystem::last_write_time(path, ignored),
                            std::filesystem::file_size(path, ignored)};
  const std::scoped_lock lock(mutex_);
  std::erase_if(entries_, [&](const Entry& old) { return old.path == path && old.version != version; });
  const auto found = std::ranges::find_if(
      entries_, [&](const Entry& old) { return old.path == path && old.options == options; });
  if (found != entries_.end()) {
    entries_.splice(entries_.begin(), entries_, found);
  } else {
    // First, so that the new one has the old one's memory.
    if (!entries_.empty() && entries_.size() >= capacity_) entries_.pop_back();
    entries_.push_front({path, version, options, load_session(model, options)});
  }
  return entries_.front().session;
}

}  // namespace phaselens
