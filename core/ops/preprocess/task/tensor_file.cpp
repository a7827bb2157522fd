#include "core/ops/preprocess/task/tensor_file.h"

#include "core/formats/file_names.h"

namespace phaselens {

Shape tensor_shape(const PreprocessPlan& plan, int frames, const std::vector<std::vector<int>>& clips) {
  Shape shape{plan.crops * (clips.empty() ? frames : clips.size())};
  if (!clips.empty()) shape.push_back(clips.front().size());
  shape.push_back(plan.crop_height);
  shape.push_back(plan.crop_width);
  shape.insert(plan.channels_last ? shape.end() : shape.begin() + 1, 3);
  return shape;
}

TensorFile::TensorFile(const std::string& path, const PreprocessPlan& plan, FrameRange frames,
                       const std::vector<std::vector<int>>& clips)
    : file_(path),
      plan_(plan),
      frames_(frames),
      items_(clips.empty() ? frames.count() : clips.size()),
      clip_length_(clips.empty() ? 1 : clips.front().size()) {
  require_ending_suits(path, FileFormat::npy);
  for (std::size_t clip = 0; clip < clips.size(); ++clip) {
    for (std::size_t time = 0; time < clip_length_; ++time)
      places_in_clips_.emplace(clips[clip][time], Place{clip, time});
  }
  const std::string header = npy_header(tensor_shape(plan, frames.count(), clips));
  header_bytes_ = header.size();
  file_.require_room(header_bytes_ + items_ * clip_length_ * tensor_size(plan) * sizeof(float));
  file_.write_at(0, header);
}

void TensorFile::write(int frame, std::span<const float> tensor) {
  if (places_in_clips_.empty()) write_to({static_cast<std::size_t>(frame - frames_.begin), 0}, tensor);
  const auto [first, last] = places_in_clips_.equal_range(frame);
  for (auto place = first; place != last; ++place) write_to(place->second, tensor);
}

void TensorFile::write_to(Place place, std::span<const float> tensor) {
  // With channels last a crop is one block; otherwise each channel is.
  const std::size_t blocks_per_crop = plan_.channels_last ? 1 : 3;
  const std::size_t block_bytes = tensor.size_bytes() / plan_.crops / blocks_per_crop;
  const char* block = reinterpret_cast<const char*>(tensor.data());
  for (int crop = 0; crop < plan_.crops; ++crop) {
    for (std::size_t channel = 0; channel < blocks_per_crop; ++channel, block += block_bytes) {
      const std::size_t index =
          ((crop * items_ + place.item) * blocks_per_crop + channel) * clip_length_ + place.time;
      file_.write_at(header_bytes_ + index * block_bytes, {block, block_bytes});
    }
  }
}

}  // namespace phaselens
