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

NpyFile NpzFile::array(const std::string& name) const { return {label_of(name), unpack(name)}; }

std::optional<std::vector<std::string>> NpzFile::texts(const std::string& name) const {
  return texts_of_npy(unpack(name));
}

std::string NpzFile::label_of(const std::string& name) const {
  return fmt::format("{}, array {}", path_, shorten(name, 60));
}

std::string NpzFile::unpack(const std::string& name) const {
  const std::string member = name + std::string(kArrayEnding);
  zip_stat_t facts{};
  if (zip_stat(archive_.get(), member.c_str(), 0, &facts) != 0) refuse_as_damaged(path_);
  if (static_cast<double>(facts.size) > usable_memory_bytes() / 4) {
    throw Error(fmt::format("{}: its {} would take over a quarter of the memory. Save it as .npy.",
                            label_of(name), format_bytes(static_cast<double>(facts.size))));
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
  return bytes;
}

// In memory, since libzip would put a file of its own in the place of ours.
void NpzWriter::write(OutputFile& file) const {
  const auto require = [&](bool has_worked) {
    if (!has_worked) file.fail("there is not enough memory to pack it");
  };
  const std::unique_ptr<zip_source_t, decltype(&zip_source_free)> packed(
      zip_source_buffer_create(nullptr, 0, 0, nullptr), zip_source_free);
  require(packed != nullptr);
  std::unique_ptr<zip_t, decltype(&zip_discard)> archive(
      zip_open_from_source(packed.get(), ZIP_TRUNCATE, nullptr), zip_discard);
  require(archive != nullptr);
  zip_source_keep(packed.get());
  for (const auto& [name, bytes] : members_) {
    zip_source_t* source = zip_source_buffer(archive.get(), bytes.data(), bytes.size(), 0);
    const zip_int64_t index =
        zip_file_add(archive.get(), (name + std::string(kArrayEnding)).c_str(), source, ZIP_FL_ENC_UTF_8);
    if (index < 0) zip_source_free(source);
    require(index >= 0 && zip_set_file_compression(archive.get(), index, ZIP_CM_STORE, 0) == 0);
  }
  require(zip_close(archive.get()) == 0);
  std::ignore = archive.release();
  require(zip_source_open(packed.get()) == 0);
  std::string piece(1 << 16, 0);
  for (zip_int64_t count = 1; count > 0;) {
    count = zip_source_read(packed.get(), piece.data(), piece.size());
    require(count >= 0);
    file.write({piece.data(), static_cast<std::size_t>(count)});
  }
  zip_source_close(packed.get());
}

}  // namespace phaselens
