#include "core/inference/model_file.h"

#include <fmt/core.h>

#include <algorithm>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/inference/pretrained.h"
#include "core/inference/session_cache.h"

namespace phaselens {
namespace {

std::optional<std::size_t> find_port(const ModelFile& model, const std::vector<Port>& ports, PortNames role) {
  const std::string key(*role.begin());
  if (const auto given = model.notes.names.find(key); given != model.notes.names.end()) {
    const auto port = std::ranges::find(ports, given->second, &Port::name);
    if (port != ports.end()) return port - ports.begin();
    model.fail(fmt::format("{} gives '{}' as its {}, but it has none of that name.", model.notes.path,
                           given->second, key));
  }
  for (const std::string_view usual : role) {
    const auto port =
        std::ranges::find(ports, to_lower(usual), [](const Port& each) { return to_lower(each.name); });
    if (port != ports.end()) return port - ports.begin();
  }
  return std::nullopt;
}

}  // namespace

ModelFile::ModelFile(const std::string& model_path, SessionCache* sessions) : path(network_path(model_path)) {
  if (path.empty()) throw Error("There is no network to run. Choose an .onnx file as Network (--model).");
  require_onnx_runtime(path);
  signature = read_signature(path);
  if (!signature.is_intact) fail("it is damaged, cut off or not an ONNX model. Export or download it again.");
  notes = read_model_notes(path);
  if (notes.labels.empty()) notes.labels = parse_class_names(signature.class_names);
  for (const Port& input : signature.inputs) {
    if (!input.is_numeric())
      fail(fmt::format("its input {} does not take plain numbers. Export it with float32 inputs.",
                       input.name));
  }
  if (!std::ranges::all_of(signature.outputs, &Port::has_rank))
    signature.outputs = (sessions != nullptr ? sessions->get(*this, {}) : load_session(*this, {}))->outputs();
}

void ModelFile::fail(std::string_view cause) const {
  throw Error(fmt::format("{}: {} {}", path, cause, describe_signature(signature)));
}

std::optional<std::size_t> ModelFile::find_input(PortNames role) const {
  return find_port(*this, signature.inputs, role);
}

std::optional<std::size_t> ModelFile::find_output(PortNames role) const {
  return find_port(*this, signature.outputs, role);
}

void ModelFile::require_room(const Dims& shape) const {
  // The network needs room to work in as well.
  constexpr double kLargestShare = 0.25;
  const double bytes = count_elements(shape) * sizeof(float);
  if (bytes <= kLargestShare * usable_memory_bytes()) return;
  fail(fmt::format("a tensor of {} takes {}, which is too much for this machine. Use smaller sizes.",
                   describe_dims(shape), format_bytes(bytes)));
}

std::string ModelFile::name() const { return std::filesystem::path(path).filename().string(); }

std::vector<std::string> ModelFile::files() const {
  std::vector<std::string> all{path, notes.path, notes.labels_path};
  std::erase(all, "");
  return all;
}

std::string ModelFile::label(std::size_t index) const {
  const bool is_named = index < notes.labels.size() && !notes.labels[index].empty();
  return is_named ? notes.labels[index] : fmt::format("class {}", index);
}

bool is_model_path(const std::string& path) { return to_lower(path).ends_with(".onnx"); }

}  // namespace phaselens
