#include "tests/cuda/standin/streams.h"

#include <algorithm>

#include "tests/cuda/standin/fault.h"
#include "tests/cuda/standin/schedule.h"

namespace phaselens::standin {
namespace {

using Kind = Operation::Kind;

bool starts_with_unhindered_copy(const CUstream_st& stream) {
  const auto first = std::ranges::find_if(stream.pending, [](const Operation& operation) {
    return operation.is_work() || (operation.kind == Kind::wait && !operation.marker->reached);
  });
  return first != stream.pending.end() && first->kind == Kind::copy;
}

}  // namespace

void Streams::destroy(CUstream_st* stream) {
  finish(find(stream));
  streams_.remove_if([&](const CUstream_st& live) { return &live == stream; });
}

CUstream_st& Streams::find(CUstream_st* stream) {
  if (std::ranges::none_of(streams_, [&](const CUstream_st& live) { return &live == stream; }))
    throw Fault(cudaErrorInvalidResourceHandle, "that is not a live stream");
  return *stream;
}

void Streams::submit(CUstream_st& stream, Operation operation) {
  const StreamPolicy policy = current_schedule().streams;
  const bool times_finished_work =
      operation.kind == Kind::record && stream.ends_in_work && stream.pending.empty();
  const bool runs_now = policy == StreamPolicy::early || times_finished_work ||
                        (policy == StreamPolicy::kernels_first && operation.kind == Kind::kernel);
  stream.ends_in_work = operation.is_work();
  stream.pending.push_back(std::move(operation));
  if (runs_now) finish(stream);
  run_unhindered_copies();
}

void Streams::reach(const Marker& marker) {
  while (!marker.reached) {
    run_next(*marker.stream);
    run_unhindered_copies();
  }
}

void Streams::finish(CUstream_st& stream) {
  while (!stream.pending.empty()) {
    run_next(stream);
    run_unhindered_copies();
  }
}

void Streams::finish_all() {
  for (CUstream_st& stream : streams_) finish(stream);
}

void Streams::run_next(CUstream_st& stream) {
  if (const Operation& next = stream.pending.front(); next.kind == Kind::wait && !next.marker->reached) {
    const std::shared_ptr<const Marker> awaited = next.marker;
    reach(*awaited);
    return;
  }
  const Operation operation = std::move(stream.pending.front());
  stream.pending.pop_front();
  if (operation.kind == Kind::record) operation.marker->reached = std::chrono::steady_clock::now();
  if (!operation.is_work()) return;
  operation.work();
  // The event that follows work is stamped with it, or the work would seem to last until the next wait.
  if (!stream.pending.empty() && stream.pending.front().kind == Kind::record) run_next(stream);
}

void Streams::run_unhindered_copies() {
  if (current_schedule().streams != StreamPolicy::copies_first) return;
  while (true) {
    const auto stream = std::ranges::find_if(streams_, starts_with_unhindered_copy);
    if (stream == streams_.end()) return;
    run_next(*stream);
  }
}

}  // namespace phaselens::standin
