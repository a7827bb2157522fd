#include "ui/panels/stages_panel.h"

#include <QCheckBox>
#include <QComboBox>
#include <QEvent>
#include <QFormLayout>
#include <QPushButton>
#include <QTimer>

#include "ui/model/experiment_controller.h"
#include "ui/model/plain_message.h"
#include "ui/panels/pretrained_button.h"
#include "ui/panels/setting_control.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {
namespace {

// Scrolling the panel must not change the settings that pass under the cursor.
class WheelGuard final : public QObject {
 public:
  using QObject::QObject;

  bool eventFilter(QObject* control, QEvent* event) override {
    if (event->type() != QEvent::Wheel || static_cast<QWidget*>(control)->hasFocus()) return false;
    event->ignore();
    return true;
  }
};

QWidget* make_presets(Workspace& workspace, const StageSpec& spec) {
  auto* box = new QComboBox;
  box->setObjectName(to_qt(spec.id + ".preset"));
  box->setFocusPolicy(Qt::TabFocus);
  box->setPlaceholderText("custom");
  for (const Preset& preset : spec.presets) box->addItem(to_qt(preset.name));
  const auto show = [&workspace, &spec, box] {
    const auto match = std::ranges::find(spec.presets, workspace.stage(spec).settings,
                                         [&](const Preset& preset) { return Settings(spec, preset.name); });
    box->setCurrentIndex(match != spec.presets.end() ? static_cast<int>(match - spec.presets.begin()) : -1);
  };
  show();
  QObject::connect(&workspace, &Workspace::stages_changed, box, show);
  QObject::connect(box, &QComboBox::activated, box, [&workspace, &spec](int index) {
    workspace.set_stage({Settings(spec, spec.presets[index].name), true, workspace.stage(spec).input});
  });
  return box;
}

// Null if there is nothing to read but the source.
QWidget* make_input_choice(Workspace& workspace, const Operator& own) {
  const std::span<const Operator* const> all = workspace.registry().operators();
  if (std::ranges::none_of(all, [&](const Operator* earlier) { return own.can_read(*earlier); }))
    return nullptr;
  auto* box = new QComboBox;
  box->setObjectName(to_qt(own.spec.id + ".input"));
  box->setFocusPolicy(Qt::TabFocus);
  box->setToolTip("What this stage works on. An earlier stage's result stays on the device");
  box->setSizeAdjustPolicy(QComboBox::AdjustToMinimumContentsLengthWithIcon);
  box->addItem("source", QString(""));
  for (const Operator* earlier : all) {
    if (own.can_read(*earlier)) box->addItem(to_qt(earlier->spec.id + " result"), to_qt(earlier->spec.id));
  }
  const auto show = [&workspace, &own, box] {
    box->setCurrentIndex(std::max(0, box->findData(to_qt(workspace.stage(own.spec).input))));
  };
  show();
  QObject::connect(&workspace, &Workspace::stages_changed, box, show);
  QObject::connect(box, &QComboBox::activated, box, [&workspace, &own, box] {
    workspace.set_stage(
        {workspace.stage(own.spec).settings, true, box->currentData().toString().toStdString()});
  });
  return box;
}

QWidget* make_form(Workspace& workspace, ExperimentController& experiments, PretrainedController& pretrained,
                   const StageSpec& spec) {
  auto* form = new QWidget;
  auto* layout = new QFormLayout(form);
  layout->setContentsMargins(0, 0, 0, 0);
  layout->setVerticalSpacing(5);
  if (const Operator* kind = workspace.registry().find(spec.id)) {
    if (QWidget* input = make_input_choice(workspace, *kind))
      layout->addRow(make_label("Input", "muted"), input);
    for (const Study& study : kind->studies) {
      QPushButton* button = make_link(to_qt(study.title));
      button->setObjectName(to_qt(spec.id + '.' + study.id));
      QObject::connect(button, &QPushButton::clicked, form,
                       [&experiments, kind, &study] { experiments.run_study(*kind, study); });
      layout->addRow(button);
    }
  }
  if (!spec.presets.empty()) layout->addRow(make_label("Preset", "muted"), make_presets(workspace, spec));
  for (const Parameter& parameter : spec.parameters) {
    QLabel* name = make_paragraph(to_qt(parameter.label), "muted");
    name->setFixedWidth(name->fontMetrics().horizontalAdvance("Edge strength "));
    name->setToolTip(plain_message(to_qt(parameter.help), workspace.registry()));
    layout->addRow(name, make_setting_control(workspace, spec, parameter));
    QWidget* slider = make_setting_slider(workspace, spec, parameter);
    if (slider != nullptr) layout->addRow(slider);
    add_pretrained_button(*layout, pretrained, spec, parameter);
    const auto show = [&workspace, &spec, &parameter, layout, name, slider] {
      const bool applies = workspace.stage(spec).settings.applies(parameter);
      layout->setRowVisible(name, applies);
      if (slider != nullptr) layout->setRowVisible(slider, applies);
    };
    show();
    QObject::connect(&workspace, &Workspace::stages_changed, form, show);
  }
  return form;
}

QCheckBox* make_switch(Workspace& workspace, const StageSpec& spec, QWidget* form) {
  auto* box = new QCheckBox(to_qt(spec.title));
  box->setObjectName(to_qt(spec.id));
  box->setProperty("role", "heading");
  box->setFocusPolicy(Qt::TabFocus);
  const auto show = [&workspace, &spec, box, form] {
    box->setChecked(workspace.stage(spec).is_on);
    form->setVisible(box->isChecked());
  };
  show();
  QObject::connect(&workspace, &Workspace::stages_changed, box, show);
  QObject::connect(box, &QCheckBox::clicked, box, [&workspace, &spec, show](bool on) {
    workspace.set_stage({workspace.stage(spec).settings, on, workspace.stage(spec).input});
    // The change may have been put off.
    show();
  });
  return box;
}

}  // namespace

