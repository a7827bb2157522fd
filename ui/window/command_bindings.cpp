#include "ui/window/command_bindings.h"
#include "ui/model/stage_points.h"

#include <numeric>

#include "ui/commands/commands.h"
#include "ui/commands/dialogs.h"
#include "ui/commands/track_dialogs.h"
#include "ui/model/experiment_controller.h"
#include "ui/model/point_edits.h"
#include "ui/model/sample.h"
#include "ui/model/time_code.h"
#include "ui/picture/pair_view.h"
#include "ui/picture/picture_view.h"
#include "ui/style/theme.h"

namespace phaselens::ui {
namespace {

class Binder : Parts {
 public:
  explicit Binder(const Parts& parts) : Parts(parts) {}

  void bind_editing() const {
    PointSet* points = &workspace.points();
    on(Command::undo, [points] { points->history().undo(); });
    on(Command::redo, [points] { points->history().redo(); });
    on(Command::remove_selected, [points] { points->remove_selected(); });
    on(Command::remove_all, [points] { points->remove_all(); });
    on(Command::drop_corrections, [points] { remove_corrections(*points); });
    on(Command::select_all, [points] {
      std::vector<int> all(points->points().size());
      std::iota(all.begin(), all.end(), 0);
      points->select(all);
    });
    on(Command::select_none, [*this, points] {
      points->select({});
      picture.clear_box();
    });
    on(Command::add_in_boxes, [*this] { add_points_in_boxes(workspace); });
    on(Command::add_grid, [*this] {
      workspace.player().set_playing(false);
      ask_grid_side(window, picture.has_box(), [*this](int side) {
        workspace.add_points(grid_anchors(picture.region(), side, workspace.player().shown().index));
        picture.clear_box();
      });
    });
  }

  void bind_playing() const {
    Player* player = &workspace.player();
    on(Command::play, [player] { player->set_playing(!player->is_playing()); });
    const auto steps = [&](Command command, int frames) {
      on(command, [=, *this] { go_to(player->playhead() + frames); });
    };
    steps(Command::previous_frame, -1);
    steps(Command::next_frame, 1);
    steps(Command::back_ten, -10);
    steps(Command::on_ten, 10);
    on(Command::first_frame, [player] { player->seek(player->range().begin); });
    on(Command::last_frame, [=, *this] { go_to(player->range().end - 1); });
    on(Command::go_to_frame, [*this] { ask_where_to_go(); });
    on(Command::next_loss, [*this] { go_to_loss(1); });
    on(Command::previous_loss, [*this] { go_to_loss(-1); });
    on(Command::run, [*this] {
      workspace.player().set_playing(false);
      workspace.run_everything();
    });
    on(Command::four_phases, [*this] {
      show_four_phases(workspace, [*this] {
        action(Command::frames_page)->trigger();
        if (!action(Command::percent_bars)->isChecked()) action(Command::percent_bars)->trigger();
      });
    });
    on(Command::try_fix, [*this] {
      const std::vector<Fix> fixes = experiments.fixes();
      fixes.empty()
          ? emit workspace.message(Severity::note, "No finding of this run has a setting for its cure.")
          : experiments.try_fix(fixes.front());
    });
    on(Command::stop, [*this] { workspace.cancel(); });
  }

  // An in frame after the out frame takes that away, and likewise the other way round.
  void bind_range() const {
    Player* player = &workspace.player();
    on(Command::set_in, [player] {
      const int frame = player->playhead();
      player->set_range({frame, player->range().end > frame ? player->range().end : player->frames()});
    });
    on(Command::set_out, [player] {
      const int frame = player->playhead();
      player->set_range({player->range().begin <= frame ? player->range().begin : 0, frame + 1});
    });
    on(Command::clear_range, [player] { player->set_range({}); });
  }

  void bind_viewing() const {
    const auto zoom_by = [*this](double factor) {
      pair.isVisible() ? pair.zoom_by(factor) : picture.zoom_by(factor);
    };
    on(Command::zoom_in, [=] { zoom_by(1.5); });
    on(Command::zoom_out, [=] { zoom_by(1 / 1.5); });
    on(Command::actual_size, [=, *this] {
      zoom_by(1 /
              ((pair.isVisible() ? pair.zoom() : picture.viewport().zoom()) * picture.devicePixelRatioF()));
    });
    on(Command::fit, [*this] { pair.isVisible() ? pair.fit() : picture.fit(); });
    on(Command::magnifier, [*this] { picture.set_magnifier(action(Command::magnifier)->isChecked()); });
    for (const Command overlay : {Command::trails, Command::labels}) {
      action(overlay)->setChecked(true);
      on(overlay, [*this] {
        picture.set_overlays(action(Command::trails)->isChecked(), action(Command::labels)->isChecked());
      });
    }
  }

