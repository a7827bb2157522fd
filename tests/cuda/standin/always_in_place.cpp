// Linked into a program of the product, this makes the stand-in its cuda device.

#include "tests/cuda/standin/standin.h"

namespace {

[[maybe_unused]] const bool kIsInPlace = phaselens::standin::is_in_place_of_cuda() = true;

}  // namespace
