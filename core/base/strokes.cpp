#include "core/base/strokes.h"

#include <fmt/core.h>

#include <cmath>

#include "core/base/text.h"

namespace phaselens {

std::optional<std::vector<Dab>> parse_strokes(std::string_view text) {
  constexpr double kFarthest = 1e6;
  std::vector<Dab> dabs;
  while (!text.empty()) {
    Dab& dab = dabs.emplace_back();
    for (float* value : {&dab.x, &dab.y, &dab.radius}) {
      const std::size_t end = std::min(text.find(value == &dab.radius ? ';' : ','), text.size());
      const std::optional<double> number = parse_number(trim(text.substr(0, end)));
      if (!number || std::abs(*number) > kFarthest) return std::nullopt;
      *value = static_cast<float>(*number);
      text.remove_prefix(std::min(end + 1, text.size()));
    }
  }
  return dabs;
}

void append_dab(std::string& strokes, const Dab& dab) {
  strokes += fmt::format("{}{:.0f},{:.0f},{:.0f}", strokes.empty() ? "" : ";", dab.x, dab.y, dab.radius);
}

}  // namespace phaselens
