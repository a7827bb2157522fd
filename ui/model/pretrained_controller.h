#pragma once

#include <set>

#include "core/inference/pretrained.h"
#include "ui/model/workspace.h"

namespace phaselens::ui {

// The pretrained network among a file setting's choices that it names, or else the first while it is empty.
// If it depends on another setting, such as a method, it is the first of the kind that the other names. Or
// null.
const Pretrained* offered_network(const Settings& settings, const Parameter& parameter);

// Knows which pretrained networks the stages lack, and fetches one as a task.
class PretrainedController : public QObject {
  Q_OBJECT

 public:
  explicit PretrainedController(Workspace& workspace);

  Workspace& workspace() const { return workspace_; }

  // The offered network, if that has yet to be fetched.
  const Pretrained* missing_for(const StageSpec& spec, const Parameter& parameter) const;
  // The same for the first stage that is on and lacks one.
  const Pretrained* first_missing() const;
  bool is_fetching() const { return is_fetching_; }

  // Gives the network for lack of which a run has failed so. Null for any other message.
  const Pretrained* note_failure(const QString& message);
  // From the folder, unless that is empty. Then the stages that lacked it run.
  void fetch(const Pretrained& network, const QString& folder = {});

 signals:
  void changed();

 private:
  void look_in_cache();
  void put_to_use(const Pretrained& network);

  Workspace& workspace_;
  std::set<const Pretrained*> missing_;
  bool is_fetching_ = false;
  JobThread thread_{[](const QString&) {}};
};

}  // namespace phaselens::ui
