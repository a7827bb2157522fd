#include "core/inference/pretrained.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/text.h"
#include "core/formats/cache_folder.h"
#include "core/formats/input_file.h"
#include "core/formats/output_file.h"

namespace phaselens {

namespace fs = std::filesystem;

std::string Pretrained::download_size() const { return format_bytes(static_cast<double>(download_bytes())); }

fs::path Pretrained::folder() const {
  if (cache_folder().empty())
    throw Error("There is no folder to keep pretrained networks in. Set HOME or XDG_CACHE_HOME.");
  return cache_folder() / "models" / name;
}

bool Pretrained::is_fetched() const {
  std::error_code ignored;
  return !cache_folder().empty() && fs::file_size(folder() / weights.name, ignored) == weights.bytes &&
         fs::is_regular_file(graph_path(), ignored);
}

MissingPretrained::MissingPretrained(const Pretrained& network)
    : Error(fmt::format("{0} has not been downloaded. Get it ({1}, {2}) with: phaselens models get {0}",
                        network.name, network.download_size(), network.licence)) {}

const Pretrained* MissingPretrained::named_in(std::string_view message) {
  for (const Pretrained& network : pretrained_networks()) {
    if (message.find(MissingPretrained(network).what()) != std::string_view::npos) return &network;
  }
  return nullptr;
}

const Pretrained* find_pretrained(std::string_view name) {
  const std::span<const Pretrained> networks = pretrained_networks();
  const auto found = std::ranges::find(networks, name, &Pretrained::name);
  return found != networks.end() ? &*found : nullptr;
}

bool has_pretrained(std::string_view name) {
  const Pretrained* network = find_pretrained(name);
  return network != nullptr && network->is_fetched();
}

std::string pretrained_path(std::string_view name) {
  const Pretrained* network = find_pretrained(name);
  if (network == nullptr) throw Error(fmt::format("{}: no pretrained network has that name.", name));
  if (!network->is_fetched()) throw MissingPretrained(*network);
  const std::string path = network->graph_path();
  // Another version of the program may have left its own graph of the same weights.
  std::error_code ignored;
  if (fs::file_size(path, ignored) != network->graph.size() || read_whole_file(path) != network->graph)
    write_file(path, network->graph);
  return path;
}

std::string network_path(const std::string& name_or_path) {
  std::error_code ignored;
  const bool is_name =
      find_pretrained(name_or_path) != nullptr && !fs::is_regular_file(name_or_path, ignored);
  return is_name ? pretrained_path(name_or_path) : name_or_path;
}

}  // namespace phaselens
