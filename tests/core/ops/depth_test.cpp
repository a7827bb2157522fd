#include <cmath>

#include "app/operators.h"
#include "core/base/rgb_frame.h"
#include "core/base/simd.h"
#include "core/media/depth_file.h"
#include "core/media/image_folder.h"
#include "core/ops/depth/compute/complete_depth.h"
#include "core/ops/depth/compute/depth_metrics.h"
#include "core/ops/depth/compute/depth_plan.h"
#include "core/ops/depth/compute/depth_settings.h"
#include "core/sample/depth_scene.h"
#include "cuda/device_backend.h"
#include "tests/support/devices.h"
#include "tests/support/files.h"
#include "tests/support/watched_device.h"

namespace phaselens {
namespace {

using Map = Image<float>;

const DepthJob kFast{.method = DepthMethod::fast};

DepthJob guided() { return depth_job(Settings(depth_spec())); }

CompletedDepth complete(Backend& backend, const DepthJob& job, const Frame& frame, const Map& sparse,
                        int threads = 0) {
  Recorder recorder;
  return complete_depth(backend, job, frame, sparse, recorder, 1, {.threads = threads});
}

Frame blank(Size size) { return rgb_frame(Image<Rgb>(size)); }

Map scattered(Map dense, std::size_t count) { return take_samples(dense, count, 1); }

double mae(const Map& got, const Map& truth) { return score_depth(got.view(), truth.view()).value().mae_mm; }

bool is_all_depth(const Map& map) {
  return std::ranges::all_of(map.pixels(), [](float depth) { return std::isfinite(depth) && depth > 0; });
}

class Depth : public test::OnEachDevice {
 protected:
  Map dense(const DepthJob& job, const Frame& frame, const Map& sparse) {
    return complete(*backend_, job, frame, sparse).metres;
  }

  DepthScore score_on(const std::string& set, const DepthJob& job, bool is_blank = false) {
    const auto clip = open_image_folder(test::real_data("depth/" + set + "/image"));
    DepthScore mean;
    for (int index = 0; index < clip->info().frames; ++index) {
      const std::string& picture = clip->info().frame_files[index];
      const auto read = [&](const std::string& kind) {
        return read_depth_file(std::string(picture).replace(picture.rfind("/image/"), 7, kind), 0).metres;
      };
      const Frame frame = clip->make_reader(1)->read(index, {});
      const Map got = dense(job, is_blank ? blank(frame.size()) : frame, read("/sparse/"));
      EXPECT_TRUE(is_all_depth(got)) << picture;
      const DepthScore score = score_depth(got.view(), read("/truth/").view()).value();
      mean.rmse_mm += score.rmse_mm / clip->info().frames;
      mean.mae_mm += score.mae_mm / clip->info().frames;
    }
    return mean;
  }

