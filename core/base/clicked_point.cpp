#include "core/base/clicked_point.h"

#include <algorithm>
#include <cmath>
#include <vector>

#include "core/base/text.h"

namespace phaselens {

std::optional<ClickedPoint> parse_clicked_point(std::string_view text) {
  constexpr double kLargest = 1e9;
  std::vector<double> numbers;
  for (std::size_t start = 0; start <= text.size();) {
    const std::size_t end = std::min(text.find(',', start), text.size());
    const std::optional<double> number = parse_number(trim(text.substr(start, end - start)));
    if (!number || *number < 0 || *number > kLargest) return std::nullopt;
    numbers.push_back(*number);
    start = end + 1;
  }
  const bool has_frame = numbers.size() == 3 && numbers[2] == std::floor(numbers[2]);
  if (numbers.size() != 2 && !has_frame) return std::nullopt;
  ClickedPoint point{static_cast<float>(numbers[0]), static_cast<float>(numbers[1])};
  if (has_frame) point.frame = static_cast<int>(numbers[2]);
  return point;
}

}  // namespace phaselens
