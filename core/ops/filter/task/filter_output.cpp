#include "core/ops/filter/task/filter_output.h"

#include <fmt/core.h>

#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/npy.h"
#include "core/formats/output_folder.h"
#include "core/media/png_writer.h"
#include "core/media/video_writer.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr std::array<std::string_view, 6> kVideoEndings{".mp4", ".mkv", ".mov", ".webm", ".avi", ".m4v"};

// `room` is for a grey picture, which must be widened.
ImageView<const Rgb> as_rgb(const Raster& pixels, Image<Rgb>& room) {
  const Plane& bytes = pixels.planes[0];
  if (pixels.layout.channels == 3)
    return {reinterpret_cast<const Rgb*>(bytes.data), pixels.layout.width, bytes.height, bytes.stride};
  if (room.size() != pixels.size()) room = Image<Rgb>(pixels.size());
  for (int y = 0; y < bytes.height; ++y) {
    std::transform(bytes.row(y), bytes.row(y) + bytes.width, room.view().row(y),
                   [](std::uint8_t level) { return Rgb{level, level, level}; });
  }
  return room.view();
}

std::string png_of(const Raster& pixels) {
  Image<Rgb> room;
  return encode_png(as_rgb(pixels, room));
}

Error unlike_the_first(const std::string& path, int frame, std::string_view how) {
  return Error{
      fmt::format("{}: frame {} differs from the first in {}, so one file cannot hold both. Name a folder.",
                  path, frame, how)};
}

class PngOutput final : public FilterOutput {
 public:
  explicit PngOutput(const std::string& path) : file_(path) {}

  void write(int /*frame*/, const Raster& pixels) override { file_.write(png_of(pixels)); }
  void commit() override { file_.commit(); }

 private:
  OutputFile file_;
};

class ArrayOutput final : public FilterOutput {
 public:
  explicit ArrayOutput(const TaskContext& context)
      : path_(context.out), file_(path_), frames_(context.frames) {}

  bool takes_floats() const override { return true; }

  void write(int frame, const Raster& pixels) override {
    const RasterLayout& layout = pixels.layout;
    const std::size_t bytes = packed_size(layout);
    if (items_ == 0) {
      layout_ = layout;
      if (frames_.end != kEndlessFrames) file_.require_room(bytes * frames_.count());
      // A stream may stop early, so the header comes last. Its padding makes it as long for any count.
      end_ = header().size();
    }
    if (pixels.size() != Size{layout_.width, layout_.height}) throw unlike_the_first(path_, frame, "size");
    // A grey photograph among colour ones is repeated in each channel.
    if (layout.channels > layout_.channels) throw unlike_the_first(path_, frame, "having colour");
    for (int copy = 0; copy < layout_.channels / layout.channels; ++copy, end_ += bytes)
      file_.write_at(end_, {reinterpret_cast<const char*>(pixels.floats), bytes});
    ++items_;
  }

  void commit() override {
    file_.write_at(0, header());
    file_.commit();
  }

 private:
  std::string header() const {
    const std::array sides{items_, layout_.channels, layout_.height, layout_.width};
    return npy_header({sides.begin(), sides.end()});
  }

  std::string path_;
  OutputFile file_;
  FrameRange frames_;
  RasterLayout layout_{};
  int items_ = 0;
  std::size_t end_ = 0;
};

class VideoOutput final : public FilterOutput {
 public:
  VideoOutput(const TaskContext& context, const ClipInfo& info)
      : clip_(context.clip), path_(info.path), first_frame_(context.frames.begin), writer_(info) {}

  void write(int frame, const Raster& pixels) override {
    if (pixels.size() != clip_.info().size) throw unlike_the_first(path_, frame, "size");
    writer_.write(as_rgb(pixels, room_), clip_.seconds_at(frame) - clip_.seconds_at(first_frame_));
  }
  void commit() override { writer_.finish(); }

 private:
  const Clip& clip_;
  std::string path_;
  int first_frame_;
  VideoWriter writer_;
  Image<Rgb> room_;
};

class FolderOutput final : public FilterOutput {
 public:
  FolderOutput(const std::string& path, std::span<const std::string> inputs) : folder_(path, inputs) {}

  void write(int frame, const Raster& pixels) override {
    folder_.write(frame_file_name(frame), png_of(pixels));
  }
  void commit() override { folder_.commit(); }

 private:
  OutputFolder folder_;
};

}  // namespace

std::unique_ptr<FilterOutput> open_filter_output(const TaskContext& context,
                                                 std::span<const std::string> inputs) {
  const std::string ending = output_ending(context.out, ".npy");
  if (std::error_code ignored; ending.empty() || fs::is_directory(context.out, ignored))
    return std::make_unique<FolderOutput>(context.out, inputs);
  if (ending == ".npy") return std::make_unique<ArrayOutput>(context);
  if (ending == ".png" && context.frames.count() == 1) return std::make_unique<PngOutput>(context.out);
  if (ending == ".png") {
    throw Error(context.out +
                ": a PNG holds one frame. Pick one, as in --frames 0:1, or name a video, a .npy file "
                "or a folder.");
  }
  if (std::ranges::count(kVideoEndings, ending) == 0) {
    throw Error(
        fmt::format("{}: {} files are not written. End the name in .png, .npy, {}, or / for a folder.",
                    context.out, ending, join(kVideoEndings, ", ")));
  }
  ClipInfo info = context.clip.info();
  info.path = context.out;
  return std::make_unique<VideoOutput>(context, info);
}

}  // namespace phaselens
