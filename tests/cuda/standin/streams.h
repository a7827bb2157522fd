#pragma once

#include <chrono>
#include <deque>
#include <functional>
#include <list>
#include <memory>
#include <optional>

#include "tests/cuda/standin/include/cuda_runtime_api.h"

namespace phaselens::standin {

// A place in a stream, where an event was recorded.
struct Marker {
  CUstream_st* stream = nullptr;
  std::optional<std::chrono::steady_clock::time_point> reached = {};
  int queries = 0;
};

struct Operation {
  enum class Kind { copy, kernel, record, wait };

  bool is_work() const { return kind == Kind::copy || kind == Kind::kernel; }

  Kind kind = Kind::copy;
  std::function<void()> work = {};
  std::shared_ptr<Marker> marker = {};  // what is recorded or waited for
};

struct CUstream_st {
  std::deque<Operation> pending;
  bool ends_in_work = false;
};

// Streams are queues, not threads: their work runs on the calling thread, when the schedule says.
class Streams {
 public:
  CUstream_st* create() { return &streams_.emplace_back(); }
  void destroy(CUstream_st* stream);
  bool empty() const { return streams_.empty(); }
  // Throws Fault unless the stream is live.
  CUstream_st& find(CUstream_st* stream);

  void submit(CUstream_st& stream, Operation operation);

  // These run what must run first, and no more than the schedule adds.
  void reach(const Marker& marker);
  void finish(CUstream_st& stream);
  void finish_all();

 private:
  void run_next(CUstream_st& stream);
  void run_unhindered_copies();

  std::list<CUstream_st> streams_;
};

}  // namespace phaselens::standin