  const DepthScene scene_{{161, 121}};
};
RUN_ON_EACH_DEVICE(Depth);

TEST_P(Depth, MeetsItsTargetsOnRealData) {
  SKIP_WITHOUT_REAL_DATA();
  const auto expect_within = [](const DepthScore& score, double rmse_mm, double mae_mm) {
    EXPECT_LE(score.rmse_mm, rmse_mm);
    EXPECT_LE(score.mae_mm, mae_mm);
  };
  expect_within(score_on("kitti", kFast), 1247, 294);
  for (const char* set : {"kitti", "kitti_more"}) {
    const DepthScore fast = score_on(set, kFast);
    expect_within(score_on(set, guided()), 0.97 * fast.rmse_mm, 0.95 * fast.mae_mm);
  }
  expect_within(score_on("indoor", kFast), 954, 365);
  const DepthScore indoor = score_on("indoor", guided());
  expect_within(indoor, 295, 95);
  if (backend_->info().has_queues()) return;
  EXPECT_GT(score_on("indoor", guided(), true).rmse_mm, 1.1 * indoor.rmse_mm);
  EXPECT_GT(score_on("indoor", DepthJob{.propagation_steps = 0}).rmse_mm, indoor.rmse_mm);
}

TEST_P(Depth, FillsAnySizeFromOneSample) {
  for (const Size size : {Size{1, 1}, Size{1, 40}, Size{70, 1}, Size{2, 3}, Size{131, 67}}) {
    Map sparse(size);
    sparse.view().at(size.width - 1, size.height / 2) = 7;
    for (const DepthJob& job : {kFast, guided()}) {
      const auto [least, most] = std::ranges::minmax(dense(job, DepthScene(size).frame, sparse).pixels());
      EXPECT_NEAR(least, 7, 0.001) << size.width << 'x' << size.height;
      EXPECT_NEAR(most, 7, 0.001) << size.width << 'x' << size.height;
    }
  }
}

TEST_P(Depth, FollowsThePicturesEdges) {
  const Map sparse = scattered(scene_.truth, 60);
  EXPECT_LT(3 * mae(dense(guided(), scene_.frame, sparse), scene_.truth),
            mae(dense(guided(), blank(sparse.size()), sparse), scene_.truth));
  DepthJob firm = guided();
  firm.edge_weight = 20;
  EXPECT_LT(mae(dense(firm, scene_.frame, scene_.scan(3, 6)), scene_.truth),
            0.8 * mae(dense(guided(), scene_.frame, scene_.scan(3, 6)), scene_.truth));
}

TEST_P(Depth, RejectsPointsSeenThroughANearerObject) {
  Map sparse = scene_.scan(3, 4);
  for (int x = 70; x < 90; x += 3) sparse.view().at(x, 58) = 9;
  for (const DepthJob& job : {kFast, guided()})
    EXPECT_NEAR(dense(job, scene_.frame, sparse).view().at(79, 58), 3, 0.3);
}

TEST_P(Depth, KeepsADenseMapAndFillsItsHoles) {
  Map sparse = scene_.truth;
  for (int y = 45; y < 75; ++y) std::fill_n(&sparse.view().at(35, y), 40, 0.0F);
  sparse.view().at(100, 60) = 9;
  const Map got = dense(guided(), scene_.frame, sparse);
  EXPECT_EQ(mae(got, sparse), 0);
  EXPECT_NEAR(got.view().at(60, 60), 3, 0.3);
  EXPECT_NEAR(got.view().at(47, 60), scene_.truth.view().at(47, 60), 0.4);
}

TEST_P(Depth, IsLessSureAtEdgesAndFarFromSamples) {
  Map sparse = scene_.scan(3, 4);
  std::fill_n(sparse.view().data, 161 * 28, 0.0F);
  for (const DepthJob& job : {kFast, guided()}) {
    const Map confidence = complete(*backend_, job, blank(sparse.size()), sparse).confidence;
    EXPECT_GT(confidence.view().at(20, 102), 0.85);
    EXPECT_LT(confidence.view().at(20, 0), 0.4);
    EXPECT_TRUE(job.method == DepthMethod::fast || confidence.view().at(80, 86) < 0.4);
  }
}

TEST_P(Depth, AgreesWithTheCpuOnSubsampledColour) {
  Frame frame = scene_.frame;
  frame.chroma_shift_x = frame.chroma_shift_y = 1;
  frame.u.width = frame.v.width = 81;
  frame.u.height = frame.v.height = 61;
  for (const DepthJob& job : {kFast, guided()}) {
    const Map sparse = scattered(scene_.truth, 100);
    EXPECT_LT(mae(dense(job, frame, sparse),
                  complete(*machine_devices().open("cpu"), job, frame, sparse, 1).metres),
              0.1);
  }
}

TEST(DepthOnCpu, ThreadsChangeNothingAndVectorWidthsHardlyAnything) {
  const DepthScene scene({203, 150});
  const auto backend = machine_devices().open("cpu");
  for (const DepthJob& job : {kFast, guided()}) {
    const auto run = [&](int threads) {
      return complete(*backend, job, scene.frame, scene.scan(3, 9), threads).metres;
    };
    const Map expected = run(1);
    EXPECT_TRUE(run(3).pixels() == expected.pixels());
    for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
      limit_simd_level(level);
      EXPECT_LT(mae(run(1), expected), 0.1) << simd_level_name(level);
    }
  }
}

TEST(DepthOnCpu, AFrameOwesNothingToThoseBeforeItOrToHowItsRowsAreShared) {
  ThreadPool pool(3);
  ThreadPool alone(1);
  Recorder recorder;
  for (const DepthJob& job : {kFast, guided()}) {
    const auto reused = make_cpu_depth_completer(job, pool, recorder);
    for (const auto& [size, step] :
         {std::pair{Size{90, 61}, 3}, {{90, 61}, 7}, {{33, 70}, 1}, {{48, 8}, 2}, {{130, 75}, 4}}) {
      const DepthScene scene(size);
      const Map sparse = scene.scan(step, step);
      const auto fresh = make_cpu_depth_completer(job, alone, recorder);
      for (DepthCompleter* completer : {reused.get(), fresh.get()}) completer->launch(scene.frame, sparse);
      for (const auto map : {&DenseDepth::metres, &DenseDepth::confidence}) {
        const float* expected = (fresh->result().*map).data;
        EXPECT_TRUE(std::equal(expected, expected + size.area(), (reused->result().*map).data)) << step;
      }
    }
  }
}

TEST(DepthOnDevice, LaterFramesAllocateNothingAndUnreadResultsStayThere) {
  test::DeviceWatch watch;
  const DepthScene scene({40, 30});
  DepthJob job = guided();
  job.reads_depth = job.reads_confidence = false;
  Recorder recorder;
  complete_depth(*make_device_backend(test::watched_opencl_device(watch), machine_devices().methods()), job,
                 scene.frame, scene.scan(3, 4), recorder, 3);
  for (const Span& span : recorder.finish().spans) {
    EXPECT_FALSE(span.step > 0 && span.phase == Phase::setup) << span.name.text();
    EXPECT_FALSE(span.name.text().starts_with("download"));
  }
  EXPECT_EQ(watch.live_buffers, 0);
}

TEST(DepthPlanning, TellsScansFromScatteredPointsAndDenseMaps) {
  const DepthScene scene({320, 240});
  Map scan = scene.scan(4, 4);
  std::fill_n(scan.view().data, 320 * 128, 0.0F);
  EXPECT_NEAR(measure_spacing(scan), 4, 0.2);
  EXPECT_TRUE(plan_completion(scan, 1).is_scanned);
  EXPECT_FALSE(plan_completion(scattered(scene.truth, 200), 1).is_scanned);
  EXPECT_TRUE(plan_completion(scene.truth, 1).is_dense);
}

TEST(DepthPacking, KeepsEverySampleInOrderAndCountsThoseBeforeEachWord) {
  Map sparse({16, 4});
  sparse.view().at(0, 0) = 1;
  sparse.view().at(15, 1) = 2;
  sparse.view().at(2, 2) = 3;
  const PackedSamples packed = pack_samples(sparse);
  EXPECT_EQ(packed.metres, (std::vector<float>{1, 2, 3}));
  ASSERT_EQ(packed.words.size(), 3);
  EXPECT_EQ(packed.words[0].present, 0x80000001);
  EXPECT_EQ(packed.words[1].present, 4);
  EXPECT_EQ(packed.words[1].samples_before, 2);
  EXPECT_EQ(packed.words[2].present, 0);
  EXPECT_EQ(packed.words[2].samples_before, 3);
}

TEST(DepthMetrics, AreKittisOverThePixelsWithTruth) {
  const std::array<float, 3> got{2, 5, 9};
  const std::array<float, 3> truth{1, 2, 0};
  const DepthScore score = score_depth({got.data(), 3, 1, 0}, {truth.data(), 3, 1, 0}).value();
  EXPECT_NEAR(score.rmse_mm, 1000 * std::sqrt(5), 1e-6);
  EXPECT_NEAR(score.mae_mm, 2000, 1e-6);
  EXPECT_NEAR(score.irmse, 1000 * std::sqrt(0.17), 1e-6);
  EXPECT_NEAR(score.imae, 400, 1e-6);
  EXPECT_FALSE(score_depth({got.data(), 1, 1, 0}, {&truth[2], 1, 1, 0}));
}

}  // namespace
}  // namespace phaselens
