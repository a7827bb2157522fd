#include <fmt/core.h>
#include <sys/resource.h>

#include <cstring>

#include "app/operators.h"
#include "cuda/machine_devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/process.h"

namespace phaselens {
namespace {

std::unique_ptr<Device> open_opencl() {
  return open_device(choose_device("opencl", machine_devices().list()));
}

long page_faults() {
  rusage usage{};
  getrusage(RUSAGE_SELF, &usage);
  return usage.ru_minflt;
}

TEST(OpenClMemory, MoreThanTheLargestBufferIsRefused) {
  const auto device = open_opencl();
  constexpr std::size_t kHuge = std::size_t{1} << 46;
  EXPECT_TRUE(test::fails_with([&] { device->allocate(kHuge); },
                               {"opencl:0", "could not allocate", "largest buffer"}));
  EXPECT_TRUE(test::fails_with([&] { device->allocate_pinned(kHuge); }, {"largest buffer"}));
  device->release(device->allocate(100));
}

TEST(OpenClMemory, ABuffersFirstUseFindsItBacked) {
  const auto device = open_opencl();
  constexpr std::size_t kBytes = std::size_t{64} << 20;
  const long at_first = page_faults();
  const DeviceMemory buffer = device->allocate(kBytes);
  void* pinned = device->allocate_pinned(kBytes);
  const long allocated = page_faults();
  std::memset(pinned, 1, kBytes);
  const DeviceEvent upload = device->upload(Stream::copy, buffer, pinned, kBytes);
  device->wait(Stream::copy);
  EXPECT_LT(page_faults() - allocated, (allocated - at_first) / 4);
  device->retire(upload);
  device->release(buffer);
  device->release_pinned(pinned);
}

// Noise at sigmas of 1 is the lattice's worst case, at about 800 bytes a pixel.
test::Finished filter_noise(const std::string& limits, Size size) {
  const test::TempFolder folder;
  test::ffmpeg(
      fmt::format("-f lavfi -i color=gray:s={}x{},format=gbrp,noise=alls=100:allf=u -frames:v 1 {{}}",
                  size.width, size.height),
      {folder / "noise.png"});
  return test::run({"/bin/sh", "-c", limits + R"(; exec "$@")", "sh", test::built_program("phaselens"),
                    "filter", folder / "noise.png", "--method", "lattice", "--sigma-space", "1",
                    "--sigma-color", "1", "--device", "opencl", "--threads", "1"});
}

TEST(OpenClMemory, MoreThanTheDeviceHasGetsAMessage) {
  if (open_opencl()->info().is_gpu) GTEST_SKIP() << "only PoCL's memory can be set";
  const test::Finished finished = filter_noise("export POCL_MEMORY_LIMIT=1", {1400, 1000});
  EXPECT_EQ(finished.status, 1) << finished.err;
  EXPECT_TRUE(test::mentions(finished.err, {"could not allocate", "vertices; larger sigmas"}));
}

TEST(OpenClMemory, RunningOutOfAddressSpaceGetsAMessage) {
  if (open_opencl()->info().is_gpu) GTEST_SKIP() << "a card's memory is not the process's";
  // Too little for the driver, for its compiler, and for the lattice.
  for (const int megabytes : {700, 1100, 1400}) {
    const test::Finished finished = filter_noise(fmt::format("ulimit -v {}", megabytes * 1024), {1400, 1000});
    EXPECT_TRUE(finished.status > 0 && finished.status < 128) << megabytes << ": " << finished.err;
    EXPECT_TRUE(test::mentions(finished.err, {"memory"})) << megabytes;
  }
}

}  // namespace
}  // namespace phaselens
