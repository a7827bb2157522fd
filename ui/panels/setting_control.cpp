#include "ui/panels/setting_control.h"

#include <QCheckBox>
#include <QComboBox>
#include <QDoubleSpinBox>
#include <QFileInfo>
#include <QLineEdit>
#include <QMenu>
#include <QPushButton>
#include <QSlider>
#include <cmath>

#include "ui/commands/dialogs.h"
#include "ui/model/plain_message.h"
#include "ui/model/workspace.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

constexpr int kSliderSteps = 200;

// Shows no more decimals than its value has.
class NumberBox final : public QDoubleSpinBox {
  QString textFromValue(double value) const override {
    return locale().toString(value, 'f', QLocale::FloatingPointShortest).remove(locale().groupSeparator());
  }
};

class Binding {
 public:
  Binding(Workspace& workspace, const StageSpec& spec, const Parameter& parameter)
      : workspace_(&workspace), spec_(&spec), parameter_(&parameter) {}

  QWidget* make_control() const {
    QWidget* control = make_for_type();
    control->setObjectName(to_qt(spec_->id + '.' + parameter_->name));
    control->setToolTip(plain_message(to_qt(parameter_->help), workspace_->registry()));
    control->setSizePolicy(QSizePolicy::Ignored, QSizePolicy::Fixed);
    return control;
  }

  QWidget* make_slider() const {
    auto* slider = new QSlider(Qt::Horizontal);
    slider->setObjectName(to_qt(spec_->id + '.' + parameter_->name + ".slider"));
    slider->setRange(0, kSliderSteps);
    slider->setFocusPolicy(Qt::NoFocus);
    const double low = parameter_->slider[0];
    const double high = parameter_->slider[1];
    follow(slider, [*this, slider, low, high] {
      const double value = std::clamp(settings().real(parameter_->name), low, high);
      if (!slider->isSliderDown())
        slider->setValue(
            qRound(kSliderSteps * (low > 0 ? std::log(value / low) / std::log(high / low) : value / high)));
    });
    QObject::connect(slider, &QSlider::sliderPressed, slider,
                     [*this, slider] { slider->setProperty("gesture", workspace_->begin_gesture()); });
    QObject::connect(slider, &QSlider::valueChanged, slider, [*this, slider, low, high](int step) {
      const double share = static_cast<double>(step) / kSliderSteps;
      const double value = low > 0 ? low * std::pow(high / low, share) : high * share;
      const int decimals = parameter_->type == ParameterType::integer || value >= 20 ? 0 : value >= 2 ? 1 : 2;
      commit(QString::number(value, 'f', decimals),
             slider->isSliderDown() ? slider->property("gesture").toInt() : 0);
    });
    return slider;
  }

 private:
  QWidget* make_for_type() const {
    switch (parameter_->type) {
      case ParameterType::choice: return make_choice();
      case ParameterType::per_channel: return make_text();
      case ParameterType::flag: return make_flag();
      case ParameterType::file: return make_file();
      case ParameterType::strokes: return make_eraser();
      case ParameterType::point: return make_point();
      default: return parameter_->choices.empty() ? make_number() : make_offered_number();
    }
  }

  const Settings& settings() const { return workspace_->stage(*spec_).settings; }

  void commit(const QString& text, int gesture = 0) const {
    StageChoice choice = workspace_->stage(*spec_);
    choice.settings.set(parameter_->name, text.toStdString());
    workspace_->set_stage(choice, gesture);
  }

  template <class Show>
  void follow(QWidget* control, const Show& show) const {
    show();
    QObject::connect(workspace_, &Workspace::stages_changed, control, [control, show] {
      const QSignalBlocker quiet(control);
      show();
    });
  }

  QWidget* make_choice() const {
    auto* box = new QComboBox;
    box->setFocusPolicy(Qt::TabFocus);
    for (const std::string& choice : parameter_->choices) box->addItem(to_qt(choice));
    follow(box, [*this, box] { box->setCurrentText(to_qt(settings().text(parameter_->name))); });
    QObject::connect(box, &QComboBox::currentTextChanged, box,
                     [*this](const QString& text) { commit(text); });
    return box;
  }

  QWidget* make_flag() const {
    auto* box = new QCheckBox;
    box->setFocusPolicy(Qt::TabFocus);
    follow(box, [*this, box] { box->setChecked(settings().is_on(parameter_->name)); });
    QObject::connect(box, &QCheckBox::toggled, box, [*this](bool on) { commit(on ? "on" : "off"); });
    return box;
  }

  QWidget* make_eraser() const {
    auto* button = new QPushButton("Clear");
    button->setFocusPolicy(Qt::TabFocus);
    follow(button, [*this, button] { button->setEnabled(!settings().text(parameter_->name).empty()); });
    QObject::connect(button, &QPushButton::clicked, button, [*this] { commit({}); });
    return button;
  }

