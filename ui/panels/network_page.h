#pragma once

#include <QLabel>
#include <QTreeWidget>

namespace phaselens::ui {

class RunLog;

// A network's node times as two trees: by module, and by operator.
class NetworkPage : public QWidget {
 public:
  explicit NetworkPage(const RunLog& log);

 private:
  void showEvent(QShowEvent* event) override;
  void refresh_if_due();

  const RunLog& log_;
  QLabel* absence_;
  QTreeWidget* by_module_;
  QTreeWidget* by_operator_;
  // The run on show and its count of kernels. While those stay, so do the rows that the user has opened.
  std::pair<int, std::size_t> listed_;
};

}  // namespace phaselens::ui
