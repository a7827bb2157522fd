#include "core/inference/session_cache.h"

#include "tests/support/model_fixture.h"

namespace phaselens::test {
namespace {

using CachedSessions = WithNetworks;

TEST_F(CachedSessions, AreKeptByFileAndOptionsUntilTheFileChangesOrRoomIsNeeded) {
  SessionCache cache(2);
  const ModelFile file(model(kChannelMeans));
  const auto first = cache.get(file, {.threads = 1});
  EXPECT_EQ(cache.get(ModelFile(folder_ / "./net.onnx"), {.threads = 1}), first);
  const auto second = cache.get(file, {.threads = 2});
  EXPECT_NE(second, first);

  EXPECT_EQ(cache.get(file, {.threads = 1}), first);
  cache.get(file, {.threads = 3});
  EXPECT_EQ(cache.get(file, {.threads = 1}), first);
  EXPECT_NE(cache.get(file, {.threads = 2}), second);

  EXPECT_NE(cache.get(ModelFile(model(kHalvedChannels)), {.threads = 1}), first);
}

}  // namespace
}  // namespace phaselens::test
