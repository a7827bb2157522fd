#include <fmt/core.h>

#include <opencv2/imgproc.hpp>

#include "app/operators.h"
#include "core/sample/scene.h"
#include "tests/bench/bench.h"
#include "tests/support/files.h"
#include "tests/support/filtering.h"

namespace phaselens::bench {
namespace {

constexpr int kRounds = 7;
constexpr int kBatch = 32;
constexpr int kSide = 224;

// A whole run with its allocation and profiling, on pictures that are decoded already.
Work our_filter(const FilterJob& job, const std::vector<FilterInput>& inputs, int threads) {
  return [=, backend = std::shared_ptr(machine_devices().open("cpu"))] {
    test::run_filter(*backend, job, inputs, [](int, const FilterInput&, const FilterResult&) {}, threads);
  };
}

const Benchmark kDirect("filter bilateral, 1280x720, radius 4", [] {
  for (const int threads : {1, available_cores()}) {
    for (const int channels : {3, 1}) {
      const cv::Mat picture = test::noise({1280, 720}, CV_8UC(channels), 1);
      const FilterJob job{.sigma_space = 75, .sigma_color = 75, .radius = 4, .is_rounded = true};
      const Work opencv = [=, filtered = cv::Mat()]() mutable {
        cv::setNumThreads(threads);
        cv::bilateralFilter(picture, filtered, 9, 75, 75);
      };
      const auto ms = race({our_filter(job, {{test::raster_from(picture)}}, threads), opencv}, kRounds);
      print_row(fmt::format("{}, {} thread(s)", channels == 3 ? "colour" : "grey", threads), ms[0],
                "cv::bilateralFilter", ms[1], fmt::format("{:.1f}x faster", ms[1] / ms[0]),
                channels == 3 && threads == 1 ? "3x" : "2x");
    }
  }
});

const Benchmark kWide("filter bilateral, 1280x720, radius 32", [] {
  const cv::Mat picture = test::noise({1280, 720}, CV_8UC3, 1);
  const FilterJob job{.sigma_space = 75, .sigma_color = 75, .radius = 32, .is_rounded = true};
  const Work opencv = [=, filtered = cv::Mat()]() mutable {
    cv::setNumThreads(1);
    cv::bilateralFilter(picture, filtered, 65, 75, 75);
  };
  const auto ms = race({our_filter(job, {{test::raster_from(picture)}}, 1), opencv}, 3);
  print_row("colour, 1 thread", ms[0], "cv::bilateralFilter", ms[1],
            fmt::format("{:.1f}x faster", ms[1] / ms[0]), "2x");
});

std::vector<cv::Mat> photographs() {
  std::vector<cv::Mat> pictures;
  if (!test::has_real_data()) {
    ThreadPool pool;
    Image<Rgb> picture({640, 480});
    Scene({.size = picture.size()}).render(0, picture.view(), pool);
    return {cv::Mat(480, 640, CV_8UC3, picture.view().data).clone()};
  }
  for (const char* name : {"media/photo_coffee.png", "media/exif6_landscape.jpg",
                           "depth/indoor/image/tum_desk.png", "depth/kitti/image/d0001_f05_cam2.png"})
    pictures.push_back(test::read_picture(test::real_data(name)));
  return pictures;
}

// With two values a pixel, and their energy, as a loss needs.
Work our_lattice(const std::vector<cv::Mat>& guides) {
  std::vector<FilterInput> inputs;
  inputs.reserve(guides.size());
  for (const cv::Mat& guide : guides)
    inputs.push_back(
        {test::raster_from(guide), test::raster_from(test::noise({guide.cols, guide.rows}, CV_32FC2, 1))});
  FilterJob job = test::lattice_job(100, 15);
  job.with_energy = true;
  return our_filter(job, inputs, 1);
}

const Benchmark kLattice("filter lattice, 2 values, sigmas 100 and 15, 1 thread", [] {
  const std::vector<cv::Mat> photos = photographs();
  std::vector<cv::Mat> random;
  std::vector<cv::Mat> crops;
  cv::RNG place(1);
  for (int i = 0; i < kBatch; ++i) {
    const cv::Mat& photo = photos[i % photos.size()];
    random.push_back(test::noise({kSide, kSide}, CV_8UC3, i + 1));
    crops.push_back(
        photo({place.uniform(0, photo.cols - kSide), place.uniform(0, photo.rows - kSide), kSide, kSide}));
  }
  const auto ms = race({our_lattice(random), our_lattice(crops), yardstick()}, kRounds);
  const auto print = [&](const std::string& what, double ours, const char* target) {
    print_row("32 x 224x224, " + what, ours, "one yardstick", ms[2],
              fmt::format("{:.2f} yardsticks", ours / ms[2]), target);
  };
  print("random pixels", ms[0], "4.6");
  print(test::has_real_data() ? "photographs" : "the sample scene", ms[1], "1.1");

  // The same pixels in all, as ever fewer and larger mosaics of those crops.
  constexpr std::array kTiles{1, 2, 4};
  std::vector<Work> batches;
  for (const int tiles : kTiles) {
    std::vector<cv::Mat> mosaics;
    for (int i = 0; i < kBatch; ++i) {
      if (i % (tiles * tiles) == 0) mosaics.emplace_back(tiles * kSide, tiles * kSide, CV_8UC3);
      crops[i].copyTo(mosaics.back()({i % tiles * kSide, i / tiles % tiles * kSide, kSide, kSide}));
    }
    batches.push_back(our_lattice(mosaics));
  }
  const auto by_size = race(batches, kRounds);
  for (std::size_t i = 0; i < kTiles.size(); ++i) {
    print_note(fmt::format("time for each pixel at {0}x{0}", kTiles[i] * kSide),
               fmt::format("{:.0f} ns", by_size[i] * 1e6 / (kBatch * kSide * kSide)));
  }
});

}  // namespace
}  // namespace phaselens::bench
