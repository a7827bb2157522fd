#pragma once

#include "core/formats/output_file.h"
#include "core/formats/part_file.h"

namespace phaselens {

// Files that appear in a folder all together or not at all. Until then they lie in a hidden one inside it.
class OutputFolder {
 public:
  // None of its files may replace one of the inputs.
  explicit OutputFolder(const std::string& path, std::span<const std::string> inputs = {});
  ~OutputFolder();
  OutputFolder(const OutputFolder&) = delete;
  OutputFolder& operator=(const OutputFolder&) = delete;

  void write(const std::string& name, std::string_view bytes) const;
  // The hidden folder, for those who make files and folders in it themselves.
  std::string working_path() const { return part_->spare_path(); }
  // Moves the files in the order of their names.
  void commit();

 private:
  std::filesystem::path path_;
  InputFiles inputs_;
  std::unique_ptr<PartFile> part_;
  bool is_new_;
};

}  // namespace phaselens
