#include <fmt/core.h>

#include <ctime>

#include "core/base/thread_pool.h"
#include "core/media/clip.h"
#include "core/pipeline/prefetcher.h"
#include "core/profile/attribution.h"
#include "core/profile/statistics.h"
#include "tests/bench/bench.h"
#include "tests/support/process.h"

namespace phaselens::bench {
namespace {

struct DecodeFigures {
  std::vector<double> warm_ms;
  // The busy time of all frames, over the CPU time of the whole process, which does nothing else.
  std::vector<double> share_seen;
};

void measure_busy_decode(const Clip& clip, int threads, DecodeFigures& figures) {
  const auto reader = clip.make_reader(threads);
  const int frames = clip.info().frames;
  Recorder recorder;
  const std::clock_t start = std::clock();
  Prefetcher prefetcher(*reader, {.frames = {0, frames}}, 0, recorder);
  for (int frame = 0; frame < frames; ++frame) recorder.complete_step(prefetcher.take({}).frame.index);
  const double process_ms = 1e3 * static_cast<double>(std::clock() - start) / CLOCKS_PER_SEC;
  const Profile profile = recorder.finish();
  Nanoseconds all = 0;
  Nanoseconds warm = 0;
  for (const StepTiming& timing : attribute(profile.spans, profile.steps)) {
    all += timing.busy[Phase::decode];
    warm += timing.step.warmup ? 0 : timing.busy[Phase::decode];
  }
  figures.warm_ms.push_back(to_milliseconds(warm) / (frames - 1));
  figures.share_seen.push_back(to_milliseconds(all) / process_ms);
}

void compare_decoder_threads(const std::string& what, const std::string& path) {
  const auto clip = open_clip(path);
  const int threads = std::max(2, available_cores());
  DecodeFigures several;
  DecodeFigures one;
  race({[&] { measure_busy_decode(*clip, threads, several); }, [&] { measure_busy_decode(*clip, 1, one); }},
       4);
  const double several_ms = describe(several.warm_ms).median;
  const double one_ms = describe(one.warm_ms).median;
  print_row(fmt::format("{}, {} threads", what, threads), several_ms, "one thread", one_ms,
            fmt::format("{:+.1f}%", 100 * (several_ms / one_ms - 1)),
            fmt::format("within 10%; it is {:.0f}% of the process's CPU time",
                        100 * describe(several.share_seen).median));
}

const Benchmark kBusyDecode("busy decode of a warm frame", [] {
  if (!test::has_real_data()) {
    print_note("not measured", "it needs the clips in PHASELENS_TEST_DATA");
    return;
  }
  for (const auto& [name, file] :
       {std::pair{"HEVC, 1080p, a phone's", "media/iphone_1080p_hevc10_hlg_rot90_editlist.mp4"},
        {"AV1, 1080p", "media/av1_10bit_pq_1080p.mp4"},
        {"H.264, a dog", "deforming/dog/video.mp4"},
        {"H.264, 768x432, a still road", "media/fixed_camera_cars_768x432.mp4"},
        {"H.264, 320x180", "media/nasa_two_video_streams.mp4"}})
    compare_decoder_threads(name, test::real_data(file));
  const test::TempFolder folder;
  for (const auto& [name, flags] :
       {std::pair{"VP9, 720p", "libvpx-vp9 -deadline realtime -cpu-used 8 -b:v 4M"},
        {"MJPEG, 720p", "mjpeg -q:v 3"}}) {
    test::ffmpeg(fmt::format("-i {{}} -t 2 -s 1280x720 -c:v {} {{}}", flags),
                 {test::real_data("deforming/dog/video.mp4"), folder / "clip.mkv"});
    compare_decoder_threads(name, folder / "clip.mkv");
  }
});

}  // namespace
}  // namespace phaselens::bench
