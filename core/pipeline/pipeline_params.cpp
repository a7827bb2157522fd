#include "core/pipeline/pipeline_params.h"

namespace phaselens {

const StageSpec& pipeline_spec() {
  static const StageSpec spec{
      "pipeline",
      "Pipeline",
      {{.name = "threads",
        .label = "Threads",
        .type = ParameterType::integer,
        .default_value = "0",
        .help = "Threads for the decoder and for CPU operators, or 0 for one per core",
        .maximum = 1024,
        .zero_means = "one per core"},
       {.name = "decoder",
        .label = "Decoder",
        .type = ParameterType::choice,
        .default_value = "cpu",
        .help = "nvdec decodes on an NVIDIA card and leaves the frames there",
        .choices = {"cpu", "nvdec"}},
       {.name = "prefetch",
        .label = "Prefetch",
        .type = ParameterType::integer,
        .default_value = "4",
        .help = "Frames decoded ahead on another thread, or 0 to decode in series",
        .maximum = 256,
        .unit = "frames",
        .zero_means = "off"},
       {.name = "staging",
        .label = "Staging",
        .type = ParameterType::choice,
        .default_value = "pinned",
        .help = "The host memory that frames are uploaded from",
        .choices = {"pinned", "pageable"}},
       {.name = "launch",
        .label = "Launch",
        .type = ParameterType::choice,
        .default_value = "async",
        .help = "blocking waits for each kernel, so that a stopwatch around the call reads its true time",
        .choices = {"async", "blocking"}},
       {.name = "in-flight",
        .label = "In flight",
        .type = ParameterType::integer,
        .default_value = "1",
        .help = "Frames that a device may work on before the host waits",
        .minimum = 1,
        .maximum = kMostInFlight,
        .unit = "frames"},
       {.name = "handoff",
        .label = "Hand-off",
        .type = ParameterType::choice,
        .default_value = "device",
        .help = "host downloads a stage's result and uploads it again for the next, to show what that costs",
        .choices = {"device", "host"}},
       {.name = "warmup",
        .label = "Warm-up",
        .type = ParameterType::integer,
        .default_value = "1",
        .help = "Steps that are recorded and marked, but left out of the steady-state figures",
        .maximum = 1'000'000'000,
        .unit = "steps"}}};
  return spec;
}

PipelineParams PipelineParams::from(const Settings& settings) {
  return {.threads = settings.integer("threads"),
          .uses_nvdec = settings.is("decoder", "nvdec"),
          .prefetch = settings.integer("prefetch"),
          .pinned_staging = settings.is("staging", "pinned"),
          .blocking_launches = settings.is("launch", "blocking"),
          .in_flight = settings.integer("in-flight"),
          .handoff = settings.choice<Handoff>("handoff"),
          .warmup = settings.integer("warmup")};
}

}  // namespace phaselens
