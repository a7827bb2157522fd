#include <fmt/core.h>

#include "app/operators.h"
#include "core/base/text.h"
#include "core/base/thread_pool.h"
#include "core/inference/onnx_api.h"
#include "core/inference/pretrained.h"
#include "core/inference/signature.h"
#include "core/media/frame_index.h"
#include "core/media/still_clip.h"
#include "core/ops/model/task/model_spec.h"
#include "core/pipeline/pipeline.h"
#include "core/run/assembly.h"
#include "core/sample/moving_texture.h"
#include "tests/bench/bench.h"
#include "tests/support/networks.h"

namespace phaselens::bench {
namespace {

// Few enough in all for every node of every run to be timed, which is the stage's costlier state.
constexpr int kRounds = 81;
constexpr int kFrames = 4;

// Its Run on a tensor that is ready, without profiling.
Work bare_runs(const std::string& model, int threads) {
  const ort::Owned<ort::SessionOptions> options = ort::CreateSessionOptions();
  ort::SetIntraOpNumThreads(options.get(), threads);
  // Otherwise its idle threads spin on through the other contender's turn.
  ort::AddSessionConfigEntry(options.get(), "session.force_spinning_stop", "1");
  const std::shared_ptr<ort::Session> session =
      ort::CreateSession(onnx_environment(), model.c_str(), options.get());
  const std::array<std::int64_t, 4> shape{1, 3, 224, 224};
  const std::shared_ptr<ort::Value> input =
      ort::CreateTensorAsOrtValue(ort::GetAllocatorWithDefaultOptions(), shape.data(), shape.size(),
                                  static_cast<int>(ElementType::float32));
  std::fill_n(static_cast<float*>(ort::GetTensorMutableData(input.get())), 3 * 224 * 224, 0.5F);
  return [session, input] {
    const std::array names{"image", "logits"};
    const ort::Value* feed = input.get();
    for (int frame = 0; frame < kFrames; ++frame)
      ort::Run(session.get(), nullptr, &names[0], &feed, 1, &names[1], 1);
  };
}

void race_on(const std::string& model, const Frame& picture, int threads) {
  const StillClip clip({.path = "photo", .size = picture.size(), .frames = kFrames},
                       [&](int) { return picture; }, {}, {});
  Setup setup;
  setup.frames = clip.info().all_frames();
  setup.pipeline.set("threads", std::to_string(threads)).set("prefetch", "0");
  setup.stages = {Settings(model_spec()).set("model", model)};
  Recorder recorder;
  // Taken apart, since the runner would load the network again for each round.
  SharedState shared;
  Assembly assembly({clip, setup}, {}, built_in_operators(), {recorder, threads}, shared);
  const std::unique_ptr<Backend> backend = machine_devices().open("cpu");
  const std::unique_ptr<FrameSource> source = clip.make_reader(1);
  const Work stage = [&] {
    run_pipeline(*source, *backend, assembly.stages(), {}, recorder, PipelineParams::from(setup.pipeline));
  };
  const std::vector<double> times = race({stage, bare_runs(model, threads)}, kRounds);
  print_row(fmt::format("ResNet-18 on {}x{}, {}", picture.size().width, picture.size().height,
                        counted(threads, "thread")),
            times[0] / kFrames, "ONNX Runtime, bare", times[1] / kFrames,
            fmt::format("{:+.1f}%", 100 * (times[0] / times[1] - 1)), "at most +5%");
  const Nanoseconds start = host_now();
  assembly.finish(setup.frames);
  print_note("  reading node times, after the run",
             format_duration(to_milliseconds(host_now() - start) / recorder.current_step()) + " a frame");
}

void model_stage() {
  if (const std::string obstacle = test::why_no_pretrained("resnet18"); !obstacle.empty()) {
    print_note("skipped", shorten(obstacle, 200));
    return;
  }
  const std::string model = pretrained_path("resnet18");
  const Frame picture = test::has_real_data() ? read_first_frame(test::real_data("media/photo_coffee.png"))
                                              : MovingTexture{{600, 400}}.frame(0);
  race_on(model, picture, 1);
  if (available_cores() > 1) race_on(model, picture, available_cores());
}

const Benchmark kModel("model stage", model_stage);

}  // namespace
}  // namespace phaselens::bench
