#include "ui/window/device_picker.h"

#include <QAbstractItemView>
#include <QStandardItemModel>

#include "ui/model/sample.h"
#include "ui/style/theme.h"
#include "ui/style/widgets.h"

namespace phaselens::ui {

DevicePicker::DevicePicker(Workspace& workspace, QAction& show_four_phases)
    : workspace_(workspace), notice_(make_label({}, "muted")) {
  devices_->setObjectName("device");
  devices_->setPlaceholderText("Looking for devices…");
  devices_->setFocusPolicy(Qt::TabFocus);
  devices_->setFixedWidth(260);
  notice_->setObjectName("device-notice");
  offer_->setObjectName("device-offer");
  offer_->setProperty("role", "link");
  offer_->setCursor(Qt::PointingHandCursor);
  offer_->setFocusPolicy(Qt::TabFocus);
  offer_->hide();

  QBoxLayout* layout = lay_out(*this, QBoxLayout::LeftToRight, {4, 0, 0, 0}, 8);
  layout->addWidget(make_label("Device", "muted"));
  layout->addWidget(devices_);
  layout->addWidget(notice_);
  layout->addWidget(offer_);
  layout->addStretch();
  layout->setSizeConstraint(QLayout::SetNoConstraint);
  setSizePolicy(QSizePolicy::Expanding, QSizePolicy::Preferred);
  setMinimumWidth(330);

  connect(&workspace, &Workspace::devices_changed, this, &DevicePicker::refresh);
  connect(&workspace, &Workspace::clip_changed, this, &DevicePicker::refresh);
  connect(devices_, &QComboBox::activated, this,
          [this](int index) { workspace_.set_device(workspace_.devices()[index].id); });
  connect(offer_, &QPushButton::clicked, this, [this, &show_four_phases] {
    shows_sample(workspace_) ? show_four_phases.trigger() : workspace_.set_device(offered_);
  });
}

void DevicePicker::choose_next() {
  const std::vector<DeviceInfo>& devices = workspace_.devices();
  for (std::size_t step = 1; step <= devices.size(); ++step) {
    const DeviceInfo& device = devices[(devices_->currentIndex() + step) % devices.size()];
    if (!device.available) continue;
    workspace_.set_device(device.id);
    return;
  }
}

void DevicePicker::refresh() {
  if (workspace_.devices().empty()) return;
  devices_->clear();
  devices_->setPlaceholderText(to_qt(workspace_.device()) + " is not available");
  offered_.clear();
  bool has_gpu = false;
  for (const DeviceInfo& device : workspace_.devices()) {
    const int row = devices_->count();
    const QString label = to_qt(device.id + " · " + (device.available ? device.name : device.reason));
    // The closed box would cut a long name in the middle of a letter.
    devices_->addItem(
        device.available ? fontMetrics().elidedText(label, Qt::ElideRight, devices_->width() - 36) : label);
    devices_->setItemData(row, label, Qt::ToolTipRole);
    static_cast<QStandardItemModel*>(devices_->model())->item(row)->setEnabled(device.available);
    if (!device.available) continue;
    if (device.id == workspace_.device()) devices_->setCurrentIndex(row);
    has_gpu = has_gpu || device.is_gpu;
    if (device.has_queues() && offered_.empty()) offered_ = device.id;
  }
  devices_->view()->setMinimumWidth(devices_->view()->sizeHintForColumn(0) + 16);
  devices_->setToolTip(devices_->currentData(Qt::ToolTipRole).toString());

  const bool uses_offer = workspace_.device() == offered_;
  notice_->setVisible(!has_gpu);
  notice_->setText(uses_offer         ? "No GPU found. These are real OpenCL timings, but of the CPU."
                   : offered_.empty() ? "No GPU found. Install pocl-opencl-icd to see transfer and sync."
                                      : "No GPU found.");
  offer_->setText(shows_sample(workspace_) ? "See all four phases, with OpenCL on the CPU"
                                           : "Use OpenCL on the CPU to see transfer and sync");
  offer_->setVisible(!has_gpu && !offered_.empty() && !uses_offer);
}

}  // namespace phaselens::ui
