#include "core/ops/depth/task/depth_output.h"

#include <fmt/core.h>

#include <set>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/npy.h"
#include "core/media/png_writer.h"
#include "core/ops/depth/task/depth_views.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

constexpr float kLargestStored = 65535;
constexpr std::array<std::string_view, 3> kFileEndings{".png", ".npy", ".ply"};
// Whoever gives one of these does not mean a folder.
constexpr std::array<std::string_view, 12> kOtherEndings{".jpg", ".jpeg", ".tif", ".tiff", ".exr", ".pfm",
                                                         ".pgm", ".bin",  ".npz", ".pcd",  ".mp4", ".csv"};

// Empty for a folder.
std::string ending_of(const std::string& path) {
  std::string ending = output_ending(path, ".npy");
  if (std::error_code ignored; fs::is_directory(path, ignored)) return {};
  if (std::ranges::count(kOtherEndings, ending) > 0)
    throw Error(
        fmt::format("{}: depth cannot be written as {}. Use .png, .npy, .ply or a folder.", path, ending));
  return std::ranges::count(kFileEndings, ending) > 0 ? ending : "";
}

}  // namespace

DepthOutput::DepthOutput(const DepthParams& params, const TaskContext& context, const DepthInputs& inputs)
    : context_(context),
      inputs_(inputs),
      ending_(ending_of(context.out)),
      writes_confidence_(params.writes_confidence),
      given_scale_(params.scale) {
  if (ending_.empty()) {
    open_folder(params);
    return;
  }
  if (context.frames.count() > 1 && (ending_ != ".npy" || context.frames.end == kEndlessFrames)) {
    throw Error(fmt::format(
        "{}: this file cannot hold all the frames. Name a folder, or pick frames, as in --frames 0:1.",
        context.out));
  }
  require_distinct({&context.out, 1}, inputs.files());
  file_.emplace(context.out);
}

void DepthOutput::open_folder(const DepthParams& params) {
  const auto canonical = [](const fs::path& path) {
    std::error_code ignored;
    return fs::weakly_canonical(fs::absolute(path, ignored), ignored);
  };
  require_distinct({&context_.out, 1}, params.files);
  // As a set, since there may be thousands of both.
  std::set<fs::path> taken;
  for (const auto& files : {inputs_.files(), context_.clip.files()}) {
    for (const std::string& file : files) taken.insert(canonical(file));
  }
  for (int frame = context_.frames.begin; frame < context_.frames.end && !context_.clip.info().is_live;
       ++frame) {
    const fs::path file = fs::path(context_.out) / name_of(frame);
    if (!taken.insert(canonical(file)).second) {
      throw Error(
          fmt::format("{}: this is an input or another frame's result, and would be replaced. Choose "
                      "another folder, and give each frame its own depth file.",
                      file.string()));
    }
  }
  folder_.emplace(context_.out);
}

std::string DepthOutput::name_of(int frame) const {
  const Partner source = inputs_.sparse_of(frame);
  if (source.is_in_stack) return frame_file_name(frame);
  // By time, two pictures may share a depth file.
  return fs::path(source.seconds_apart ? describe_frame(context_.clip.info(), frame) : source.path)
             .stem()
             .string() +
         ".png";
}

std::string DepthOutput::encode_as_png(const DepthFrame& measured, ImageView<const float> map) {
  written_scale_ = measured.sparse.is_integer ? measured.sparse.scale
                                              : (given_scale_ > 1 ? given_scale_ : kUsualIntegerScale);
  const float scale = writes_confidence_ ? kLargestStored : static_cast<float>(written_scale_);
  // In depth, both ends would mean missing.
  const float least = writes_confidence_ ? 0 : 1;
  const float most = kLargestStored - least;
  Image<std::uint16_t> stored(map.size());
  for (int y = 0; y < map.height; ++y) {
    for (int x = 0; x < map.width; ++x) {
      const float units = map.at(x, y) * scale + 0.5F;
      is_clipped_ = is_clipped_ || units >= most + 1;
      stored.view().at(x, y) =
          map.at(x, y) == 0 ? 0 : static_cast<std::uint16_t>(std::clamp(units, least, most));
    }
  }
  return encode_png(stored.view());
}

void DepthOutput::write_to_npy(const Frame& frame, ImageView<const float> map) {
  const std::size_t frames = context_.frames.count();
  const std::size_t bytes = map.size().area() * sizeof(float);
  const std::string header =
      npy_header({frames, 1, static_cast<std::size_t>(map.height), static_cast<std::size_t>(map.width)});
  if (npy_size_.area() == 0) {
    npy_size_ = map.size();
    file_->require_room(header.size() + frames * bytes);
    file_->write_at(0, header);
  }
  if (map.size() != npy_size_) {
    throw Error(fmt::format(
        "{}: its size differs from the frames before, so they do not fit in {}. Write to a folder.",
        describe_frame(context_.clip.info(), frame.index), context_.out));
  }
  file_->write_at(header.size() + (frame.index - context_.frames.begin) * bytes,
                  {reinterpret_cast<const char*>(map.data), bytes});
}

void DepthOutput::write(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense) {
  const ImageView<const float> map = writes_confidence_ ? dense.confidence : dense.metres;
  if (folder_) folder_->write(name_of(frame.index), encode_as_png(measured, map));
  if (ending_ == ".png") only_frame_ = encode_as_png(measured, map);
  if (ending_ == ".npy") write_to_npy(frame, map);
  if (ending_ != ".ply") return;
  std::vector<PlyPoint> points = unproject(dense, frame, inputs_.intrinsics(frame.index, frame.size()));
  std::erase_if(points, [](const PlyPoint& point) { return point.z == 0; });
  only_frame_ = encode_ply(points);
}

void DepthOutput::commit(FrameRange frames_done, StageReport& report) {
  if (file_ && frames_done != context_.frames) {
    throw Error(fmt::format("{}: the stream stopped after {}, too few for {}. Write to a folder.",
                            context_.clip.info().path, counted(frames_done.count(), "frame"), context_.out));
  }
  if (file_) file_->write(only_frame_);
  file_ ? file_->commit() : folder_->commit();
  std::string unit = written_scale_ > 0 ? fmt::format("depth at {} to the metre", written_scale_) : "metres";
  if (writes_confidence_ && ending_ != ".ply")
    unit = written_scale_ > 0 ? "confidence from 0 to 65535" : "confidence from 0 to 1";
  report.lines += fmt::format("Output   {}: {}\n", context_.out, unit);
  if (!is_clipped_) return;
  report.warnings.push_back(fmt::format(
      "{}: depth beyond {:.4g} m does not fit in 16 bits, and was clipped. Write .npy to keep it.",
      context_.out, kLargestStored / written_scale_));
}

}  // namespace phaselens
