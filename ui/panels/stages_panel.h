#pragma once

#include <QScrollArea>

namespace phaselens::ui {

class ExperimentController;
class PretrainedController;
class Workspace;

// A switch for each stage and a control for each setting, all made from the stages' declarations.
class StagesPanel : public QScrollArea {
 public:
  StagesPanel(Workspace& workspace, ExperimentController& experiments, PretrainedController& pretrained);
};

}  // namespace phaselens::ui
