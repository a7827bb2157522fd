#pragma once

#include <gtest/gtest.h>

#include "app/operators.h"
#include "core/pipeline/backend.h"

namespace phaselens::test {

// For tests that run once on each kind of device. Only cuda may be absent.
class OnEachDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override {
    const std::vector<DeviceInfo> devices = machine_devices().list();
    if (std::string_view(GetParam()) == "cuda" && !devices.at(1).available) GTEST_SKIP() << devices[1].reason;
    backend_ = machine_devices().open(GetParam());
  }

  std::unique_ptr<Backend> backend_;
};

}  // namespace phaselens::test

#define RUN_ON_DEVICES(suite, ...)                                \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), \
                           [](const auto& device) { return std::string(device.param); })
#define RUN_ON_EACH_DEVICE(suite) RUN_ON_DEVICES(suite, "cpu", "opencl", "cuda")
