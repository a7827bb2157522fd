#pragma once

#include <cstdlib>
#include <optional>

#include "core/inference/pretrained.h"
#include "tests/support/file_server.h"
#include "tests/support/files.h"

namespace phaselens::test {

// Sets an environment variable while it lives.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const std::string& value) : name_(name) {
    if (const char* before = std::getenv(name)) before_ = before;
    setenv(name, value.c_str(), 1);
  }
  ~ScopedVariable() { before_ ? setenv(name_, before_->c_str(), 1) : unsetenv(name_); }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;

 private:
  const char* name_;
  std::optional<std::string> before_;
};

inline std::string hub_path(const PublishedFile& file) {
  return '/' + file.repository + "/resolve/" + file.revision + '/' + file.name;
}

// What the hub has of a network, read from the user's cache.
inline std::map<std::string, FileServer::Reply> published_files(const Pretrained& network) {
  std::map<std::string, FileServer::Reply> files;
  files[hub_path(network.weights)].body = read_file(network.folder() / network.weights.name);
  if (network.class_names)
    files[hub_path(*network.class_names)].body = read_file(network.folder() / "classes.json");
  return files;
}

// While it lives, this process and its children have an empty cache, and fetch from loopback.
struct OwnModelHub {
  explicit OwnModelHub(std::map<std::string, FileServer::Reply> replies = {}) : server(std::move(replies)) {}

  FileServer server;
  TempFolder cache;
  ScopedVariable cache_variable{"XDG_CACHE_HOME", cache.path()};
  ScopedVariable hub_variable{"HF_ENDPOINT", server.address() + '/'};
  ScopedVariable proxy_variable{"no_proxy", "127.0.0.1"};
};

}  // namespace phaselens::test
