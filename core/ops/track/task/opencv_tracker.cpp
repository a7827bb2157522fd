#include "core/ops/track/task/opencv_tracker.h"

#include <opencv2/video/tracking.hpp>

#include "core/media/opencv.h"
#include "core/ops/track/compute/point_tracker.h"

namespace phaselens {
namespace {

const Activity kPyramid{Phase::kernel, "track", "cv::buildOpticalFlowPyramid"};
const Activity kFlow{Phase::kernel, "track", "cv::calcOpticalFlowPyrLK"};

// OpenCV's defaults.
const cv::Size kWindow(21, 21);
constexpr int kTopLevel = 3;
// In pixels, between where a point started and where following it back ends.
constexpr float kLargestMiss = 1;
// OpenCV has the first pixel's centre at 0.
const cv::Point2f kToCentre(0.5F, 0.5F);

// Pyramidal Lucas-Kanade on the luma, checked there and back. A point that fails the check is lost for good.
class OpenCvTracker final : public PointTracker {
 public:
  OpenCvTracker(const TrackSettings& settings, int threads, Recorder& recorder)
      : settings_(settings), threads_(threads), recorder_(recorder) {}

  void begin_pass(Size picture, std::span<const TrackSeed> seeds) override {
    picture_ = picture;
    seeds_.assign(seeds.begin(), seeds.end());
    samples_.clear();
    samples_.reserve(seeds.size());
  }

  void launch(const Frame& frame, int /*step*/, int started) override {
    if (started == 0) return;
    const std::unique_lock lock = lock_opencv(threads_);
    std::swap(previous_, current_);
    {
      const ScopedSpan span(recorder_, kPyramid);
      // It must copy the picture, which may be gone by the next frame.
      cv::buildOpticalFlowPyramid(as_mat(frame.y), current_, kWindow, kTopLevel, true, cv::BORDER_REFLECT_101,
                                  cv::BORDER_CONSTANT, false);
    }
    settings_.for_each_chunk(static_cast<int>(samples_.size()), [&](int first, int count) {
      follow(std::span(samples_).subspan(first, count));
    });
    for (auto seed = std::ssize(samples_); seed < started; ++seed)
      samples_.push_back({seeds_[seed].x, seeds_[seed].y, 1, 1});
  }

  std::span<const TrackSample> samples() const override { return samples_; }
  bool uses_color() const override { return false; }

 private:
  void follow(std::span<TrackSample> samples) {
    starts_.clear();
    for (const TrackSample& sample : samples) starts_.push_back(cv::Point2f(sample.x, sample.y) - kToCentre);
    {
      const ScopedSpan span(recorder_, kFlow);
      cv::calcOpticalFlowPyrLK(previous_, current_, starts_, ends_, found_, cv::noArray(), kWindow,
                               kTopLevel);
      cv::calcOpticalFlowPyrLK(current_, previous_, ends_, returns_, found_back_, cv::noArray(), kWindow,
                               kTopLevel);
    }
    const cv::Rect2f picture(0, 0, picture_.width, picture_.height);
    for (std::size_t i = 0; i < samples.size(); ++i) {
      const cv::Point2f end = (found_[i] != 0 ? ends_[i] : starts_[i]) + kToCentre;
      const auto miss = static_cast<float>(cv::norm(returns_[i] - starts_[i]));
      const bool is_visible = samples[i].visible != 0 && found_[i] != 0 && found_back_[i] != 0 &&
                              miss < kLargestMiss && picture.contains(end);
      samples[i] = {end.x, end.y, is_visible ? 1 - miss / kLargestMiss : 0, is_visible};
    }
  }

  TrackSettings settings_;
  int threads_;
  Recorder& recorder_;
  Size picture_;
  std::vector<TrackSeed> seeds_;
  std::vector<TrackSample> samples_;
  std::vector<cv::Mat> previous_;
  std::vector<cv::Mat> current_;
  std::vector<cv::Point2f> starts_;
  std::vector<cv::Point2f> ends_;
  std::vector<cv::Point2f> returns_;
  std::vector<std::uint8_t> found_;
  std::vector<std::uint8_t> found_back_;
};

}  // namespace

void add_opencv_tracker(MethodRegistry& methods) {
  methods.add<PointTracker, CpuContext>(
      "opencv", [](const TrackSettings& settings, ThreadPool& pool, Recorder& recorder) {
        return std::make_unique<OpenCvTracker>(settings, pool.threads(), recorder);
      });
}

}  // namespace phaselens
