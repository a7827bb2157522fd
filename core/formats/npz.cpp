#include "core/formats/npz.h"

#include <fmt/core.h>
#include <zip.h>

#include <algorithm>
#include <utility>

#include "core/base/error.h"
#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/file_names.h"
#include "core/formats/foreign_format.h"

namespace phaselens {
namespace {

constexpr std::string_view kArrayEnding = ".npy";

[[noreturn]] void refuse_as_damaged(const std::string& path) {
  throw Error(path + ": the archive is damaged or cut off. Check that it was saved or copied whole.");
}

}  // namespace

bool is_npz_file(const std::string& path) {
  // An archive starts with the name of its first member.
  const std::string start = read_file_start(path, 256);
  return start.starts_with("PK") &&
         (file_ending(path) == ".npz" || start.find(kArrayEnding) != std::string::npos);
}

NpzFile::NpzFile(std::string path) : path_(std::move(path)) {
  zip_t* archive = zip_open(path_.c_str(), ZIP_RDONLY, nullptr);
  if (archive == nullptr) refuse_as_damaged(path_);
  archive_ = {archive, zip_discard};
  for (zip_int64_t index = 0; index < zip_get_num_entries(archive, 0); ++index) {
    const char* member = zip_get_name(archive, index, 0);
    if (const std::string_view name = member != nullptr ? member : ""; name.ends_with(kArrayEnding))
      names_.emplace_back(name.substr(0, name.size() - kArrayEnding.size()));
  }
  if (names_.empty()) throw Error(path_ + ": it holds no arrays. Save them with numpy.savez.");
}

std::optional<std::string> NpzFile::find(std::initializer_list<std::string_view> wanted) const {
  for (const std::string_view name : wanted) {
    const auto found = std::ranges::find(names_, name, [](const std::string& own) { return to_lower(own); });
    if (found != names_.end()) return *found;
  }
  return std::nullopt;
}

NpyFile NpzFile::array(const std::string& name) const {
  const std::string member = name + std::string(kArrayEnding);
  zip_stat_t facts{};
  if (zip_stat(archive_.get(), member.c_str(), 0, &facts) != 0) refuse_as_damaged(path_);
  const std::string label = fmt::format("{}, array {}", path_, shorten(name, 60));
  if (static_cast<double>(facts.size) > usable_memory_bytes() / 4) {
    throw Error(fmt::format("{}: its {} would take over a quarter of the memory. Save it as .npy.", label,
                            format_bytes(static_cast<double>(facts.size))));
  }
  const std::unique_ptr<zip_file_t, decltype(&zip_fclose)> file(zip_fopen(archive_.get(), member.c_str(), 0),
                                                                zip_fclose);
  if (!file) refuse_as_damaged(path_);
  // In pieces, since the stated size may be wrong. The checksum is checked by the read that meets the end.
  constexpr std::size_t kPiece = 1 << 16;
  std::string bytes;
  for (zip_int64_t count = 1; count > 0;) {
    const std::size_t before = bytes.size();
    bytes.resize(before + kPiece);
    count = zip_fread(file.get(), &bytes[before], kPiece);
    if (count < 0 || before + count > facts.size) refuse_as_damaged(path_);
    bytes.resize(before + count);
  }
  return {label, std::move(bytes)};
}

}  // namespace phaselens
