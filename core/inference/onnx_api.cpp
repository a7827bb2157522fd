#include "core/inference/onnx_api.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/inference/session.h"

namespace phaselens {
namespace {

struct Library {
  std::string version;
  std::filesystem::path path;
  // Why the first one that was tried did not serve, even if a later one did.
  std::string failure;
};

thread_local std::string logged_error;

std::string variable(const char* name) {
  const char* value = std::getenv(name);
  return value != nullptr ? value : "";
}

std::vector<std::string> places_to_look() {
  // Like a named device, a named library never falls back.
  if (const std::string named = variable("PHASELENS_ONNXRUNTIME"); !named.empty()) return {named};
  std::vector<std::string> places;
  if (const std::string root = variable("ONNXRUNTIME_ROOT"); !root.empty()) {
    for (const char* folder : {"/lib/", "/lib64/"}) {
      for (const char* name : {"libonnxruntime.so.1", "libonnxruntime.so"})
        places.push_back(root + folder + name);
    }
  }
  // It has the CPU provider too.
  std::ranges::move(list_folder(gpu_build_folder() / "onnxruntime/capi", "libonnxruntime.so."),
                    std::back_inserter(places));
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
    // Providers are looked for beside the path that was opened, so a link is followed first.
    std::error_code no_file;
    const std::string file = std::filesystem::canonical(place, no_file);
    void* library =
        dlopen((no_file || place.find('/') == std::string::npos ? place : file).c_str(), RTLD_NOW);
    void* entry = library != nullptr ? dlsym(library, "OrtGetApiBase") : nullptr;
    if (entry == nullptr) {
      failures.emplace_back(dlerror());
      continue;
    }
    const OrtApiBase& base = *reinterpret_cast<decltype(&OrtGetApiBase)>(entry)();
    if (const OrtApi* api = base.GetApi(ORT_API_VERSION)) {
      Ort::InitApi(api);
      Dl_info loaded{};
      dladdr(entry, &loaded);
      return {base.GetVersionString(), loaded.dli_fname, failures.empty() ? "" : failures.front()};
    }
    failures.push_back(fmt::format("{} is version {}", place, base.GetVersionString()));
  }
  return {.version = {}, .path = {}, .failure = failures.front()};
}

const Library& library() {
  static const Library opened = open_library();
  return opened;
}

void keep_logged_error(void* /*context*/, OrtLoggingLevel /*level*/, const char* /*category*/,
                       const char* /*logger*/, const char* /*location*/, const char* message) {
  logged_error = message;
}

}  // namespace

std::vector<std::string> list_folder(const std::filesystem::path& folder, std::string_view prefix) {
  std::vector<std::string> paths;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(folder, ignored)) {
    if (entry.path().filename().string().starts_with(prefix)) paths.push_back(entry.path());
  }
  std::ranges::sort(paths, std::greater());
  return paths;
}

std::filesystem::path gpu_build_folder() {
  const std::string cache = variable("XDG_CACHE_HOME");
  return (cache.empty() ? variable("HOME") + "/.cache" : cache) + "/phaselens/onnxruntime-gpu";
}

std::string_view onnx_runtime_variable() {
  for (const char* name : {"PHASELENS_ONNXRUNTIME", "ONNXRUNTIME_ROOT"}) {
    if (!variable(name).empty()) return name;
  }
  return {};
}

void require_onnx_runtime(const std::string& model_path) {
  if (!library().version.empty()) return;
  throw Error(fmt::format(
      "{}: ONNX Runtime cannot be loaded ({}). Install version 1.{} or later: unpack a release and set "
      "ONNXRUNTIME_ROOT to its folder, or pip install onnxruntime and set PHASELENS_ONNXRUNTIME to the "
      "libonnxruntime.so file in its capi folder.",
      model_path, library().failure, ORT_API_VERSION));
}

const Ort::Env& onnx_environment() {
  // Never destroyed, as a session may last to the end. Failures reach the user as errors, not as its log.
  static const auto* environment =
      new Ort::Env(ORT_LOGGING_LEVEL_ERROR, "phaselens", keep_logged_error, nullptr);
  return *environment;
}

std::string onnx_runtime_version() { return library().version; }

std::filesystem::path onnx_runtime_path() { return library().path; }

std::string onnx_runtime_passed_over() { return library().failure; }

std::string take_logged_error() { return std::exchange(logged_error, {}); }

}  // namespace phaselens
