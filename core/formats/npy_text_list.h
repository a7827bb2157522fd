#pragma once

#include <optional>
#include <string_view>

namespace phaselens {

// A .npy list of texts, each padded to `width` letters of UTF-32.
struct NpyTextList {
  std::size_t count = 0;
  std::size_t width = 0;
  std::string_view letters;
};

// Nothing if the file's bytes are not such a list, whole.
std::optional<NpyTextList> find_text_list(std::string_view bytes);

}  // namespace phaselens
