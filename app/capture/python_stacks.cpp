#include "app/capture/python_stacks.h"

#include <pthread.h>
#include <unistd.h>

#include <array>
#include <atomic>
#include <functional>
#include <string>
#include <utility>
#include <vector>

#include "app/capture/channel.h"
#include "app/capture/python_api.h"

namespace phaselens::capture {
namespace {

using Object = PythonObject;

constexpr std::int64_t kLeastCallerInterval = 20'000'000;
// Of a deeper stack, the middle is left out.
constexpr std::size_t kFramesAtEachEnd = 50;

struct FrameApi {
  void* (*lock_holder)() = find_in_python<void*()>("PyThreadState_GetUnchecked");
  void* (*this_threads_state)() = find_in_python<void*()>("PyGILState_GetThisThreadState");
  Object (*error)() = find_in_python<Object()>("PyErr_Occurred");
  void (*clear_error)() = find_in_python<void()>("PyErr_Clear");
  Object (*from_sys)(const char*) = find_in_python<Object(const char*)>("PySys_GetObject");
  Object (*call)(Object, Object) = find_in_python<Object(Object, Object)>("PyObject_CallObject");
  int (*next_item)(Object, ssize_t*, Object*,
                   Object*) = find_in_python<int(Object, ssize_t*, Object*, Object*)>("PyDict_Next");
  unsigned long (*number)(Object) = find_in_python<unsigned long(Object)>("PyLong_AsUnsignedLong");
  Object (*frame_of)(void*) = find_in_python<Object(void*)>("PyThreadState_GetFrame");
  Object (*back)(Object) = find_in_python<Object(Object)>("PyFrame_GetBack");
  Object (*code)(Object) = find_in_python<Object(Object)>("PyFrame_GetCode");
  int (*line)(Object) = find_in_python<int(Object)>("PyFrame_GetLineNumber");
  Object (*attribute)(Object,
                      const char*) = find_in_python<Object(Object, const char*)>("PyObject_GetAttrString");
  const char* (*utf8)(Object) = find_in_python<const char*(Object)>("PyUnicode_AsUTF8");
  void (*release)(Object) = find_in_python<void(Object)>("Py_DecRef");
  // From Python 3.10.
  int (*stop_collecting)() = find_in_python<int()>("PyGC_Disable");
  int (*resume_collecting)() = find_in_python<int()>("PyGC_Enable");
  // From 3.11.
  int (*instruction)(Object) = find_in_python<int(Object)>("PyFrame_GetLasti");
  int (*locate)(Object, int, int*, int*, int*,
                int*) = find_in_python<int(Object, int, int*, int*, int*, int*)>("PyCode_Addr2Location");

  std::string text_of(Object owner, const char* name) const {
    Object value = attribute(owner, name);
    const char* bytes = value != nullptr ? utf8(value) : nullptr;
    std::string text = bytes != nullptr ? bytes : "?";
    release(value);
    clear_error();
    return text;
  }

  std::string describe_frame(Object frame) const {
    Object its_code = code(frame);
    const std::string file = text_of(its_code, "co_filename");
    std::string text = text_of(its_code, "co_name") + " (" + file + ':' + std::to_string(line(frame)) + ')';
    if (file.find("-packages/") == std::string::npos && file.find("/lib/python") == std::string::npos &&
        !file.starts_with('<')) {
      std::array<int, 4> place{};
      if (locate != nullptr && instruction != nullptr)
        locate(its_code, instruction(frame), place.data(), &place[1], &place[2], &place[3]);
      text += '\t';
      for (const int part : place) text += std::to_string(part) + ' ';
    }
    release(its_code);
    return text + '\n';
  }

  std::string describe_stack(Object innermost) const {
    std::vector<Object> frames{innermost};
    while (Object outer = back(frames.back())) frames.push_back(outer);
    std::string text;
    for (std::size_t depth = frames.size(); depth-- > 0;) {
      if (depth < kFramesAtEachEnd || depth + kFramesAtEachEnd >= frames.size())
        text += describe_frame(frames[depth]);
      if (depth > 0) release(frames[depth]);
    }
    return text;
  }

  void without_collecting(const std::function<void()>& work) const {
    const bool was_collecting = stop_collecting != nullptr && stop_collecting() != 0;
    work();
    clear_error();
    if (was_collecting) resume_collecting();
  }
};

std::atomic<const FrameApi*> frame_api = nullptr;

// Linux makes the id of a thread's CPU clock from the thread's own.
std::uint32_t system_id_of(pthread_t thread) {
  clockid_t clock = 0;
  return pthread_getcpuclockid(thread, &clock) == 0 ? ~(clock >> 3) : 0;
}

// Apart for each pair of a call and the one before, as the recorder tells them.
bool is_due(const char* call, std::int64_t time) {
  constexpr std::size_t kPairs = 61;
  thread_local std::array<std::int64_t, kPairs> last_times{};
  thread_local const char* last_call = nullptr;
  const auto before = reinterpret_cast<std::uintptr_t>(std::exchange(last_call, call));
  std::int64_t& last = last_times[(reinterpret_cast<std::uintptr_t>(call) + 7 * before) % kPairs];
  if (time - last < kLeastCallerInterval) return false;
  last = time;
  return true;
}

}  // namespace

bool begin_reading_python_stacks() {
  static FrameApi api;
  if (api.lock_holder == nullptr) api.lock_holder = find_in_python<void*()>("_PyThreadState_UncheckedGet");
  if (api.lock_holder != nullptr && api.frame_of != nullptr) frame_api = &api;
  return frame_api != nullptr;
}

bool sample_python_threads(std::int64_t due) {
  static std::size_t last_hash = 0;
  const FrameApi& api = *frame_api;
  const std::int64_t taken = now();
  std::size_t hash = 0;
  api.without_collecting([&] {
    Object frames = api.call(api.from_sys("_current_frames"), nullptr);
    Object id = nullptr;
    Object frame = nullptr;
    for (ssize_t place = 0; frames != nullptr && api.next_item(frames, &place, &id, &frame) != 0;) {
      const std::uint32_t thread = system_id_of(api.number(id));
      if (thread == this_thread()) continue;
      const std::string stack = api.describe_stack(frame);
      emit({.kind = Kind::python_stack, .thread = thread, .start = std::min(due, taken), .end = taken},
           stack);
      if (std::cmp_not_equal(thread, getpid())) hash += std::hash<std::string>()(stack);
    }
    api.release(frames);
  });
  return std::exchange(last_hash, hash) != hash;
}

void emit_python_caller(const char* call, std::int64_t time) {
  const FrameApi* api = frame_api;
  if (api == nullptr || !is_due(call, time)) return;
  void* state = api->lock_holder();
  if (state == nullptr || state != api->this_threads_state() || api->error() != nullptr) return;
  api->without_collecting([&] {
    Object frame = api->frame_of(state);
    if (frame != nullptr)
      emit({.kind = Kind::python_stack, .thread = this_thread(), .start = time, .end = time},
           api->describe_stack(frame));
    api->release(frame);
  });
}

}  // namespace phaselens::capture
