#pragma once

#include <map>
#include <string>
#include <vector>

#include "core/formats/scratch_folder.h"

namespace phaselens {

// The environment under which a program, and its children, load the capture library.
class Injection {
 public:
  // Throws Error if the library is not installed beside this program.
  Injection();

  const std::string& ring_folder() const { return ring_folder_; }
  // What will not be seen, and why.
  const std::vector<std::string>& problems() const { return problems_; }

  // For a loader that ignores layers. The constructor calls it if the system's is one.
  void wrap_opencl_drivers();

  void set(const std::string& name, std::string value) { variables_[name] = std::move(value); }
  // This process's own, with ours on top: "NAME=value".
  std::vector<std::string> environment() const;

 private:
  void add_to_list(const std::string& name, const std::string& item);
  void claim(const std::string& name, const std::string& library, const char* unseen);

  ScratchFolder folder_;
  std::string ring_folder_ = folder_ / "rings";
  std::string libraries_;
  std::map<std::string, std::string> variables_;
  std::vector<std::string> problems_;
};

}  // namespace phaselens
