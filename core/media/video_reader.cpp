#include "core/media/video_reader.h"

#include <fmt/core.h>

#include <utility>

#include "core/base/error.h"

namespace phaselens {

VideoReader::VideoReader(const ClipInfo& info, const FrameIndex& index, int threads, VideoTroubles& troubles,
                         std::unique_ptr<Nvdec> nvdec)
    : info_(info),
      index_(index),
      threads_(threads),
      troubles_(troubles),
      converter_(index.layout),
      nvdec_(std::move(nvdec)) {}

int VideoReader::entry_point(int index) const {
  const FrameIndex::Entry* entry = index_.entry_for(index);
  return entry != nullptr ? entry->frame : 0;
}

Frame VideoReader::read(int index, const std::stop_token& stop) {
  if (info_.frames == 1 && index == 0 && !nvdec_) return index_.first_frame;
  AVFrame& picture = picture_at(index, stop);
  if (const Size size{picture.width, picture.height};
      size != index_.layout.stored && (troubles_.resized < 0 || index < troubles_.resized)) {
    troubles_.other_size = index_.layout.orientation.apply(size);
    troubles_.resized = index;
  }
  Frame frame =
      nvdec_ ? nvdec_->to_frame(picture) : converter_.convert(Ffmpeg<AVFrame>(av_frame_clone(&picture)));
  frame.index = index;
  return frame;
}

std::optional<ThreadedWork> VideoReader::take_threaded_work() {
  return decoder_ ? decoder_->take_threaded_work() : std::nullopt;
}

AVFrame& VideoReader::picture_at(int index, const std::stop_token& stop) {
  if (!info_.all_frames().contains(index)) {
    throw Error(fmt::format("{}: there is no frame {}; it has {}.", info_.path, index, info_.frames));
  }
  if (!is_positioned_ || index < reachable_from_ || entry_point(index) > latest_index_ + 1)
    jump_before(index, stop);
  while (latest_index_ < index && decode_next(stop)) {
  }
  if (!latest_)
    throw Error(fmt::format("{}: frame {} cannot be decoded. Has the file changed?", info_.path, index));
  // A damaged frame keeps its number, and shows the nearest picture that can be decoded.
  if (latest_index_ != index) troubles_.undecodable = index;
  reachable_from_ = index;
  return *latest_;
}

// Afterwards, decoding on reaches `index`. A keyframe that proves to be none gives way to an earlier one.
void VideoReader::jump_before(int index, const std::stop_token& stop) {
  is_positioned_ = false;
  reachable_from_ = index;
  const FrameIndex::Entry* entry = index_.entry_for(index);
  for (int retreat = 1; entry != nullptr && entry->frame > 0; retreat *= 2) {
    start_at(entry, stop);
    while (latest_index_ < entry->frame && decode_next(stop)) {
    }
    if (latest_index_ == entry->frame && latest_->pict_type != AV_PICTURE_TYPE_P &&
        latest_->pict_type != AV_PICTURE_TYPE_B) {
      is_positioned_ = true;
      return;
    }
    entry = index_.entry_for(entry->frame - retreat);
  }
  start_at(nullptr, stop);
  is_positioned_ = true;
}

// Leaves the entry's packet, or the file's first, as the next to be decoded.
void VideoReader::start_at(const FrameIndex::Entry* entry, const std::stop_token& stop) {
  latest_.reset();
  latest_index_ = -1;
  next_packet_ = entry != nullptr ? entry->packet : 0;
  has_held_packet_ = entry != nullptr && seek_to(*entry, stop);
  if (!has_held_packet_) {
    demuxer_ = Demuxer::open_file(info_.path, index_.track);
    for (int skipped = 0; skipped < next_packet_ && demuxer_->read(*held_packet_); ++skipped)
      throw_if_stopped(stop);
  }
  if (decoder_ && entry != nullptr) {
    decoder_->reset();
  } else {
    decoder_.emplace(*demuxer_, threads_, nvdec_.get());
  }
}

bool VideoReader::seek_to(const FrameIndex::Entry& entry, const std::stop_token& stop) {
  if (!demuxer_) demuxer_ = Demuxer::open_file(info_.path, index_.track);
  // Some containers land late, so the entry before is worth a try too.
  for (const FrameIndex::Entry* aim : {&entry, index_.entry_for(entry.frame - 1)}) {
    if (aim == nullptr || entry.position < 0 || !demuxer_->seek(aim->seek_time)) return false;
    while (demuxer_->read(*held_packet_) && held_packet_->pos <= entry.position) {
      throw_if_stopped(stop);
      const AVPacket& packet = *held_packet_;
      if (packet.pos == entry.position && packet.pts == entry.pts && packet.size == entry.size) return true;
    }
  }
  return false;
}

bool VideoReader::supply(AVPacket& packet) {
  if (std::exchange(has_held_packet_, false)) {
    av_packet_unref(&packet);
    av_packet_move_ref(&packet, held_packet_.get());
  } else if (!demuxer_->read(packet)) {
    return false;
  }
  packet.pts = next_packet_++;
  return true;
}

bool VideoReader::decode_next(const std::stop_token& stop) {
  while (true) {
    throw_if_stopped(stop);
    Ffmpeg<AVFrame> picture = decoder_->next([this](AVPacket& packet) { return supply(packet); });
    if (!picture) return false;
    if (picture->pts < 0 || picture->pts >= std::ssize(index_.frame_of_packet)) continue;
    const int frame = index_.frame_of_packet[picture->pts];
    if (frame <= latest_index_) continue;
    latest_ = std::move(picture);
    latest_index_ = frame;
    reachable_from_ = std::max(reachable_from_, frame);
    return true;
  }
}

}  // namespace phaselens
