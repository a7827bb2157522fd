#include "core/pipeline/method_registry.h"

#include <fmt/core.h>

#include "core/base/error.h"

namespace phaselens {

const std::any* MethodRegistry::lookup(std::string_view id, std::string_view method, Family family) const {
  for (const Entry& entry : entries_) {
    if (entry.id == id && entry.method == method && entry.family == family) return &entry.factory;
  }
  return nullptr;
}

bool MethodRegistry::has(std::string_view id, std::string_view method, Family family) const {
  return lookup(id, method, family) != nullptr;
}

const std::any& MethodRegistry::find(std::string_view id, std::string_view method, Family family) const {
  if (const std::any* factory = lookup(id, method, family)) return *factory;
  throw Error(fmt::format("The {} method of {} runs only on {}. Choose that, or another method.", method, id,
                          family == Family::cpu ? "a cuda or opencl device" : "the cpu device"));
}

}  // namespace phaselens
