#include "ui/window/welcome.h"

#include <QSettings>

#include "ui/commands/commands.h"
#include "ui/model/sample.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

const QString kWantedKey = "welcome";

struct Offer {
  Command command;
  const char* name;
  const char* title;
  const char* detail;
};

constexpr std::array kOffers{
    Offer{Command::open, "welcome.open", "Open a video or depth", "Track, filter, complete"},
    Offer{Command::record_program, "welcome.record", "Record my program", "Python, CUDA, OpenCL"},
    Offer{Command::open_trace, "welcome.trace", "Open a trace", "PyTorch, JAX, Nsight"},
    Offer{Command::start_page, "welcome.cases", "See a case", "A slowdown, cured"},
    Offer{Command::four_phases, "welcome.phases", "See all four phases", "Even with no GPU"},
};

QPushButton* make_offer(const Offer& offer, QAction* action) {
  QPushButton* card = make_card(offer.title, offer.detail);
  card->setObjectName(offer.name);
  card->setToolTip(action->toolTip());
  card->setMaximumWidth(240);
  QObject::connect(card, &QPushButton::clicked, action, &QAction::trigger);
  QObject::connect(action, &QAction::enabledChanged, card, &QWidget::setEnabled);
  return card;
}

}  // namespace

Welcome::Welcome(Workspace& workspace, const Commands& commands) : toggle_(commands[Command::welcome]) {
  setObjectName("welcome");
  setMovable(false);
  auto* words = new QWidget;
  QBoxLayout* column = lay_out(*words, QBoxLayout::TopToBottom, {0, 0, 8, 0}, 1);
  column->addWidget(make_label("Welcome to PhaseLens", "verdict"));
  column->addWidget(
      make_label("It runs or records GPU vision work, and splits each\n"
                 "frame's time into decode, transfer, kernel and sync.",
                 "muted"));
  auto* close = new QToolButton;
  close->setObjectName("welcome.close");
  close->setIcon(QIcon(":/icons/close.svg"));
  close->setIconSize({12, 12});
  close->setToolTip("Dismiss. Help > Welcome brings it back");
  close->setFocusPolicy(Qt::NoFocus);

  auto* strip = new QWidget;
  strip->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
  QBoxLayout* row = lay_out(*strip, QBoxLayout::LeftToRight, {6, 4, 0, 2}, 8);
  row->setSizeConstraint(QLayout::SetNoConstraint);
  row->addWidget(words);
  for (const Offer& offer : kOffers) row->addWidget(make_offer(offer, commands[offer.command]), 1);
  row->addStretch();
  row->addWidget(close, 0, Qt::AlignTop);
  addWidget(strip);

  connect(close, &QToolButton::clicked, toggle_, &QAction::trigger);
  connect(toggle_, &QAction::toggled, this, &QWidget::setVisible);
  connect(toggle_, &QAction::triggered, this,
          [](bool is_wanted) { QSettings().setValue(kWantedKey, is_wanted); });
  connect(&workspace, &Workspace::clip_changed, this, [this, &workspace] {
    if (!shows_sample(workspace)) toggle_->setChecked(false);
  });
}

void Welcome::show_unless_dismissed() { toggle_->setChecked(QSettings().value(kWantedKey, true).toBool()); }

}  // namespace phaselens::ui