  void update_availability() const {
    using enum Command;
    const auto enable = [&](bool is_possible, std::initializer_list<Command> alike) {
      for (const Command command : alike) action(command)->setEnabled(is_possible);
    };
    PointSet& points = workspace.points();
    const bool has_clip = workspace.clip() != nullptr;
    const bool can_edit = workspace.can_edit_points();
    const auto& runs = workspace.log().runs();
    enable(has_clip, {export_picture, zoom_in, zoom_out, actual_size, fit});
    const bool is_live = workspace.player().is_live();
    enable(has_clip && !is_live, {run});
    enable(has_clip && (workspace.player().frames() > 1 || is_live), {play});
    enable(workspace.player().frames() > 1 && !is_live,
           {previous_frame, next_frame, back_ten, on_ten, first_frame, last_frame, go_to_frame, set_in,
            set_out, clear_range, chart_in_to_out});
    enable(find_four_phase_device(workspace) != nullptr, {four_phases});
    enable(can_edit, {add_grid, add_in_boxes, select_none});
    enable(can_edit && !is_live, {load_queries, load_reference});
    enable(has_clip && !is_live, {export_video, try_fix});
    enable(can_edit && !points.points().empty(), {select_all, remove_all});
    enable(!points.points().empty(), {export_tracks, export_queries});
    enable(can_edit && points.focus() != nullptr,
           {remove_selected, drop_corrections, next_loss, previous_loss});
    enable(can_edit && points.history().canUndo(), {undo});
    enable(can_edit && points.history().canRedo(), {redo});
    enable(workspace.reference().tracks != nullptr, {clear_reference});
    enable(!runs.empty() && (runs.size() > 1 || !runs.front().timings.empty() || runs.front().is_playback),
           {export_timings, export_all_timings, export_spans, export_summary, export_report, export_trace,
            export_chart, compare_with_file});
    enable(!workspace.title().isEmpty(), {save, save_recording});
    enable(!workspace.origin().setup.input.empty(), {locate_input});
    enable(workspace.tasks().is_busy() || workspace.engine().is_working(), {stop});
    action(undo)->setText(("Undo " + points.history().undoText().toLower()).trimmed());
    action(redo)->setText(("Redo " + points.history().redoText().toLower()).trimmed());
  }

 private:
  QAction* action(Command command) const { return commands[command]; }

  void on(Command command, const std::function<void()>& effect) const {
    QObject::connect(action(command), &QAction::triggered, &window, effect);
  }

  void go_to(int frame) const {
    workspace.player().set_playing(false);
    workspace.player().seek(frame);
  }

  void ask_where_to_go() const {
    workspace.player().set_playing(false);
    ask_text(
        window, "Go to a frame or time",
        "A frame's number, or a time such as 1:05.28 or 3 s:", QString::number(workspace.player().playhead()),
        [*this](const QString& text) {
          if (const std::optional<int> frame = find_frame(workspace.player(), text)) return go_to(*frame);
          emit workspace.message(Severity::warning, QString("The frames are 0 to %1, and none is at \"%2\".")
                                                        .arg(workspace.player().frames() - 1)
                                                        .arg(text));
        });
  }

  void go_to_loss(int direction) const {
    const PointSet::Point& point = *workspace.points().focus();
    if (const auto frame = next_weak_frame(point.track, workspace.player().playhead(), direction)) {
      go_to(*frame);
    } else {
      emit workspace.message(Severity::note,
                             QString("Point %1 has no %2 loss or weak frame.")
                                 .arg(to_qt(point.query.id), direction > 0 ? "later" : "earlier"));
    }
  }
};

}  // namespace

void bind_commands(const Parts& parts) {
  bind_file_commands(parts);
  bind_track_commands(parts);
  Workspace& workspace = parts.workspace;
  PictureView& picture = parts.picture;
  const Binder binder(parts);
  binder.bind_editing();
  binder.bind_playing();
  binder.bind_range();
  binder.bind_viewing();

  const auto update = [binder] { binder.update_availability(); };
  update();
  QObject::connect(&workspace, &Workspace::clip_changed, &picture, update);
  QObject::connect(&workspace, &Workspace::devices_changed, &picture, update);
  QObject::connect(&workspace, &Workspace::stages_changed, &picture, update);
  QObject::connect(&workspace.truth(), &TruthScorer::reference_changed, &picture, update);
  QObject::connect(&workspace.points(), &PointSet::selection_changed, &picture, update);
  QObject::connect(&workspace.points().history(), &QUndoStack::indexChanged, &picture, update);
  QObject::connect(&workspace.engine(), &RunEngine::changed, &picture, update);
  QObject::connect(&workspace.log(), &RunLog::list_changed, &picture, update);
  QObject::connect(&workspace.tasks(), &Tasks::changed, &picture, update);
}

}  // namespace phaselens::ui
