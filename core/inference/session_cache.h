#pragma once

#include <filesystem>
#include <list>
#include <mutex>

#include "core/inference/session.h"

namespace phaselens {

// The few sessions that were used last, so that a preview does not load its network again. Any thread may
// use it. A session that it drops lives on for whoever still holds it.
class SessionCache {
 public:
  explicit SessionCache(std::size_t capacity = 4) : capacity_(capacity) {}

  // Loads it, unless it is here with the same options and the file has not changed since.
  std::shared_ptr<Session> get(const ModelFile& model, const SessionOptions& options);

 private:
  struct FileVersion {
    std::filesystem::file_time_type written;
    std::uintmax_t bytes = 0;

    bool operator==(const FileVersion&) const = default;
  };

  struct Entry {
    std::filesystem::path path;
    FileVersion version;
    SessionOptions options;
    std::shared_ptr<Session> session;
  };

  std::size_t capacity_;
  std::mutex mutex_;
  std::list<Entry> entries_;  // the latest first
};

}  // namespace phaselens
