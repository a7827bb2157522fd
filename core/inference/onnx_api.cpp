#include "core/inference/onnx_api.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/inference/session.h"

namespace phaselens {
namespace {

struct Library {
  std::string version;
  std::string failure;
};

std::vector<std::string> places_to_look() {
  const auto variable = [](const char* name) {
    return std::string(std::getenv(name) ? std::getenv(name) : "");
  };
  // Like a named device, a named library never falls back.
  if (const std::string named = variable("PHASELENS_ONNXRUNTIME"); !named.empty()) return {named};
  std::vector<std::string> places;
  if (const std::string root = variable("ONNXRUNTIME_ROOT"); !root.empty()) {
    for (const char* folder : {"/lib/", "/lib64/"}) {
      for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so"})
        places.push_back(root + folder + name);
    }
  }
  places.emplace_back(PHASELENS_BUILT_WITH_ONNX_RUNTIME);
  std::erase_if(places, [](const std::string& path) {
    std::error_code ignored;
    return !std::filesystem::exists(path, ignored);
  });
  places.insert(places.end(), {"libonnxruntime.so.1", "libonnxruntime.so"});
  return places;
}

// The first failure is the one to tell, since it is about the library that the user most likely meant.
Library open_library() {
  std::vector<std::string> failures;
  for (const std::string& place : places_to_look()) {
    void* library = dlopen(place.c_str(), RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
    if (entry == nullptr) {
      failures.emplace_back(dlerror());
      continue;
    }
    const OrtApiBase& base = *reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
    if (const OrtApi* api = base.GetApi(ORT_API_VERSION)) {
      Ort::InitApi(api);
      return {base.GetVersionString(), {}};
    }
    failures.push_back(fmt::format("{} is version {}", place, base.GetVersionString()));
  }
  return {{}, failures.front()};
}

const Library& library() {
  static const Library opened = open_library();
  return opened;
}

}  // namespace

void require_onnx_runtime(const std::string& model_path) {
  if (library().failure.empty()) return;
  throw Error(fmt::format(
      "{}: ONNX Runtime cannot be loaded ({}). Install version 1.{} or later: unpack a release and set "
      "ONNXRUNTIME_ROOT to its folder, or pip install onnxruntime and set PHASELENS_ONNXRUNTIME to the "
      "libonnxruntime.so file in its capi folder.",
      model_path, library().failure, ORT_API_VERSION));
}

const Ort::Env& onnx_environment() {
  // Never destroyed, as a session may last to the end. Failures reach the user as errors, not as its log.
  static const auto* environment = new Ort::Env(ORT_LOGGING_LEVEL_FATAL, "phaselens");
  return *environment;
}

std::string onnx_runtime_version() { return library().version; }

}  // namespace phaselens
