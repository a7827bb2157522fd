// The two ways into a program's OpenCL: as a layer, or by wrapping each vendor's driver where the loader has
// no layers.

#include <dlfcn.h>
#include <glob.h>
#include <sys/mman.h>
#include <unistd.h>

#include <algorithm>
#include <cstddef>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <set>
#include <span>

#include "app/capture/opencl_hooks.h"

namespace phaselens::capture {
namespace {

constexpr cl_uint kLayerVersionQuery = 0x4240;
constexpr cl_uint kLayerVersion = 100;
constexpr std::size_t kKnownEntries = sizeof(cl_icd_dispatch) / sizeof(void*);

std::atomic<std::size_t> routes_taken = 0;

// A driver's table is only as long as its version of OpenCL needs.
std::size_t entries_of(const cl_icd_dispatch& table, cl_platform_id platform) {
  std::array<char, 256> version{};
  table.clGetPlatformInfo(platform, CL_PLATFORM_VERSION, version.size() - 1, version.data(), nullptr);
  return (std::string_view(version.data()).starts_with("OpenCL 1.")
              ? offsetof(cl_icd_dispatch, clCreateCommandQueueWithProperties)
              : offsetof(cl_icd_dispatch, clEnqueueSVMMemFill)) /
         sizeof(void*);
}

bool make_writable(cl_icd_dispatch* table, std::size_t entries) {
  const std::size_t into_page = reinterpret_cast<std::uintptr_t>(table) % getpagesize();
  return mprotect(reinterpret_cast<char*>(table) - into_page, into_page + entries * sizeof(void*),
                  PROT_READ | PROT_WRITE) == 0;
}

// Every object of a driver begins with a pointer to that one table.
void wrap_vendor(const std::string& library, std::set<cl_icd_dispatch*>& wrapped) {
  void* vendor = dlopen(library.c_str(), RTLD_LAZY);
  void* find = vendor != nullptr ? dlsym(vendor, "clGetExtensionFunctionAddress") : nullptr;
  void* list =
      find != nullptr ? reinterpret_cast<void* (*)(const char*)>(find)("clIcdGetPlatformIDsKHR") : nullptr;
  cl_platform_id platform = nullptr;
  if (list == nullptr ||
      reinterpret_cast<cl_int (*)(cl_uint, cl_platform_id*, cl_uint*)>(list)(1, &platform, nullptr) !=
          CL_SUCCESS ||
      platform == nullptr)
    return;
  cl_icd_dispatch* table = *reinterpret_cast<cl_icd_dispatch**>(platform);
  const std::size_t entries = entries_of(*table, platform);
  if (!wrapped.insert(table).second || !make_writable(table, entries)) return;
  if (const std::size_t route = routes_taken++; route < kOpenClRoutes)
    hook_opencl_table(*table, entries, route);
}

}  // namespace

extern "C" {

void phaselens_wrap_opencl_vendors() {
  static std::atomic_flag has_wrapped;
  const char* folder = std::getenv(wire::kVendorsVariable);
  if (folder == nullptr || has_wrapped.test_and_set()) return;
  glob_t files{};
  glob((std::string(folder) + "/*.icd").c_str(), 0, nullptr, &files);
  std::set<cl_icd_dispatch*> wrapped;
  for (const char* file : std::span(files.gl_pathv, files.gl_pathc)) {
    std::string library;
    std::ifstream stream(file);
    if (std::getline(stream, library)) wrap_vendor(library, wrapped);
  }
  globfree(&files);
}

cl_int clGetLayerInfo(cl_uint name, std::size_t size, void* value, std::size_t* size_given) {
  if (name != kLayerVersionQuery || (value != nullptr && size < sizeof kLayerVersion))
    return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &kLayerVersion, sizeof kLayerVersion);
  if (size_given != nullptr) *size_given = sizeof kLayerVersion;
  return CL_SUCCESS;
}

// A process can hold two loaders, as pyopencl brings its own. Each gets a route.
cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* next, cl_uint* entries_given,
                   const cl_icd_dispatch** table_given) {
  static std::array<cl_icd_dispatch, kOpenClRoutes> tables{};
  if (next == nullptr || entries_given == nullptr || table_given == nullptr) return CL_INVALID_VALUE;
  const std::size_t route = routes_taken++;
  if (route >= kOpenClRoutes) return CL_OUT_OF_RESOURCES;
  *entries_given = static_cast<cl_uint>(std::min<std::size_t>(entries, kKnownEntries));
  std::memcpy(&tables[route], next, *entries_given * sizeof(void*));
  hook_opencl_table(tables[route], *entries_given, route);
  *table_given = &tables[route];
  return CL_SUCCESS;
}

// Newer loaders pass over a layer that lacks these two.
cl_int clInitLayerWithProperties(cl_uint entries, const cl_icd_dispatch* next, cl_uint* entries_given,
                                 const cl_icd_dispatch** table_given, const void* /*properties*/) {
  return clInitLayer(entries, next, entries_given, table_given);
}

cl_int clDeinitLayer() { return CL_SUCCESS; }

}  // extern "C"

}  // namespace phaselens::capture
