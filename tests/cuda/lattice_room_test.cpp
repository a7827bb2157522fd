#include "tests/support/devices.h"
#include "tests/support/filtering.h"

namespace phaselens {
namespace {

constexpr Size kSize{96, 64};

struct Filtered {
  cv::Mat pixels;
  int vertices = 0;
  double energy = 0;
};

struct FilteredClip {
  std::vector<Filtered> frames;
  Profile profile;

  // In one step, of the spans with that name.
  std::vector<std::int64_t> bytes(int step, std::string_view name) const {
    std::vector<std::int64_t> all;
    for (const Span& span : profile.spans) {
      if (span.step == step && span.name.text() == name) all.push_back(span.bytes);
    }
    return all;
  }
};

FilteredClip filter(Backend& backend, const FilterJob& job, const std::vector<cv::Mat>& pictures,
                    int in_flight = 1) {
  FilteredClip clip;
  MemorySource source(std::vector(pictures.size(), grey_frame(Image<std::uint8_t>({2, 2}))));
  FilterStage stage(
      job, source.info().all_frames(),
      {[&](const Frame& frame) { return FilterInput{test::raster_from(pictures[frame.index])}; }, false},
      [&](int, const FilterInput&, const FilterResult& result) {
        clip.frames.push_back({test::mat_from(result.pixels), result.vertices, result.energy});
      });
  Recorder recorder;
  run_pipeline(source, backend, std::array<Stage*, 1>{&stage}, {}, recorder,
               {.prefetch = 0, .in_flight = in_flight});
  clip.profile = recorder.finish();
  return clip;
}

// Noise over that many levels.
cv::Mat speckle(int levels, int seed, Size size = kSize, int type = CV_8UC3) {
  return test::noise(size, type, seed) * (levels / 256.0);
}

class LatticeRoom : public test::OnEachDevice {};
RUN_ON_DEVICES(LatticeRoom, "opencl", "cuda");

TEST_P(LatticeRoom, EveryFrameIsRightWhenTheVerticesJump) {
  const std::vector pictures{speckle(8, 1, kSize, CV_8UC1),
                             speckle(1, 2),
                             speckle(24, 3),
                             speckle(24, 3),
                             speckle(256, 4),
                             speckle(1, 5),
                             speckle(256, 6, {130, 70}),
                             speckle(8, 7, {9, 5}),
                             speckle(256, 8, kSize, CV_8UC1)};
  FilterJob job = test::lattice_job(20, 3);
  job.is_transposed = job.with_energy = true;
  const FilteredClip expected = filter(*machine_devices().open("cpu"), job, pictures);
  EXPECT_GT(expected.frames[4].vertices, 20 * expected.frames[1].vertices);
  const FilteredClip first = filter(*backend_, job, pictures);
  for (const bool on_host : {false, true}) {
    job.is_table_on_host = on_host;
    const FilteredClip got = filter(*backend_, job, pictures, 3);
    for (std::size_t i = 0; i < pictures.size(); ++i) {
      const Filtered& right = expected.frames[i];
      EXPECT_EQ(got.frames.at(i).vertices, right.vertices) << i;
      EXPECT_LE(cv::norm(got.frames[i].pixels - right.pixels), 1e-5 * cv::norm(right.pixels)) << i;
      EXPECT_NEAR(got.frames[i].energy, right.energy, 1e-4 * std::abs(right.energy)) << i;
      EXPECT_EQ(cv::norm(got.frames[i].pixels - first.frames[i].pixels), 0) << i;
    }
  }
}

TEST_P(LatticeRoom, OnlyAFrameWithMoreVerticesThanAnyBeforeAllocatesOrLaunchesTwice) {
  const FilteredClip clip = filter(
      *backend_, test::lattice_job(20, 3),
      {speckle(1, 1), speckle(1, 2), speckle(256, 3), speckle(1, 4), speckle(256, 5), speckle(200, 6)});
  for (int step = 1; step < 6; ++step) {
    EXPECT_EQ(clip.bytes(step, "allocate").empty(), step != 2) << step;
    EXPECT_EQ(clip.bytes(step, "lattice_compute_slice").size(), step == 2 ? 2U : 1U) << step;
  }
  // The launches that found no room did nothing, and say so.
  for (const char* name : {"lattice_prepare_locate", "lattice_prepare_link", "lattice_compute_zero",
                           "lattice_compute_splat", "lattice_compute_slice"}) {
    EXPECT_EQ(clip.bytes(2, name).at(0), 0) << name;
    EXPECT_GT(clip.bytes(2, name).at(1), 0) << name;
  }
}

TEST_P(LatticeRoom, ClearsWhatTheFrameBeforeUsed) {
  // So many vertices get no bridges, so they are all the keys.
  const FilteredClip clip = filter(*backend_, test::lattice_job(20, 3),
                                   {speckle(256, 1), speckle(256, 2), speckle(1, 3), speckle(1, 4)}, 2);
  EXPECT_EQ(clip.bytes(2, "lattice_prepare_clear"), std::vector<std::int64_t>{16L * clip.frames[1].vertices});
  // A vertex has twelve gaps beside it at most.
  EXPECT_LE(clip.bytes(3, "lattice_prepare_clear").at(0), 16 * 13 * clip.frames[2].vertices);
  for (int step = 0; step < 4; ++step)
    EXPECT_EQ(clip.bytes(step, "lattice_compute_zero").at(0), 32 * clip.frames[step].vertices);
}

// The worst case takes over 800 bytes a pixel.
TEST_P(LatticeRoom, AllocatesForTheVerticesThatAreUsed) {
  const Size size{320, 240};
  const FilteredClip clip = filter(*backend_, test::lattice_job(4, 40), {speckle(32, 1, size)});
  std::int64_t allocated = 0;
  for (const std::int64_t bytes : clip.bytes(0, "allocate")) allocated += bytes;
  EXPECT_GT(allocated, 48 * size.area());
  EXPECT_LT(allocated, 100 * size.area() + 250 * (clip.frames[0].vertices + (1 << 16)));
}

}  // namespace
}  // namespace phaselens
