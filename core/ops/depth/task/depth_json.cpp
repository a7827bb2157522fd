#include "core/ops/depth/task/depth_json.h"

#include <fmt/core.h>

#include "core/formats/json_output.h"

namespace phaselens {

std::string depth_json(const ClipInfo& clip, double scale, const DepthRange& range,
                       std::size_t marked_missing) {
  const auto metres = [&](float depth) { return range.pixels == 0 ? "null" : fmt::format("{}", depth); };
  const std::string json = clip_json(clip);
  return fmt::format(
      "{},\n  \"depth_scale\": {},\n  \"valid_pixels\": {},\n  \"min_m\": {},\n  \"max_m\": {},\n  "
      "\"marked_missing\": {}\n}}\n",
      json.substr(0, json.rfind("\n}")), scale, range.pixels, metres(range.nearest), metres(range.farthest),
      marked_missing);
}

}  // namespace phaselens
