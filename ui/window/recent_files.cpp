#include "ui/window/recent_files.h"

#include <QDir>
#include <QSettings>

#include "ui/model/opening.h"
#include "ui/model/recovery.h"
#include "ui/model/sample.h"

namespace phaselens::ui {
namespace {

constexpr int kMostFiles = 9;
const QString kKey = "recent";

// Empty for what has a command of its own, and for a stream, whose address may hold a password.
QString path_to_remember(const Workspace& workspace) {
  const bool is_clip = workspace.origin().path.empty() && workspace.clip();
  if (is_clip && workspace.clip()->info().is_live) return {};
  const auto path = QString::fromStdString(is_clip ? workspace.clip()->info().path : workspace.origin().path);
  if (path.isEmpty() || path.startsWith(sample_folder()) || is_private_path(path)) return {};
  return QDir::cleanPath(QFileInfo(path).absoluteFilePath());
}

void remember(const QString& path) {
  QStringList paths = QSettings().value(kKey).toStringList();
  paths.removeAll(path);
  paths.prepend(path);
  QSettings().setValue(kKey, paths.mid(0, kMostFiles));
}

void fill(QMenu& menu, Workspace& workspace) {
  constexpr int kWidest = 480;
  menu.clear();
  for (const QString& path : QSettings().value(kKey).toStringList()) {
    const QString shown = menu.fontMetrics().elidedText(path, Qt::ElideMiddle, kWidest).replace('&', "&&");
    menu.addAction(QString("&%1  %2").arg(QString::number(menu.actions().size() + 1), shown), &menu,
                   [&workspace, path] { open_path(workspace, path); })
        ->setEnabled(QFileInfo::exists(path));
  }
  const bool has_files = !menu.isEmpty();
  menu.addSeparator();
  menu.addAction("Clear this list", &menu, [] { QSettings().remove(kKey); })->setEnabled(has_files);
}

}  // namespace

QMenu* make_recent_files_menu(Workspace& workspace, QWidget& parent) {
  auto* menu = new QMenu("Open &recent", &parent);
  menu->setObjectName("recent");
  QObject::connect(menu, &QMenu::aboutToShow, menu, [menu, &workspace] { fill(*menu, workspace); });
  QObject::connect(&workspace, &Workspace::clip_changed, menu, [&workspace] {
    if (const QString path = path_to_remember(workspace); !path.isEmpty()) remember(path);
  });
  return menu;
}

}  // namespace phaselens::ui
