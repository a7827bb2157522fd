#include "tests/support/running.h"

#include "cuda/device_backend.h"

namespace phaselens::test {

std::unique_ptr<Backend> WatchedDevices::open(std::string_view name) const {
  return name == "opencl:0" ? make_device_backend(watched_opencl_device(watch), methods())
                            : machine_devices().open(name);
}

Settings settings_of(std::string_view id) { return Settings(built_in_operators().get(id).spec); }

void show_frames(const Clip& clip, const Settings& stage, FrameRange frames, const std::string& device,
                 const std::function<void(FrameResult&)>& take) {
  Setup setup;
  setup.device = device;
  setup.frames = frames;
  setup.stages = {stage};
  Runner(built_in_operators(), machine_devices())
      .run({clip, setup, Purpose::export_file},
           {.on_results = [&](int /*frame*/, std::vector<FrameResult> results) { take(results.at(0)); }});
}

}  // namespace phaselens::test
