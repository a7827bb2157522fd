#include <QFileInfo>

#include "core/formats/file_names.h"
#include "ui/commands/commands.h"
#include "ui/commands/dialogs.h"
#include "ui/model/experiment_controller.h"
#include "ui/model/exports.h"
#include "ui/model/opening.h"
#include "ui/model/sample.h"
#include "ui/panels/timing_panel.h"
#include "ui/picture/pair_view.h"
#include "ui/picture/picture_view.h"
#include "ui/picture/video_painter.h"
#include "ui/style/theme.h"
#include "ui/window/chart_dialog.h"
#include "ui/window/command_bindings.h"
#include "ui/window/save_prompt.h"

namespace phaselens::ui {
namespace {

const QString kSavedEndings = "*.phaselens *.json *.gz *.sqlite *.nsys-rep";
const QString kSavedFilter = "Recordings and traces (" + kSavedEndings + ')';
const QString kAnyFilter =
    "Videos, images, depth, networks, recordings and traces (*.mp4 *.mov *.m4v *.mkv *.webm *.avi *.ts *.mts "
    "*.mpg "
    "*.wmv "
    "*.flv "
    "*.gif *.png *.jpg *.jpeg *.bmp *.tif *.tiff *.webp *.heic *.pgm *.pfm *.exr *.bin *.pcd *.ply *.npz "
    "*.npy *.onnx " +
    kSavedEndings + ')';
const QString kTableFilter = "Tables and arrays (*.csv *.tsv *.txt *.npy *.npz)";

class FileBinder : Parts {
 public:
  explicit FileBinder(const Parts& parts) : Parts(parts) {}

  void bind_opening() const {
    const auto open = [*this](const QString& path) { open_path(workspace, path); };
    QObject::connect(
        &workspace, &Workspace::question, &window,
        [*this](const QString& text, const QStringList& answers, const std::function<void(int)>& chosen) {
          ask_choice(window, text, answers, chosen);
        });
    follow_grey_range(workspace);
    supply_sample_depth(workspace);
    opens(Command::open, kAnyFilter, open);
    opens(Command::open_trace, kSavedFilter, open);
    on(Command::open_folder,
       [=, *this] { ask_folder_to_open(window, "Open a folder of images, or a depth recording", open); });
    on(Command::open_stream, [=, *this] { ask_address(window, open); });
    on(Command::open_sample, [*this] { open_sample(workspace); });
    opens(Command::locate_input, {},
          [*this](const QString& path) { open_path(workspace, to_qt(workspace.origin().path), path); });
    opens(Command::load_queries, kTableFilter,
          [*this](const QString& path) { load_queries(workspace, path); });
    opens(Command::load_reference, kTableFilter,
          [*this](const QString& path) { load_reference(workspace, path); });
    on(Command::clear_reference, [*this] { workspace.truth().set_reference({}); });
    opens(Command::compare_with_file, kSavedFilter, [*this](const QString& path) {
      if (workspace.log().shown() != nullptr) experiments.compare_with_file(path);
    });
  }

