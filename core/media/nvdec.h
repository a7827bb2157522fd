#pragma once

#include "core/base/surface.h"
#include "core/media/frame_converter.h"

namespace phaselens {

// FFmpeg's CUDA hwaccel, working in the device's own context, so that frames never visit the host.
class Nvdec {
 public:
  // Throws Error, saying why NVDEC is unavailable.
  Nvdec(const NvdecTarget& target, const PictureLayout& layout, std::string name);

  // The decoder for the codec that can hand its work to NVDEC. Throws Error if there is none.
  const AVCodec* find_decoder(AVCodecID codec) const;
  // Before the codec is opened.
  void attach(AVCodecContext& codec);
  // Throws Error if the card turned the stream down. FFmpeg would only fail packet after packet.
  void check_accepted() const;

  Frame to_frame(const AVFrame& decoded);

 private:
  [[noreturn]] void refuse(std::string_view cause) const;
  void check(int status, std::string_view what) const;
  Ffmpeg<AVFrame> copy_on_device(const AVFrame& decoded, AVPixelFormat format);

  NvdecTarget target_;
  PictureLayout layout_;
  std::string name_;
  Ffmpeg<AVBufferRef> device_;
  Ffmpeg<AVBufferRef> copies_;
  bool was_turned_down_ = false;
};

}  // namespace phaselens
