#include "core/inference/onnx_api.h"

#include <dlfcn.h>
#include <fmt/core.h>

#include <algorithm>
#include <charconv>
#include <utility>

#include "core/base/error.h"
#include "core/formats/cache_folder.h"
#include "core/formats/installed_files.h"
#include "core/inference/session.h"

namespace phaselens {
namespace {

struct Library {
  const ort::AnyFunction* functions;
  std::string version;
  int minor_version;
  std::filesystem::path path;
  // Why the first one that was tried did not serve, if this is a later one.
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
  const auto add_fetched = [&](const char* build) {
    if (cache_folder().empty()) return;
    std::ranges::move(list_folder(cache_folder() / build / "onnxruntime/capi", "libonnxruntime.so."),
                      std::back_inserter(places));
  };
  // It has the CPU provider too.
  add_fetched("onnxruntime-gpu");
  // A build tree's link to the one that it was made beside.
  places.push_back(installed_folder() / "libonnxruntime.so.1");
  places.emplace_back("/usr/local/lib/libonnxruntime.so");
  add_fetched("onnxruntime-cpu");
  // Where the first release put it.
  if (!cache_folder().empty())
    places.push_back(cache_folder() / "onnxruntime-1.24.2/lib/libonnxruntime.so.1");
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
    const ort::ApiBase& base = *reinterpret_cast<const ort::ApiBase* (*)()>(entry)();
    const std::string version = base.get_version();
    int minor = 0;
    if (version.starts_with("1."))
      std::from_chars(version.data() + 2, version.data() + version.size(), minor);
    const ort::AnyFunction* functions =
        minor >= ort::kOldestVersion ? base.get_api(std::min(minor, ort::kNewestVersion)) : nullptr;
    if (functions != nullptr) {
      Dl_info loaded{};
      dladdr(entry, &loaded);
      return {functions, version, minor, loaded.dli_fname, failures.empty() ? "" : failures.front()};
    }
    failures.push_back(fmt::format("{} is version {}", place, version));
  }
  throw Error(failures.front());
}

// After a failure it tries again, so an open window finds one that was fetched meanwhile.
const Library& library() {
  static const Library opened = open_library();
  return opened;
}

void keep_logged_error(void* /*context*/, int /*level*/, const char* /*category*/, const char* /*logger*/,
                       const char* /*location*/, const char* message) {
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

std::string_view onnx_runtime_variable() {
  for (const char* name : {"PHASELENS_ONNXRUNTIME", "ONNXRUNTIME_ROOT"}) {
    if (!variable(name).empty()) return name;
  }
  return {};
}

void require_onnx_runtime(const std::string& model_path) {
  try {
    library();
  } catch (const Error& failure) {
    throw Error(fmt::format(
        "{}: ONNX Runtime cannot be loaded ({}). To fetch it, {}run: phaselens models runtime. For your own, "
        "1.{} "
        "or later, set ONNXRUNTIME_ROOT to its folder or PHASELENS_ONNXRUNTIME to its libonnxruntime.so.",
        model_path, failure.what(),
        variable("PHASELENS_ONNXRUNTIME").empty() ? "" : "unset PHASELENS_ONNXRUNTIME and ",
        ort::kOldestVersion));
  }
}

const ort::AnyFunction* ort::function_table() { return library().functions; }

void ort::check(Status* status) {
  if (const Owned<Status> owned{status}) throw Failure(GetErrorMessage(status));
}

const ort::Env* onnx_environment() {
  // Never destroyed, as a session may last to the end. Failures reach the user as errors, not as its log.
  static const ort::Env* environment =
      ort::CreateEnvWithCustomLogger(keep_logged_error, nullptr, ort::kLogErrors, "phaselens");
  return environment;
}

int onnx_runtime_minor_version() { return library().minor_version; }

std::string onnx_runtime_version() { return library().version; }

std::filesystem::path onnx_runtime_path() { return library().path; }

std::string onnx_runtime_passed_over() { return library().failure; }

std::string take_logged_error() { return std::exchange(logged_error, {}); }

}  // namespace phaselens
