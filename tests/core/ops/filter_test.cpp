#include <map>
#include <opencv2/imgproc.hpp>
#include <set>

#include "app/operators.h"
#include "core/base/simd.h"
#include "core/media/image_folder.h"
#include "core/ops/filter/compute/lattice_builder.h"
#include "tests/support/devices.h"
#include "tests/support/expect_error.h"
#include "tests/support/files.h"
#include "tests/support/filtering.h"

namespace phaselens {
namespace {

using test::lattice_job;
using test::noise;
using test::raster_from;

struct Filtered {
  cv::Mat pixels;
  int vertices = 0;
  double energy = 0;
};

std::vector<Filtered> filter_all(Backend& backend, const FilterJob& job,
                                 const std::vector<FilterInput>& inputs, int threads = 0) {
  std::vector<Filtered> all;
  const auto keep = [&](int, const FilterInput&, const FilterResult& result) {
    all.push_back({test::mat_from(result.pixels), result.vertices, result.energy});
  };
  test::run_filter(backend, job, inputs, keep, threads);
  return all;
}

Filtered filter(Backend& backend, const FilterJob& job, const cv::Mat& guide, const cv::Mat& values = {},
                int threads = 0) {
  FilterInput input{raster_from(guide)};
  if (!values.empty()) input.values = raster_from(values);
  return filter_all(backend, job, {input}, threads).front();
}

// Smooth, with edges and a little noise.
cv::Mat scene(Size size, int channels, int seed = 1) {
  cv::Mat picture;
  cv::resize(noise({size.width / 24 + 2, size.height / 24 + 2}, CV_8UC(channels), seed), picture,
             {size.width, size.height});
  return picture / 64 * 40 + picture / 4 + noise(size, picture.type(), seed) / 24;
}

cv::Mat as_floats(const cv::Mat& picture) {
  cv::Mat floats;
  picture.convertTo(floats, CV_32F);
  return floats;
}

// NaN if either holds one.
double relative_error(const cv::Mat& got, const cv::Mat& expected) {
  return cv::norm(got - expected) / cv::norm(expected);
}

double levels_from_opencv(Backend& backend, const cv::Mat& picture, int radius, double sigma_color) {
  const FilterJob job{.sigma_space = 0.7 * radius,
                      .sigma_color = sigma_color,
                      .radius = radius,
                      .is_rounded = picture.depth() == CV_8U};
  cv::Mat expected;
  cv::bilateralFilter(picture, expected, 2 * radius + 1, sigma_color, job.sigma_space);
  const cv::Mat got = filter(backend, job, picture).pixels;
  return cv::checkRange(got) ? cv::norm(got, as_floats(expected), cv::NORM_INF) : INFINITY;
}

struct Exact {
  cv::Mat sums;
  cv::Mat means;
};

// The quadratic sum.
Exact exact_sums(const FilterJob& job, const cv::Mat& guide, const cv::Mat& values) {
  const auto pixels = static_cast<int>(guide.total());
  cv::Mat features(pixels, 2, CV_32F);
  for (int i = 0; i < pixels; ++i)
    features.at<cv::Vec2f>(i) = cv::Vec2f(i % guide.cols, i / guide.cols);  // NOLINT
  cv::hconcat(features / job.sigma_space, as_floats(guide).reshape(1, pixels) / job.sigma_color, features);
  features = features.t();
  const cv::Mat by_channel = values.clone().reshape(1, pixels).t();
  cv::Mat sums(pixels, values.channels(), CV_32F), means = sums.clone(), apart, weights(1, pixels, CV_32F);
  for (int i = 0; i < pixels; ++i) {
    weights = 0;
    for (int axis = 0; axis < features.rows; ++axis) {
      cv::subtract(features.row(axis), features.at<float>(axis, i), apart);
      cv::accumulateSquare(apart, weights);
    }
    cv::exp(cv::max(weights * -0.5, -40), weights);
    const double total = cv::sum(weights)[0];
    for (int c = 0; c < sums.cols; ++c)
      means.at<float>(i, c) = (sums.at<float>(i, c) = weights.dot(by_channel.row(c))) / total;
  }
  return {sums.reshape(values.channels(), guide.rows), means.reshape(values.channels(), guide.rows)};
}

std::set<int> steps_with(const Profile& profile, Phase phase, std::string_view name) {
  std::set<int> steps;
  for (const Span& span : profile.spans) {
    if (span.phase == phase && span.name.text().starts_with(name)) steps.insert(span.step);
  }
  return steps;
}

class Filter : public test::OnEachDevice {};
RUN_ON_EACH_DEVICE(Filter);

TEST_P(Filter, DirectMatchesOpenCvInBytesAndFloats) {
  for (const int channels : {1, 3}) {
    for (const auto& [size, radius] :
         {std::pair{Size{301, 103}, 4}, {{45, 33}, 11}, {{3, 2}, 5}, {{1, 9}, 1}, {{17, 1}, 2}}) {
      const cv::Mat picture = scene(size, channels);
      EXPECT_LE(levels_from_opencv(*backend_, picture, radius, 25), 1) << size.width << " " << channels;
      EXPECT_LE(levels_from_opencv(*backend_, as_floats(picture) * 0.9, radius, 25), 0.02) << size.width;
    }
  }
}

TEST_P(Filter, AGuideDecidesWhereTheEdgesAre) {
  const FilterJob job{.sigma_space = 2, .sigma_color = 5, .radius = 3};
  for (const int channels : {1, 3}) {
    const cv::Mat picture = scene({40, 20}, channels);
    EXPECT_LT(relative_error(filter(*backend_, job, picture, picture).pixels,
                             filter(*backend_, job, picture).pixels),
              1e-6);
    // Across the guide's edge nothing mixes, though the values differ by far less than the sigma.
    cv::Mat guide = cv::Mat::zeros(20, 40, CV_8UC(4 - channels));
    cv::Mat values(20, 40, CV_32FC(channels), cv::Scalar::all(1));
    guide.colRange(0, 17) = cv::Scalar::all(200);
    values.colRange(0, 17) = cv::Scalar::all(2);
    EXPECT_LT(relative_error(filter(*backend_, job, guide, values).pixels, values), 1e-6);
  }
}

TEST_P(Filter, LatticeIsNearTheExactSumForAnyNumberOfChannels) {
  for (const auto& [colors, channels] : {std::pair{3, 4}, {1, 1}, {3, 21}}) {
    const cv::Mat guide = scene({40, 36}, colors);
    const cv::Mat values = noise({40, 36}, CV_32FC(channels), 2);
    const FilterJob job = lattice_job(100, 30);
    EXPECT_LT(
        relative_error(filter(*backend_, job, guide, values).pixels, exact_sums(job, guide, values).means),
        0.01);
  }
}

TEST_P(Filter, TransposeIsTheAdjointAndEnergyIsTheSameEitherWay) {
  const cv::Mat guide = scene({70, 45}, 3);
  const cv::Mat a = noise({70, 45}, CV_32FC2, 2) - cv::Scalar::all(0.5);
  const cv::Mat b = noise({70, 45}, CV_32FC2, 3) - cv::Scalar::all(0.5);
  for (const double sigma : {3.0, 100.0}) {
    FilterJob job = lattice_job(sigma, 15);
    job.is_normalised = false;
    job.with_energy = true;
    const double energy = b.dot(filter(*backend_, job, guide, cv::Scalar::all(1) - b).pixels);
    for (const bool is_normalised : {false, true}) {
      job.is_normalised = is_normalised;
      job.is_transposed = false;
      const Filtered forward = filter(*backend_, job, guide, b);
      job.is_transposed = true;
      EXPECT_NEAR(a.dot(forward.pixels), filter(*backend_, job, guide, a).pixels.dot(b),
                  1e-7 * cv::norm(a) * cv::norm(forward.pixels));
      const Filtered backward = filter(*backend_, job, guide, b);
      EXPECT_GT(relative_error(backward.pixels, forward.pixels), 1e-3);
      for (const double got : {forward.energy, backward.energy}) EXPECT_NEAR(got / energy, 1, 1e-4);
    }
  }
}

// Sigmas of 1 make nearly every corner a vertex, and the CPU's table grow. Values of any size must survive.
TEST_P(Filter, EveryWayOfBuildingTheLatticeAgrees) {
  const auto cpu = machine_devices().open("cpu");
  const cv::Mat random = noise({200, 130}, CV_8UC3, 1);
  const cv::Mat around_zero = as_floats(scene({61, 47}, 1)) - 200.5;
  for (const auto& [guide, sigma, size] :
       {std::tuple{random, 1.0, 1e9}, {scene({300, 40}, 3), 20.0, 1.0}, {around_zero, 9.0, 1e-20}}) {
    const cv::Mat values = noise({guide.cols, guide.rows}, CV_32FC1, 2) * size;
    FilterJob job = lattice_job(sigma, sigma);
    const Filtered expected = filter(*cpu, job, guide, values, 1);
    EXPECT_GT(expected.vertices, sigma == 1 ? 5.99 * guide.total() : 100);
    for (const bool on_host : {false, true}) {
      job.is_table_on_host = on_host;
      const Filtered got = filter(*backend_, job, guide, values, 3);
      EXPECT_EQ(got.vertices, expected.vertices);
      EXPECT_LE(relative_error(got.pixels, expected.pixels), backend_->info().has_queues() ? 1e-5 : 0);
    }
  }
}

TEST_P(Filter, ALatticeIsReusedAndOnlyTheHostTableSetsUpInWarmSteps) {
  std::vector<FilterInput> inputs;
  for (const int seed : {1, 1, 2, 2, 1})
    inputs.push_back(
        {raster_from(scene({50, 40}, 3, seed)), raster_from(noise({50, 40}, CV_32FC2, inputs.size() + 1))});
  FilterJob job = lattice_job(10, 15);
  const auto profile = [&] {
    return test::run_filter(*backend_, job, inputs, [](int, const auto&, const auto&) {});
  };
  const Profile on_device = profile();
  EXPECT_EQ(steps_with(on_device, Phase::kernel, "lattice_prepare"), std::set({0, 2, 4}));
  EXPECT_EQ(steps_with(on_device, Phase::kernel, "lattice_compute").size(), 5U);
  EXPECT_EQ(steps_with(on_device, Phase::setup, ""), std::set({0}));
  const std::vector<Filtered> reused = filter_all(*backend_, job, inputs);

  job.is_table_on_host = true;
  const Profile on_host = profile();
  EXPECT_EQ(steps_with(on_host, Phase::setup, "allocate and build").size(), 5U);
  EXPECT_EQ(steps_with(on_host, Phase::transfer, "upload table").size(),
            backend_->info().has_queues() ? 5U : 0U);
  const std::vector<Filtered> rebuilt = filter_all(*backend_, job, inputs);
  for (int i = 0; i < 5; ++i) EXPECT_EQ(relative_error(reused[i].pixels, rebuilt[i].pixels), 0);
}

TEST_P(Filter, ARangeThatTheKeysCannotHoldIsRefused) {
  EXPECT_TRUE(test::fails_with([&] { filter(*backend_, lattice_job(0.01, 0.01), scene({64, 64}, 3)); },
                               {"64x64", "keys", "Raise the sigmas"}));
  EXPECT_TRUE(test::fails_with(
      [&] { filter(*backend_, lattice_job(5, 5), noise({8, 8}, CV_32FC1, 1) * 1e10); }, {"keys"}));
}

TEST(CpuFilter, TheBitmapFindsTheVerticesThatHashingFinds) {
  ThreadPool pool(2);
  Recorder recorder;
  cv::RNG random(1);
  for (int trial = 0; trial < 40; ++trial) {
    // Only black and white, so that vertices lie at the very ends of the keys' range.
    const cv::Mat picture =
        noise({random.uniform(1, 60), random.uniform(1, 60)}, CV_8UC(trial % 2 * 2 + 1), trial + 1);
    const Raster guide = raster_from(trial % 4 < 2 ? picture : picture / 255 * 255);
    const PlannedLattice planned =
        plan_lattice(lattice_job(random.uniform(20., 90.), random.uniform(20., 300.)), guide);
    ASSERT_TRUE(BitmapBuilder::suits(planned));
    // Spread out so far that no two places can share a key, which also sends it to the hash table.
    PlannedLattice spread = planned;
    spread.plan.steps[0] = 0;
    for (int axis = 1; axis < planned.corners(); ++axis)
      spread.plan.steps[0] += spread.plan.steps[axis] = 1UL << 10 * axis;
    spread.key_limit = 1UL << 62;
    const auto count = [&](const PlannedLattice& by) {
      LatticeBuilder builder(pool, recorder);
      builder.build(by, guide);
      const Lattice& lattice = builder.lattice();
      return std::pair(lattice.vertices, std::count_if(lattice.after(0), lattice.after(by.corners()),
                                                       [](int next) { return next != 0; }));
    };
    EXPECT_EQ(count(planned), count(spread)) << trial;
  }
}

TEST(CpuFilter, DirectIsTheSameForAnyThreadsAcrossTilesAndStrips) {
  const auto cpu = machine_devices().open("cpu");
  for (const auto& [size, radius] : {std::pair{Size{1301, 70}, 2}, {{2570, 5}, 9}, {{67, 150}, 20}}) {
    const cv::Mat picture = as_floats(noise(size, CV_8UC3, radius));
    EXPECT_LE(levels_from_opencv(*cpu, picture, radius, 60), 0.02) << size.width;
    const FilterJob job{.sigma_space = 5, .sigma_color = 60, .radius = radius};
    EXPECT_EQ(
        relative_error(filter(*cpu, job, picture, {}, 1).pixels, filter(*cpu, job, picture, {}, 5).pixels), 0)
        << size.width;
  }
}

TEST(CpuFilter, DirectStopsWithinAFrame) {
  std::stop_source stop;
  stop.request_stop();
  const FilterJob job{.radius = 3, .stop = stop.get_token()};
  EXPECT_THROW(filter(*machine_devices().open("cpu"), job, scene({64, 64}, 3), {}, 2), Cancelled);
}

// Noise outgrows the first room, both with corners and with the gaps beside them.
TEST(CpuFilter, AGrownHashTableGivesEveryPixelItsOwnCorners) {
  const Raster guide = raster_from(noise({400, 300}, CV_8UC3, 1));
  for (const auto& [threads, is_bridged] : {std::pair{1, false}, {4, false}, {4, true}}) {
    ThreadPool pool(threads);
    Recorder recorder;
    PlannedLattice planned = plan_lattice(lattice_job(is_bridged ? 12 : 1, is_bridged ? 12 : 1), guide);
    if (is_bridged) {
      planned.plan.most_bridged = 1 << 20;
      planned.most_keys = 1 << 24;
    }
    planned.key_limit = 1UL << 62;
    LatticeBuilder builder(pool, recorder);
    builder.build(planned, guide);
    const Lattice& lattice = builder.lattice();
    EXPECT_GT(lattice.vertices, 1 << 18);

    std::map<int, LatticeKey> key_of;
    std::set<LatticeKey> keys;
    KeyRun<LatticeKey> expected;
    CornerRun found;
    for (int y = 0; y < 300; y += 7) {
      const PixelRun run{144, y, ShortRows::kLength};
      expected.find(planned.plan, guide, run);
      found.find(lattice, guide, run, expected.colors);
      for (int corner = 0; corner < planned.corners(); ++corner) {
        for (int i = 0; i < run.count; ++i) {
          const LatticeKey key = expected.keys[corner][i];
          keys.insert(key);
          ASSERT_EQ(key_of.emplace(found.vertices[corner][i], key).first->second, key);
        }
      }
    }
    EXPECT_EQ(key_of.size(), keys.size());
    EXPECT_FALSE(key_of.contains(0));
  }
}

TEST(CpuFilter, EveryInstructionSetAgrees) {
  const auto cpu = machine_devices().open("cpu");
  const cv::Mat picture = scene({275, 21}, 3);
  const cv::Mat widest = filter(*cpu, lattice_job(30, 20), picture).pixels;
  for (const SimdLevel level : {SimdLevel::baseline, SimdLevel::sse4, SimdLevel::avx2, SimdLevel::avx512}) {
    limit_simd_level(level);
    EXPECT_LE(levels_from_opencv(*cpu, picture, 3, 40), 1);
    EXPECT_LT(relative_error(filter(*cpu, lattice_job(30, 20), picture).pixels, widest), 1e-6);
  }
}

// Prints the figures of docs/filter.md.
TEST(LatticeAccuracy, OnRealCropsOnEveryDevice) {
  SKIP_WITHOUT_REAL_DATA();
  std::vector<std::string> paths{test::real_data("media/photo_coffee.png"),
                                 test::real_data("media/exif6_landscape.jpg")};
  for (const char* folder : {"depth/kitti/image", "depth/indoor/image"}) {
    const auto more = list_folder(test::real_data(folder), std::array<std::string_view, 2>{".png", ".jpg"});
    paths.insert(paths.end(), more.begin(), more.end());
  }
  std::vector<std::unique_ptr<Backend>> backends;
  for (const DeviceInfo& device : machine_devices().list()) {
    if (device.available) backends.push_back(machine_devices().open(device.id));
  }
  cv::RNG random(1);
  std::vector<cv::Mat> crops;
  for (const std::string& path : paths) {
    const cv::Mat photo = test::read_picture(path);
    crops.push_back(photo({random.uniform(0, photo.cols - 64), random.uniform(0, photo.rows - 64), 64, 64}));
  }
  const cv::Mat values = noise({64, 64}, CV_32FC2, 1);
  for (const auto& [space, color, bound] :
       {std::tuple{100, 15, 0.01}, {10, 15, 0.03}, {3, 5, 0.15}, {1, 1, 0.15}}) {
    std::vector<double> errors;
    std::vector<double> scales;
    for (const cv::Mat& crop : crops) {
      FilterJob job = lattice_job(space, color);
      const Exact exact = exact_sums(job, crop, values);
      for (const auto& backend : backends)
        errors.push_back(relative_error(filter(*backend, job, crop, values).pixels, exact.means));
      job.is_normalised = false;
      scales.push_back(cv::sum(filter(*backends[0], job, crop, values).pixels)[0] / cv::sum(exact.sums)[0]);
    }
    for (const double error : errors) EXPECT_LT(error, bound);
    std::printf("sigmas %d and %d, %zu crops: error %.2f%%, at most %.2f%%; scale %.2f, from %.2f to %.2f\n",
                space, color, crops.size(), 100 * cv::mean(errors)[0], 100 * std::ranges::max(errors),
                cv::mean(scales)[0], std::ranges::min(scales), std::ranges::max(scales));
  }
}

}  // namespace
}  // namespace phaselens
