#pragma once

#include "ui/model/run_results.h"

namespace phaselens::ui {

enum class PairLayout : std::uint8_t { closed, side_by_side, wipe };

// The pictures of two runs at the playhead. Both are always of one frame.
class ResultPair : public QObject {
  Q_OBJECT

 public:
  explicit ResultPair(Workspace& workspace);

  void open(std::array<RunResults, 2> runs);
  bool has_runs() const { return maker_ != nullptr; }
  // Closed until there are runs.
  PairLayout layout() const { return has_runs() ? layout_ : PairLayout::closed; }
  void set_layout(PairLayout layout);

  const RunResults& run(int side) const { return runs_.at(side); }
  // With its layers drawn in. Null until it is made.
  const ShownFrame& picture(int side) const { return pictures_.at(side); }

 signals:
  void layout_changed();
  void pictures_changed();

 private:
  class Maker;

  void forget();
  void make_pictures();

  Workspace& workspace_;
  PairLayout layout_ = PairLayout::closed;
  std::array<RunResults, 2> runs_;
  std::array<ShownFrame, 2> pictures_;
  std::shared_ptr<Maker> maker_;
  int generation_ = 0;  // pictures of an earlier pair are dropped
  JobThread thread_;
};

}  // namespace phaselens::ui
