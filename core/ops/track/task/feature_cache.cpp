#include "core/ops/track/task/feature_cache.h"

namespace phaselens {

bool FeatureCache::Source::is_same_as(const Source& other) const {
  const std::shared_ptr<const Clip> own = clip.lock();
  return own && own == other.clip.lock() && upstream == other.upstream && device == other.device &&
         model_files == other.model_files;
}

FeatureCache::Frames FeatureCache::open(const Source& source, FrameRange wanted, std::size_t budget) {
  const std::scoped_lock lock(mutex_);
  if (!source.is_same_as(source_)) frames_.clear();
  source_ = source;
  wanted_ = wanted;
  budget_ = budget;
  while (!frames_.empty() && frames_.size() * frames_.begin()->second->bytes() > budget_)
    frames_.erase(std::prev(frames_.end()));
  return {frames_.lower_bound(wanted.begin), frames_.lower_bound(wanted.end)};
}

void FeatureCache::add(const Source& source, int frame, std::shared_ptr<const FeatureMap> features) {
  const std::scoped_lock lock(mutex_);
  if (source.is_same_as(source_) && !frames_.contains(frame) && make_room(features->bytes()))
    frames_.emplace(frame, std::move(features));
}

bool FeatureCache::make_room(std::size_t bytes) {
  if ((frames_.size() + 1) * bytes <= budget_) return true;
  if (frames_.empty()) return false;
  const auto spare = frames_.begin()->first < wanted_.begin ? frames_.begin() : std::prev(frames_.end());
  if (wanted_.contains(spare->first)) return false;
  frames_.erase(spare);
  return true;
}

}  // namespace phaselens
