#pragma once

#include <gtest/gtest.h>

#include "tests/support/process.h"

namespace phaselens::test {

// Runs Python code that has NumPy as np, and the path as `path` and as an open `file`. Gives the path.
inline std::string saved_by_python(const std::string& path, const std::string& code) {
  const Finished done =
      run({"/usr/bin/python3", "-c",
           "import numpy as np, sys; path = sys.argv[1]; file = open(path, 'wb'); " + code + "; file.close()",
           path});
  EXPECT_EQ(done.err, "");
  return path;
}

}  // namespace phaselens::test
