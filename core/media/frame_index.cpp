#include "core/media/frame_index.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/decoder.h"
#include "core/media/picture_limits.h"

namespace phaselens {
namespace {

struct PacketFacts {
  std::int64_t pts;
  std::int64_t dts;
  std::int64_t position;
  int size;
  bool is_key;
  bool is_discarded;  // outside the edit list: decoded, never shown
};

// Reads a file from its start, numbering the packets and noting what the index needs of each.
class PacketLog {
 public:
  PacketLog(const std::string& path, const OpenOptions& options, VideoTrack track = VideoTrack::picture)
      : demuxer_(Demuxer::open_file(path, track)), options_(options) {}

  const Demuxer& demuxer() const { return *demuxer_; }
  std::vector<PacketFacts>& packets() { return packets_; }

  bool read(AVPacket& packet) {
    throw_if_stopped(options_.stop);
    if (!demuxer_->read(packet)) return false;
    packets_.push_back({packet.pts, packet.dts, packet.pos, packet.size,
                        (packet.flags & AV_PKT_FLAG_KEY) != 0, (packet.flags & AV_PKT_FLAG_DISCARD) != 0});
    packet.pts = std::ssize(packets_) - 1;
    if (options_.on_progress && packets_.size() % 64 == 0) options_.on_progress(demuxer_->progress());
    return true;
  }

