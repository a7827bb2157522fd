#include "ui/commands/commands.h"

#include "ui/style/icons.h"

namespace phaselens::ui {
namespace {

enum class Kind : std::uint8_t { plain, after_line, toggle };

struct Entry {
  Command command;
  const char* menu;
  const char* text;
  const char* keys;  // alternatives are parted by "; "
  const char* icon = "";
  Kind kind = Kind::plain;
};

using enum Command;
using enum Kind;

// clang-format off
constexpr std::array kTable{
    Entry{open,             "&File",   "Open…",                        "Ctrl+O", "open"},
    Entry{open_folder,      "&File",   "Open a folder of images…",     "Ctrl+Shift+O"},
    Entry{open_stream,      "&File",   "Open an RTSP stream…",         "Ctrl+U"},
    Entry{open_trace,       "&File",   "Open a trace or recording…",   "Ctrl+Alt+J"},
    Entry{open_sample,      "&File",   "Open the sample",              "Ctrl+Alt+O"},
    Entry{record_program,   "&File",   "Record a program…",            "F6", "record"},
    Entry{start_page,       "&File",   "Start page and cases",         "Ctrl+H", "cases"},
    Entry{save,             "&File",   "Save",                         "Ctrl+S", "", after_line},
    Entry{save_recording,   "&File",   "Save as a recording…",         "Ctrl+Shift+S"},
    Entry{recover,          "&File",   "Open the recovered work",      "Ctrl+Alt+R"},
    Entry{locate_input,     "&File",   "Locate the recording's video…","Ctrl+Alt+L"},
    Entry{load_queries,     "&File",   "Add points from CSV…",         "Ctrl+I", "", after_line},
    Entry{load_reference,   "&File",   "Compare with tracks CSV…",     "Ctrl+L"},
    Entry{clear_reference,  "&File",   "Stop comparing",               "Ctrl+Shift+L"},
    Entry{quit,             "&File",   "Quit",                         "Ctrl+Q", "", after_line},
    Entry{export_timings,   "E&xport", "Timings as CSV…",              "Ctrl+E; Ctrl+Alt+E"},
    Entry{export_spans,     "E&xport", "Spans as CSV…",                "Ctrl+Shift+E; Ctrl+Alt+S"},
    Entry{export_summary,   "E&xport", "Summary as JSON…",             "Ctrl+J"},
    Entry{export_report,    "E&xport", "Report as HTML…",              "Ctrl+Shift+H"},
    Entry{export_trace,     "E&xport", "Trace for Perfetto…",          "Ctrl+Shift+J"},
    Entry{export_chart,     "E&xport", "This chart…",                  "Ctrl+Shift+C"},
    Entry{export_outcome,   "E&xport", "Numbers of the sweep or comparison…", "Ctrl+Alt+N"},
    Entry{export_all_timings, "E&xport", "Timings of all runs…",       "Ctrl+Alt+Shift+E", "", after_line},
    Entry{export_tracks,    "E&xport", "Tracks as CSV…",               "Ctrl+T", "", after_line},
    Entry{export_track_arrays, "E&xport", "Tracks as .npz, for TAP-Vid…", "Ctrl+Shift+N"},
    Entry{export_measurements, "E&xport", "Paths and speeds as CSV…",     "Ctrl+Shift+M"},
    Entry{export_queries,   "E&xport", "Points as CSV…",               "Ctrl+Shift+T"},
    Entry{export_picture,   "E&xport", "This picture…",                "Ctrl+Shift+P", "", after_line},
    Entry{export_video,     "E&xport", "Video with overlays…",         "Ctrl+Shift+V"},
    Entry{undo,             "&Edit",   "Undo",                         "Ctrl+Z", "undo"},
    Entry{redo,             "&Edit",   "Redo",                         "Ctrl+Shift+Z; Ctrl+Y", "redo"},
    Entry{add_grid,         "&Edit",   "Add a grid of points…",        "G", "grid", after_line},
    Entry{add_in_boxes,     "&Edit",   "Add points in the detected boxes", "Shift+B"},
    Entry{select_all,       "&Edit",   "Select all",                   "Ctrl+A"},
    Entry{select_none,      "&Edit",   "Select none",                  "Ctrl+Shift+A"},
    Entry{remove_selected,  "&Edit",   "Remove selected points",       "Del; Backspace", "remove", after_line},
    Entry{drop_corrections, "&Edit",   "Remove their corrections",     "Shift+Del"},
    Entry{remove_all,       "&Edit",   "Remove all points",            "Ctrl+Del"},
    Entry{edit_tracks,      "&Track",  "Edit tracks",                  "Ctrl+Return", "editor"},
    Entry{stretch_from,     "&Track",  "Stretch from this frame",      "[", "", after_line},
    Entry{stretch_to,       "&Track",  "Stretch to this frame",        "]"},
    Entry{mark_hidden,      "&Track",  "Mark hidden",                  "H", "hidden"},
    Entry{mark_visible,     "&Track",  "Mark visible",                 "V", "seen"},
    Entry{unmark,           "&Track",  "Leave it to the tracker",      "U"},
    Entry{start_track,      "&Track",  "Start the track here",         "Shift+E", "", after_line},
    Entry{end_track,        "&Track",  "End the track here",           "E", "end"},
    Entry{whole_track,      "&Track",  "Restore the whole track",      "W"},
    Entry{place_here,       "&Track",  "Put the point at the cursor",  "P", "", after_line},
    Entry{remove_correction, "&Track",  "Remove this correction",       "X"},
    Entry{previous_correction, "&Track",  "Previous correction",          ","},
    Entry{next_correction,  "&Track",  "Next correction",              "."},
    Entry{rename,           "&Track",  "Rename…",                      "F2", "", after_line},
    Entry{set_color,        "&Track",  "Colour…",                      "C"},
    Entry{set_group,        "&Track",  "Group…",                       "Shift+G"},
    Entry{select_group,     "&Track",  "Select its group",             "Ctrl+Shift+G"},
    Entry{set_length,       "&Track",  "Set a known length…",          "K", "length", after_line},
    Entry{clear_length,     "&Track",  "Measure in pixels",            "Shift+K"},
    Entry{next_plot,        "&Track",  "Next plot",                    "Shift+P"},
    Entry{play,             "&Play",   "Play or pause",                "Space", "play"},
    Entry{previous_frame,   "&Play",   "Previous frame",               "Left", "previous", after_line},
    Entry{next_frame,       "&Play",   "Next frame",                   "Right", "next"},
    Entry{back_ten,         "&Play",   "Ten frames back",              "Shift+Left"},
    Entry{on_ten,           "&Play",   "Ten frames on",                "Shift+Right"},
    Entry{first_frame,      "&Play",   "First frame",                  "Home", "first"},
    Entry{last_frame,       "&Play",   "Last frame",                   "End", "last"},
    Entry{go_to_frame,      "&Play",   "Go to a frame or time…",       "Ctrl+G"},
    Entry{next_loss,        "&Play",   "Next loss or weak frame",      "N", "", after_line},
    Entry{previous_loss,    "&Play",   "Previous loss or weak frame",  "Shift+N"},
    Entry{set_in,           "&Play",   "Set the in frame",             "I", "in", after_line},
    Entry{set_out,          "&Play",   "Set the out frame",            "O", "out"},
    Entry{clear_range,      "&Play",   "Clear in and out",             "Shift+I; Shift+O"},
    Entry{range_from_charts, "&Play",  "Set in and out to the charts' range", "Ctrl+Shift+I"},
    Entry{slower,           "&Play",   "Slower",                       "Ctrl+Down", "", after_line},
    Entry{faster,           "&Play",   "Faster",                       "Ctrl+Up"},
    Entry{run,              "&Run",    "Run",                          "Ctrl+R; F5", "run"},
    Entry{stop,             "&Run",    "Cancel",                       "Esc", "stop"},
    Entry{get_network,      "&Run",    "Get the network…",             "Ctrl+Alt+G"},
    Entry{run_program_again, "&Run",   "Run the program again",        "Shift+F6", "run", after_line},
    Entry{stop_program,     "&Run",    "Stop the program",             "Ctrl+F6", "stop"},
    Entry{next_device,      "&Run",    "Next device",                  "Ctrl+D", "", after_line},
    Entry{four_phases,      "&Run",    "Show all four phases on the sample", "F9"},
    Entry{try_fix,          "&Run",    "Try the first fix",            "Ctrl+Shift+R", "", after_line},
    Entry{compare_runs,     "&Run",    "Compare the two chosen runs",  "Ctrl+Shift+K", "", after_line},
    Entry{compare_with_file, "&Run",   "Compare with a file…",         "Ctrl+K"},
    Entry{side_by_side,     "&Run",    "Their results side by side",   "F7", "", toggle},
    Entry{wipe,             "&Run",    "Their results wiped",          "F8", "", toggle},
    Entry{frames_page,      "&View",   "Frames",                       "Ctrl+1"},
    Entry{timeline_page,    "&View",   "Timeline",                     "Ctrl+2"},
    Entry{kernels_page,     "&View",   "Kernels",                      "Ctrl+3"},
    Entry{compare_page,     "&View",   "Compare",                      "Ctrl+4"},
    Entry{host_page,        "&View",   "Host",                         "Ctrl+5"},
    Entry{network_page,     "&View",   "Network",                      "Ctrl+6"},
    Entry{fit_charts,       "&View",   "Fit the charts to the range",  "Ctrl+Alt+Z", "", after_line},
    Entry{clear_chart_range, "&View",  "Clear the charts' range",      "Ctrl+Alt+A"},
    Entry{chart_in_to_out,  "&View",   "Set the charts' range to in and out", "Ctrl+Alt+I"},
    Entry{zoom_in,          "&View",   "Zoom in",                      "+; =; Ctrl++", "", after_line},
    Entry{zoom_out,         "&View",   "Zoom out",                     "-; Ctrl+-"},
    Entry{actual_size,      "&View",   "Actual size",                  "1"},
    Entry{fit,              "&View",   "Fit the picture",              "F; Ctrl+0", "fit"},
    Entry{trail_length,     "&View",   "Trail length…",                "Shift+T"},
    Entry{percent_bars,     "&View",   "100% bars",                    "Ctrl+Shift+B", "", toggle},
    Entry{by_stage,         "&View",   "Split by stage",               "Ctrl+B", "", toggle},
    Entry{trails,           "&View",   "Trails",                       "T", "trails", toggle},
    Entry{labels,           "&View",   "Labels",                       "L", "labels", toggle},
    Entry{magnifier,        "&View",   "Magnifier",                    "M", "magnifier", toggle},
    Entry{solo,             "&View",   "Only the selected points",     "S", "solo", toggle},
    Entry{follow,           "&View",   "Follow the selected point",    "Shift+F", "follow", toggle},
    Entry{dark_theme,       "&View",   "Dark theme",                   "Ctrl+Shift+D", "", toggle},
    Entry{stages_panel,     "&Window", "Stages",                       "Alt+1", "", toggle},
    Entry{findings_panel,   "&Window", "Findings",                     "Alt+2", "", toggle},
    Entry{points_panel,     "&Window", "Points",                       "Alt+3", "", toggle},
    Entry{timing_panel,     "&Window", "Timing",                       "Alt+4", "", toggle},
    Entry{tracks_panel,     "&Window", "Track editor",                 "Alt+5", "", toggle},
    Entry{program_panel,    "&Window", "Program",                      "Alt+9", "", toggle},
    Entry{reset_layout,     "&Window", "Reset the layout",             "Alt+0", "", after_line},
    Entry{welcome,          "&Help",   "Welcome",                      "Ctrl+F1", "", toggle},
    Entry{shortcuts,        "&Help",   "Keyboard shortcuts",           "F1", "", after_line},
    Entry{about,            "&Help",   "About PhaseLens",              "Shift+F1"},
};
// clang-format on

QString plain_text(const char* text) { return QString(text).remove('&').remove(u'…'); }

}  // namespace

Commands::Commands(QWidget& window) : actions_(kTable.size()) {
  for (const Entry& entry : kTable) {
    auto* action = new QAction(entry.text, &window);
    action->setShortcuts(QKeySequence::listFromString(entry.keys));
    action->setToolTip(plain_text(entry.text) + " (" + action->shortcut().toString(QKeySequence::NativeText) +
                       ')');
    action->setIconText(plain_text(entry.text));
    action->setCheckable(entry.kind == toggle);
    action->setIconVisibleInMenu(false);
    actions_[static_cast<qsizetype>(entry.command)] = action;
  }
}

void Commands::fill(QMenuBar& bar) const {
  QMenu* menu = nullptr;
  for (const Entry& entry : kTable) {
    if (menu == nullptr || menu->title() != entry.menu) {
      menu = bar.addMenu(entry.menu);
      menu->setObjectName(plain_text(entry.menu));
    }
    const bool starts_toggles =
        entry.kind == toggle && !menu->isEmpty() && !menu->actions().back()->isCheckable();
    if (entry.kind == after_line || starts_toggles) menu->addSeparator();
    menu->addAction((*this)[entry.command]);
  }
}

void Commands::load_icons() const {
  for (const Entry& entry : kTable) {
    if (*entry.icon != 0) (*this)[entry.command]->setIcon(themed_icon(entry.icon));
  }
}

QString Commands::describe_shortcuts() const {
  const std::size_t half = (kTable.size() + 1) / 2;
  const auto cells = [&](std::size_t index) -> QString {
    if (index >= kTable.size()) return {};
    const Entry& entry = kTable[index];
    const QString prefix = plain_text(entry.menu) == "Export" ? "Export: " : "";
    return QString("<td>%1%2   </td><td><b>%3</b></td><td width=24></td>")
        .arg(prefix, plain_text(entry.text),
             (*this)[entry.command]->shortcut().toString(QKeySequence::NativeText));
  };
  QString table = "<table cellspacing=4 style='white-space:pre'>";
  for (std::size_t row = 0; row < half; ++row) table += "<tr>" + cells(row) + cells(row + half) + "</tr>";
  return table + "</table>";
}

}  // namespace phaselens::ui
