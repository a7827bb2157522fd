#pragma once

#include <stop_token>

#include "core/media/ffmpeg.h"

namespace phaselens {

// A depth camera's recording has 16-bit grey tracks beside its picture.
enum class VideoTrack : std::uint8_t { picture, depth };

// The packets of one stream of a file or a live source. The picture is the largest that is not cover art.
class Demuxer {
 public:
  // Throws Error, naming the file and the cause.
  static std::unique_ptr<Demuxer> open_file(const std::string& path, VideoTrack track = VideoTrack::picture);

  // Waits at most `patience` seconds for the server, here and in each read. Throws Error or Cancelled.
  static std::unique_ptr<Demuxer> open_stream(const std::string& url, const std::string& name,
                                              double patience, std::stop_token stop);

  // The name to use in messages.
  const std::string& name() const { return name_; }
  const AVStream& stream() const { return *stream_; }
  bool is_deep_grey() const;
  // How long after the picture's stream this one starts, in seconds.
  double start_after_picture() const { return start_after_picture_; }
  bool is_still_image() const;
  double frames_per_second() const;
  double pixel_aspect(AVFrame& frame) const;
  // Whether the container has shown signs of being cut off or corrupt.
  bool damaged() const { return damaged_; }
  // How much of the file has been read, from 0 to 1.
  double progress() const;

  // False at the end.
  bool read(AVPacket& packet);
  // Tries to land at or before the time. Containers differ, so check where it landed.
  bool seek(std::int64_t timestamp);

 private:
  explicit Demuxer(std::string name) : name_(std::move(name)) {}
  int open(const std::string& url, AVDictionary* options);
  AVStream* best_stream(VideoTrack track) const;
  void choose_stream(VideoTrack track = VideoTrack::picture);
  void restart_deadline();
  static int should_give_up(void* demuxer);

  std::string name_;
  std::stop_token stop_;
  std::int64_t patience_us_ = 0;
  std::int64_t deadline_us_ = 0;
  bool damaged_ = false;
  Ffmpeg<AVFormatContext> format_;
  AVStream* stream_ = nullptr;
  double start_after_picture_ = 0;
};

}  // namespace phaselens
