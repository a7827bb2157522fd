#pragma once

#include <QAction>
#include <QMenuBar>

namespace phaselens::ui {

// In the order of the menus.
enum class Command : std::uint8_t {
  open,
  open_folder,
  open_stream,
  open_trace,
  open_sample,
  record_program,
  start_page,
  save,
  save_recording,
  recover,
  locate_input,
  load_queries,
  load_reference,
  clear_reference,
  quit,
  export_timings,
  export_spans,
  export_summary,
  export_report,
  export_trace,
  export_chart,
  export_outcome,
  export_all_timings,
  export_tracks,
  export_track_arrays,
  export_measurements,
  export_queries,
  export_picture,
  export_video,
  undo,
  redo,
  add_grid,
  add_in_boxes,
  select_all,
  select_none,
  remove_selected,
  drop_corrections,
  remove_all,
  edit_tracks,
  stretch_from,
  stretch_to,
  mark_hidden,
  mark_visible,
  unmark,
  start_track,
  end_track,
  whole_track,
  place_here,
  remove_correction,
  previous_correction,
  next_correction,
  rename,
  set_color,
  set_group,
  select_group,
  set_length,
  clear_length,
  next_plot,
  play,
  previous_frame,
  next_frame,
  back_ten,
  on_ten,
  first_frame,
  last_frame,
  go_to_frame,
  next_loss,
  previous_loss,
  set_in,
  set_out,
  clear_range,
  range_from_charts,
  slower,
  faster,
  run,
  stop,
  get_network,
  run_program_again,
  stop_program,
  next_device,
  four_phases,
  try_fix,
  compare_runs,
  compare_with_file,
  side_by_side,
  wipe,
  frames_page,
  timeline_page,
  kernels_page,
  compare_page,
  host_page,
  network_page,
  fit_charts,
  clear_chart_range,
  chart_in_to_out,
  zoom_in,
  zoom_out,
  actual_size,
  fit,
  trail_length,
  percent_bars,
  by_stage,
  trails,
  labels,
  magnifier,
  solo,
  follow,
  dark_theme,
  stages_panel,
  findings_panel,
  points_panel,
  timing_panel,
  tracks_panel,
  program_panel,
  reset_layout,
  welcome,
  shortcuts,
  about,
};

// Every action, made from one table that feeds the menus, buttons, tooltips and the list of shortcuts.
class Commands : public QObject {
 public:
  explicit Commands(QWidget& window);

  QAction* operator[](Command command) const { return actions_.at(static_cast<qsizetype>(command)); }
  const QList<QAction*>& all() const { return actions_; }

  void fill(QMenuBar& bar) const;
  // After a change of theme.
  void load_icons() const;
  // A table, as rich text.
  QString describe_shortcuts() const;

 private:
  QList<QAction*> actions_;
};

}  // namespace phaselens::ui
