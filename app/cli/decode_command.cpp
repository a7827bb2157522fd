#include <fmt/core.h>

#include "app/cli/commands.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/media/png_writer.h"
#include "core/media/rgb_converter.h"

namespace phaselens {
namespace {

const Activity kWritePng{Phase::host, "output", "write PNG"};

}  // namespace

void decode_command(Runner& runner, const PipelineFlags& flags, const std::string& out) {
  PipelineCommand command(runner, flags, {}, {out});
  if (!out.empty()) make_folder(out);
  const InputFiles inputs(command.input().files());
  RgbConverter converter;
  const auto write = [&](const Frame& frame) {
    if (out.empty()) return;
    const ScopedSpan span(command.recorder(), kWritePng);
    const std::string path = out + '/' + frame_file_name(frame.index);
    inputs.require_not_among(path);
    write_file(path, encode_png(converter.to_rgb(frame)));
  };
  if (!command.run("Decoding", write)) return;
  command.finish(out.empty() ? ""
                             : fmt::format("Wrote    {} to {}\n",
                                           counted(command.setup().frames.count(), "frame"), out));
}

}  // namespace phaselens
