#pragma once

#include <atomic>

#include "core/media/decoder.h"
#include "core/media/frame_index.h"
#include "core/media/nvdec.h"

namespace phaselens {

// What a clip's readers have met, by frame; -1 for never.
struct VideoTroubles {
  std::atomic<int> undecodable = -1;
  // The earliest seen whose size is not the first frame's, and that size.
  std::atomic<int> resized = -1;
  std::atomic<Size> other_size = Size();
};

// Reads any frame of an indexed video. All that it is given must outlive it.
class VideoReader final : public ThreadedSource {
 public:
  VideoReader(const ClipInfo& info, const FrameIndex& index, int threads, VideoTroubles& troubles,
              std::unique_ptr<Nvdec> nvdec = nullptr);

  const ClipInfo& info() const override { return info_; }
  double seconds_at(int index) const override { return index_.seconds.at(index); }
  int entry_point(int index) const override;
  Frame read(int index, const std::stop_token& stop) override;
  std::optional<ThreadedWork> take_threaded_work() override;

  // As decoded, until the next call.
  AVFrame& picture_at(int index, const std::stop_token& stop);

 private:
  void jump_before(int index, const std::stop_token& stop);
  void start_at(const FrameIndex::Entry* entry, const std::stop_token& stop);
  bool seek_to(const FrameIndex::Entry& entry, const std::stop_token& stop);
  bool supply(AVPacket& packet);
  bool decode_next(const std::stop_token& stop);

  const ClipInfo& info_;
  const FrameIndex& index_;
  int threads_;
  VideoTroubles& troubles_;
  FrameConverter converter_;
  std::unique_ptr<Nvdec> nvdec_;

  std::unique_ptr<Demuxer> demuxer_;
  std::optional<Decoder> decoder_;
  Ffmpeg<AVPacket> held_packet_ = make_av_packet();
  bool has_held_packet_ = false;
  int next_packet_ = 0;

  bool is_positioned_ = false;
  int reachable_from_ = 0;  // earlier frames need a jump
  Ffmpeg<AVFrame> latest_;
  int latest_index_ = -1;
};

}  // namespace phaselens