  QWidget* make_point() const {
    auto* button = new QPushButton;
    button->setFocusPolicy(Qt::TabFocus);
    follow(button, [*this, button] {
      const bool is_set = !settings().text(parameter_->name).empty();
      button->setText(is_set ? "Clear" : "Click the picture");
      button->setEnabled(is_set);
    });
    QObject::connect(button, &QPushButton::clicked, button, [*this] { commit({}); });
    return button;
  }

  QWidget* make_file() const {
    auto* button = new QPushButton;
    button->setProperty("role", "chooser");
    button->setFocusPolicy(Qt::TabFocus);
    auto* menu = new QMenu(button);
    QObject::connect(button, &QPushButton::clicked, menu,
                     [=] { menu->popup(button->mapToGlobal(button->rect().bottomLeft())); });
    const auto chosen = [*this](const QString& path) { commit(path); };
    for (const std::string& choice : parameter_->choices)
      menu->addAction(to_qt(choice), [*this, choice] { commit(to_qt(choice)); });
    const QString title = to_qt(spec_->title + ": " + parameter_->label);
    menu->addAction("A file…", [=] { ask_file_to_open(*button->window(), title, {}, chosen); });
    menu->addAction("A folder…", [=] { ask_folder_to_open(*button->window(), title, chosen); });
    if (parameter_->default_value.empty()) menu->addAction("None", [*this] { commit({}); });
    follow(button, [*this, button] {
      const QString name = QFileInfo(to_qt(settings().text(parameter_->name))).fileName();
      button->setText(name.isEmpty()
                          ? "choose…"
                          : button->fontMetrics().elidedText(name, Qt::ElideMiddle, 100).replace('&', "&&"));
    });
    return button;
  }

  // A number, with the usual ones a click away.
  QWidget* make_offered_number() const {
    auto* box = new QComboBox;
    box->setEditable(true);
    box->setInsertPolicy(QComboBox::NoInsert);
    box->setCompleter(nullptr);
    box->setFocusPolicy(Qt::StrongFocus);
    const QString zero = to_qt(parameter_->zero_means);
    if (!zero.isEmpty()) box->addItem(zero);
    for (const std::string& choice : parameter_->choices) box->addItem(to_qt(choice));
    const auto show = [*this, box, zero] {
      box->setEditText(settings().real(parameter_->name) == 0 && !zero.isEmpty()
                           ? zero
                           : to_qt(settings().text(parameter_->name)));
    };
    follow(box, show);
    const auto take = [*this, box, zero, show] {
      commit_if_valid(box->currentText() == zero ? "0" : box->currentText());
      show();
      box->clearFocus();
    };
    QObject::connect(box, &QComboBox::activated, box, take);
    QObject::connect(box->lineEdit(), &QLineEdit::editingFinished, box, take);
    return box;
  }

  void commit_if_valid(const QString& text) const {
    const std::string problem = parameter_->validate(text.toStdString());
    problem.empty()
        ? commit(text)
        : emit workspace_->message(Severity::error, to_qt(parameter_->label + ": " + problem + '.'));
  }

  QWidget* make_text() const {
    auto* field = new QLineEdit;
    const auto show = [*this, field] {
      field->setText(to_qt(settings().text(parameter_->name)));
      field->setCursorPosition(0);
    };
    follow(field, show);
    QObject::connect(field, &QLineEdit::editingFinished, field, [*this, field, show] {
      commit_if_valid(field->text());
      show();
      field->clearFocus();
    });
    return field;
  }

  QWidget* make_number() const {
    auto* box = new NumberBox;
    box->setFocusPolicy(Qt::StrongFocus);
    box->setKeyboardTracking(false);
    box->setDecimals(parameter_->type == ParameterType::integer ? 0 : 2);
    box->setRange(parameter_->minimum, parameter_->maximum);
    box->setSpecialValueText(to_qt(parameter_->zero_means));
    follow(box, [*this, box] {
      box->setValue(settings().real(parameter_->name));
      const QString unit = to_qt(parameter_->unit);
      if (!unit.isEmpty())
        box->setSuffix(' ' + (box->value() == 1 && unit.endsWith('s') ? unit.chopped(1) : unit));
    });
    QObject::connect(box, &QDoubleSpinBox::valueChanged, box,
                     [*this, box](double value) { commit(QString::number(value, 'f', box->decimals())); });
    // Gives Space and the arrows back to the player.
    QObject::connect(box, &QDoubleSpinBox::editingFinished, box, &QWidget::clearFocus);
    return box;
  }

  Workspace* workspace_;
  const StageSpec* spec_;
  const Parameter* parameter_;
};

}  // namespace

QWidget* make_setting_control(Workspace& workspace, const StageSpec& spec, const Parameter& parameter) {
  return Binding(workspace, spec, parameter).make_control();
}

QWidget* make_setting_slider(Workspace& workspace, const StageSpec& spec, const Parameter& parameter) {
  return parameter.slider[1] > 0 ? Binding(workspace, spec, parameter).make_slider() : nullptr;
}

}  // namespace phaselens::ui
