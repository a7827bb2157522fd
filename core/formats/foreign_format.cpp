#include "core/formats/foreign_format.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>
#include <fstream>

#include "core/base/error.h"
#include "core/formats/file_names.h"

namespace phaselens {
namespace {

using namespace std::string_view_literals;

struct Kind {
  std::string_view name;
  std::string_view mark = {};
  std::size_t offset = 0;
  // Required too, where the mark alone is shared or there is none.
  std::string_view ending = {};
};

// The first that fits is taken.
constexpr std::array kKinds{
    Kind{"a MATLAB file", "MATLAB "},
    Kind{"an HDF5 file", "\x89HDF"},
    Kind{"a ROS bag", "#ROSBAG"},
    Kind{"an MCAP recording", "\x89MCAP"},
    Kind{"a ROS 2 bag", "SQLite format", 0, ".db3"},
    Kind{"a ZED camera's SVO recording", "", 0, ".svo"},
    Kind{"an OpenNI recording", "NI10"},
    Kind{"a LAS or LAZ scan", "LASF"},
    Kind{"an E57 scan", "ASTM-E57"},
    Kind{"a packet capture", "\xD4\xC3\xB2\xA1"},
    Kind{"a DICOM image", "DICM", 128},
    Kind{"a NIfTI volume", "n+1\0"sv, 344},
    Kind{"an MRC volume", "MAP ", 208},
    Kind{"a Zeiss CZI image", "ZISRAWFILE"},
    Kind{"a Nikon ND2 image", "\xDA\xCE\xBE\x0A"},
    Kind{"a Leica LIF image", "\x70\0\0\0"sv, 0, ".lif"},
    Kind{"a FLIR radiometric recording", "FFF\0"sv},
    Kind{"an animated WebP", "ANIM", 30},
    Kind{"a JPEG XL image", "\xFF\x0A"},
    Kind{"a JPEG XL image", "JXL ", 4},
    Kind{"a PDF document", "%PDF"},
    Kind{"a Parquet table", "PAR1"},
    Kind{"an Excel workbook", "PK", 0, ".xlsx"},
    Kind{"an Excel workbook", "\xD0\xCF\x11\xE0", 0, ".xls"},
    Kind{"a PyTorch file", "PK", 0, ".pt"},
    Kind{"a PyTorch file", "PK", 0, ".pth"},
    Kind{"a ZIP archive", "PK\3\4", 0, ".zip"},
    Kind{"a Python pickle", "\x80", 0, ".pkl"},
    Kind{"a Python pickle", "\x80", 0, ".pickle"},
    Kind{"a gzip archive", "\x1F\x8B"},
};
constexpr std::size_t kMarkedBytes = 352;

}  // namespace

std::string read_file_start(const std::string& path, std::size_t most) {
  std::error_code failure;
  const std::size_t size = std::filesystem::file_size(path, failure);
  if (failure) return {};
  std::string bytes(std::min(most, size), '\0');
  bytes.resize(std::ifstream(path, std::ios::binary).read(bytes.data(), std::ssize(bytes)).gcount());
  return bytes;
}

void refuse_if_foreign(const std::string& path, std::string_view advice) {
  const std::string start = read_file_start(path, kMarkedBytes);
  for (const auto& [name, mark, offset, ending] : kKinds) {
    if (offset < start.size() && start.compare(offset, mark.size(), mark) == 0 &&
        (ending.empty() || file_ending(path) == ending))
      throw Error(fmt::format("{}: this is {}, which PhaseLens does not read. {}", path, name, advice));
  }
}

}  // namespace phaselens
