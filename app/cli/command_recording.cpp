#include "app/cli/command_recording.h"

#include <utility>

#include "app/cli/terminal.h"
#include "core/base/rest.h"

namespace phaselens {
namespace {

constexpr int kRun = 0;
constexpr std::chrono::milliseconds kInterval(200);

}  // namespace

CommandRecording::CommandRecording(const std::string& path, std::vector<std::string> sources,
                                   const Recorder& recorder)
    : path_(path), sources_(std::move(sources)), recorder_(recorder), writer_(path, describe_machine()) {
  writer_.write_now();
}

void CommandRecording::start(const Clip& input, const Setup& setup, int repeat, const PointExtras& extras) {
  SavedSetup saved = save_setup(input.info().path, setup);
  saved.frame_seconds = input.frame_seconds();
  saved.add_files(sources_);
  saved.repeat = repeat;
  saved.truth = extras.truth;
  saved.scale = extras.scale;
  writer_.set_setup(std::move(saved));
  RecordingWriter::Points points;
  for (const Query& query : setup.queries) points.emplace_back(points.size(), query);
  writer_.set_points(std::move(points));
  RecordingWriter::Edits edits;
  for (const TrackEdits& own : extras.edits) edits.emplace_back(edits.size(), own);
  writer_.set_edits(std::move(edits));
  writer_.begin_run(kRun, kCommandLineRun, false);
  writer_.start([this](const std::string& /*message*/) { has_failed_ = true; });
  follower_ = std::jthread([this](const std::stop_token& stop) {
    yield_to_waker();
    try {
      while (rest_for(kInterval, stop)) hand_over();
    } catch (const std::exception&) {
      failure_ = std::current_exception();
      has_failed_ = true;
    }
  });
}

void CommandRecording::add(int query, int frame, const TrackSample& sample) {
  const std::scoped_lock lock(mutex_);
  samples_.push_back({static_cast<std::uint64_t>(query), frame, sample});
}

void CommandRecording::hand_over() {
  const auto news = std::make_shared<const Profile>(recorder_.news(known_steps_, known_spans_));
  known_steps_ += news->steps.size();
  known_spans_ += news->spans.size();
  std::unique_lock lock(mutex_);
  std::vector<KeyedSample> samples = std::exchange(samples_, {});
  lock.unlock();
  // In this order, so that no step is saved without its samples.
  writer_.add_samples(std::move(samples));
  writer_.add_to_run(kRun, news);
}

void CommandRecording::stop_following() {
  follower_ = {};
  if (failure_) std::rethrow_exception(failure_);
  hand_over();
}

void CommandRecording::finish() {
  stop_following();
  writer_.finish_run(kRun);
  writer_.close();
  // Also one that an unfinished run had set aside.
  remove_earlier_file(path_);
}

void CommandRecording::close_as_fragment() {
  if (!follower_.joinable()) return;
  stop_following();
  writer_.close();
  if (!earlier_file(path_).empty()) print_warning(describe_earlier_file(path_));
}

}  // namespace phaselens
