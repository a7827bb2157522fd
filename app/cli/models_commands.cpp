#include <fmt/core.h>
#include <unistd.h>

#include <csignal>
#include <cstring>

#include "app/cli/commands.h"
#include "core/base/text.h"
#include "core/formats/installed_files.h"
#include "core/formats/json_output.h"
#include "core/inference/pretrained_fetch.h"

namespace phaselens {
namespace {

std::string to_json(const Pretrained& network) {
  return fmt::format(
      R"(  {{"name": {}, "repository": {}, "bytes": {}, "licence": {}, "gives": {}, "path": {}}})",
      json_string(network.name), json_string(network.weights.repository), network.download_bytes(),
      json_string(network.licence), json_string(network.kind),
      network.is_fetched() ? json_string(network.graph_path().native()) : "null");
}

std::string to_row(const Pretrained& network) {
  return fmt::format("{:<14}{:>7}  {}  {:<16}{}\n", network.name, network.download_size(), network.licence,
                     network.is_fetched() ? "ready" : "not downloaded", network.description);
}

}  // namespace

void list_models_command(bool json) {
  std::vector<std::string> entries(pretrained_networks().size());
  std::ranges::transform(pretrained_networks(), entries.begin(), json ? to_json : to_row);
  print_text(json ? "[\n" + join(entries, ",\n") + "\n]\n" : join(entries, ""));
}

void get_model_command(const std::string& name, const std::string& folder, const std::stop_token& stop) {
  const Pretrained& network = *find_pretrained(name);
  const std::string& repository = network.weights.repository;
  const std::string source = folder.empty() ? model_hub() + '/' + repository : folder;
  print_text(fmt::format("{}: {}, {}, {}\n", network.title, network.download_size(), network.licence,
                         network.is_fetched() ? "checking the copy in the cache" : "from " + source),
             stderr);
  try {
    const std::vector<std::string> warnings =
        fetch_pretrained(network, folder, ProgressLine("Getting " + name).watch(stop));
    for (const std::string& warning : warnings) print_warning(warning);
  } catch (const DownloadFailed& failure) {
    throw Error(fmt::format("{} Try again, or copy {} of {} into a folder, and give that as --from.",
                            failure.what(), network.weights.name, repository));
  }
  print_text(network.graph_path().string() + '\n');
}

void get_runtime_command(bool gpu) {
  const std::string name = "onnx_runtime.sh";
  const std::string script = installed_folder_with(name, "fetching ONNX Runtime") + '/' + name;
  // The script would inherit the mask that keeps Ctrl+C for another thread.
  sigset_t none;
  sigemptyset(&none);
  pthread_sigmask(SIG_SETMASK, &none, nullptr);
  execl(script.c_str(), script.c_str(), gpu ? "--gpu" : "--cpu", nullptr);
  throw Error(fmt::format("{}: it cannot be run: {}.", script, std::strerror(errno)));
}

}  // namespace phaselens
