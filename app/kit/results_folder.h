#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace phaselens {

// Where a check writes. A hidden list names the files that it made, and only those are ever replaced.
class ResultsFolder {
 public:
  // Makes the folder if need be, and removes an earlier check's files, so that none passes for this one's.
  // Throws Error, having changed nothing, if a file of one of these names is somebody else's.
  ResultsFolder(const std::string& path, const std::vector<std::string>& names);

  const std::string& path() const { return path_.native(); }
  // The path of a file that is about to be written, which is one of the names.
  std::string claim(const std::string& name) const;

 private:
  std::filesystem::path path_;
};

}  // namespace phaselens
