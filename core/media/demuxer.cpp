#include "core/media/demuxer.h"

extern "C" {
#include <libavutil/time.h>
}

#include <fmt/core.h>

#include <algorithm>
#include <span>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

// FFmpeg will draw any text file as a picture of a terminal.
bool is_text_art(AVCodecID codec) {
  return codec == AV_CODEC_ID_ANSI || codec == AV_CODEC_ID_BINTEXT || codec == AV_CODEC_ID_XBIN ||
         codec == AV_CODEC_ID_IDF;
}

// FFmpeg takes an AVI file that is cut between two frames for a whole one. Its header has the true length.
bool is_short_avi(const AVFormatContext& format) {
  if (std::string_view(format.iformat->name) != "avi" || format.pb->seekable == 0) return false;
  const std::int64_t place = avio_tell(format.pb);
  avio_seek(format.pb, 4, SEEK_SET);
  const std::uint32_t length = avio_rl32(format.pb);
  avio_seek(format.pb, place, SEEK_SET);
  // One that was written to a pipe gives none.
  return length != UINT32_MAX && length + std::int64_t{8} > avio_size(format.pb);
}

[[noreturn]] void refuse_as_unknown(const std::string& name) {
  throw Error(
      fmt::format("{}: not a video or image that can be read, or its header is missing. Check that "
                  "it is the right file, and was copied whole.",
                  name));
}

}  // namespace

std::unique_ptr<Demuxer> Demuxer::open_file(const std::string& path, VideoTrack track) {
  require_readable_file(path);
  std::unique_ptr<Demuxer> demuxer(new Demuxer(path));
  AVDictionary* options = nullptr;
  // A playlist in disguise must not reach the network, and '%d' in a name is not a pattern.
  av_dict_set(&options, "protocol_whitelist", "file", 0);
  av_dict_set(&options, "pattern_type", "none", 0);
  if (demuxer->open("file:" + path, options) < 0) refuse_as_unknown(path);
  demuxer->choose_stream(track);
  return demuxer;
}

std::unique_ptr<Demuxer> Demuxer::open_stream(const std::string& url, const std::string& name,
                                              double patience, std::stop_token stop) {
  std::unique_ptr<Demuxer> demuxer(new Demuxer(name));
  demuxer->stop_ = std::move(stop);
  demuxer->patience_us_ = static_cast<std::int64_t>(patience * 1e6);
  AVDictionary* options = nullptr;
  av_dict_set(&options, "rtsp_flags", "prefer_tcp", 0);
  av_dict_set(&options, "allowed_media_types", "video", 0);
  // Guessing the frame rate would hold the first picture back.
  av_dict_set(&options, "fpsprobesize", "0", 0);
  av_dict_set(&options, "analyzeduration", "200000", 0);
  if (const int status = demuxer->open(url, options); status < 0) {
    throw_if_stopped(demuxer->stop_);
    const std::string cause = should_give_up(demuxer.get()) ? fmt::format("no answer within {} s", patience)
                                                            : ffmpeg_error_text(status);
    throw Error(fmt::format("{}: cannot connect: {}. Check the address, and that the server is running.",
                            name, cause));
  }
  demuxer->choose_stream();
  return demuxer;
}

int Demuxer::open(const std::string& url, AVDictionary* options) {
  capture_ffmpeg_log();
  AVFormatContext* format = avformat_alloc_context();
  if (format == nullptr) throw std::bad_alloc();
  format->opaque = &damaged_;
  format->interrupt_callback = {should_give_up, this};
  restart_deadline();
  const int status = avformat_open_input(&format, url.c_str(), nullptr, &options);
  av_dict_free(&options);
  if (status < 0) return status;
  format_.reset(format);
  restart_deadline();
  // For an image, this would only decode it once more.
  return is_still_image() ? 0 : avformat_find_stream_info(format, nullptr);
}

