// The commands that edit, measure and look at tracks, and the menu that the right button brings up.

#include <QMenu>

#include "ui/commands/commands.h"
#include "ui/commands/track_dialogs.h"
#include "ui/model/point_edits.h"
#include "ui/model/workspace.h"
#include "ui/panels/points_model.h"
#include "ui/panels/points_table.h"
#include "ui/picture/picture_view.h"
#include "ui/style/theme.h"
#include "ui/window/command_bindings.h"

namespace phaselens::ui {
namespace {

class TrackBinder : Parts {
 public:
  explicit TrackBinder(const Parts& parts)
      : Parts(parts), points_(workspace.points()), player_(workspace.player()) {}

  void bind_stretches() const {
    on(Command::stretch_from, [*this] {
      points_.select_stretch({player_.playhead(), std::max(points_.stretch().end, player_.playhead() + 1)});
    });
    on(Command::stretch_to, [*this] {
      const int first = points_.stretch().count() > 0 ? points_.stretch().begin : player_.range().begin;
      points_.select_stretch({std::min(first, player_.playhead()), player_.playhead() + 1});
    });
    on(Command::select_none, [*this] { points_.select_stretch({}); });
    for (const auto& [command, verdict] : {std::pair{Command::mark_hidden, std::optional(false)},
                                           {Command::mark_visible, true},
                                           {Command::unmark, std::nullopt}}) {
      on(command, [*this, is_visible = verdict] { mark_frames(points_, take_frames(), is_visible); });
    }
    on(Command::start_track, [*this] { start_tracks_at(points_, player_.playhead()); });
    on(Command::end_track, [*this] { end_tracks_at(points_, player_.playhead()); });
    on(Command::whole_track, [*this] { restore_whole_tracks(points_); });
  }

  void bind_corrections() const {
    on(Command::place_here, [*this] {
      const std::optional<Anchor> anchor = picture.pointed_at();
      if (!anchor)
        return note("Point at its place in the picture, then press " + keys_of(Command::place_here) + '.');
      player_.set_playing(false);
      points_.place(points_.selection().front(), *anchor);
    });
    on(Command::remove_correction, [*this] {
      const int steps = points_.history().index();
      remove_anchors_in(points_, take_frames());
      if (points_.history().index() == steps) note("There is no correction here to remove.");
    });
    on(Command::previous_correction, [*this] { go_to_anchor(-1); });
    on(Command::next_correction, [*this] { go_to_anchor(1); });
  }

  void bind_naming() const {
    on(Command::rename, [*this] {
      ask_text(window, "Rename the point", "Name:", to_qt(points_.focus()->query.id),
               [*this](const QString& name) {
                 if (points_.focus() != nullptr)
                   rename_or_explain(workspace, points_.selection().front(), name);
               });
    });
    on(Command::set_color, [*this] {
      ask_color(window, to_color(points_.focus()->color), [*this](const QColor& color) {
        const auto byte = [](int channel) { return static_cast<std::uint8_t>(channel); };
        set_color(points_, {byte(color.red()), byte(color.green()), byte(color.blue())});
      });
    });
    on(Command::set_group, [*this] {
      ask_text(window, "Group the selected points",
               "Name of the group, or nothing for none:", to_qt(points_.focus()->edits.group),
               [*this](const QString& name) { set_group(points_, name.simplified().toStdString()); });
    });
    on(Command::select_group, [*this] { select_groups(points_); });
  }

  void bind_measuring() const {
    on(Command::set_length, [*this] {
      player_.set_playing(false);
      picture.begin_line();
      note("Drag across the picture, from one end of something whose length you know to the other.");
    });
    QObject::connect(
        &picture, &PictureView::line_drawn, &window, [*this](const Anchor& from, const Anchor& to) {
          emit workspace.messages_outdated();
          ask_length(
              window, std::hypot(to.x - from.x, to.y - from.y),
              [=, *this, aspect = player_.shown().pixel_aspect](double length, const QString& unit) {
                points_.set_scale(LengthScale::from_known(from, to, aspect, length, unit.toStdString()));
              });
        });
    on(Command::clear_length, [*this] { points_.set_scale({}); });
  }

  void bind_viewing() const {
    on(Command::trail_length, [*this] {
      ask_trail_frames(window, picture.overlays().trail_frames, [*this](int frames) {
        picture.set_trail_frames(frames);
        if (!commands[Command::trails]->isChecked()) commands[Command::trails]->trigger();
      });
    });
    on(Command::solo, [*this] { picture.set_solo(commands[Command::solo]->isChecked()); });
    on(Command::follow, [*this] { picture.set_following(commands[Command::follow]->isChecked()); });
    on(Command::fit, [*this] {
      if (commands[Command::follow]->isChecked()) commands[Command::follow]->trigger();
    });
  }

