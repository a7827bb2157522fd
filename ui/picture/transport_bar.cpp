#include "ui/picture/transport_bar.h"

#include <QMouseEvent>
#include <QPainter>
#include <QSlider>
#include <QStyle>

#include "ui/commands/commands.h"
#include "ui/model/player.h"
#include "ui/model/time_code.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr std::array kSpeeds{0.1, 0.25, 0.5, 1.0, 2.0, 4.0};

// Goes straight to where it is pressed, as a player's slider does. Brackets show the in and out range.
class Scrubber final : public QSlider {
 public:
  explicit Scrubber(const Player& player) : QSlider(Qt::Horizontal), player_(player) {}

 protected:
  void mousePressEvent(QMouseEvent* event) override { mouseMoveEvent(event); }
  void mouseMoveEvent(QMouseEvent* event) override {
    if (!event->buttons().testFlag(Qt::LeftButton)) return;
    setValue(QStyle::sliderValueFromPosition(minimum(), maximum(), event->pos().x() - kHandleWidth / 2,
                                             width() - kHandleWidth));
  }

  void paintEvent(QPaintEvent* event) override {
    QSlider::paintEvent(event);
    if (!player_.has_range()) return;
    QPainter painter(this);
    painter.setPen(QPen(theme().text, 2, Qt::SolidLine, Qt::FlatCap, Qt::MiterJoin));
    for (const auto& [frame, arm] : {std::pair{player_.range().begin, 4}, {player_.range().end - 1, -4}}) {
      const int x = kHandleWidth / 2 +
                    QStyle::sliderPositionFromValue(minimum(), maximum(), frame, width() - kHandleWidth);
      painter.drawPolyline(QPolygon({{x + arm, 2}, {x, 2}, {x, height() - 2}, {x + arm, height() - 2}}));
    }
  }

 private:
  static constexpr int kHandleWidth = 12;

  const Player& player_;
};

QComboBox* make_speed_box(Player& player, const Commands& commands) {
  auto* box = new QComboBox;
  box->setObjectName("speed");
  box->setFocusPolicy(Qt::TabFocus);
  box->setToolTip("Playback speed. " + commands[Command::slower]->toolTip() + ", " +
                  commands[Command::faster]->toolTip());
  for (const double speed : kSpeeds) box->addItem(QString::number(speed) + "×", speed);
  box->setCurrentIndex(box->findData(player.speed()));
  QObject::connect(box, &QComboBox::currentIndexChanged, &player,
                   [&player](int index) { player.set_speed(kSpeeds.at(index)); });
  for (const auto& [command, step] : {std::pair{Command::slower, -1}, {Command::faster, 1}}) {
    QObject::connect(commands[command], &QAction::triggered, box, [box, by = step] {
      box->setCurrentIndex(std::clamp(box->currentIndex() + by, 0, box->count() - 1));
    });
  }
  return box;
}

QString describe_position(const Player& player, int frame) {
  const std::optional<double> seconds = player.is_live() ? std::nullopt : player.seconds_at(frame);
  return (seconds && player.frames() > 1 ? time_code(*seconds) + "   " : "") +
         QString("%1 / %2").arg(frame).arg(std::max(0, player.frames() - 1));
}

}  // namespace

TransportBar::TransportBar(Player& player, const Commands& commands) {
  style_as_panel(*this);
  auto* scrubber = new Scrubber(player);
  scrubber->setObjectName("scrubber");
  scrubber->setFocusPolicy(Qt::NoFocus);
  scrubber->setMinimumSize(60, 20);
  auto* position = new QToolButton;
  position->setObjectName("position");
  position->setProperty("role", "muted");
  position->setFocusPolicy(Qt::NoFocus);
  position->setToolTip("This frame's time, its number from 0, and the last one's. " +
                       commands[Command::go_to_frame]->toolTip());
  connect(position, &QToolButton::clicked, commands[Command::go_to_frame], &QAction::trigger);

  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {6, 3, 6, 3}, 0);
  const auto add_buttons = [&](std::initializer_list<Command> all) {
    for (const Command command : all) layout->addWidget(make_button(commands[command]));
  };
  add_buttons({Command::first_frame, Command::previous_frame, Command::play, Command::next_frame,
               Command::last_frame});
  layout->addWidget(make_speed_box(player, commands));
  add_buttons({Command::set_in});
  layout->addWidget(scrubber, 1);
  add_buttons({Command::set_out});
  layout->addWidget(position);
  add_buttons({Command::trails, Command::labels, Command::magnifier, Command::fit});

  const auto refresh = [&player, scrubber, position] {
    const QSignalBlocker quiet(scrubber);
    const int last = std::max(0, player.frames() - 1);
    scrubber->setRange(0, last);
    scrubber->setValue(player.playhead());
    scrubber->setEnabled(last > 0 && !player.is_live());
    position->setText(describe_position(player, player.playhead()));
    QString widest = describe_position(player, last);
    std::ranges::replace_if(widest, [](QChar letter) { return letter.isDigit(); }, QChar('0'));
    position->setFixedWidth(position->fontMetrics().horizontalAdvance(widest) + 20);
  };
  refresh();
  connect(&player, &Player::playhead_moved, this, refresh);
  connect(&player, &Player::range_changed, scrubber, qOverload<>(&QWidget::update));
  connect(scrubber, &QSlider::valueChanged, &player, &Player::seek);
}

}  // namespace phaselens::ui
