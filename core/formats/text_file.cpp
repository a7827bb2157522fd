// Apart from input_file.cpp, so that a program that reads no text needs no ICU.

#include <fmt/core.h>
#include <iconv.h>
#include <unicode/ucsdet.h>

#include <algorithm>
#include <array>
#include <optional>
#include <span>

#include "core/base/error.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

// ICU tells the forms of Unicode by their structure. Its other guesses go by the letters of a language, which
// a table of numbers lacks, so they are not taken.
const char* encoding_of(const std::string& bytes) {
  constexpr std::array<std::string_view, 3> kUnicode{"UTF-8", "UTF-16LE", "UTF-16BE"};
  // What ICU may still give to bytes that are not Unicode.
  constexpr int kMereChance = 25;
  UErrorCode status = U_ZERO_ERROR;
  const icu::LocalUCharsetDetectorPointer detector(ucsdet_open(&status));
  ucsdet_setText(detector.getAlias(), bytes.data(), static_cast<std::int32_t>(bytes.size()), &status);
  std::int32_t count = 0;
  const UCharsetMatch** matches = ucsdet_detectAll(detector.getAlias(), &count, &status);
  if (status == U_MEMORY_ALLOCATION_ERROR) throw std::bad_alloc();
  for (const UCharsetMatch* match : std::span(matches, count)) {
    const char* name = ucsdet_getName(match, &status);
    if (std::ranges::count(kUnicode, name) > 0 && ucsdet_getConfidence(match, &status) > kMereChance)
      return name;
  }
  return "WINDOWS-1252";
}

std::optional<std::string> to_utf8(std::string bytes) {
  iconv_t converter = iconv_open("UTF-8", encoding_of(bytes));
  if (reinterpret_cast<std::intptr_t>(converter) == -1) return std::nullopt;
  std::string text;
  text.reserve(bytes.size());
  std::array<char, 1 << 16> piece{};
  char* in = bytes.data();
  for (std::size_t in_left = bytes.size(); in_left > 0;) {
    char* out = piece.data();
    std::size_t out_left = piece.size();
    if (iconv(converter, &in, &in_left, &out, &out_left) == static_cast<std::size_t>(-1) && errno != E2BIG) {
      iconv_close(converter);
      return std::nullopt;
    }
    text.append(piece.data(), out);
  }
  iconv_close(converter);
  return text;
}

}  // namespace

std::string read_text_file(const std::string& path) {
  std::optional<std::string> text = to_utf8(read_whole_file(path));
  if (!text || text->find('\0') != std::string::npos)
    throw Error(fmt::format("{}: not a text file. Save it as CSV.", path));
  constexpr std::string_view kByteOrderMark = "\uFEFF";
  while (text->starts_with(kByteOrderMark)) text->erase(0, kByteOrderMark.size());
  return *std::move(text);
}

}  // namespace phaselens
