#include "core/formats/recording/recording.h"

#include <fmt/core.h>

#include "core/base/memory.h"
#include "core/base/text.h"
#include "core/formats/output_file.h"
#include "core/formats/recording/schema.h"
#include "core/formats/scratch_folder.h"
#include "core/formats/traces/importers.h"
#include "core/formats/traces/log_folder.h"
#include "core/formats/traces/unread_profiles.h"

namespace phaselens {
namespace {

constexpr std::size_t kSniffedBytes = 256;

void unpack(ByteStream& stream, const std::string& path) {
  OutputFile file(path);
  std::vector<char> buffer(1 << 20);
  while (const std::size_t count = stream.read(buffer)) file.write({buffer.data(), count});
  file.commit();
}

void read_database(ByteStream& stream, const Progress& progress, Recording& recording) {
  std::optional<ScratchFolder> folder;
  if (stream.is_packed()) unpack(stream, folder.emplace() / "unpacked");
  const Database database(folder ? *folder / "unpacked" : stream.path(), stream.path(),
                          Database::Use::reading);
  if (database.number("PRAGMA application_id") == kRecordingId) {
    // First, so that old contents never get a newer file's fingerprint.
    recording.fingerprint = remember_file(stream.path()).fingerprint;
    read_recording(database, progress, recording);
  } else {
    refuse_unread_profile(stream.path(), database);
    recording.runs.push_back({"trace", false, import_nsight(database, progress)});
  }
}

}  // namespace

void SavedSetup::add_files(std::span<const std::string> paths) {
  for (const std::string& path : paths) {
    if (!path.empty() && std::ranges::count(files, path, &SavedFile::path) == 0) files.push_back({path, {}});
  }
}

void SavedSetup::remember_files() {
  for (SavedFile& file : files) {
    if (!file.fingerprint.empty()) continue;
    const std::string given = file.path;
    file = remember_file(given);
    if (input == given) input = file.path;
    if (truth.path == given) truth.path = file.path;
    for (SavedStage& stage : stages) {
      for (const std::string& name : stage.file_settings) {
        if (stage.values[name] == given) stage.values[name] = file.path;
      }
    }
  }
}

int Recording::main_run() const {
  const int last = static_cast<int>(runs.size()) - 1;
  for (int run = last; run >= 0; --run) {
    if (!runs[run].is_playback) return run;
  }
  return last;
}

std::vector<Track> Recording::edited_tracks() const {
  const FrameRange frames = setup.frames.count() > 0 ? setup.frames : TrackEdits::kEveryFrame;
  std::vector<Track> edited(tracks.size());
  for (std::size_t i = 0; i < tracks.size(); ++i) edited[i] = edits.at(i).apply(tracks[i], frames);
  return edited;
}

std::vector<std::string> Recording::sources() const {
  std::vector<std::string> paths;
  for (const SavedFile& file : setup.files) {
    paths.push_back(file.path);
    if (const std::optional<SavedFile> now = locate_file(file, path)) paths.push_back(now->path);
  }
  return paths;
}

bool holds_measurements(const std::string& path) try {
  if (is_log_folder(path)) return true;
  const Progress unwatched;
  ByteStream stream(path, unwatched);
  const std::string start = stream.peek(kSniffedBytes);
  const std::size_t first = start.find_first_not_of("\xEF\xBB\xBF \t\r\n");
  return stream.is_packed() || start.starts_with(kSqliteSignature) || is_unread_profile(path, start) ||
         path.ends_with(".phaselens") ||
         (first != std::string::npos && (start[first] == '{' || start[first] == '['));
} catch (const Error&) {
  return false;
}

Recording open_recording(const std::string& path, const Progress& progress) try {
  Recording recording{path};
  recording.path = trace_to_open(path, recording.warnings);
  ByteStream stream(recording.path, progress);
  const std::string start = stream.peek(kSniffedBytes);
  refuse_unread_profile(recording.path, start);
  if (start.starts_with(kSqliteSignature)) {
    read_database(stream, progress, recording);
  } else if (is_trtexec_times(start)) {
    recording.runs.push_back({"trace", false, import_trtexec_times(stream, recording.warnings)});
  } else {
    recording.runs.push_back({"trace", false, import_chrome_trace(stream, recording.warnings)});
  }
  return recording;
} catch (const std::bad_alloc&) {
  throw Error(fmt::format("{}: it does not fit in {} of memory. Record fewer steps.", path,
                          format_bytes(usable_memory_bytes())));
}

}  // namespace phaselens