  void bind_saving() const {
    using enum FileFormat;
    // A slow opening may end behind one, which would then save other work under the name meant for this.
    QObject::connect(&workspace, &Workspace::clip_changed, &window, [*this] {
      if (cancel_save_dialogs(window))
        emit workspace.message(Severity::warning,
                               "Nothing was saved: " + workspace.title() + " opened meanwhile.");
    });
    on(Command::save, [*this] { save_prompt.save(); });
    on(Command::save_recording, [*this] { save_prompt.save_as(); });
    saves_only(csv, Command::export_timings, "-timings.csv", export_timings);
    saves_only(csv, Command::export_all_timings, "-runs.csv", export_all_timings);
    saves_only(csv, Command::export_spans, "-spans.csv", export_spans);
    saves_only(json, Command::export_summary, "-summary.json", export_summary);
    saves_only(html, Command::export_report, "-report.html", export_report);
    saves_only(json, Command::export_trace, "-trace.json", export_trace);
    saves(commands[Command::export_tracks], "-tracks.csv", export_tracks);
    saves(commands[Command::export_track_arrays], "-tracks.npz", export_tracks);
    saves_only(csv, Command::export_measurements, "-measurements.csv", export_measurements);
    saves_only(csv, Command::export_queries, "-queries.csv", export_queries);
    saves(commands[Command::export_video], "-overlaid.mp4", [*this](Workspace&, const QString& path) {
      export_video(workspace, path, make_video_painter(workspace, picture.overlays()));
    });
    saves_only(csv, Command::export_outcome, "-numbers.csv", [*this](Workspace& own, const QString& path) {
      export_plot(own, path, experiments.outcome().plot);
    });
    on(Command::export_picture, [*this] {
      save_picture(QString("-%1.png").arg(workspace.player().shown().index),
                   pair.isVisible() ? pair.grab().toImage() : picture.snapshot());
    });
    on(Command::export_chart, [*this] {
      if (timing.currentIndex() == TimingPanel::kNetwork ||
          (timing.currentIndex() == TimingPanel::kCompare && experiments.outcome().plot.title.empty())) {
        emit workspace.message(Severity::note, "This tab shows no chart to export.");
        return;
      }
      ask_chart_format(window, [*this](const QString& ending, ChartSize size) {
        ask_file_to_save(
            window, "Export this chart", suggest("-chart" + ending), [*this, size](const QString& path) {
              export_chart(workspace, path, size, std::bind_front(&TimingPanel::paint_chart, &timing));
            });
      });
    });
  }

  // A stage's own formats are offered while it is on.
  void add_stage_outputs() const {
    auto* menu = window.menuBar()->findChild<QMenu*>("Export");
    menu->addSeparator();
    for (const Operator* kind : workspace.registry().operators()) {
      for (const OutputFormat& format : kind->outputs) {
        QAction* action = menu->addAction(to_qt(format.title) + "…");
        action->setObjectName(to_qt(kind->spec.id + format.ending));
        saves(action, to_qt('-' + kind->spec.id + format.ending),
              [kind, &format](Workspace& own, const QString& path) {
                export_output(own, path, *kind, format);
              });
        const auto show = [*this, action, kind] {
          action->setVisible(workspace.stage(kind->spec).is_on && workspace.clip() &&
                             !workspace.player().is_live());
        };
        show();
        QObject::connect(&workspace, &Workspace::stages_changed, action, show);
      }
    }
  }

 private:
  void on(Command command, const std::function<void()>& effect) const {
    QObject::connect(commands[command], &QAction::triggered, &window, effect);
  }

  void opens(Command command, const QString& filter, const PathChosen& chosen) const {
    on(command, [=, *this] { ask_file_to_open(window, commands[command]->iconText(), filter, chosen); });
  }

  QString suggest(const QString& ending) const { return QFileInfo(workspace.title()).baseName() + ending; }

  void saves(QAction* action, const QString& ending,
             const std::function<void(Workspace&, const QString&)>& write) const {
    QObject::connect(action, &QAction::triggered, &window, [=, *this] {
      ask_file_to_save(window, action->iconText(), suggest(ending),
                       [*this, write](const QString& path) { write(workspace, path); });
    });
  }

  // For an export that has one format, whatever the name.
  void saves_only(FileFormat format, Command command, const QString& ending,
                  const std::function<void(Workspace&, const QString&)>& write) const {
    saves(commands[command], ending, [format, write](Workspace& own, const QString& path) {
      try {
        require_ending_suits(path.toStdString(), format);
        write(own, path);
      } catch (const Error& error) {
        emit own.message(Severity::error, QString::fromUtf8(error.what()));
      }
    });
  }

  void save_picture(const QString& ending, const QImage& image) const {
    ask_file_to_save(window, "Export a picture", suggest(ending),
                     [*this, image](const QString& path) { export_picture(workspace, path, image); });
  }
};

}  // namespace

void bind_file_commands(const Parts& parts) {
  const FileBinder binder(parts);
  binder.bind_opening();
  binder.bind_saving();
  binder.add_stage_outputs();
}

}  // namespace phaselens::ui
