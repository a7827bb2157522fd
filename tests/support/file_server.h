#pragma once

#include <atomic>
#include <map>
#include <string>
#include <thread>

namespace phaselens::test {

// An HTTP server on loopback, for one client at a time. Any other path is not found.
class FileServer {
 public:
  struct Reply {
    std::string body = {};
    // If set, it redirects to this path.
    std::string moved_to = {};
    // After so much of the body it hangs up, or falls silent.
    std::size_t most_bytes = std::string::npos;
    bool falls_silent = false;
    bool takes_ranges = true;
  };

  explicit FileServer(std::map<std::string, Reply> replies);
  ~FileServer();
  FileServer(const FileServer&) = delete;
  FileServer& operator=(const FileServer&) = delete;

  // "http://127.0.0.1:PORT".
  const std::string& address() const { return address_; }
  int requests() const { return requests_; }

 private:
  void answer(int client);

  std::map<std::string, Reply> replies_;
  int listener_;
  std::string address_;
  std::atomic<int> requests_ = 0;
  std::thread thread_;
};

}  // namespace phaselens::test
