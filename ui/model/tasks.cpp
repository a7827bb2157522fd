#include "ui/model/tasks.h"

#include "core/base/error.h"

namespace phaselens::ui {

void Tasks::start(const QString& title, std::function<Continuation(const Progress&)> task) {
  titles_.push_back(title);
  thread_.add([this, task = std::move(task), generation = generation_](const std::stop_token& stop) {
    const auto reply = [&](std::function<void()> action) {
      post(this, [this, generation, action = std::move(action)] {
        if (generation == generation_) action();
        emit changed();
      });
    };
    double reported = -1;
    const auto report_progress = [&](double fraction) {
      if (std::abs(fraction - reported) < 0.01) return;
      reported = fraction;
      reply([this, fraction] { progress_ = fraction; });
    };

    Continuation continuation;
    try {
      continuation = task({stop, report_progress});
    } catch (const std::exception& failure) {
      continuation = [this, message = QString::fromUtf8(explain(failure))] { emit failed(message); };
    }
    reply([this, continuation] {
      titles_.pop_front();
      progress_ = -1;
      if (continuation) continuation();
    });
  });
  emit changed();
}

void Tasks::cancel() {
  thread_.cancel();
  ++generation_;
  titles_.clear();
  progress_ = -1;
  emit changed();
}

}  // namespace phaselens::ui
