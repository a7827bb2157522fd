#include "core/media/decoder.h"

#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/thread_pool.h"
#include "core/media/nvdec.h"
#include "core/media/picture_limits.h"

namespace phaselens {
namespace {

// Each frame thread holds pictures of its own, and FFmpeg gains nothing from more.
constexpr int kMostThreads = 16;
// While draining, each frame thread may report one failure before the end is reached.
constexpr int kMostFailuresInARow = 4 * kMostThreads;

}  // namespace

Decoder::Decoder(const Demuxer& demuxer, int threads, Nvdec* nvdec) : nvdec_(nvdec) {
  const AVCodecParameters* parameters = demuxer.stream().codecpar;
  require_workable_size(demuxer.name(), {parameters->width, parameters->height});
  const AVCodec* codec = nvdec != nullptr ? nvdec->find_decoder(parameters->codec_id)
                                          : avcodec_find_decoder(parameters->codec_id);
  codec_.reset(avcodec_alloc_context3(codec));
  if (!codec_) throw std::bad_alloc();
  int status =
      codec == nullptr ? AVERROR_DECODER_NOT_FOUND : avcodec_parameters_to_context(codec_.get(), parameters);
  codec_->thread_count =
      demuxer.is_still_image() ? 1 : std::min(threads > 0 ? threads : available_cores(), kMostThreads);
  codec_->max_pixels = most_workable_pixels();
  if (nvdec != nullptr) nvdec->attach(*codec_);
  if (status >= 0) status = open(codec);
  if (status < 0) {
    throw Error(fmt::format("{}: its {} video cannot be decoded ({}). Convert it to H.264.", demuxer.name(),
                            avcodec_get_name(parameters->codec_id), ffmpeg_error_text(status)));
  }
}

int Decoder::open(const AVCodec* codec) {
  // With NVDEC, the time waited is the decoding.
  if (codec_->thread_count == 1 || nvdec_ != nullptr) return avcodec_open2(codec_.get(), codec, nullptr);
  int status = 0;
  threads_.emplace([&] { status = avcodec_open2(codec_.get(), codec, nullptr); });
  costs_ = PictureCosts(codec_->active_thread_type == FF_THREAD_FRAME);
  return status;
}

template <class Call>
void Decoder::count_wait_in(const Call& call) {
  const auto time_off_cpu = [&] { return threads_ ? host_now() - own_cpu_time() : 0; };
  const Nanoseconds before = time_off_cpu();
  call();
  work_.waited += std::max<Nanoseconds>(0, time_off_cpu() - before);
}

void Decoder::count_picture() {
  if (!threads_) return;
  std::vector<Nanoseconds> times = threads_->take_cpu_times();
  has_found_threads_ = !times.empty();
  work_.on_threads += costs_.next_picture(std::move(times), draining_);
}

std::optional<ThreadedWork> Decoder::take_threaded_work() {
  const ThreadedWork work = std::exchange(work_, {});
  return has_found_threads_ ? std::optional(work) : std::nullopt;
}

Ffmpeg<AVFrame> Decoder::next(const PacketSupply& supply) {
  Ffmpeg<AVFrame> picture = make_av_frame();
  for (int failures = 0;;) {
    int status = 0;
    count_wait_in([&] { status = avcodec_receive_frame(codec_.get(), picture.get()); });
    if (status == 0) {
      count_picture();
      return picture;
    }
    if (nvdec_ != nullptr) nvdec_->check_accepted();
    if (status == AVERROR(ENOMEM)) throw std::bad_alloc();
    if (status == AVERROR_EOF) return nullptr;
    if (status != AVERROR(EAGAIN) && ++failures < kMostFailuresInARow) continue;
    if (draining_) return nullptr;
    failures = 0;
    draining_ = !supply(*packet_);
    count_wait_in([&] { avcodec_send_packet(codec_.get(), draining_ ? nullptr : packet_.get()); });
  }
}

void Decoder::reset() {
  count_wait_in([&] { avcodec_flush_buffers(codec_.get()); });
  draining_ = false;
  if (threads_) threads_->take_cpu_times();
  costs_.restart();
}

}  // namespace phaselens
