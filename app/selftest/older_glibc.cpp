// The static C++ runtime names arc4random, for std::random_device. Taken from Debian 12's C library, that one
// symbol would ask for glibc 2.36, and Ubuntu 22.04 has 2.35.

#include <unistd.h>

#include <cstdint>
#include <cstdlib>

extern "C" std::uint32_t arc4random() noexcept {
  std::uint32_t bits = 0;
  if (getentropy(&bits, sizeof bits) != 0) std::abort();
  return bits;
}