AVStream* Demuxer::best_stream(VideoTrack track) const {
  const auto rank = [&](const AVStream* stream) {
    // An Azure Kinect's infrared track is like its depth track in all but the title.
    const AVDictionaryEntry* title = av_dict_get(stream->metadata, "title", nullptr, 0);
    const bool is_titled_depth =
        title != nullptr && to_lower(title->value).find("depth") != std::string::npos;
    const bool wants_depth = track == VideoTrack::depth;
    return std::tuple(is_deep_grey_format(stream->codecpar->format) == wants_depth,
                      wants_depth && is_titled_depth,
                      std::int64_t{stream->codecpar->width} * stream->codecpar->height,
                      stream->disposition & AV_DISPOSITION_DEFAULT);
  };
  AVStream* best = nullptr;
  for (AVStream* stream : std::span(format_->streams, format_->nb_streams)) {
    if (stream->codecpar->codec_type != AVMEDIA_TYPE_VIDEO) continue;
    if ((stream->disposition & AV_DISPOSITION_ATTACHED_PIC) != 0) continue;
    if (best == nullptr || rank(stream) > rank(best)) best = stream;
  }
  return best;
}

void Demuxer::choose_stream(VideoTrack track) {
  const std::span<AVStream*> streams(format_->streams, format_->nb_streams);
  for (AVStream* stream : streams) stream->discard = AVDISCARD_ALL;
  stream_ = best_stream(track);
  if (stream_ == nullptr) {
    const bool has_audio = std::ranges::any_of(
        streams, [](const AVStream* stream) { return stream->codecpar->codec_type == AVMEDIA_TYPE_AUDIO; });
    throw Error(fmt::format("{}: {}no video stream. Choose a video or an image.", name_,
                            has_audio ? "audio only, " : ""));
  }
  if (is_text_art(stream_->codecpar->codec_id)) refuse_as_unknown(name_);
  stream_->discard = AVDISCARD_DEFAULT;
  const auto start_of = [](const AVStream* stream) {
    return stream->start_time != AV_NOPTS_VALUE
               ? static_cast<double>(stream->start_time) * av_q2d(stream->time_base)
               : 0;
  };
  start_after_picture_ = start_of(stream_) - start_of(best_stream(VideoTrack::picture));
}

bool Demuxer::is_deep_grey() const { return is_deep_grey_format(stream_->codecpar->format); }

bool Demuxer::is_still_image() const {
  const std::string_view format = format_->iformat->name;
  return format == "image2" || format.ends_with("_pipe");
}

double Demuxer::frames_per_second() const {
  for (const AVRational rate : {stream_->avg_frame_rate, stream_->r_frame_rate}) {
    if (rate.num > 0 && rate.den > 0 && av_q2d(rate) <= 2000) return av_q2d(rate);
  }
  return 25;
}

double Demuxer::pixel_aspect(AVFrame& frame) const {
  const AVRational ratio = av_guess_sample_aspect_ratio(format_.get(), stream_, &frame);
  return ratio.num > 0 && ratio.den > 0 ? av_q2d(ratio) : 1;
}

double Demuxer::progress() const {
  const std::int64_t size = format_->pb != nullptr ? avio_size(format_->pb) : 0;
  return size > 0 ? std::min(1.0, static_cast<double>(avio_tell(format_->pb)) / static_cast<double>(size))
                  : 0;
}

bool Demuxer::read(AVPacket& packet) {
  restart_deadline();
  while (true) {
    av_packet_unref(&packet);
    const int status = av_read_frame(format_.get(), &packet);
    if (status < 0) {
      damaged_ = damaged_ || status != AVERROR_EOF || is_short_avi(*format_);
      return false;
    }
    // An empty packet would tell the decoder that the stream has ended.
    if (packet.stream_index != stream_->index || packet.size == 0) continue;
    damaged_ = damaged_ || (packet.flags & AV_PKT_FLAG_CORRUPT) != 0;
    return true;
  }
}

bool Demuxer::seek(std::int64_t timestamp) {
  return timestamp != AV_NOPTS_VALUE &&
         av_seek_frame(format_.get(), stream_->index, timestamp, AVSEEK_FLAG_BACKWARD) >= 0;
}

void Demuxer::restart_deadline() {
  if (patience_us_ > 0) deadline_us_ = av_gettime_relative() + patience_us_;
}

int Demuxer::should_give_up(void* demuxer) {
  const auto& self = *static_cast<const Demuxer*>(demuxer);
  return self.stop_.stop_requested() || (self.patience_us_ > 0 && av_gettime_relative() > self.deadline_us_);
}

}  // namespace phaselens
