#pragma once

#include <any>
#include <functional>
#include <memory>
#include <string>
#include <vector>

#include "core/base/thread_pool.h"
#include "core/profile/recorder.h"

namespace phaselens {

// CUDA and OpenCL share their kernels and launch code, and so are one family.
enum class Family : std::uint8_t { cpu, device };

// What a backend gives to the operators that it makes. Each family has its own kind.
struct MethodContext {
  Family family;
};

struct CpuContext : MethodContext {
  static constexpr Family kFamily = Family::cpu;

  CpuContext(ThreadPool& threads, Recorder& spans) : MethodContext{kFamily}, pool(threads), recorder(spans) {}

  auto call(const auto& make, const auto& job) const { return make(job, pool, recorder); }

  ThreadPool& pool;
  Recorder& recorder;
};

// The code for each operator, method and device family. An operator's interface names itself as `kOperator`,
// and its parameters as `Job`, which has a `method_name()`.
class MethodRegistry {
 public:
  // `maker` takes the job, and then what the context's `call` passes.
  template <class Interface, class Context, class Make>
  void add(std::string_view method, Make maker) {
    const Factory<Interface> factory = [maker](const auto& job, const MethodContext& context) {
      return static_cast<const Context&>(context).call(maker, job);
    };
    entries_.push_back({Interface::kOperator, std::string(method), Context::kFamily, factory});
  }

  // Throws Error if the context's family has no such method.
  template <class Interface>
  std::unique_ptr<Interface> make(const typename Interface::Job& job, const MethodContext& context) const {
    const std::any& factory = find(Interface::kOperator, job.method_name(), context.family);
    return std::any_cast<const Factory<Interface>&>(factory)(job, context);
  }

  bool has(std::string_view id, std::string_view method, Family family) const;

 private:
  template <class Interface>
  using Factory =
      std::function<std::unique_ptr<Interface>(const typename Interface::Job&, const MethodContext&)>;

  struct Entry {
    std::string_view id;
    std::string method;
    Family family;
    std::any factory;
  };

  const std::any* lookup(std::string_view id, std::string_view method, Family family) const;
  const std::any& find(std::string_view id, std::string_view method, Family family) const;

  std::vector<Entry> entries_;
};

}  // namespace phaselens
