#pragma once

#include <functional>

#include "core/base/threaded_source.h"
#include "core/media/child_threads.h"
#include "core/media/demuxer.h"
#include "core/media/picture_costs.h"

namespace phaselens {

class Nvdec;

// Turns packets into pictures. Each picture's `pts` is the `pts` of the packet that it came from.
class Decoder {
 public:
  // Fills the packet; false at the end.
  using PacketSupply = std::function<bool(AVPacket&)>;

  // 0 threads means one per core. With `nvdec`, which must outlive it, pictures stay on the device.
  Decoder(const Demuxer& demuxer, int threads, Nvdec* nvdec = nullptr);

  // The next picture in display order; null at the end. Packets that cannot be decoded are passed over.
  Ffmpeg<AVFrame> next(const PacketSupply& supply);

  // Forgets all pictures, before a jump.
  void reset();

  // For the pictures given since the last call. Nothing if it has no threads of its own.
  std::optional<ThreadedWork> take_threaded_work();

 private:
  int open(const AVCodec* codec);
  template <class Call>
  void count_wait_in(const Call& call);
  void count_picture();

  const Nvdec* nvdec_;
  Ffmpeg<AVCodecContext> codec_;
  Ffmpeg<AVPacket> packet_ = make_av_packet();
  bool draining_ = false;

  std::optional<ChildThreads> threads_;
  PictureCosts costs_{false};
  bool has_found_threads_ = false;
  ThreadedWork work_;
};

}  // namespace phaselens
