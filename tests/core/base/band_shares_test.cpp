#include "core/base/band_shares.h"

#include <gtest/gtest.h>

#include <algorithm>
#include <array>
#include <latch>

namespace phaselens {
namespace {

TEST(BandShares, CoverEachRowOnceInWholeUnits) {
  for (const int threads : {1, 2, 5}) {
    ThreadPool pool(threads);
    BandShares shares(pool);
    for (const int count : {0, 1, 7, 8, 9, 375}) {
      for (const int unit : {1, 8}) {
        std::vector<std::atomic<int>> visits(count);
        std::vector<std::atomic<int>> users(threads);
        shares.for_bands(count, unit, [&](int thread, int begin, int end) {
          EXPECT_EQ(++users.at(thread), 1);
          EXPECT_TRUE(begin < end && begin % unit == 0 && (end % unit == 0 || end == count));
          for (int row = begin; row < end; ++row) ++visits.at(row);
          --users[thread];
        });
        EXPECT_EQ(std::count(visits.begin(), visits.end(), 1), count) << threads << ' ' << unit;
      }
    }
  }
}

TEST(BandShares, AThreadStartsOnItsOwnRowsAndThenHelpsASlowOne) {
  ThreadPool pool(2);
  std::latch both_started(2);
  std::latch rest_done(75);
  std::array<std::vector<int>, 2> begins;
  BandShares(pool).for_bands(100, 1, [&](int thread, int begin, int end) {
    begins.at(thread).push_back(begin);
    if (begins[thread].size() == 1) both_started.arrive_and_wait();
    thread == 0 ? rest_done.wait() : rest_done.count_down(end - begin);
  });
  EXPECT_EQ(begins[0], std::vector{0});
  EXPECT_EQ(begins[1].front(), 50);
}

}  // namespace
}  // namespace phaselens
