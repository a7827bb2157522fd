#include "core/inference/raw_outputs.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/npz.h"

namespace phaselens {
namespace {

// They are held, and copied twice while they are packed.
constexpr double kLargestShareOfMemory = 0.2;
constexpr std::size_t kMostNamed = 6;

std::string require_npz(const std::string& path) {
  if (output_ending(path, ".npz") != ".npz")
    throw Error(path + ": raw outputs are written as .npz. End the name so.");
  return path;
}

void add_array(NpzWriter& archive, const std::string& name, const Dims& dims, std::span<const float> values,
               bool is_whole) {
  const Shape shape(dims.begin(), dims.end());
  if (!is_whole) {
    archive.add(name, "<f4", shape, values);
    return;
  }
  std::vector<std::int64_t> numbers(values.size());
  floats_to_elements(values, ElementType::int64, numbers.data());
  archive.add(name, "<i8", shape, numbers);
}

}  // namespace

RawOutputs::RawOutputs(const std::string& path) : path_(path), file_(require_npz(path)) {}

void RawOutputs::add(const Port& port, const Tensor& tensor) {
  // Text and sequences have no values here.
  if (static_cast<double>(tensor.values.size()) != count_elements(tensor.shape)) return;
  bytes_ += static_cast<double>(tensor.values.size_bytes());
  if (bytes_ > kLargestShareOfMemory * usable_memory_bytes())
    file_.fail(
        fmt::format("the outputs have passed {}, which is too much to hold. Save fewer frames at a time",
                    format_bytes(bytes_)));
  Output& output = outputs_[port.name];
  output.is_whole = port.is_whole();
  output.shapes.push_back(tensor.shape);
  output.values.insert(output.values.end(), tensor.values.begin(), tensor.values.end());
}

std::string RawOutputs::commit() {
  if (outputs_.empty()) throw Error(path_ + ": no network has run, so there are no raw outputs to write.");
  NpzWriter archive;
  std::vector<std::string> parts;
  for (const auto& [name, output] : outputs_) {
    const auto& [is_whole, shapes, values] = output;
    if (std::ranges::count(shapes, shapes.front()) == std::ssize(shapes)) {
      Dims joined = shapes.front().empty() ? Dims{1} : shapes.front();
      joined[0] *= std::ssize(shapes);
      add_array(archive, name, joined, values, is_whole);
      parts.push_back(shorten(name, 60) + ' ' + describe_dims(joined));
      continue;
    }
    std::span<const float> rest = values;
    for (std::size_t run = 0; run < shapes.size(); ++run) {
      const auto count = static_cast<std::size_t>(count_elements(shapes[run]));
      add_array(archive, fmt::format("{}_{}", name, run), shapes[run], rest.first(count), is_whole);
      rest = rest.subspan(count);
    }
    parts.push_back(fmt::format("{0}_0 to {0}_{1}", shorten(name, 60), shapes.size() - 1));
  }
  archive.write(file_);
  file_.commit();
  if (parts.size() > kMostNamed) {
    parts.resize(kMostNamed);
    parts.push_back(fmt::format("and {} more", outputs_.size() - kMostNamed));
  }
  return fmt::format("Raw      {}: {}\n", path_, join(parts, ", "));
}

}  // namespace phaselens
