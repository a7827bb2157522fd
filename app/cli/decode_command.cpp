#include <fmt/core.h>

#include "app/cli/commands.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/media/png_writer.h"
#include "core/media/rgb_converter.h"
#include "core/pipeline/forward_stage.h"

namespace phaselens {
namespace {

const Activity kWritePng{Phase::host, "output", "write PNG"};

// Asks for every frame, and writes each as a PNG if there is a folder for them.
class DecodeStage final : public ForwardStage {
 public:
  DecodeStage(FrameRange frames, std::string folder, std::vector<std::string> inputs, Recorder& recorder)
      : ForwardStage(frames), folder_(std::move(folder)), inputs_(std::move(inputs)), recorder_(recorder) {}

  bool takes_any_size() const override { return true; }
  bool overlaps_steps() const override { return true; }

 private:
  void begin(Backend& /*backend*/, Size /*picture*/) override {}
  void launch_frame(const Frame& /*frame*/) override {}

  void collect_frame(const Frame& frame) override {
    if (folder_.empty()) return;
    const ScopedSpan span(recorder_, kWritePng);
    const std::string path = folder_ + '/' + frame_file_name(frame.index);
    require_distinct({&path, 1}, inputs_);
    write_file(path, encode_png(converter_.to_rgb(frame)));
  }

  std::string folder_;
  std::vector<std::string> inputs_;
  Recorder& recorder_;
  RgbConverter converter_;
};

}  // namespace

void decode_command(const PipelineFlags& flags, const std::string& out) {
  PipelineCommand command(flags, {}, {out});
  if (!out.empty()) make_folder(out);
  DecodeStage stage(command.setup().frames, out, command.input().files(), command.recorder());
  if (!command.run("Decoding", {}, &stage)) return;
  command.finish(out.empty() ? ""
                             : fmt::format("Wrote    {} to {}\n",
                                           counted(command.setup().frames.count(), "frame"), out));
}

}  // namespace phaselens
