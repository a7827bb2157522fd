#include "core/formats/recording/recording_place.h"

#include <cstring>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/recording/schema.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

const std::string kEarlier = ".earlier";
// Half a transaction of a killed writer. It goes wherever its file goes, since it would ruin any other.
const std::string kJournal = "-journal";

std::string resolved(const std::string& path) {
  std::error_code ignored;
  return fs::is_symlink(path, ignored) ? fs::weakly_canonical(path, ignored).string() : path;
}

void remove_database(const std::string& path) {
  std::error_code ignored;
  fs::remove(path + kJournal, ignored);
  fs::remove(path, ignored);
}

bool is_unfinished_recording(const std::string& path) try {
  return Database(path, path, Database::Use::reading).has_table("unfinished");
} catch (const Error&) {
  return false;
}

}  // namespace

RecordingPlace::RecordingPlace(const std::string& path) : path_(resolved(path)) {
  require_ending_suits(path, FileFormat::recording);
  draft_.emplace(path, OutputFile::Draft::named);
  if (std::error_code ignored; path == kStandardOutput || fs::is_other(path, ignored))
    draft_->fail("it is not an ordinary file");
  lock_ = PartFile::claim(path_);
  if (!lock_) draft_->fail(errno == EAGAIN ? "another PhaseLens is recording to it" : std::strerror(errno));
}

void RecordingPlace::publish() {
  std::error_code failure;
  const std::string earlier = path_ + kEarlier;
  if (fs::exists(path_, failure) && !(fs::exists(earlier, failure) && is_unfinished_recording(path_))) {
    remove_database(earlier);
    // A second name, so that the first never stands empty.
    fs::create_hard_link(path_, earlier, failure);
    if (failure) fs::rename(path_, earlier, failure);
    if (failure) draft_->fail("what it holds cannot be set aside: " + failure.message());
    fs::rename(path_ + kJournal, earlier + kJournal, failure);
    has_set_aside_ = true;
  }
  fs::remove(path_ + kJournal, failure);
  draft_->commit();
  draft_.reset();
}

void RecordingPlace::put_back() { move_recording(path_ + kEarlier, path_); }

std::string earlier_file(const std::string& recording) {
  std::error_code ignored;
  const std::string earlier = resolved(recording) + kEarlier;
  return fs::exists(earlier, ignored) ? earlier : "";
}

std::string describe_earlier_file(const std::string& recording) {
  return recording + ": it is unfinished, so the file that it replaces is kept as " +
         earlier_file(recording) + '.';
}

void remove_earlier_file(const std::string& recording) { remove_database(resolved(recording) + kEarlier); }

void remove_recording(const std::string& path) {
  remove_earlier_file(path);
  remove_database(path);
}

void move_recording(const std::string& from, const std::string& to) {
  std::error_code ignored;
  if (!fs::exists(from, ignored)) return;
  fs::remove(to + kJournal, ignored);
  fs::rename(from, to, ignored);
  fs::rename(from + kJournal, to + kJournal, ignored);
}

}  // namespace phaselens
