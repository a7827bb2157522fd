#include "ui/window/banner.h"

#include <QEvent>
#include <QStyle>

#include "ui/style/widgets.h"

namespace phaselens::ui {

Banner::Banner(QWidget& parent) : QFrame(&parent), text_(make_paragraph({})) {
  setProperty("role", "banner");
  setCursor(Qt::ArrowCursor);
  setAttribute(Qt::WA_NoMousePropagation);
  text_->setObjectName("message");
  button_->setObjectName("offer");
  text_->setTextInteractionFlags(Qt::TextSelectableByMouse);
  text_->setFocusPolicy(Qt::NoFocus);
  auto* close = new QToolButton;
  close->setIcon(QIcon(":/icons/close.svg"));
  close->setToolTip("Dismiss");
  close->setFocusPolicy(Qt::NoFocus);
  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {10, 5, 4, 5}, 6);
  layout->addWidget(text_, 1);
  layout->addWidget(button_);
  layout->addWidget(close, 0, Qt::AlignTop);

  expiry_.setSingleShot(true);
  expiry_.setInterval(std::chrono::seconds(5));
  connect(&expiry_, &QTimer::timeout, this, &QWidget::hide);
  connect(close, &QToolButton::clicked, this, &QWidget::hide);
  parent.installEventFilter(this);
  hide();
}

void Banner::show_message(Severity severity, const QString& text) {
  static constexpr std::array kNames{"note", "warning", "error"};
  setProperty("severity", kNames.at(static_cast<std::size_t>(severity)));
  style()->polish(this);
  text_->setText(text.trimmed());
  button_->hide();
  severity == Severity::note ? expiry_.start() : expiry_.stop();
  show();
  raise();
  place();
}

void Banner::offer(const QString& text, QAction& action) {
  show_message(Severity::note, text);
  expiry_.stop();
  button_->setDefaultAction(&action);
  button_->setStyleSheet("color: palette(link)");
  button_->show();
  place();
}

void Banner::place() {
  constexpr int kInset = 10;
  const int width = parentWidget()->width() - 2 * kInset;
  setGeometry(kInset, kInset, width, std::min(heightForWidth(width), parentWidget()->height() - 2 * kInset));
}

bool Banner::eventFilter(QObject* /*watched*/, QEvent* event) {
  if (event->type() == QEvent::Resize) place();
  return false;
}

}  // namespace phaselens::ui
