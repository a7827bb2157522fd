#pragma once

#include <string>
#include <vector>

namespace phaselens {

// Looks along PATH, and then in the given folders. Empty if it is in none.
std::string find_program(const std::string& name, const std::vector<std::string>& folders = {});

struct ChildResult {
  int status = 0;  // 128 + the signal, if one ended it
  // Its last line of output, after a word on how it ended if that was not by exiting.
  std::string last_words;
};

// Runs a program to its end, with all its output in the log. Throws Error if it cannot be started.
ChildResult run_child(std::vector<std::string> command, const std::string& log);

}  // namespace phaselens
