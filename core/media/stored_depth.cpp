#include "core/media/stored_depth.h"

#include <fmt/core.h>

#include <bit>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

constexpr double kLongestSide = 32768;
constexpr double kLargestArea = 1 << 26;
constexpr std::string_view kBlanks = " \t\r\n";

// Takes a header's next number, and the one blank after it.
double take_number(const std::string& path, std::string_view& text) {
  const auto skip_to = [&](std::size_t position) { text.remove_prefix(std::min(position, text.size())); };
  for (skip_to(text.find_first_not_of(kBlanks)); text.starts_with('#');
       skip_to(text.find_first_not_of(kBlanks)))
    skip_to(text.find('\n'));
  const std::string_view word = text.substr(0, text.find_first_of(kBlanks));
  const std::optional<double> number = parse_number(word);
  if (!number) refuse_as_damaged(path);
  skip_to(word.size() + 1);
  return *number;
}

}  // namespace

void refuse_as_8_bit(const std::string& path) {
  throw Error(path +
              ": this is an 8-bit picture, which cannot hold depth. Use the 16-bit or float file that it was "
              "made from.");
}

void refuse_as_colored(const std::string& path) {
  throw Error(
      path +
      ": this is a colour picture, perhaps colour-mapped depth, which has no distances in it. Use the "
      "one-channel 16-bit or float file that it was made from.");
}

void refuse_as_damaged(const std::string& path) {
  throw Error(path + ": the file is damaged or cut off. Check that it was saved or copied whole.");
}

Size checked_depth_size(const std::string& path, double width, double height, int channels) {
  if (width < 1 || height < 1) refuse_as_damaged(path);
  if (width > kLongestSide || height > kLongestSide || width * height > kLargestArea) {
    throw Error(
        fmt::format("{}: {}x{} is too large. Depth may have {:.0f} megapixels, and sides of {}. Crop it.",
                    path, width, height, kLargestArea / 1e6, kLongestSide));
  }
  if (width * height * channels * sizeof(float) > usable_memory_bytes()) {
    throw Error(fmt::format("{}: {}x{} is too large for {} of memory. Crop it.", path, width, height,
                            format_bytes(usable_memory_bytes())));
  }
  return {static_cast<int>(width), static_cast<int>(height)};
}

Image<float> as_grey(const std::string& path, std::vector<Image<float>> channels) {
  if (channels.size() == 1) return std::move(channels.front());
  return gather_grey(path, channels.front().size(), static_cast<int>(channels.size()),
                     [&](int x, int y, int channel) { return channels[channel].view().at(x, y); });
}

std::uint64_t read_unsigned(std::string_view bytes, bool is_big_endian) {
  std::uint64_t number = 0;
  for (std::size_t i = 0; i < bytes.size(); ++i)
    number = number << 8 | static_cast<std::uint8_t>(bytes[is_big_endian ? i : bytes.size() - 1 - i]);
  return number;
}

StoredDepth decode_depth_pnm(const std::string& path, std::string_view bytes) {
  const char kind = bytes[1];
  const bool is_float = kind == 'f' || kind == 'F';
  const int channels = kind == 'F' || kind == '6' ? 3 : 1;
  bytes.remove_prefix(2);
  const double width = take_number(path, bytes);
  const Size size = checked_depth_size(path, width, take_number(path, bytes));
  // For floats, only its sign has an agreed meaning: the byte order.
  const double largest = take_number(path, bytes);
  if (!is_float && largest < 256) channels == 1 ? refuse_as_8_bit(path) : refuse_as_colored(path);
  if (kind == '2')
    return {gather_grey(path, size, 1,
                        [&](int, int, int) { return static_cast<float>(take_number(path, bytes)); })};

  const std::size_t sample_bytes = is_float ? 4 : 2;
  const std::size_t needed = size.area() * channels * sample_bytes;
  if (bytes.size() < needed) refuse_as_damaged(path);
  // A header written in text mode on Windows ends in two characters.
  if (bytes.size() == needed + 1 && bytes.data()[-1] == '\r') bytes.remove_prefix(1);
  const auto sample = [&](int x, int y, int channel) {
    const std::size_t row = is_float ? size.height - 1 - y : y;
    const std::size_t index = (row * size.width + x) * channels + channel;
    const auto bits = static_cast<std::uint32_t>(
        read_unsigned(bytes.substr(index * sample_bytes, sample_bytes), largest > 0));
    return is_float ? std::bit_cast<float>(bits) : static_cast<float>(bits);
  };
  return {gather_grey(path, size, channels, sample), !is_float};
}

}  // namespace phaselens
