#include "tests/support/networks.h"

#include <numeric>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/output_file.h"
#include "core/inference/pretrained_fetch.h"
#include "core/inference/session.h"

namespace phaselens::test {

std::string excuse_networks(const std::string& reason) {
  const char* needed = std::getenv("PHASELENS_TESTS_NEED_ONNX");
  if (needed != nullptr && std::string_view(needed) == "1") throw std::runtime_error(reason);
  return reason;
}

const std::string& python() {
  static const std::string path(trim(run({source_file("tests/python/environment.sh"), "--find"}).out));
  return path;
}

std::string why_no_networks() {
  try {
    require_onnx_runtime("no networks");
  } catch (const Error& error) {
    return excuse_networks(error.what());
  }
  return python().empty() ? excuse_networks("no Python with onnx; run tests/python/environment.sh") : "";
}

Finished run_python(const std::string& script, std::vector<std::string> arguments) {
  // -I ignores PYTHONDONTWRITEBYTECODE, with which each start would compile onnx anew.
  arguments.insert(arguments.begin(), {python(), "-I", source_file("tests/python/" + script)});
  return run(arguments);
}

std::string write_model(const std::string& path, const std::string& graph) {
  const Finished done = run_python("compile_graph.py", {graph, path});
  if (done.status != 0) throw std::runtime_error(done.err);
  return path;
}

std::string why_no_pretrained(std::string_view name) {
  try {
    require_onnx_runtime("no networks");
    if (!has_pretrained(name)) fetch_pretrained(*find_pretrained(name));
  } catch (const Error& error) {
    return excuse_networks(error.what());
  }
  return {};
}

Array::Array(const std::string& path) {
  const NpyFile file(path);
  shape = file.shape();
  values.resize(std::accumulate(shape.begin(), shape.end(), std::size_t{1}, std::multiplies()));
  file.read(0, values);
}

std::string write_array(const std::string& path, const Shape& shape, const std::vector<float>& values) {
  write_file(path, npy_header(shape).append(reinterpret_cast<const char*>(values.data()),
                                            sizeof(float) * values.size()));
  return path;
}

}  // namespace phaselens::test
