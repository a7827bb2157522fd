#pragma once

#include <gtest/gtest.h>

#include "app/operators.h"
#include "core/pipeline/backend.h"
#include "tests/cuda/standin/standin.h"

namespace phaselens::test {

// Whether PHASELENS_TESTS_NEED_CUDA=1 makes a missing card, or a failing NVDEC, a failure.
bool needs_cuda();

// For tests that run once on each kind of device. Where there is no card, cuda is the stand-in, both in this
// program and in the `phaselens` that it starts.
class OnEachDevice : public testing::TestWithParam<const char*> {
 protected:
  void SetUp() override;
  // It is slow, so large cases are cut down for it.
  bool is_standin() const { return standin_.has_value(); }

  std::optional<standin::InPlaceOfCuda> standin_;
  std::unique_ptr<Backend> backend_;
};

}  // namespace phaselens::test

#define RUN_ON_DEVICES(suite, ...)                                \
  INSTANTIATE_TEST_SUITE_P(, suite, testing::Values(__VA_ARGS__), \
                           [](const auto& device) { return std::string(device.param); })
#define RUN_ON_EACH_DEVICE(suite) RUN_ON_DEVICES(suite, "cpu", "opencl", "cuda")
