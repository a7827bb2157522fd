#include "app/kit/y4m_file.h"

#include <fmt/core.h>

#include <filesystem>
#include <sstream>

#include "core/base/error.h"
#include "core/formats/input_file.h"

namespace phaselens {
namespace {

constexpr int kFramesPerSecond = 30;
constexpr std::string_view kFrameMark = "FRAME\n";

std::size_t frame_bytes(Size size) { return kFrameMark.size() + size.area() * 3 / 2; }

[[noreturn]] void refuse(const std::string& path) {
  throw Error(path + ": it is damaged, or is not the kit's own clip. Unpack the kit again.");
}

}  // namespace

std::string y4m_header(Size size) {
  return fmt::format("YUV4MPEG2 W{} H{} F{}:1 Ip A1:1 C420jpeg XCOLORRANGE=FULL\n", size.width, size.height,
                     kFramesPerSecond);
}

std::string y4m_frame(const Frame& frame) {
  std::string bytes(kFrameMark);
  for (int y = 0; y < frame.y.height; ++y) bytes.append(frame.y.row(y), frame.y.row(y) + frame.y.width);
  for (const Plane& plane : {frame.u, frame.v}) {
    for (int y = 0; y < plane.height; y += 2) {
      for (int x = 0; x < plane.width; x += 2) {
        const int sum = plane.at(x, y) + plane.at(x + 1, y) + plane.at(x, y + 1) + plane.at(x + 1, y + 1);
        bytes += static_cast<char>((sum + 2) / 4);
      }
    }
  }
  return bytes;
}

Y4mSource::Y4mSource(const std::string& path) : info_{.path = path, .frames_per_second = kFramesPerSecond} {
  require_readable_file(path);
  file_.open(path, std::ios::binary);
  std::string header;
  std::getline(file_, header);
  Size& size = info_.size;
  std::string magic;
  char letter = 0;
  std::istringstream(header) >> magic >> letter >> size.width >> letter >> size.height;
  const auto is_side = [](int side) { return side > 0 && side % 2 == 0; };
  if (!is_side(size.width) || !is_side(size.height) || header + '\n' != y4m_header(size)) refuse(path);
  const std::size_t body = std::filesystem::file_size(path) - header.size() - 1;
  info_.frames = static_cast<int>(body / frame_bytes(size));
  if (info_.frames == 0 || body % frame_bytes(size) != 0) refuse(path);
}

Frame Y4mSource::read(int index, const std::stop_token& /*stop*/) {
  const Size size = info_.size;
  const auto bytes = std::make_shared<std::string>(frame_bytes(size), '\0');
  file_.seekg(std::ssize(y4m_header(size)) + index * std::ssize(*bytes));
  if (!file_.read(bytes->data(), std::ssize(*bytes)) || !bytes->starts_with(kFrameMark)) refuse(info_.path);

  const auto* luma = reinterpret_cast<const std::uint8_t*>(bytes->data() + kFrameMark.size());
  const Size half{size.width / 2, size.height / 2};
  Frame frame;
  frame.index = index;
  frame.y = {luma, size.width, size.height, size.width};
  frame.u = {luma + size.area(), half.width, half.height, half.width};
  frame.v = {frame.u.data + half.area(), half.width, half.height, half.width};
  frame.chroma_shift_x = frame.chroma_shift_y = 1;
  frame.full_range = true;
  frame.owner = bytes;
  return frame;
}

}  // namespace phaselens