StagesPanel::StagesPanel(Workspace& workspace, ExperimentController& experiments,
                         PretrainedController& pretrained) {
  auto* content = new QWidget;
  style_as_panel(*content);
  QBoxLayout* layout = lay_out(*content, QBoxLayout::TopToBottom, {12, 12, 12, 12}, 9);
  for (const StageChoice& stage : workspace.stages()) {
    const StageSpec& spec = stage.settings.spec();
    if (layout->count() > 0) layout->addWidget(make_rule(Qt::Horizontal));
    QWidget* form = make_form(workspace, experiments, pretrained, spec);
    layout->addWidget(form);
    if (&spec == &pipeline_spec()) {
      layout->insertWidget(layout->count() - 1, make_label(to_qt(spec.title), "heading"));
      continue;
    }
    QCheckBox* box = make_switch(workspace, spec, form);
    layout->insertWidget(layout->count() - 1, box);
    // Once its form has its room.
    const auto reveal = [this, box, form] {
      ensureVisible(0, form->geometry().bottom(), 0, 8);
      ensureWidgetVisible(box, 0, 8);
    };
    connect(box, &QCheckBox::clicked, this, [this, reveal](bool on) {
      if (on) QTimer::singleShot(50, this, reveal);
    });
  }
  layout->addStretch();
  for (QWidget* control : content->findChildren<QWidget*>()) {
    if (control->inherits("QComboBox") || control->inherits("QAbstractSpinBox") ||
        control->inherits("QSlider"))
      control->installEventFilter(new WheelGuard(control));
  }
  style_as_panel(*this);
  setWidget(content);
  setWidgetResizable(true);
  setFocusPolicy(Qt::NoFocus);
  setHorizontalScrollBarPolicy(Qt::ScrollBarAlwaysOff);
  setMinimumWidth(200);
}

}  // namespace phaselens::ui
