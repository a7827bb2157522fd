#include "core/inference/pretrained_fetch.h"

#include <fmt/core.h>

#include <array>
#include <fstream>
#include <nlohmann/json.hpp>

#include "core/base/text.h"
#include "core/formats/input_file.h"
#include "core/formats/output_file.h"
#include "core/media/sha256.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// The publisher's name for it is taken in a copy of the weights' repository.
constexpr const char* kClassNamesFile = "classes.json";

std::string hub_address() {
  const char* given = std::getenv("HF_ENDPOINT");
  std::string address(trim(given != nullptr ? given : ""));
  address.erase(address.find_last_not_of('/') + 1);
  return address.empty() ? "https://huggingface.co" : address;
}

// Says whether the bytes that it is given are the published file's.
class Verifier {
 public:
  Verifier(const PublishedFile& published, const Progress& progress)
      : published_(published), progress_(progress) {}

  // False once there are too many.
  bool add(std::string_view bytes) {
    bytes_ += bytes.size();
    if (bytes_ > published_.bytes) return false;
    hash_.add(bytes);
    progress_.report(static_cast<double>(bytes_) / static_cast<double>(published_.bytes));
    return true;
  }

  // Empty if there is none. It can be asked once.
  std::string difference() {
    if (bytes_ > published_.bytes)
      return fmt::format("it has more than that file's {} bytes", published_.bytes);
    if (bytes_ < published_.bytes) return fmt::format("it has {} bytes, not {}", bytes_, published_.bytes);
    const std::string sum = hash_.finish();
    return sum == published_.sha256 ? "" : fmt::format("its SHA-256 is {}, not {}", sum, published_.sha256);
  }

 private:
  const PublishedFile& published_;
  const Progress& progress_;
  Sha256 hash_;
  std::size_t bytes_ = 0;
};

std::string describe_mismatch(const std::string& source, const PublishedFile& published,
                              const std::string& difference) {
  return fmt::format("{}: this is not the {} of {}: {}.", source, published.name, published.repository,
                     difference);
}

// Gives how it differs from the published file.
std::string read_verified(const fs::path& path, const PublishedFile& published, const Progress& progress,
                          OutputFile* copy = nullptr) {
  Verifier verifier(published, progress);
  std::ifstream file(path, std::ios::binary);
  std::array<char, 1 << 16> buffer{};
  while (file.read(buffer.data(), buffer.size()) || file.gcount() > 0) {
    const std::string_view bytes(buffer.data(), file.gcount());
    if (!verifier.add(bytes)) break;
    if (copy != nullptr) copy->write(bytes);
  }
  return verifier.difference();
}

bool is_published(const fs::path& path, const PublishedFile& published, const Progress& progress) {
  std::error_code ignored;
  return fs::file_size(path, ignored) == published.bytes && read_verified(path, published, progress).empty();
}

void download_verified(const PublishedFile& published, OutputFile& file, const Progress& progress) {
  const std::string url = fmt::format("{}/{}/resolve/{}/{}", hub_address(), published.repository,
                                      published.revision, published.name);
  Verifier verifier(published, progress);
  const auto require_match = [&] {
    if (const std::string difference = verifier.difference(); !difference.empty())
      throw DownloadFailed(describe_mismatch(without_credentials(url), published, difference));
  };
  download(
      url, [&](std::string_view bytes) { verifier.add(bytes) ? file.write(bytes) : require_match(); },
      progress.stop);
  require_match();
}

void make_cache_folder(const fs::path& folder) {
  std::error_code failure;
  fs::create_directories(folder, failure);
  if (!failure) return;
  throw Error(fmt::format("{}: the folder cannot be made: {}. Set XDG_CACHE_HOME to another place.",
                          folder.string(), failure.message()));
}

// From the hub, if there is no copy.
void fetch_file(const PublishedFile& published, const fs::path& copy, const fs::path& target,
                const Progress& progress) {
  if (is_published(target, published, progress)) return;
  OutputFile file(target);
  file.require_room(published.bytes);
  if (copy.empty()) {
    download_verified(published, file, progress);
  } else {
    require_readable_file(copy);
    if (const std::string difference = read_verified(copy, published, progress, &file); !difference.empty())
      throw Error(describe_mismatch(copy, published, difference) + " Copy that file again.");
  }
  file.commit();
}

// "tench" of "tench, Tinca tinca".
std::vector<std::string> read_class_names(const fs::path& config) {
  const nlohmann::json by_number = nlohmann::json::parse(read_whole_file(config)).at("id2label");
  std::vector<std::string> names;
  for (std::size_t number = 0; number < by_number.size(); ++number) {
    const std::string synonyms = by_number.at(std::to_string(number));
    names.push_back(synonyms.substr(0, synonyms.find(',')));
  }
  return names;
}

std::vector<std::string> fetch_class_names(const PublishedFile& published, const fs::path& copy_folder,
                                           const fs::path& folder, const Progress& progress) {
  fs::path copy;
  if (!copy_folder.empty()) {
    const bool keeps_its_name = is_published(copy_folder / published.name, published, progress);
    copy = copy_folder / (keeps_its_name ? published.name : kClassNamesFile);
  }
  fetch_file(published, copy, folder / kClassNamesFile, progress);
  return read_class_names(folder / kClassNamesFile);
}

}  // namespace

std::string model_hub() { return without_credentials(hub_address()); }

std::vector<std::string> fetch_pretrained(const Pretrained& network, const std::string& copy_folder,
                                          const Progress& progress) {
  const fs::path folder = network.folder();
  const std::string& weights = network.weights.name;
  if (std::error_code ignored;
      !copy_folder.empty() && !fs::exists(fs::path(copy_folder) / weights, ignored)) {
    throw Error(fmt::format("{}: this is not a folder that holds {}. Choose a copy of {}.", copy_folder,
                            weights, network.weights.repository));
  }
  make_cache_folder(folder);
  fetch_file(network.weights, copy_folder.empty() ? fs::path() : fs::path(copy_folder) / weights,
             folder / weights, progress);

  std::vector<std::string> warnings;
  nlohmann::ordered_json notes = nlohmann::ordered_json::parse(network.notes);
  if (const std::optional<PublishedFile>& names = network.class_names) {
    try {
      notes["labels"] = fetch_class_names(*names, copy_folder, folder, {progress.stop});
    } catch (const Error& failure) {
      const std::string copy_hint =
          fmt::format(" It is to be a copy of the {} of {}.", names->name, names->repository);
      warnings.push_back(
          fmt::format("The classes of {} will have numbers, not names, until it is fetched with them. {}{}",
                      network.title, failure.what(), copy_folder.empty() ? "" : copy_hint));
    }
  }
  write_file(fs::path(network.graph_path()).replace_extension(".json"), notes.dump(1) + '\n');
  // Last, since it says that the rest is there.
  write_file(network.graph_path(), network.graph);
  return warnings;
}

}  // namespace phaselens
