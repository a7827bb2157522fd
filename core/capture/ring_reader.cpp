#include "core/capture/ring_reader.h"

#include <fcntl.h>
#include <sys/mman.h>
#include <unistd.h>

#include <cerrno>
#include <csignal>
#include <cstring>
#include <filesystem>

namespace phaselens {
namespace {

using wire::Ring;

void copy_out(const Ring& ring, std::uint64_t position, void* to, std::size_t size) {
  const std::size_t offset = position % Ring::kBytes;
  const std::size_t first = std::min(size, Ring::kBytes - offset);
  std::memcpy(to, &ring.bytes[offset], first);
  std::memcpy(static_cast<char*>(to) + first, ring.bytes.data(), size - first);
}

// A faulty program can write over its ring. What follows the damage is then given up.
void read_events(Ring& ring, CaptureLog& log) {
  const std::uint64_t end = ring.written;
  std::string text;
  for (std::uint64_t position = ring.read; position != end;) {
    wire::Event event;
    copy_out(ring, position, &event, sizeof event);
    if (end - position > Ring::kBytes || end - position < sizeof event + event.text_size ||
        event.kind > wire::Kind::lost) {
      log.add_dropped(1);
      break;
    }
    text.resize(event.text_size);
    copy_out(ring, position + sizeof event, text.data(), text.size());
    position += sizeof event + text.size();
    log.add(ring.process, event, text);
  }
  ring.read = end;
  log.add_dropped(static_cast<std::int64_t>(ring.dropped.exchange(0)));
}

}  // namespace

// A ring is removed from the folder once it is mapped, so that it goes with the last process that holds it.
void RingReader::find_new_rings() {
  std::error_code ignored;
  for (std::filesystem::directory_iterator file(folder_, ignored), end; file != end;
       file.increment(ignored)) {
    if (file->file_size(ignored) != sizeof(Ring)) continue;
    const int descriptor = open(file->path().c_str(), O_RDWR | O_CLOEXEC);
    void* memory = mmap(nullptr, sizeof(Ring), PROT_READ | PROT_WRITE, MAP_SHARED, descriptor, 0);
    if (descriptor >= 0) close(descriptor);
    if (memory == MAP_FAILED) continue;
    Mapping ring(static_cast<Ring*>(memory), [](Ring* mapped) { munmap(mapped, sizeof(Ring)); });
    if (ring->process <= 0) continue;
    rings_.push_back(std::move(ring));
    std::filesystem::remove(file->path(), ignored);
  }
}

void RingReader::drain(CaptureLog& log) {
  find_new_rings();
  std::erase_if(rings_, [&](const Mapping& ring) {
    const bool has_ended = kill(ring->process, 0) != 0 && errno == ESRCH;
    read_events(*ring, log);
    return has_ended;
  });
}

}  // namespace phaselens
