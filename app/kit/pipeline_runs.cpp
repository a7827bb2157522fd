#include "app/kit/pipeline_runs.h"

#include "app/kit/compute_stages.h"
#include "app/kit/y4m_file.h"
#include "core/base/error.h"
#include "core/formats/recording/recording_writer.h"
#include "core/pipeline/pipeline.h"
#include "core/run/saved_setup.h"

namespace phaselens {
namespace {

// A GPU is through the clip in milliseconds: too few calls for a median, and too soon for its clocks to rise.
int count_repeats(const KitClip& clip, const DeviceInfo& device) {
  if (clip.small) return 2;
  return device.is_gpu ? 50 : 1;
}

struct Ran {
  PipelineResults results;
  Profile profile;
};

Ran run(const KitPipeline& kit, const DeviceCatalog& devices, const std::string& device, bool keeps_results,
        int repeat) {
  const PipelineParams params = PipelineParams::from(kit.setup.pipeline);
  Y4mSource source(kit.clip.video);
  Recorder recorder(params.warmup);
  const std::unique_ptr<Backend> backend = open_timed(devices, device, recorder);
  ComputeStages stages(kit, source.info().size, keeps_results, recorder);
  {
    Pipeline pipeline(*backend, stages.stages(), params, recorder);
    if (backend->info().has_queues() && pipeline.frames_in_flight() != params.in_flight)
      throw Error("a stage waits for each frame, so frames in flight were not tried");
    for (int i = 0; i < repeat; ++i) {
      if (i > 0) recorder.next_run();
      pipeline.run(source, {});
    }
  }
  return {stages.take_results(), recorder.finish()};
}

void add_tracks(RecordingWriter& writer, const Setup& setup, const std::vector<Track>& tracks) {
  RecordingWriter::Points points;
  std::vector<KeyedSample> samples;
  for (std::size_t key = 0; key < tracks.size(); ++key) {
    points.emplace_back(key, setup.queries[key]);
    for (int frame = setup.frames.begin; frame < setup.frames.end; ++frame) {
      if (const TrackSample* sample = tracks[key].at(frame)) samples.push_back({key, frame, *sample});
    }
  }
  writer.set_points(std::move(points));
  writer.add_samples(std::move(samples));
}

}  // namespace

PipelineResults compute_results(const KitPipeline& pipeline, const DeviceCatalog& devices,
                                const std::string& device) {
  return run(pipeline, devices, device, true, 1).results;
}

Outcome check_pipeline(const KitPipeline& pipeline, const DeviceCatalog& devices, const std::string& device) {
  return check_agreement(compute_results(pipeline, devices, device),
                         compute_results(pipeline, devices, "cpu"));
}

Profile record_pipeline(const KitPipeline& pipeline, const DeviceCatalog& devices, const DeviceInfo& device,
                        const std::string& path) {
  Setup setup = pipeline.setup;
  setup.device = device.id;
  SavedSetup saved = save_setup(pipeline.clip.video, setup);
  saved.repeat = count_repeats(pipeline.clip, device);
  Ran ran = run(pipeline, devices, device.id, false, saved.repeat);

  RecordingWriter writer(path, describe_machine());
  writer.set_setup(std::move(saved));
  add_tracks(writer, setup, ran.results.tracks);
  writer.begin_run(0, pipeline.name, false);
  writer.add_to_run(0, std::make_shared<const Profile>(ran.profile));
  writer.close();
  return std::move(ran.profile);
}

}  // namespace phaselens
