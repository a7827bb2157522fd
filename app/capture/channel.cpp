#include "app/capture/channel.h"

#include <fcntl.h>
#include <pthread.h>
#include <sys/mman.h>
#include <sys/resource.h>
#include <unistd.h>

#include <algorithm>
#include <cerrno>
#include <cstdlib>
#include <cstring>
#include <ctime>
#include <mutex>
#include <string>

namespace phaselens::capture {
namespace {

using wire::Ring;

constexpr std::size_t kLongestText = 60'000;

// None of these has a destructor, since the program's threads may still call us while it exits.
std::mutex ring_mutex;
Ring* ring = nullptr;
bool has_tried = false;
thread_local std::uint32_t thread_id = 0;

Ring* make_ring() {
  const char* folder = std::getenv(wire::kFolderVariable);
  rlimit file_size{};
  // Growing a file past this limit would raise a signal.
  if (folder == nullptr || getrlimit(RLIMIT_FSIZE, &file_size) != 0 || file_size.rlim_cur < sizeof(Ring))
    return nullptr;
  std::string path = std::string(folder) + "/XXXXXX";
  const int file = mkostemp(path.data(), O_CLOEXEC);
  if (file < 0) return nullptr;
  // With its blocks reserved, a full disk cannot raise SIGBUS later.
  void* memory = posix_fallocate(file, 0, sizeof(Ring)) == 0
                     ? mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, file, 0)
                     : MAP_FAILED;
  close(file);
  if (memory == MAP_FAILED) return nullptr;
  auto* made = static_cast<Ring*>(memory);
  made->process = getpid();
  return made;
}

void put(std::uint64_t position, const void* from, std::size_t size) {
  const std::size_t offset = position % Ring::kBytes;
  const std::size_t first = std::min(size, Ring::kBytes - offset);
  std::memcpy(&ring->bytes[offset], from, first);
  std::memcpy(ring->bytes.data(), static_cast<const char*>(from) + first, size - first);
}

[[gnu::constructor]] void give_each_fork_its_own_ring() {
  pthread_atfork([] { ring_mutex.lock(); }, [] { ring_mutex.unlock(); },
                 [] {
                   if (ring != nullptr) munmap(ring, sizeof(Ring));
                   ring = nullptr;
                   has_tried = false;
                   thread_id = 0;
                   ring_mutex.unlock();
                 });
}

}  // namespace

std::int64_t now() {
  timespec time{};
  clock_gettime(CLOCK_MONOTONIC, &time);
  return time.tv_sec * 1'000'000'000 + time.tv_nsec;
}

std::uint32_t this_thread() {
  if (thread_id == 0) thread_id = gettid();
  return thread_id;
}

void emit(Event event, std::string_view text) {
  const std::scoped_lock lock(ring_mutex);
  if (!has_tried) {
    has_tried = true;
    const int programs_errno = errno;
    ring = make_ring();
    errno = programs_errno;
  }
  if (ring == nullptr) return;
  event.text_size = static_cast<std::uint16_t>(std::min(text.size(), kLongestText));
  const std::uint64_t position = ring->written;
  const std::uint64_t end = position + sizeof event + event.text_size;
  if (end - ring->read > Ring::kBytes) {
    ++ring->dropped;
    return;
  }
  put(position, &event, sizeof event);
  if (event.text_size > 0) put(position + sizeof event, text.data(), event.text_size);
  ring->written = end;
}

}  // namespace phaselens::capture
