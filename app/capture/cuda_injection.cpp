// The CUDA driver calls this as it starts. It has CUPTI report the program's work, and keeps that flowing.

#include <dlfcn.h>
#include <glob.h>
#include <pthread.h>
#include <unistd.h>

#include <array>
#include <csignal>
#include <cstdlib>
#include <mutex>
#include <string>

#include "app/capture/channel.h"
#include "app/capture/cupti_records.h"
#include "app/capture/loaded_libraries.h"

namespace phaselens::capture {
namespace {

constexpr std::size_t kBufferBytes = 1 << 20;
constexpr useconds_t kFlushMicroseconds = 100'000;
constexpr int kAlreadySubscribed = 39;
constexpr int kSystemThreadIds = 1;
constexpr std::uint32_t kForcedFlush = 1;
constexpr std::uint32_t kDeviceResetCall = 164;

void* cupti = nullptr;
// A forked child must leave CUPTI alone.
pid_t owner = 0;
std::mutex flush_mutex;
bool has_ended = false;

template <class... Arguments>
int call(void* library, const char* name, Arguments... arguments) {
  void* function = library != nullptr ? dlsym(library, name) : nullptr;
  return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -1;
}

void* load_first(const std::string& pattern) {
  glob_t found{};
  void* library = nullptr;
  if (glob(pattern.c_str(), 0, nullptr, &found) == 0) library = dlopen(found.gl_pathv[0], RTLD_LAZY);
  globfree(&found);
  return library;
}

// The copy that is loaded already; then one among the Python packages beside the program's runtime; then a
// toolkit's.
void* find_cupti() {
  if (void* loaded = find_loaded_library("libcupti.so")) return loaded;
  Dl_info runtime{};
  void* cudart = find_loaded_library("libcudart");
  if (cudart != nullptr && dladdr(dlsym(cudart, "cudaMalloc"), &runtime) != 0) {
    const std::string path = runtime.dli_fname;
    for (const char* place : {"/", "/../../cuda_cupti/lib/"}) {
      if (void* beside = load_first(path.substr(0, path.rfind('/')) + place + "libcupti.so.*")) return beside;
    }
  }
  for (const char* name : {"libcupti.so.13", "libcupti.so.12"}) {
    if (void* on_path = dlopen(name, RTLD_LAZY)) return on_path;
  }
  const char* home = std::getenv("CUDA_HOME");
  for (const char* place : {"/lib*/", "/extras/CUPTI/lib64/"}) {
    if (void* toolkits =
            load_first((home != nullptr ? home : "/usr/local/cuda") + std::string(place) + "libcupti.so.*"))
      return toolkits;
  }
  return nullptr;
}

void give_buffer(std::uint8_t** buffer, std::size_t* size, std::size_t* most_records) {
  *buffer = static_cast<std::uint8_t*>(std::calloc(1, kBufferBytes));
  *size = *buffer != nullptr ? kBufferBytes : 0;
  *most_records = 0;
}

void take_buffer(void* context, std::uint32_t stream, std::uint8_t* buffer, std::size_t /*size*/,
                 std::size_t valid) {
  emit_cupti_records(cupti, buffer, valid);
  std::free(buffer);
  std::size_t dropped = 0;
  call(cupti, "cuptiActivityGetNumDroppedRecords", context, stream, &dropped);
  if (dropped > 0) emit({.kind = Kind::lost, .bytes = static_cast<std::int64_t>(dropped)}, {});
}

void before_device_reset(void* /*user*/, int /*domain*/, std::uint32_t /*call*/, const void* /*data*/) {
  call(cupti, "cuptiActivityFlushAll", kForcedFlush);
}

void flush_at_exit() {
  if (getpid() != owner) return;
  const std::scoped_lock lock(flush_mutex);
  has_ended = true;
  call(cupti, "cuptiActivityFlushAll", kForcedFlush);
}

bool note_gpu_name() {
  std::array<char, 256> name{};
  if (call(find_loaded_library("libcuda.so"), "cuDeviceGetName", name.data(), static_cast<int>(name.size()),
           0) != 0)
    return false;
  note(Kind::gpu_name, name.data());
  return true;
}

// By itself CUPTI hands over only full buffers.
void* keep_flushing(void* /*nothing*/) {
  for (bool has_name = false;; has_name = has_name || note_gpu_name()) {
    usleep(kFlushMicroseconds);
    const std::scoped_lock lock(flush_mutex);
    if (has_ended) return nullptr;
    call(cupti, "cuptiActivityFlushAll", std::uint32_t{0});
  }
}

// The program's signals must go to its own threads.
void start_flushing() {
  sigset_t all;
  sigset_t programs;
  sigfillset(&all);
  pthread_sigmask(SIG_SETMASK, &all, &programs);
  if (pthread_t thread{}; pthread_create(&thread, nullptr, keep_flushing, nullptr) == 0)
    pthread_detach(thread);
  pthread_sigmask(SIG_SETMASK, &programs, nullptr);
}

// Gives CUPTI's error, or 0.
int subscribe() {
  void* subscriber = nullptr;
  if (const int error =
          call(cupti, "cuptiSubscribe", &subscriber, &before_device_reset, static_cast<void*>(nullptr)))
    return error;
  call(cupti, "cuptiEnableCallback", std::uint32_t{1}, subscriber, kCuptiRuntimeDomain, kDeviceResetCall);
  call(cupti, "cuptiSetThreadIdType", kSystemThreadIds);
  if (const int error = call(cupti, "cuptiActivityRegisterTimestampCallback", &now)) return error;
  if (const int error = call(cupti, "cuptiActivityRegisterCallbacks", &give_buffer, &take_buffer))
    return error;
  using enum CuptiKind;
  if (const int error = call(cupti, "cuptiActivityEnable", concurrent_kernel)) return error;
  for (const CuptiKind kind : {CuptiKind::memcpy, peer_memcpy, CuptiKind::memset, runtime, driver, overhead})
    call(cupti, "cuptiActivityEnable", kind);
  return 0;
}

std::string explain_failure(int error) {
  if (cupti == nullptr)
    return "CUDA was used but not seen, since libcupti.so was not found. Install the CUDA toolkit's CUPTI, "
           "or NVIDIA's "
           "CUPTI wheel, and put its folder in LD_LIBRARY_PATH.";
  if (error == kAlreadySubscribed)
    return "CUDA was used but not seen, since another profiler holds CUPTI. Record without nsys, ncu or "
           "torch.profiler.";
  return "CUDA was used but not seen, since CUPTI refused with its error " + std::to_string(error) +
         ". It may not suit this driver.";
}

}  // namespace

// Whatever happens here, the program's CUDA starts.
extern "C" int InitializeInjection() {
  if (owner != 0) return 1;
  owner = getpid();
  cupti = find_cupti();
  if (const int error = subscribe()) {
    note(Kind::problem, explain_failure(error));
    return 1;
  }
  note(Kind::attached, "CUDA");
  std::atexit(flush_at_exit);
  start_flushing();
  return 1;
}

}  // namespace phaselens::capture
