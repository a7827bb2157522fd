#include "core/formats/file_names.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <filesystem>

#include "core/base/error.h"
#include "core/base/text.h"

namespace phaselens {
namespace {

struct FormatNames {
  std::string_view title;
  std::string_view endings;  // each with a space after it
  std::string_view advice;
};

// In the order of FileFormat.
constexpr std::array<FormatNames, 6> kFormats{{
    {"CSV", ".csv ", "End the name in .csv"},
    {"JSON", ".json ", "End the name in .json"},
    {"HTML", ".html .htm ", "End the name in .html"},
    {"a NumPy array", ".npy ", "End the name in .npy"},
    {"a recording", ".phaselens .sqlite .sqlite3 .db ", "End the name in .phaselens"},
    {"a folder", "", "Leave the ending out, or add a / to the name"},
}};

constexpr std::string_view kOtherFormats =
    ".tsv .xls .xlsx .ods .parquet .feather .arrow .jsonl .ndjson .xml .yaml .yml .toml .pdf .docx "
    ".npz .h5 .hdf5 .mat .pt .pth .pkl .pickle .safetensors .onnx .pb .pftrace .nsys-rep "
    ".gz .tgz .bz2 .xz .zst .zip .tar .7z "
    ".png .jpg .jpeg .tif .tiff .bmp .gif .webp .heic .avif .svg .exr .pfm .pgm .ppm .ply .pcd "
    ".mp4 .m4v .mov .mkv .webm .avi .mpg .y4m ";

}  // namespace

std::string file_ending(const std::string& path) {
  return to_lower(std::filesystem::path(path).extension().string());
}

std::string output_ending(const std::string& path, std::string_view usual) {
  return path == kStandardOutput ? std::string(usual) : file_ending(path);
}

void require_ending_suits(const std::string& path, FileFormat format) {
  const std::string ending = file_ending(path);
  const auto is_in = [&](std::string_view endings) {
    return endings.find(ending + ' ') != std::string::npos;
  };
  const FormatNames& own = kFormats.at(static_cast<std::size_t>(format));
  if (ending.empty() || is_in(own.endings)) return;
  if (is_in(kOtherFormats) || std::ranges::any_of(kFormats, is_in, &FormatNames::endings))
    throw Error(
        fmt::format("{}: this output is {}, not a {} file. {}.", path, own.title, ending, own.advice));
}

std::string frame_file_name(int frame) { return fmt::format("{:06}.png", frame); }

}  // namespace phaselens
