#include "app/capture/loaded_libraries.h"

#include <dlfcn.h>
#include <link.h>

#include <string>

namespace phaselens::capture {
namespace {

const void* base_of(const void* address) {
  Dl_info info{};
  return dladdr(address, &info) != 0 ? info.dli_fbase : nullptr;
}

void* unless_ours(void* function) {
  return base_of(function) == base_of(reinterpret_cast<const void*>(&base_of)) ? nullptr : function;
}

}  // namespace

void* find_loaded_library(std::string_view part_of_path) {
  struct Search {
    std::string_view part;
    std::string path;
  } search{part_of_path, {}};
  dl_iterate_phdr(
      [](dl_phdr_info* info, std::size_t /*size*/, void* erased) {
        auto& [part, path] = *static_cast<Search*>(erased);
        if (std::string_view(info->dlpi_name).find(part) != std::string_view::npos) path = info->dlpi_name;
        return path.empty() ? 0 : 1;
      },
      &search);
  return search.path.empty() ? nullptr : dlopen(search.path.c_str(), RTLD_LAZY | RTLD_NOLOAD);
}

// The handles stay open, so that what was found cannot be unloaded.
void* find_real_function(const char* name, const void* caller, std::string_view library) {
  // The caller's own libraries come first, since the global scope may hold another version.
  Dl_info info{};
  void* own = dladdr(caller, &info) != 0 ? dlopen(info.dli_fname, RTLD_LAZY | RTLD_NOLOAD) : nullptr;
  if (void* function = own != nullptr ? unless_ours(dlsym(own, name)) : nullptr) return function;
  if (void* global = dlsym(RTLD_NEXT, name)) return global;
  // After a tail call, the return address is not the caller's.
  void* any = find_loaded_library(library);
  return any != nullptr ? dlsym(any, name) : nullptr;
}

}  // namespace phaselens::capture
