#include <fmt/core.h>

#include <filesystem>

#include "app/cli/commands.h"
#include "app/cli/terminal.h"
#include "core/base/error.h"
#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/formats/scan_projection.h"
#include "core/media/depth_scale.h"
#include "core/ops/depth/task/depth_json.h"

namespace phaselens {
namespace {

void print_clip(const ClipInfo& info) {
  fmt::print("frames  {}\nwidth   {}\nheight  {}\n", info.is_live ? "live" : std::to_string(info.frames),
             info.size.width, info.size.height);
  if (info.frames > 1) fmt::print("fps     {:.4g}\n", info.frames_per_second);
  if (info.pixel_aspect != 1) fmt::print("aspect  {:.4g} (of a pixel)\n", info.pixel_aspect);
}

// A scan has no size of its own: that is its picture's.
DepthMap read_scan_as_depth(const std::string& path, const std::stop_token& stop) {
  require_readable_file(path);
  const std::string calibration = find_calibration_for(path);
  const std::string picture = find_picture_for(path);
  std::optional<Size> size;
  if (!picture.empty()) size = open_with_progress(picture, stop)->info().size;
  if (!size && !calibration.empty()) size = read_calibration(calibration, camera_of(picture)).picture_size;
  if (!size || calibration.empty()) {
    throw Error(
        fmt::format("{0}: a scan becomes depth only with its calibration and its picture. Put "
                    "{1}.txt and {1}.png beside it, or give them to the depth command.",
                    path, std::filesystem::path(path).stem().string()));
  }
  return {project_scan(path, calibration, camera_of(picture), *size)};
}

// Nothing for a picture or a video, unless a scale shows that depth was meant.
std::optional<DepthMap> read_if_depth(const std::string& path, double scale, const std::stop_token& stop) {
  if (is_scan_file(path)) return read_scan_as_depth(path, stop);
  try {
    const DepthStack stack(path);
    if (scale > 0 || (stack.count() == 1 && stack.seconds().empty())) return stack.read(0, scale);
  } catch (const Error&) {
    if (scale > 0) throw;
  }
  return std::nullopt;
}

void print_depth(const std::string& path, const DepthMap& first, double scale, bool json) {
  const std::optional<DepthStack> stack = is_scan_file(path) ? std::nullopt : std::optional(DepthStack(path));
  const ClipInfo info{path, first.metres.size(), stack ? stack->count() : 1};
  DepthRange range = measure_range(first.metres);
  std::size_t marked = first.marked_missing;
  for (int item = 1; stack && item < info.frames; ++item) {
    const DepthMap map = stack->read(item, scale);
    range = combine(range, measure_range(map.metres));
    marked += map.marked_missing;
  }
  if (const std::string doubt = doubt_scale(path, first, scale > 0); !doubt.empty()) print_warning(doubt);
  if (json) {
    fmt::print("{}", depth_json(info, first.scale, range, marked));
    return;
  }
  print_clip(info);
  fmt::print("scale   {} to the metre\nvalid   {}\n", first.scale,
             counted(static_cast<std::int64_t>(range.pixels), "pixel"));
  if (marked > 0)
    fmt::print("missing {} marked so, and left out\n", counted(static_cast<std::int64_t>(marked), "pixel"));
  if (range.pixels > 0) fmt::print("range   {:.5g} to {:.5g} m\n", range.nearest, range.farthest);
}

}  // namespace

void probe_command(const std::string& path, double depth_scale, bool json, const std::stop_token& stop) {
  if (const std::optional<DepthMap> depth = read_if_depth(path, depth_scale, stop)) {
    print_depth(path, *depth, depth_scale, json);
    return;
  }
  const std::shared_ptr<const Clip> clip = open_with_progress(path, stop);
  for (const std::string& warning : clip->warnings()) print_warning(warning);
  json ? fmt::print("{}", clip_json(clip->info())) : print_clip(clip->info());
  if (const std::optional<GreyRange> range = clip->grey_range(); range && !json)
    fmt::print("grey    {}\n", describe_range(*range));
}

}  // namespace phaselens