  void bind_menus() const {
    QObject::connect(&picture, &PictureView::menu_wanted, &window,
                     [*this](QPoint place, bool is_on_point) { show_menu(place, !is_on_point); });
    for (const PointsTable* table : window.findChildren<PointsTable*>())
      QObject::connect(table, &PointsTable::menu_wanted, &window,
                       [*this](QPoint place) { show_menu(place, false); });
  }

  void update_availability() const {
    using enum Command;
    const auto enable = [&](bool is_possible, std::initializer_list<Command> alike) {
      for (const Command command : alike) commands[command]->setEnabled(is_possible);
    };
    const std::size_t selected = workspace.can_edit_points() ? points_.selection().size() : 0;
    enable(selected > 0, {set_color, set_group, select_group});
    enable(selected > 0 && !player_.is_live(),
           {stretch_from, stretch_to, mark_hidden, mark_visible, unmark, start_track, end_track, whole_track,
            remove_correction, previous_correction, next_correction});
    enable(selected == 1, {rename, place_here});
    enable(workspace.can_edit_points(), {set_length});
    enable(workspace.can_edit_points() && points_.scale() != LengthScale(), {clear_length});
    enable(!points_.points().empty(), {export_track_arrays, export_measurements});
  }

 private:
  void on(Command command, const std::function<void()>& effect) const {
    QObject::connect(commands[command], &QAction::triggered, &window, effect);
  }

  void note(const QString& text) const { emit workspace.message(Severity::note, text); }
  QString keys_of(Command command) const {
    return commands[command]->shortcut().toString(QKeySequence::NativeText);
  }

  // The stretch, which is then used up, or else the playhead's frame.
  FrameRange take_frames() const {
    const FrameRange stretch = points_.stretch();
    points_.select_stretch({});
    return stretch.count() > 0 ? stretch : FrameRange{player_.playhead(), player_.playhead() + 1};
  }

  void go_to_anchor(int direction) const {
    std::vector<Anchor> anchors = anchors_of(points_.focus()->query);
    if (direction < 0) std::ranges::reverse(anchors);
    const auto next = std::ranges::find_if(
        anchors, [&](const Anchor& anchor) { return (anchor.frame - player_.playhead()) * direction > 0; });
    player_.set_playing(false);
    if (next != anchors.end()) player_.seek(next->frame);
  }

  void show_menu(QPoint place, bool offers_placing) const {
    using enum Command;
    auto* menu = new QMenu(&window);
    menu->setObjectName("point-menu");
    menu->setAttribute(Qt::WA_DeleteOnClose);
    const auto add = [&](std::initializer_list<Command> alike) {
      for (const Command command : alike) menu->addAction(commands[command]);
      menu->addSeparator();
    };
    // The cursor will have left the picture by the time that this is chosen.
    if (const std::optional<Anchor> anchor = picture.pointed_at();
        offers_placing && anchor && commands[place_here]->isEnabled()) {
      menu->addAction("Put the selected point here\t" + keys_of(place_here), [*this, anchor] {
        if (points_.focus() != nullptr) points_.place(points_.selection().front(), *anchor);
      });
    }
    add({remove_correction, drop_corrections});
    add({mark_hidden, mark_visible, unmark});
    add({start_track, end_track, whole_track});
    add({rename, set_color, set_group, select_group});
    add({solo, follow});
    add({remove_selected});
    player_.set_playing(false);
    menu->popup(place);
  }

  PointSet& points_;
  Player& player_;
};

}  // namespace

void bind_track_commands(const Parts& parts) {
  const TrackBinder binder(parts);
  binder.bind_stretches();
  binder.bind_corrections();
  binder.bind_naming();
  binder.bind_measuring();
  binder.bind_viewing();
  binder.bind_menus();

  const auto update = [binder] { binder.update_availability(); };
  update();
  Workspace* workspace = &parts.workspace;
  for (const auto change : {&Workspace::clip_changed, &Workspace::stages_changed})
    QObject::connect(workspace, change, &parts.picture, update);
  for (const auto change : {&PointSet::selection_changed, &PointSet::scale_changed})
    QObject::connect(&workspace->points(), change, &parts.picture, update);
  QObject::connect(&workspace->tasks(), &Tasks::changed, &parts.picture, update);
}

}  // namespace phaselens::ui
