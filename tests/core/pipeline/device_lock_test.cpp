#include "core/pipeline/device_lock.h"

#include <gtest/gtest.h>

#include <future>
#include <optional>

#include "core/base/error.h"
#include "core/base/thread_pool.h"

namespace phaselens {
namespace {

using enum DeviceLock::Priority;

TEST(DeviceLock, BackgroundWorkStaysOutFromAMeasuredRunsStartToItsEnd) {
  DeviceLock lock;
  DeviceLock::Guard exporting(lock, background);
  std::optional<DeviceLock::Guard> run(std::in_place, lock, measure);
  EXPECT_FALSE(exporting.try_lock());
  EXPECT_TRUE(run->try_lock());
  run->unlock();
  EXPECT_FALSE(exporting.try_lock());
  run.reset();
  EXPECT_TRUE(exporting.try_lock());
}

TEST(DeviceLock, AHolderGivesWayInTheOrderOfArrival) {
  for (const auto& [holding, coming] :
       {std::pair(measure, preview), {playback, background}, {background, measure}}) {
    DeviceLock lock;
    DeviceLock::Guard holder(lock, holding);
    ASSERT_TRUE(holder.try_lock());
    EXPECT_FALSE(holder.is_wanted());
    bool has_run = false;
    const std::jthread other([&, priority = coming] {
      DeviceLock::Guard guard(lock, priority);
      guard.lock({});
      has_run = true;
    });
    while (!holder.is_wanted()) std::this_thread::yield();
    holder.unlock();
    holder.lock({});
    EXPECT_TRUE(has_run);
  }
}

TEST(DeviceLock, AWaitCanBeCancelled) {
  DeviceLock lock;
  DeviceLock::Guard holder(lock, measure);
  ASSERT_TRUE(holder.try_lock());
  const std::stop_source stop;
  auto waiter =
      std::async(std::launch::async, [&] { DeviceLock::Guard(lock, preview).lock(stop.get_token()); });
  while (!holder.is_wanted()) std::this_thread::yield();
  stop.request_stop();
  EXPECT_THROW(waiter.get(), Cancelled);
  EXPECT_FALSE(holder.is_wanted());
}

TEST(ThreadPool, HandsWhatABodyThrowsToItsCallerAndWorksOn) {
  ThreadPool pool(4);
  EXPECT_THROW(pool.for_ranges(1000, 1, [](int, int) { throw Error("in a piece"); }), Error);
  std::atomic<int> items = 0;
  pool.for_ranges(1000, 1, [&](int begin, int end) { items += end - begin; });
  EXPECT_EQ(items, 1000);
}

}  // namespace
}  // namespace phaselens
