#include "core/formats/terminal_text.h"

#include <fmt/core.h>

namespace phaselens {

std::string without_controls(std::string_view text) {
  std::string shown;
  for (std::size_t i = 0; i < text.size(); ++i) {
    // In UTF-8, the controls from U+0080 to U+009F start with this byte.
    const bool is_high_control = text[i] == '\xC2' && i + 1 < text.size() && (text[i + 1] & 0xE0) == 0x80;
    const auto byte = static_cast<unsigned char>(text[is_high_control ? ++i : i]);
    if (is_high_control || byte == 0x7F || (byte < ' ' && byte != '\n' && byte != '\t')) {
      shown += fmt::format("\\x{:02x}", byte);
    } else {
      shown += text[i];
    }
  }
  return shown;
}

}  // namespace phaselens
