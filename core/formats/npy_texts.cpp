// Apart from npy.cpp, so that a program that reads only numbers needs no ICU.

#include <fmt/core.h>
#include <unicode/unistr.h>

#include <algorithm>
#include <cstring>

#include "core/formats/npy.h"
#include "core/formats/npy_text_list.h"

namespace phaselens {

// NumPy pads each text to the longest one's length, in UTF-32.
std::string npy_of_texts(std::span<const std::string> texts) {
  int width = 1;
  for (const std::string& text : texts)
    width = std::max(width, icu::UnicodeString::fromUTF8(text).countChar32());
  std::string bytes = npy_header({texts.size()}, fmt::format("<U{}", width));
  for (const std::string& text : texts) {
    std::vector<UChar32> letters(width + 1);
    UErrorCode status = U_ZERO_ERROR;
    icu::UnicodeString::fromUTF8(text).toUTF32(letters.data(), width + 1, status);
    bytes.append(reinterpret_cast<const char*>(letters.data()), width * sizeof(UChar32));
  }
  return bytes;
}

std::optional<std::vector<std::string>> texts_of_npy(std::string_view bytes) {
  const std::optional<NpyTextList> list = find_text_list(bytes);
  if (!list) return std::nullopt;
  const std::size_t width = list->width;
  bytes = list->letters;
  std::vector<std::string> texts(list->count);
  for (std::string& text : texts) {
    std::vector<UChar32> letters(width + 1);
    std::memcpy(letters.data(), bytes.data(), width * sizeof(UChar32));
    bytes.remove_prefix(width * sizeof(UChar32));
    icu::UnicodeString::fromUTF32(letters.data(), -1).toUTF8String(text);
  }
  return texts;
}

}  // namespace phaselens
