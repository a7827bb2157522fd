#pragma once

#include <vector>

#include "core/profile/span.h"

namespace phaselens {

// Gives each picture its share of the CPU time of a decoder's threads.
//
// Frame threads work ahead. By the first picture they have begun as many as there are threads, and for as
// many at the end they have nothing left to do. So that head start is held back, and goes to those last
// pictures.
class PictureCosts {
 public:
  explicit PictureCosts(bool has_frame_threads) : has_frame_threads_(has_frame_threads) {}

  // `times` are each thread's since the picture before. A decoder drains once it has had its last packet.
  Nanoseconds next_picture(std::vector<Nanoseconds> times, bool is_draining);

  // After a jump, the pictures that were begun are never shown.
  void restart();

 private:
  bool has_frame_threads_;
  bool is_first_ = true;
  std::vector<Nanoseconds> head_start_;
};

}  // namespace phaselens
