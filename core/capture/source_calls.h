#pragma once

#include <map>
#include <string>
#include <vector>

namespace phaselens {

// Reads from the user's source what an instruction calls, since a function in C has no frame to name it.
class SourceCalls {
 public:
  // "cv2.resize". `place` is as in a stack of wire.h. Empty if that is no call, or the file cannot be read.
  std::string callee_at(std::string_view file, std::string_view place);

 private:
  std::map<std::string, std::vector<std::string>, std::less<>> lines_by_file_;
};

}  // namespace phaselens
