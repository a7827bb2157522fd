#pragma once

#include "core/media/grey_range.h"
#include "core/media/orientation.h"

namespace phaselens {

// By a file's first four bytes.
bool starts_as_tiff(std::string_view start);

struct TiffPage {
  DeepPicture picture;
  int bits = 8;
  bool is_integer = true;
  std::optional<double> no_data = {};
  Orientation orientation = {};
};

// The pages of a TIFF that are like its first, which leaves out thumbnails and masks. Any thread may read
// them. Failures throw Error, naming the file.
class TiffPages {
 public:
  explicit TiffPages(std::string path);

  int count() const { return static_cast<int>(offsets_.size()); }
  // Of the first page.
  bool is_deep_grey() const { return is_deep_grey_; }
  // Where the file holds more than the pages, or holds them in another order than time.
  const std::vector<std::string>& warnings() const { return warnings_; }

  // `require_size` may refuse a page before room is made for it.
  TiffPage read(int page, const std::function<void(double width, double height)>& require_size) const;

 private:
  std::string path_;
  std::vector<std::uint64_t> offsets_;
  bool is_deep_grey_ = false;
  std::vector<std::string> warnings_;
};

}  // namespace phaselens
