#pragma once

#include "core/formats/npy.h"
#include "tests/support/process.h"

namespace phaselens::test {

// Gives back a reason to skip a test of networks. With PHASELENS_TESTS_NEED_ONNX=1 it throws instead.
std::string excuse_networks(const std::string& reason);
// That for why networks cannot be tested here; empty if they can.
std::string why_no_networks();

// The Python with the tests' packages; empty if it is not installed.
const std::string& python();

// Runs a script of tests/python.
Finished run_python(const std::string& script, std::vector<std::string> arguments);

// Compiles a graph in ONNX's text syntax, and gives the path.
std::string write_model(const std::string& path, const std::string& graph);

// Gets a pretrained network into the user's cache, where the programs and pretrained_path find it. Gives the
// reason if it cannot be had or run, or throws as above.
std::string why_no_pretrained(std::string_view name);

struct Array {
  explicit Array(const std::string& path);

  Shape shape;
  std::vector<float> values;
};

// Gives the path.
std::string write_array(const std::string& path, const Shape& shape, const std::vector<float>& values);

}  // namespace phaselens::test

#define SKIP_WITHOUT_NETWORKS() \
  if (const std::string reason = ::phaselens::test::why_no_networks(); !reason.empty()) GTEST_SKIP() << reason

#define SKIP_WITHOUT_PRETRAINED(name)                                                         \
  if (const std::string reason = ::phaselens::test::why_no_pretrained(name); !reason.empty()) \
  GTEST_SKIP() << reason
