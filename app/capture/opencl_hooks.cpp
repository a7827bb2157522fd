#include "app/capture/opencl_hooks.h"

#include <array>
#include <cstring>
#include <tuple>
#include <utility>

#include "app/capture/opencl_queues.h"
#include "app/capture/python_stacks.h"

namespace phaselens::capture {
namespace {

using Next = const cl_icd_dispatch&;

std::array<cl_icd_dispatch, kOpenClRoutes> originals{};
// A call may pass both the layer and a wrapped driver, and a driver may call itself.
thread_local bool is_inside = false;

// A function of the table, and its name.
template <auto Entry>
const char* name_of = nullptr;

// Calls `Hook::run(next, function, name, arguments...)`.
template <std::size_t Route, auto Entry, class Hook, class Result, class... Arguments>
Result CL_API_CALL hooked(Arguments... arguments) {
  Next next = originals[Route];
  if (is_inside) return (next.*Entry)(arguments...);
  is_inside = true;
  const Result result = Hook::run(next, next.*Entry, name_of<Entry>, arguments...);
  is_inside = false;
  return result;
}

struct Timed {
  static auto run(Next /*next*/, auto function, const char* name, auto... arguments) {
    const std::int64_t start = now();
    const auto result = function(arguments...);
    emit_since(start, Kind::call, name);
    collect_commands();
    return result;
  }
};

// For calls by which a program may learn that work is done.
struct Collecting {
  static auto run(Next /*next*/, auto function, const char* /*name*/, auto... arguments) {
    const auto result = function(arguments...);
    collect_commands();
    return result;
  }
};

template <auto Replacement>
struct Replaced {
  static auto run(Next next, auto /*function*/, const char* /*name*/, auto... arguments) {
    return Replacement(next, arguments...);
  }
};

// Reads, writes and maps say so right after the memory that they work on.
template <class Subject, class Third>
bool blocks(cl_command_queue /*queue*/, Subject /*subject*/, [[maybe_unused]] Third third, auto... /*rest*/) {
  if constexpr (std::is_same_v<Subject, cl_mem> && std::is_same_v<Third, cl_bool>) return third != CL_FALSE;
  return false;
}

// `Describe` gets the table and the call's arguments as a tuple.
template <auto Describe>
struct Enqueued {
  template <class... Arguments>
  static auto run(Next next, auto function, const char* name, Arguments... given) {
    std::tuple arguments(given...);
    cl_event*& event = std::get<cl_event*>(arguments);
    cl_event own = nullptr;
    if (event == nullptr) event = &own;
    const std::int64_t start = now();
    const auto result = std::apply(function, arguments);
    const std::int64_t end = now();
    constexpr bool kMaps = std::is_pointer_v<decltype(result)>;
    if ((result != decltype(result){}) != kMaps) return result;
    if (event != &own) next.clRetainEvent(*event);
    OpenClWork work = Describe(next, arguments);
    if constexpr (kMaps) note_mapped(result, work.bytes);
    const std::uint64_t tie =
        watch_command(next, std::get<0>(arguments), *event, std::move(work), start, end);
    emit({.kind = Kind::call, .thread = this_thread(), .start = start, .end = end, .correlation = tie},
         blocks(given...) ? std::string(name) + " (blocking)" : name);
    emit_python_caller(name, end);
    collect_commands();
    return result;
  }
};

std::size_t volume(const std::size_t* region) { return region[0] * region[1] * region[2]; }

std::size_t image_bytes(Next next, cl_mem image, const std::size_t* region) {
  std::size_t pixel = 0;
  next.clGetImageInfo(image, CL_IMAGE_ELEMENT_SIZE, sizeof pixel, &pixel, nullptr);
  return pixel * volume(region);
}

using std::get;
using enum Kind;

constexpr auto kKernel = [](Next next, const auto& a) {
  std::size_t size = 0;
  next.clGetKernelInfo(get<1>(a), CL_KERNEL_FUNCTION_NAME, 0, nullptr, &size);
  std::string name(size, '\0');
  next.clGetKernelInfo(get<1>(a), CL_KERNEL_FUNCTION_NAME, size, name.data(), nullptr);
  name.resize(std::strlen(name.c_str()));
  return OpenClWork{kernel, std::move(name)};
};
constexpr auto kRead = [](Next, const auto& a) {
  return OpenClWork{download, "read buffer", get<4>(a), get<5>(a)};
};
constexpr auto kWrite = [](Next, const auto& a) {
  return OpenClWork{upload, "write buffer", get<4>(a), get<5>(a)};
};
constexpr auto kCopy = [](Next, const auto& a) { return OpenClWork{device_copy, "copy buffer", get<5>(a)}; };
constexpr auto kFill = [](Next, const auto& a) { return OpenClWork{fill, "fill buffer", get<5>(a)}; };
constexpr auto kReadRect = [](Next, const auto& a) {
  return OpenClWork{download, "read buffer", volume(get<5>(a)), get<10>(a)};
};
constexpr auto kWriteRect = [](Next, const auto& a) {
  return OpenClWork{upload, "write buffer", volume(get<5>(a)), get<10>(a)};
};
constexpr auto kCopyRect = [](Next, const auto& a) {
  return OpenClWork{device_copy, "copy buffer", volume(get<5>(a))};
};
constexpr auto kReadImage = [](Next next, const auto& a) {
  return OpenClWork{download, "read image", image_bytes(next, get<1>(a), get<4>(a)), get<7>(a)};
};
constexpr auto kWriteImage = [](Next next, const auto& a) {
  return OpenClWork{upload, "write image", image_bytes(next, get<1>(a), get<4>(a)), get<7>(a)};
};
constexpr auto kFillImage = [](Next next, const auto& a) {
  return OpenClWork{fill, "fill image", image_bytes(next, get<1>(a), get<4>(a))};
};
template <std::size_t Image, std::size_t Region>
constexpr auto kCopyImage = [](Next next, const auto& a) {
  return OpenClWork{device_copy, "copy image", image_bytes(next, get<Image>(a), get<Region>(a))};
};
constexpr auto kMap = [](Next, const auto& a) { return OpenClWork{download, "map buffer", get<5>(a)}; };
constexpr auto kMapImage = [](Next next, const auto& a) {
  return OpenClWork{download, "map image", image_bytes(next, get<1>(a), get<5>(a))};
};
constexpr auto kUnmap = [](Next, const auto& a) {
  note_unmapped(get<2>(a));
  return OpenClWork{upload, "unmap"};
};
constexpr auto kCopyShared = [](Next, const auto& a) {
  return OpenClWork{device_copy, "copy shared memory", get<4>(a)};
};

template <std::size_t Route>
class Hooker {
 public:
  Hooker(cl_icd_dispatch& table, std::size_t entries) : table_(table) {
    std::memcpy(&originals[Route], &table, std::min(sizeof table, entries * sizeof(void*)));
  }

