#include "tests/support/devices.h"

#include <cstdlib>

namespace phaselens::test {

bool needs_cuda() {
  const char* needed = std::getenv("PHASELENS_TESTS_NEED_CUDA");
  return needed != nullptr && std::string_view(needed) == "1";
}

void OnEachDevice::SetUp() {
  if (std::string_view(GetParam()) == "cuda") {
    const DeviceInfo card = machine_devices().list().at(1);
    ASSERT_TRUE(card.available || !needs_cuda()) << "PHASELENS_TESTS_NEED_CUDA is set, but " << card.reason;
    if (!card.available) standin_.emplace();
  }
  backend_ = machine_devices().open(GetParam());
}

}  // namespace phaselens::test
