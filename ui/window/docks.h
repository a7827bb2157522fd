#pragma once

#include <QDockWidget>
#include <QMainWindow>

#include "ui/commands/commands.h"

namespace phaselens::ui {

// A panel, and where it stands until the user moves it.
struct Panel {
  // Opens and closes it, and gives its title.
  Command toggle;
  QWidget* widget = nullptr;
  Qt::DockWidgetArea area = Qt::RightDockWidgetArea;
  // Along its edge of the window, the panels there share the room in proportion.
  QSize size;
  // Stands in the title's place.
  QWidget* header = nullptr;
  // It is a tab behind the panel that was added before it.
  bool is_tab = false;
};

// The panels around the picture, which dock, resize and close. It must go before the models that they show.
class Docks : public QObject {
 public:
  Docks(QMainWindow& window, const Commands& commands);
  ~Docks() override;

  void add(const Panel& panel);
  QDockWidget& operator[](Command toggle) { return *entry_of(toggle).dock; }

  // One that does not apply to what is open is hidden, without counting as closed.
  void set_applies(Command toggle, bool applies);
  // Opens it, and brings its tab to the front.
  void reveal(Command toggle);

  void reset();
  void restore();
  void save(bool with_sizes) const;

 private:
  struct Entry {
    Panel panel;
    QDockWidget* dock = nullptr;
  };

  Entry& entry_of(Command toggle);
  void show_if_wanted(const Entry& entry) const;

  QMainWindow& window_;
  const Commands& commands_;
  std::vector<Entry> entries_;
};

}  // namespace phaselens::ui
