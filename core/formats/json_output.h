#pragma once

#include <span>

#include "core/base/frame_source.h"
#include "core/profile/comparison.h"

namespace phaselens {

struct TriedFix {
  std::string finding;
  std::string title;
  std::string flags;
  bool results_agree = true;
  Comparison comparison;
};

// With its quotes.
std::string json_string(std::string_view text);

std::string summary_json(const Summary& summary, std::span<const TriedFix> fixes = {});
std::string comparison_json(const Comparison& comparison);
std::string case_json(const Comparison& comparison);
std::string devices_json(std::span<const DeviceInfo> devices);
std::string clip_json(const ClipInfo& clip);

}  // namespace phaselens
