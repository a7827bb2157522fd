// Depth in an EXR, read by OpenEXR: the depth channel of any part, as the display window shows it.

#include <ImfChannelList.h>
#include <ImfFrameBuffer.h>
#include <ImfHeader.h>
#include <ImfInputPart.h>
#include <ImfMultiPartInputFile.h>
#include <fmt/core.h>
#include <openexr.h>

#include <algorithm>
#include <memory>

#include "core/base/error.h"
#include "core/base/text.h"
#include "core/media/stored_depth.h"

namespace phaselens {
namespace {

using Names = std::vector<std::string>;

template <class Box>
Size checked_window(const std::string& path, const Box& window, int channels = 1) {
  return checked_depth_size(path, 1.0 + window.max.x - window.min.x, 1.0 + window.max.y - window.min.y,
                            channels);
}

// The C++ reader, which alone has DWA in OpenEXR 3.1, allocates whatever a header asks for. The C reader
// holds the header against the file's size, so it goes first.
void require_sound_header(const std::string& path) {
  const auto require = [&](exr_result_t result) {
    if (result != EXR_ERR_SUCCESS) refuse_as_damaged(path);
  };
  exr_context_initializer_t options{};
  options.size = sizeof options;
  options.error_handler_fn = [](exr_const_context_t, exr_result_t, const char*) {};
  exr_context_t file = nullptr;
  require(exr_start_read(&file, path.c_str(), &options));
  const std::unique_ptr<exr_context_t, decltype(&exr_finish)> closer(&file, exr_finish);
  int parts = 0;
  require(exr_get_count(file, &parts));
  for (int part = 0; part < parts; ++part) {
    exr_attr_box2i_t window{};
    require(exr_get_data_window(file, part, &window));
    checked_window(path, window);
    exr_storage_t storage{};
    require(exr_get_storage(file, part, &storage));
    if (storage != EXR_STORAGE_SCANLINE && storage != EXR_STORAGE_TILED)
      throw Error(path + ": an EXR with deep samples cannot be read. Save the depth as a flat image.");
    if (storage == EXR_STORAGE_TILED) {
      std::uint32_t width = 0;
      std::uint32_t height = 0;
      require(exr_get_tile_descriptor(file, part, &width, &height, nullptr, nullptr));
      checked_depth_size(path, width, height);
    }
  }
}

bool is_depth_channel(const std::string& name) {
  const std::string lower = to_lower(name);
  return lower == "z" || lower.find("depth") != std::string::npos;
}

Names channel_names(const Imf::Header& header) {
  Names names;
  for (auto channel = header.channels().begin(); channel != header.channels().end(); ++channel)
    names.emplace_back(channel.name());
  return names;
}

// The only channel, or else red, green and blue, or else grey. Empty if there are none of these.
Names picture_channels(const Names& names) {
  if (names.size() == 1) return names;
  const auto find_all = [&](const Names& wanted) {
    Names found;
    for (const std::string& letter : wanted) {
      const auto name =
          std::ranges::find(names, letter, [](const std::string& own) { return to_lower(own); });
      if (name == names.end()) return Names();
      found.push_back(*name);
    }
    return found;
  };
  const Names colors = find_all({"r", "g", "b"});
  // RY is the colour that goes with a Y.
  return colors.empty() && find_all({"ry"}).empty() ? find_all({"y"}) : colors;
}

struct DepthChannels {
  int part;
  Names names;
};

DepthChannels find_depth(const std::string& path, const Imf::MultiPartInputFile& file) {
  for (int part = 0; part < file.parts(); ++part) {
    const Names names = channel_names(file.header(part));
    if (const auto depth = std::ranges::find_if(names, is_depth_channel); depth != names.end())
      return {part, {*depth}};
  }
  for (int part = 0; part < file.parts(); ++part) {
    const Imf::Header& header = file.header(part);
    if (file.parts() > 1 && !is_depth_channel(header.name())) continue;
    if (Names names = picture_channels(channel_names(header)); !names.empty())
      return {part, std::move(names)};
  }
  throw Error(path +
              ": none of its channels is named Z or depth. Name one so, or save the depth on its own.");
}

// What lies outside the data window is missing.
Image<float> to_display_window(Image<float> stored, const Imf::Header& header, Size size) {
  const Imath::Box2i& data = header.dataWindow();
  const Imath::Box2i& display = header.displayWindow();
  if (data == display) return stored;
  Image<float> shown(size);
  const int left = std::max(data.min.x, display.min.x);
  const int right = std::min(data.max.x, display.max.x);
  for (int y = std::max(data.min.y, display.min.y); y <= std::min(data.max.y, display.max.y) && left <= right;
       ++y) {
    std::copy_n(&stored.view().at(left - data.min.x, y - data.min.y), right - left + 1,
                &shown.view().at(left - display.min.x, y - display.min.y));
  }
  return shown;
}

StoredDepth read_part(const std::string& path, Imf::InputPart part, const Names& names) {
  const Imf::Header& header = part.header();
  const Imath::Box2i& window = header.dataWindow();
  const Size shown = checked_window(path, header.displayWindow());
  const Size size = checked_window(path, window, static_cast<int>(names.size()));
  std::vector<Image<float>> channels(names.size());
  Imf::FrameBuffer buffer;
  for (std::size_t i = 0; i < names.size(); ++i) {
    const Imf::Channel& channel = header.channels()[names[i]];
    if (channel.xSampling != 1 || channel.ySampling != 1)
      throw Error(fmt::format("{}: its channel {} is subsampled. Save it at full size.", path, names[i]));
    channels[i] = Image<float>(size);
    buffer.insert(names[i], Imf::Slice::Make(Imf::FLOAT, channels[i].view().data, window));
  }
  part.setFrameBuffer(buffer);
  part.readPixels(window.min.y, window.max.y);
  // Renderers also put depth in red, and leave green and blue flat.
  const auto is_flat = [](const Image<float>& channel) {
    return std::ranges::adjacent_find(channel.pixels(), std::not_equal_to()) == channel.pixels().end();
  };
  if (channels.size() == 3 && is_flat(channels[1]) && is_flat(channels[2]) && !is_flat(channels[0]))
    channels.resize(1);
  Image<float> values = as_grey(path, std::move(channels));
  const Imf::PixelType type = header.channels()[names.front()].type;
  StoredDepth stored{to_display_window(std::move(values), header, shown), type == Imf::UINT};
  // A half that was widened on saving keeps its value.
  if (type != Imf::UINT) stored.marks.push_back(kLargestHalf);
  return stored;
}

}  // namespace

StoredDepth read_depth_exr(const std::string& path) try {
  require_sound_header(path);
  // On this thread, and with no guessing at the chunks of a damaged table.
  Imf::MultiPartInputFile file(path.c_str(), 0, false);
  const DepthChannels depth = find_depth(path, file);
  return read_part(path, Imf::InputPart(file, depth.part), depth.names);
} catch (const Error&) {
  throw;
} catch (const std::bad_alloc&) {
  throw;
} catch (const std::exception&) {
  refuse_as_damaged(path);
}

}  // namespace phaselens