 private:
  std::unique_ptr<Demuxer> demuxer_;
  const OpenOptions& options_;
  std::vector<PacketFacts> packets_;
};

struct FirstPicture {
  PictureLayout layout;
  Ffmpeg<AVFrame> picture;
};

FirstPicture decode_first(PacketLog& log) {
  std::optional<Orientation> embedded;
  Ffmpeg<AVFrame> picture = Decoder(log.demuxer(), 1).next([&](AVPacket& packet) {
    if (!log.read(packet)) return false;
    if (log.demuxer().is_still_image())
      embedded = embedded_orientation({packet.data, packet.data + packet.size});
    return true;
  });
  const Size refused = take_refused_size();
  require_workable_size(log.demuxer().name(), picture ? Size{picture->width, picture->height} : refused);
  if (!picture) {
    throw Error(
        fmt::format("{}: no picture in it can be decoded. Check that it is a video or an image, and was "
                    "copied whole.",
                    log.demuxer().name()));
  }
  const PictureLayout layout = PictureLayout::of(log.demuxer(), *picture, embedded);
  return {layout, std::move(picture)};
}

bool is_motion_jpeg(const std::string& path) {
  const std::string name = to_lower(path);
  return name.ends_with(".mjpeg") || name.ends_with(".mjpg");
}

bool promises_a_frame_per_packet(const AVCodecParameters& codec) {
  const AVCodecDescriptor* descriptor = avcodec_descriptor_get(codec.codec_id);
  if (descriptor != nullptr && (descriptor->props & AV_CODEC_PROP_INTRA_ONLY) != 0) return true;
  // Interlaced video may hold a field in each packet.
  const bool progressive = codec.field_order == AV_FIELD_PROGRESSIVE || codec.field_order == AV_FIELD_UNKNOWN;
  return progressive && (codec.codec_id == AV_CODEC_ID_H264 || codec.codec_id == AV_CODEC_ID_HEVC ||
                         codec.codec_id == AV_CODEC_ID_VP9 || codec.codec_id == AV_CODEC_ID_AV1);
}

// The packets that yield frames, in display order, if their timestamps settle that.
std::optional<std::vector<int>> order_by_timestamps(const std::vector<PacketFacts>& packets,
                                                    std::int64_t first_shown) {
  std::vector<int> order;
  std::int64_t last_dts = AV_NOPTS_VALUE;
  for (int i = 0; i < std::ssize(packets); ++i) {
    const PacketFacts& packet = packets[i];
    if (packet.is_discarded) continue;
    if (packet.pts == AV_NOPTS_VALUE || (packet.dts != AV_NOPTS_VALUE && packet.dts < last_dts))
      return std::nullopt;
    last_dts = std::max(last_dts, packet.dts);
    order.push_back(i);
  }
  const auto time_of = [&](int packet) { return packets[packet].pts; };
  std::ranges::sort(order, {}, time_of);
  // Pictures before the first that the decoder gives refer to ones that the file lacks; decoding tells which.
  if (order.empty() || order.front() != first_shown) return std::nullopt;
  if (std::ranges::adjacent_find(order, {}, time_of) != order.end()) return std::nullopt;
  return order;
}

// Also unmarks the packets that the container calls keyframes and the decoder does not.
std::vector<int> order_by_decoding(const std::string& path, const OpenOptions& options, VideoTrack track,
                                   std::vector<PacketFacts>& packets) {
  PacketLog log(path, options, track);
  Decoder decoder(log.demuxer(), 0);
  std::vector<bool> seen(packets.size());
  std::vector<int> order;
  while (const Ffmpeg<AVFrame> picture = decoder.next([&](AVPacket& packet) { return log.read(packet); })) {
    if (picture->pts < 0 || picture->pts >= std::ssize(packets) || seen[picture->pts]) continue;
    seen[picture->pts] = true;
    if (picture->pict_type != AV_PICTURE_TYPE_I) packets[picture->pts].is_key = false;
    order.push_back(static_cast<int>(picture->pts));
  }
  return order;
}

void fill_index(const std::vector<PacketFacts>& packets, const std::vector<int>& order, double tick,
                FrameIndex& index) {
  index.frame_of_packet.assign(packets.size(), FrameIndex::kNoFrame);
  index.seconds.assign(order.size(), 0);
  for (int frame = 0; frame < std::ssize(order); ++frame) {
    const PacketFacts& packet = packets[order[frame]];
    index.frame_of_packet[order[frame]] = frame;
    if (packet.is_key) {
      const std::int64_t seek_time = packet.dts != AV_NOPTS_VALUE ? packet.dts : packet.pts;
      index.entries.push_back({order[frame], frame, seek_time, packet.pts, packet.position, packet.size});
    }
    if (frame == 0) continue;
    const std::int64_t before = packets[order[frame - 1]].pts;
    const bool is_timed = before != AV_NOPTS_VALUE && packet.pts > before;
    const double gap = is_timed ? (static_cast<double>(packet.pts) - static_cast<double>(before)) * tick
                                : 1 / index.frames_per_second;
    index.seconds[frame] = index.seconds[frame - 1] + gap;
  }
}

}  // namespace

const FrameIndex::Entry* FrameIndex::entry_for(int frame) const {
  const auto after = std::ranges::upper_bound(entries, frame, {}, &Entry::frame);
  return after == entries.begin() ? nullptr : &*std::prev(after);
}

FrameIndex build_frame_index(const std::string& path, const OpenOptions& options, VideoTrack track) {
  PacketLog log(path, options, track);
  FirstPicture first = decode_first(log);
  const std::int64_t first_packet = first.picture->pts;
  FrameIndex index;
  index.track = track;
  index.start_after_picture = log.demuxer().start_after_picture();
  index.is_deep_grey = is_deep_grey_format(first.picture->format);
  index.layout = first.layout;
  index.first_frame = FrameConverter(first.layout).convert(std::move(first.picture));
  index.frames_per_second = log.demuxer().frames_per_second();
  if (options.on_first_frame) {
    options.on_first_frame(
        {path, index.first_frame.size(), 1, first.layout.pixel_aspect, index.frames_per_second},
        index.first_frame);
  }

  // A photo may carry further pictures, such as a preview or a gain map, which are not frames.
  const bool is_photo = log.demuxer().is_still_image() && !is_motion_jpeg(path);
  const Ffmpeg<AVPacket> packet = make_av_packet();
  while (!is_photo && log.read(*packet)) {
  }
  index.damaged = log.demuxer().damaged();

  std::optional<std::vector<int>> order;
  if (is_photo || log.packets().size() == 1) {
    order = std::vector{0};
  } else if (!index.damaged && promises_a_frame_per_packet(*log.demuxer().stream().codecpar)) {
    order = order_by_timestamps(log.packets(), first_packet);
  }
  if (!order) order = order_by_decoding(path, options, track, log.packets());
  if (order->empty()) order->push_back(0);
  fill_index(log.packets(), *order, av_q2d(log.demuxer().stream().time_base), index);
  return index;
}

Frame read_first_frame(const std::string& path, std::optional<GreyRange> range) {
  const OpenOptions options;
  PacketLog log(path, options);
  FirstPicture first = decode_first(log);
  first.layout.grey_range = range;
  return FrameConverter(first.layout).convert(std::move(first.picture));
}

std::optional<DeepPicture> read_first_deep_picture(const std::string& path) {
  const OpenOptions options;
  PacketLog log(path, options);
  return deep_grey_of(*decode_first(log).picture);
}

}  // namespace phaselens
