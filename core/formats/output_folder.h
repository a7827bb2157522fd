#pragma once

#include <filesystem>

namespace phaselens {

// Files that appear in a folder all together or not at all. Until then they lie in a hidden one inside it.
class OutputFolder {
 public:
  explicit OutputFolder(const std::string& path);
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  void write(const std::string& name, std::string_view bytes) const;
  void commit();

 private:
  std::filesystem::path path_;
  std::filesystem::path hidden_;
  bool is_new_;
};

}  // namespace phaselens
