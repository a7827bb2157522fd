#include "core/ops/sparse/task/sparse_race.h"

#include "core/base/error.h"

namespace phaselens {
namespace {

// Null for what only starts work or waits for it.
double* part_for(const Span& span, LapTimes& times) {
  const std::string_view name = span.name.text();
  if (span.stage.text() != "sparse" || span.action == Action::launch_kernel ||
      span.action == Action::launch_copy)
    return nullptr;
  if (name == "reduce_mask" || name.starts_with("download")) return &times.reducing_mask;
  if (name.starts_with("motion") || name.ends_with("mask")) return &times.making_mask;
  return span.phase == Phase::kernel ? &times.convolving : nullptr;
}

}  // namespace

LapTimes& LapTimes::operator+=(const LapTimes& other) {
  wall += other.wall;
  making_mask += other.making_mask;
  reducing_mask += other.reducing_mask;
  convolving += other.convolving;
  return *this;
}

SparseRace::SparseRace(const StudyContext& context, std::span<const SparseJob> jobs) : context_(context) {
  try {
    PipelineParams params = PipelineParams::from(context.pipeline);
    params.in_flight = 1;
    params.blocking_launches = false;
    context.backend.begin_run(recorder_, params);
    for (const SparseJob& job : jobs) convolvers_.push_back(context.backend.make<SparseConvolver>(job));
  } catch (...) {
    context.backend.end_run();
    throw;
  }
}

SparseRace::~SparseRace() { context_.backend.end_run(); }

void SparseRace::show(Frame frame) {
  context_.clip.info().require_own_size(frame);
  frame_ = std::move(frame);
  context_.backend.send(frame_, recorder_.current_step(), true, false);
  context_.backend.begin_step();
  for (const auto& convolver : convolvers_) convolver->take_input(frame_);
  context_.backend.end_step();
  context_.backend.finish_step();
  recorder_.complete_step(frame_.index);
}

LapTimes SparseRace::lap(int job, const std::function<MaskLevels()>& get_mask) {
  throw_if_stopped(context_.stop);
  const int step = recorder_.current_step();
  context_.backend.begin_step();
  const Nanoseconds start = host_now();
  const MaskLevels mask = get_mask ? get_mask() : MaskLevels();
  LapTimes times{.making_mask = get_mask ? to_milliseconds(host_now() - start) : 0};
  convolvers_[job]->launch(frame_, mask);
  context_.backend.end_step();
  context_.backend.finish_step();
  times.wall = to_milliseconds(host_now() - start);
  recorder_.complete_step(frame_.index);

  const Profile news = recorder_.news(step, known_spans_);
  known_spans_ += news.spans.size();
  for (const Span& span : news.spans) {
    double* part = span.step == step ? part_for(span, times) : nullptr;
    if (part != nullptr) *part += to_milliseconds(span.duration());
  }
  return times;
}

}  // namespace phaselens
