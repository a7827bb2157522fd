#include "core/capture/injection.h"

#include <dlfcn.h>
#include <fmt/core.h>
#include <link.h>
#include <unistd.h>

#include <filesystem>
#include <fstream>
#include <sstream>

#include "core/base/error.h"
#include "core/capture/wire.h"
#include "core/formats/installed_files.h"
#include "core/formats/output_file.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr const char* kLibrary = "libphaselens-capture.so";

// One that takes layers holds the name of the variable that lists them.
bool opencl_loader_ignores_layers() {
  void* loader = dlopen("libOpenCL.so.1", RTLD_LAZY);
  link_map* loaded = nullptr;
  if (loader == nullptr || dlinfo(loader, RTLD_DI_LINKMAP, static_cast<void*>(&loaded)) != 0) return false;
  std::ostringstream bytes;
  bytes << std::ifstream(loaded->l_name, std::ios::binary).rdbuf();
  return bytes.view().find("OPENCL_LAYERS") == std::string_view::npos;
}

}  // namespace

Injection::Injection() : libraries_(installed_folder_with(kLibrary, "recording a program")) {
  make_folder(ring_folder_);
  // The loaders split their lists at these.
  if (libraries_.find_first_of(" :") != std::string::npos) {
    fs::create_directory_symlink(libraries_, folder_ / "libraries");
    libraries_ = folder_ / "libraries";
  }
  const std::string library = libraries_ + '/' + kLibrary;
  set(wire::kFolderVariable, ring_folder_);
  add_to_list("LD_PRELOAD", library);
  // A program built with AddressSanitizer would refuse to start behind a preloaded library.
  add_to_list("ASAN_OPTIONS", "verify_asan_link_order=0");
  add_to_list("OPENCL_LAYERS", library);
  claim("CUDA_INJECTION64_PATH", library, "CUDA");
  claim("NVTX_INJECTION64_PATH", library, "NVTX");
  if (opencl_loader_ignores_layers()) wrap_opencl_drivers();
}

void Injection::add_to_list(const std::string& name, const std::string& item) {
  const char* list = std::getenv(name.c_str());
  set(name, list != nullptr && *list != '\0' ? list + (':' + item) : item);
}

void Injection::claim(const std::string& name, const std::string& library, const char* unseen) {
  const char* holder = std::getenv(name.c_str());
  if (holder == nullptr || *holder == '\0' || std::string_view(holder).ends_with(kLibrary)) {
    set(name, library);
  } else {
    problems_.push_back(
        fmt::format("{} was not seen, since another profiler has set {}. Record without it.", unseen, name));
  }
}

void Injection::wrap_opencl_drivers() {
  const char* chosen = std::getenv("OCL_ICD_VENDORS");
  const std::string theirs = chosen != nullptr && *chosen != '\0' ? chosen : "/etc/OpenCL/vendors";
  const std::string ours = folder_ / "vendors/";
  if (!fs::is_directory(theirs) || fs::exists(ours)) return;
  fs::copy(theirs, ours);
  write_file(ours + "phaselens.icd", libraries_ + "/libphaselens-capture-icd.so\n");
  set(wire::kVendorsVariable, fs::absolute(theirs));
  set("OCL_ICD_VENDORS", ours);
}

std::vector<std::string> Injection::environment() const {
  std::vector<std::string> all;
  for (char** entry = environ; *entry != nullptr; ++entry) {
    const std::string text = *entry;
    if (!variables_.contains(text.substr(0, text.find('=')))) all.push_back(text);
  }
  for (const auto& [name, value] : variables_) all.push_back(fmt::format("{}={}", name, value));
  return all;
}

}  // namespace phaselens
