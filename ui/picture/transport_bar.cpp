#include "ui/picture/transport_bar.h"

#include <QMouseEvent>
#include <QSlider>
#include <QStyle>

#include "ui/commands/commands.h"
#include "ui/model/player.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// Goes straight to where it is pressed, as a player's slider does.
class Scrubber final : public QSlider {
 public:
  Scrubber() : QSlider(Qt::Horizontal) {}

 protected:
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override {
    constexpr int kHandleWidth = 12;
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    setValue(QStyle::sliderValueFromPosition(minimum(), maximum(), event->pos().x() - kHandleWidth / 2,
                                             width() - kHandleWidth));
  }
};

}  // namespace

TransportBar::TransportBar(Player& player, const Commands& commands) {
  style_as_panel(*this);
  auto* scrubber = new Scrubber;
  scrubber->setObjectName("scrubber");
  scrubber->setFocusPolicy(Qt::NoFocus);
  scrubber->setMinimumHeight(20);
  QLabel* position = make_label({}, "muted");
  position->setToolTip("This frame and the last, counted from 0");
  position->setAlignment(Qt::AlignRight | Qt::AlignVCenter);

  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {6, 3, 6, 3}, 1);
  for (const Command command : {Command::first_frame, Command::previous_frame, Command::play,
                                Command::next_frame, Command::last_frame}) {
    layout->addWidget(make_button(commands[command]));
  }
  layout->addSpacing(8);
  layout->addWidget(scrubber, 1);
  layout->addWidget(position);
  layout->addSpacing(10);
  for (const Command command : {Command::trails, Command::labels, Command::magnifier, Command::fit}) {
    layout->addWidget(make_button(commands[command]));
  }

  const auto refresh = [&player, scrubber, position] {
    const QSignalBlocker quiet(scrubber);
    const int last = std::max(0, player.frames() - 1);
    scrubber->setRange(0, last);
    scrubber->setValue(player.playhead());
    scrubber->setEnabled(last > 0 && !player.is_live());
    position->setText(QString("%1 / %2").arg(player.playhead()).arg(last));
    position->setFixedWidth(
        position->fontMetrics().horizontalAdvance(QString(2 * QString::number(last).size() + 3, '0')));
  };
  refresh();
  connect(&player, &Player::playhead_moved, this, refresh);
  connect(scrubber, &QSlider::valueChanged, &player, &Player::seek);
}

}  // namespace phaselens::ui
