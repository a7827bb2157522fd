#pragma once

#include <QString>
#include <optional>

namespace phaselens::ui {

class Player;

// "1:05.280", or "1:00:05.280" from an hour on.
QString time_code(double seconds);

// The frame that the text names, by its number, or by a time: "1:05.28", "65.28" or "65 s". Nothing if there
// is no such frame.
std::optional<int> find_frame(const Player& player, const QString& text);

}  // namespace phaselens::ui
