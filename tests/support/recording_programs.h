#pragma once

#include <gtest/gtest.h>

#include <nlohmann/json.hpp>

#include "tests/support/expect_error.h"
#include "tests/support/networks.h"

namespace phaselens::test {

// Runs `phaselens record` on real programs.
class RecordingPrograms : public testing::Test {
 protected:
  static constexpr const char* kDebiansPython = "/usr/bin/python3";

  std::vector<std::string> recording(std::vector<std::string> command,
                                     std::vector<std::string> flags = {}) const {
    flags.insert(flags.begin(),
                 {built_program("phaselens"), "record", "--summary", folder_ / "summary.json"});
    flags.emplace_back("--");
    command.insert(command.begin(), flags.begin(), flags.end());
    return command;
  }

  // Gives the summary.
  nlohmann::json record(std::vector<std::string> command, std::vector<std::string> flags = {}) {
    done_ = run(recording(std::move(command), std::move(flags)));
    return summary();
  }

  nlohmann::json summary() const {
    const std::string text = read_file(folder_ / "summary.json");
    EXPECT_NE(text, "") << done_.err;
    return nlohmann::json::parse(text);
  }

  const TempFolder folder_;
  Finished done_;
};

}  // namespace phaselens::test

#define SKIP_WITHOUT_PYTHON_PACKAGES()     \
  if (::phaselens::test::python().empty()) \
  GTEST_SKIP() << "no Python with our packages; run tests/python/environment.sh"