  template <auto Entry, class Hook>
  void hook(const char* name) const {
    name_of<Entry> = name;
    if (originals[Route].*Entry != nullptr) replace<Entry, Hook>(table_.*Entry);
  }

 private:
  template <auto Entry, class Hook, class Result, class... Arguments>
  static void replace(Result(CL_API_CALL*& function)(Arguments...)) {
    function = &hooked<Route, Entry, Hook, Result, Arguments...>;
  }

  cl_icd_dispatch& table_;
};

template <std::size_t Route>
void hook_route(cl_icd_dispatch& table, std::size_t entries) {
  const Hooker<Route> hooker(table, entries);
#define HOOK(function, ...) hooker.template hook<&cl_icd_dispatch::function, __VA_ARGS__>(#function)
  HOOK(clCreateCommandQueue, Replaced<create_timed_queue>);
  HOOK(clCreateCommandQueueWithProperties, Replaced<create_timed_queue_with_properties>);
  HOOK(clGetCommandQueueInfo, Replaced<get_queue_info_as_asked>);
  HOOK(clFinish, Timed);
  HOOK(clWaitForEvents, Timed);
  HOOK(clCreateContext, Timed);
  HOOK(clCreateContextFromType, Timed);
  HOOK(clCreateBuffer, Timed);
  HOOK(clCreateImage, Timed);
  HOOK(clReleaseMemObject, Timed);
  HOOK(clBuildProgram, Timed);
  HOOK(clCompileProgram, Timed);
  HOOK(clLinkProgram, Timed);
  HOOK(clGetEventInfo, Collecting);
  HOOK(clReleaseCommandQueue, Collecting);
  HOOK(clEnqueueNDRangeKernel, Enqueued<kKernel>);
  HOOK(clEnqueueTask, Enqueued<kKernel>);
  HOOK(clEnqueueReadBuffer, Enqueued<kRead>);
  HOOK(clEnqueueWriteBuffer, Enqueued<kWrite>);
  HOOK(clEnqueueCopyBuffer, Enqueued<kCopy>);
  HOOK(clEnqueueFillBuffer, Enqueued<kFill>);
  HOOK(clEnqueueReadBufferRect, Enqueued<kReadRect>);
  HOOK(clEnqueueWriteBufferRect, Enqueued<kWriteRect>);
  HOOK(clEnqueueCopyBufferRect, Enqueued<kCopyRect>);
  HOOK(clEnqueueReadImage, Enqueued<kReadImage>);
  HOOK(clEnqueueWriteImage, Enqueued<kWriteImage>);
  HOOK(clEnqueueFillImage, Enqueued<kFillImage>);
  HOOK(clEnqueueCopyImage, Enqueued<kCopyImage<1, 5>>);
  HOOK(clEnqueueCopyImageToBuffer, Enqueued<kCopyImage<1, 4>>);
  HOOK(clEnqueueCopyBufferToImage, Enqueued<kCopyImage<2, 5>>);
  HOOK(clEnqueueMapBuffer, Enqueued<kMap>);
  HOOK(clEnqueueMapImage, Enqueued<kMapImage>);
  HOOK(clEnqueueUnmapMemObject, Enqueued<kUnmap>);
  HOOK(clEnqueueSVMMemcpy, Enqueued<kCopyShared>);
#undef HOOK
}

}  // namespace

void hook_opencl_table(cl_icd_dispatch& table, std::size_t entries, std::size_t route) {
  [&]<std::size_t... Routes>(std::index_sequence<Routes...>) {
    std::array{&hook_route<Routes>...}[route](table, entries);
  }(std::make_index_sequence<kOpenClRoutes>());
}

}  // namespace phaselens::capture
