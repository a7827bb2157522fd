// Times the calls by which a program reads video. No structure of libav's is looked into, so any version will
// do.

#include <array>
#include <cerrno>
#include <cstdlib>
#include <memory>
#include <utility>

#include "app/capture/channel.h"
#include "app/capture/loaded_libraries.h"

namespace phaselens::capture {
namespace {

// Probing a file decodes some frames, which the program never gets.
thread_local bool is_inside_libav = false;

// Finding a function is slow, so each thread remembers it for the last few callers.
class RealFunction {
 public:
  constexpr RealFunction(const char* name, const char* library) : name_(name), library_(library) {}

  const char* name() const { return name_; }

  template <class... Arguments>
  int call(const void* caller, Arguments... arguments) {
    void* function = find(caller);
    return function != nullptr ? reinterpret_cast<int (*)(Arguments...)>(function)(arguments...) : -ENOSYS;
  }

 private:
  void* find(const void* caller) {
    for (const auto& [known, function] : recent_) {
      if (known == caller) return function;
    }
    return (recent_[next_++ % recent_.size()] = {caller, find_real_function(name_, caller, library_)}).second;
  }

  const char* name_;
  const char* library_;
  std::array<std::pair<const void*, void*>, 8> recent_{};
  std::size_t next_ = 0;
};

// `report` gets the start and the result, unless libav made the call itself.
template <class Report, class... Arguments>
int timed(RealFunction& real, const void* caller, const Report& report, Arguments... arguments) {
  if (is_inside_libav) return real.call(caller, arguments...);
  is_inside_libav = true;
  const std::int64_t start = now();
  const int result = real.call(caller, arguments...);
  report(start, result);
  is_inside_libav = false;
  return result;
}

auto as(Kind kind, const RealFunction& real) {
  return [kind, name = real.name()](std::int64_t start, int /*result*/) { emit_since(start, kind, name); };
}

auto as_seek(const RealFunction& real) {
  return [name = real.name()](std::int64_t start, int /*result*/) {
    emit_since(start, Kind::decode, name);
    note(Kind::seek, {});
  };
}

bool decodes_audio(void* decoder, const void* caller) {
  thread_local RealFunction get_option("av_opt_get_int", "libavutil");
  std::int64_t sample_rate = 0;
  return get_option.call(caller, decoder, "ar", 0, &sample_rate) >= 0 && sample_rate > 0;
}

// An address can hold a password, so only files are named.
void note_input(const char* url) {
  const std::unique_ptr<char, void (*)(void*)> path(url != nullptr ? realpath(url, nullptr) : nullptr,
                                                    std::free);
  note(Kind::input_file, path ? path.get() : "");
}

}  // namespace

extern "C" {

int avformat_open_input(void* context, const char* url, void* format, void* options) {
  thread_local RealFunction real("avformat_open_input", "libavformat");
  const auto report = [&](std::int64_t start, int result) {
    emit_since(start, Kind::set_up, real.name());
    if (result >= 0) note_input(url);
  };
  return timed(real, __builtin_return_address(0), report, context, url, format, options);
}

int avformat_find_stream_info(void* context, void* options) {
  thread_local RealFunction real("avformat_find_stream_info", "libavformat");
  return timed(real, __builtin_return_address(0), as(Kind::set_up, real), context, options);
}

int av_read_frame(void* context, void* packet) {
  thread_local RealFunction real("av_read_frame", "libavformat");
  return timed(real, __builtin_return_address(0), as(Kind::fetch, real), context, packet);
}

int av_seek_frame(void* context, int stream, std::int64_t time, int flags) {
  thread_local RealFunction real("av_seek_frame", "libavformat");
  return timed(real, __builtin_return_address(0), as_seek(real), context, stream, time, flags);
}

int avformat_seek_file(void* context, int stream, std::int64_t least, std::int64_t time, std::int64_t most,
                       int flags) {
  thread_local RealFunction real("avformat_seek_file", "libavformat");
  return timed(real, __builtin_return_address(0), as_seek(real), context, stream, least, time, most, flags);
}

int avcodec_send_packet(void* decoder, const void* packet) {
  thread_local RealFunction real("avcodec_send_packet", "libavcodec");
  return timed(real, __builtin_return_address(0), as(Kind::fetch, real), decoder, packet);
}

int avcodec_receive_frame(void* decoder, void* frame) {
  thread_local RealFunction real("avcodec_receive_frame", "libavcodec");
  const void* caller = __builtin_return_address(0);
  const auto report = [&](std::int64_t start, int result) {
    if (result < 0 || decodes_audio(decoder, caller)) {
      emit_since(start, Kind::decode, real.name());
    } else {
      emit_since(start, Kind::frame, real.name(), reinterpret_cast<std::uintptr_t>(decoder));
    }
  };
  return timed(real, caller, report, decoder, frame);
}

int sws_scale(void* context, const void* from, const int* from_strides, int top, int height, void* to,
              const int* to_strides) {
  thread_local RealFunction real("sws_scale", "libswscale");
  return timed(real, __builtin_return_address(0), as(Kind::decode, real), context, from, from_strides, top,
               height, to, to_strides);
}

int sws_scale_frame(void* context, void* to, const void* from) {
  thread_local RealFunction real("sws_scale_frame", "libswscale");
  return timed(real, __builtin_return_address(0), as(Kind::decode, real), context, to, from);
}

}  // extern "C"

}  // namespace phaselens::capture
