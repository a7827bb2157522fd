#pragma once

#include <optional>

#include "core/formats/npy.h"
#include "core/formats/output_file.h"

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
  // Nothing if it is not a list of texts.
  std::optional<std::vector<std::string>> texts(const std::string& name) const;

 private:
  std::string label_of(const std::string& name) const;
  std::string unpack(const std::string& name) const;

  std::string path_;
  std::shared_ptr<zip> archive_;
  std::vector<std::string> names_;
};

// Gathers arrays in memory, and writes them as numpy.savez does.
class NpzWriter {
 public:
  // The type is as NumPy writes it, "<f4", and must be that of the values.
  template <class Values>
  void add(const std::string& name, std::string_view type, const Shape& shape, const Values& values) {
    const auto bytes = std::as_bytes(std::span(values));
    members_.emplace_back(name, npy_header(shape, type))
        .second.append(reinterpret_cast<const char*>(bytes.data()), bytes.size());
  }
  void add_texts(const std::string& name, std::span<const std::string> texts) {
    members_.emplace_back(name, npy_of_texts(texts));
  }

  // Does not commit the file. Throws Error.
  void write(OutputFile& file) const;

 private:
  std::vector<std::pair<std::string, std::string>> members_;
};

}  // namespace phaselens
