#pragma once

#include <map>

#include "core/formats/npy.h"
#include "core/formats/output_file.h"
#include "core/ops/preprocess/compute/preprocess_settings.h"

namespace phaselens {

// [crops * frames, 3, H, W], or [crops * clips, 3, T, H, W] for clips; channels last if the plan says so.
Shape tensor_shape(const PreprocessPlan& plan, int frames, const std::vector<std::vector<int>>& clips);

// A .npy file of preprocessed frames. Each goes straight to its places in the file, so memory stays flat.
// The first index is crop * items + item.
class TensorFile {
 public:
  TensorFile(const std::string& path, const PreprocessPlan& plan, FrameRange frames,
             const std::vector<std::vector<int>>& clips);

  void write(int frame, std::span<const float> tensor);
  void commit() { file_.commit(); }

 private:
  struct Place {
    std::size_t item;
    std::size_t time;
  };

  void write_to(Place place, std::span<const float> tensor);

  OutputFile file_;
  PreprocessPlan plan_;
  FrameRange frames_;
  std::multimap<int, Place> places_in_clips_;
  std::size_t items_;
  std::size_t clip_length_;
  std::size_t header_bytes_;
};

}  // namespace phaselens
