#include "ui/model/time_code.h"

#include <QRegularExpression>

#include "ui/model/player.h"

namespace phaselens::ui {

QString time_code(double seconds) {
  const qint64 all = qRound64(seconds * 1000);
  const qint64 minutes = all / 60'000;
  const QString rest = QString::asprintf(":%02lld.%03lld", all / 1000 % 60, all % 1000);
  return (minutes < 60 ? QString::number(minutes)
                       : QString::asprintf("%lld:%02lld", minutes / 60, minutes % 60)) +
         rest;
}

std::optional<int> find_frame(const Player& player, const QString& text) {
  bool is_number = false;
  if (const int frame = text.toInt(&is_number); is_number)
    return frame >= 0 && frame < player.frames() ? std::optional(frame) : std::nullopt;
  static const QRegularExpression kTime(R"(^(?:(?:(\d+):)?(\d+):)?(\d+(?:[.,]\d*)?) *s?$)");
  const QRegularExpressionMatch time = kTime.match(text.trimmed());
  if (!time.hasMatch() || !player.seconds_at(0)) return std::nullopt;
  // A time code is rounded to the millisecond, and must lead back to its own frame.
  const double seconds = 3600 * time.captured(1).toDouble() + 60 * time.captured(2).toDouble() +
                         time.captured(3).replace(',', '.').toDouble() + 0.00051;
  const int last = player.frames() - 1;
  if (seconds >= 2 * *player.seconds_at(last) - *player.seconds_at(std::max(0, last - 1)))
    return std::nullopt;
  int frame = 0;
  while (frame < last && *player.seconds_at(frame + 1) <= seconds) ++frame;
  return frame;
}

}  // namespace phaselens::ui
