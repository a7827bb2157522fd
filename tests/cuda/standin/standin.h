#pragma once

// A stand-in for the CUDA runtime, on which cuda_device.cpp and the kernels' CUDA text run without a card.

#include "tests/cuda/standin/schedule.h"

namespace phaselens::standin {

// While one lives, the stand-in is this program's only cuda device.
class InPlaceOfCuda {
 public:
  explicit InPlaceOfCuda(Schedule schedule = current_schedule());
  ~InPlaceOfCuda();
  InPlaceOfCuda(const InPlaceOfCuda&) = delete;
  InPlaceOfCuda& operator=(const InPlaceOfCuda&) = delete;

 private:
  Schedule earlier_schedule_;
  bool was_in_place_;
};

// False by default.
bool& is_in_place_of_cuda();

}  // namespace phaselens::standin
