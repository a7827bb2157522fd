#pragma once

#include <memory>

#include "core/capture/capture_log.h"

namespace phaselens {

// Reads the ring of each process that has made one in a folder.
class RingReader {
 public:
  explicit RingReader(std::string folder) : folder_(std::move(folder)) {}

  // Moves all that is new into the log, and lets go of processes that have ended.
  void drain(CaptureLog& log);

 private:
  using Mapping = std::unique_ptr<wire::Ring, void (*)(wire::Ring*)>;

  void find_new_rings();

  std::string folder_;
  std::vector<Mapping> rings_;
};

}  // namespace phaselens
