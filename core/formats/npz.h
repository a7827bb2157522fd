#pragma once

#include <optional>

#include "core/formats/npy.h"

struct zip;

namespace phaselens {

bool is_npz_file(const std::string& path);

// NumPy's archive of named arrays, read by libzip. Failures throw Error, naming the file.
class NpzFile {
 public:
  explicit NpzFile(std::string path);

  const std::vector<std::string>& names() const { return names_; }
  // The first of these lower-case names that it has, in its own spelling.
  std::optional<std::string> find(std::initializer_list<std::string_view> wanted) const;
  // Unpacks it into memory.
  NpyFile array(const std::string& name) const;

 private:
  std::string path_;
  std::shared_ptr<zip> archive_;
  std::vector<std::string> names_;
};

}  // namespace phaselens
