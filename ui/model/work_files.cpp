#include "ui/model/work_files.h"

#include <utility>

#include "core/base/error.h"

namespace phaselens::ui {

WorkFiles::~WorkFiles() {
  close();
  flush().wait();
}

void WorkFiles::add(std::function<void()> job) {
  thread_.add([job = std::move(job)](const std::stop_token&) { job(); });
}

void WorkFiles::write_to(const Target& target, const std::string& machine,
                         const std::function<void(RecordingWriter&)>& fill) {
  close();
  const bool is_private = target.path.isEmpty();
  const QString path = is_private ? new_private_path() : target.path;
  writer_ = std::make_shared<RecordingWriter>(path.toStdString(), machine);
  fill(*writer_);
  add([this, target, is_private, path, writer = writer_, generation = generation_] {
    try {
      const std::string file = path.toStdString();
      require_distinct({&file, 1}, target.inputs);
      if (!target.fingerprint.empty() && remember_file(file).fingerprint != target.fingerprint)
        throw Error(file + ": it has changed since it was opened, so it is left as it is.");
      if (is_private) make_private_folder();
      writer->write_now();
      writer->outlast_failure();
    } catch (const std::exception& failure) {
      report(generation, QString::fromUtf8(explain(failure)));
      return;
    }
    if (is_private) mark_edited(path, is_edited_);
    remove_private_files();
    if (is_private) private_files_ << path;
    started_ = writer;
    writer->start([this, generation](const std::string& message) {
      report(generation, QString::fromStdString(message));
    });
  });
}

void WorkFiles::report(int generation, const QString& message) {
  post(this, [this, generation, message] {
    if (generation != generation_) return;
    ++generation_;
    writer_.reset();
    add([this] { started_.reset(); });
    emit failed(message);
  });
}

void WorkFiles::close() {
  ++generation_;
  writer_.reset();
  add([this] {
    if (const auto writer = std::exchange(started_, {})) writer->close();
  });
}

void WorkFiles::take_over(const QString& path) {
  add([this, path] { private_files_ << path; });
}

void WorkFiles::set_edited(bool is_edited) {
  add([this, is_edited] {
    if (std::exchange(is_edited_, is_edited) != is_edited && !private_files_.isEmpty())
      mark_edited(private_files_.back(), is_edited);
  });
}

std::shared_future<void> WorkFiles::flush() {
  const auto done = std::make_shared<std::promise<void>>();
  std::shared_future<void> future = done->get_future();
  add([this, done] {
    if (started_) started_->flush();
    done->set_value();
  });
  return future;
}

void WorkFiles::let_go(Fate fate) {
  close();
  add([this, fate] {
    if (fate == Fate::closed && is_edited_) private_files_.clear();
    if (fate == Fate::discarded && !private_files_.isEmpty())
      keep_as_last_discarded(private_files_.takeLast());
    is_edited_ = false;
    remove_private_files();
  });
}

void WorkFiles::remove_private_files() {
  for (const QString& path : std::exchange(private_files_, {})) remove_private_file(path);
  post(this, [this] { emit private_files_changed(); });
}

void WorkFiles::find_recoverable(std::function<void(const Recoverable&)> reply) {
  add([this, reply = std::move(reply)] { post(this, std::bind_front(reply, ui::find_recoverable())); });
}

}  // namespace phaselens::ui
