#pragma once

#include <QWidget>

#include "ui/model/chart_file.h"

namespace phaselens::ui {

// Asks for a chart's format, as a file's ending, and its size. The answers are offered again the next time.
void ask_chart_format(QWidget& parent, const std::function<void(const QString& ending, ChartSize)>& chosen);

}  // namespace phaselens::ui
