#include "tests/support/small_scene.h"

namespace phaselens::test {

int SmallScene::Result::count_spans(std::string_view name) const {
  return static_cast<int>(
      std::ranges::count_if(profile.spans, [&](const Span& span) { return span.name.text() == name; }));
}

// A slope with a step in it, which differs on every frame.
SmallScene::SmallScene() {
  std::vector<float> truth;
  std::vector<float> sparse;
  for (int frame = 0; frame < kFrames; ++frame) {
    for (int pixel = 0; pixel < kSize.width * kSize.height; ++pixel) {
      const int x = pixel % kSize.width;
      truth.push_back(2 + 0.1F * frame + 0.02F * x + (x > 30 + frame ? 3 : 0));
      sparse.push_back((pixel + frame) % 11 == 0 ? truth.back() : 0);
    }
  }
  const Shape shape{kFrames, kSize.height, kSize.width};
  write_array(folder / "truth.npy", shape, truth);
  write_array(folder / "sparse.npy", shape, sparse);
}

Setup SmallScene::setup(const std::string& device, const std::vector<std::string>& stages) const {
  Setup made;
  made.device = device;
  made.frames = {0, kFrames};
  for (const std::string& stage : stages) {
    const std::string id = stage.substr(0, stage.find(' '));
    Settings& settings = made.stages.emplace_back(settings_of(id));
    if (id != stage) settings.set("method", stage.substr(id.size() + 1));
    // One starts late, so that there is a backward pass too.
    if (id == "track") made.queries = {{"a", {0, 20, 20}}, {"b", {3, 40, 24}}};
    if (id == "filter") settings.set("sigma-space", "2");
    if (id == "depth") settings.set("sparse", folder / "sparse.npy").set("truth", folder / "truth.npy");
    if (id == "preprocess") settings.set("size", "16").set("crop-size", "16");
    if (id == "sparse") settings.set("width", "2").set("depth", "1");
  }
  return made;
}

SmallScene::Result SmallScene::run(const Setup& setup, int repeats,
                                   std::optional<std::vector<std::string>> outputs) {
  Result result{empty_tracks(setup.queries.size(), setup.frames), {}, {}, {}};
  Recorder recorder;
  RunRequest request{.clip = *clip, .setup = setup, .recorder = &recorder, .repeats = repeats};
  for (const Settings& stage : setup.stages) {
    const std::string& id = stage.spec().id;
    if (outputs ? std::ranges::count(*outputs, id) > 0 : id != "track")
      request.outputs[id] = folder / ("out-" + id + ".npy");
  }
  const auto keep = [&](int query, int frame, const TrackSample& sample) {
    result.tracks[query].set(frame, sample);
  };
  result.reports = runner.run(request, {.on_sample = keep}).reports;
  result.profile = recorder.finish();
  for (const auto& [id, path] : request.outputs) result.files[id] = read_file(path);
  return result;
}

}  // namespace phaselens::test
