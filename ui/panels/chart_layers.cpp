#include "ui/panels/chart_layers.h"

#include <numeric>

#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

std::vector<ChartLayer> phase_layers(std::span<const Phase> phases,
                                     PerPhase<Nanoseconds> StepTiming::* times) {
  std::vector<ChartLayer> layers;
  for (const Phase phase : phases) {
    layers.push_back({to_qt(phase_name(phase)), phase_color(phase),
                      [=](const StepTiming& timing) { return (timing.*times)[phase]; }});
  }
  return layers;
}

Nanoseconds working_time(const StageShare& share) {
  return std::reduce(share.wall.values.begin(), share.wall.values.end()) - share.wall[Phase::idle];
}

// From Paul Tol's muted set, which stays distinct under colour blindness and shares no colour with the
// phases.
QColor stage_color(std::size_t index) {
  constexpr std::array<QRgb, 8> kColors{0xDDCC77, 0x6F63C9, 0xCC6677, 0x44AA99,
                                        0xAA4499, 0x999933, 0x88CCEE, 0x882255};
  return kColors[index % kColors.size()];
}

}  // namespace

std::vector<ChartLayer> wall_share_layers() { return phase_layers(kPhases, &StepTiming::wall); }

std::vector<ChartLayer> busy_time_layers() { return phase_layers(kMainPhases, &StepTiming::busy); }

std::vector<ChartLayer> stage_layers(std::span<const StepTiming> timings) {
  std::vector<Label> stages;
  for (const StepTiming& timing : timings) {
    for (const StageShare& share : timing.by_stage) {
      if (share.stage != kBetweenStages && working_time(share) > 0 &&
          std::ranges::count(stages, share.stage) == 0)
        stages.push_back(share.stage);
    }
  }
  if (stages.empty()) return {};
  // By name, so that runs of the same stages have the same colours.
  std::ranges::sort(stages, {}, &Label::text);
  stages.push_back(kBetweenStages);
  std::vector<ChartLayer> layers;
  layers.reserve(stages.size() + 1);
  for (const Label stage : stages) {
    layers.push_back({to_qt(stage.text()),
                      stage == kBetweenStages ? phase_color(Phase::host) : stage_color(layers.size()),
                      [stage](const StepTiming& timing) {
                        const auto share = std::ranges::find(timing.by_stage, stage, &StageShare::stage);
                        return share != timing.by_stage.end() ? working_time(*share) : 0;
                      }});
  }
  layers.push_back(wall_share_layers().back());
  return layers;
}

}  // namespace phaselens::ui
