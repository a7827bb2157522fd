#include "ui/model/point_edits.h"

#include <set>

namespace phaselens::ui {
namespace {

using Entry = PointSet::Entry;

void change_selected(PointSet& points, const QString& title, const PointSet::Change& how) {
  points.change(title, points.selection(), how);
}

}  // namespace

void mark_frames(PointSet& points, FrameRange frames, std::optional<bool> is_visible) {
  const char* title = !is_visible ? "Unmark frames" : *is_visible ? "Mark visible" : "Mark hidden";
  change_selected(points, title, [&](Entry& entry) { entry.edits.mark(frames, is_visible); });
}

// An end before the start takes the start away, and likewise the other way round.
void end_tracks_at(PointSet& points, int last_frame) {
  change_selected(points, "End track", [&](Entry& entry) {
    FrameRange& extent = entry.edits.extent;
    extent = {extent.begin <= last_frame ? extent.begin : 0, last_frame + 1};
  });
}

void start_tracks_at(PointSet& points, int first_frame) {
  change_selected(points, "Start track", [&](Entry& entry) {
    FrameRange& extent = entry.edits.extent;
    extent = {first_frame, extent.end > first_frame ? extent.end : kEndlessFrames};
  });
}

void restore_whole_tracks(PointSet& points) {
  change_selected(points, "Restore track",
                  [](Entry& entry) { entry.edits.extent = TrackEdits::kEveryFrame; });
}

void remove_corrections(PointSet& points) {
  change_selected(points, "Remove corrections", [](Entry& entry) { entry.query.corrections.clear(); });
}

void remove_anchors_in(PointSet& points, FrameRange frames) {
  change_selected(points, "Remove correction", [&](Entry& entry) {
    std::vector<Anchor>& corrections = entry.query.corrections;
    std::erase_if(corrections, [&](const Anchor& anchor) { return frames.contains(anchor.frame); });
    if (!frames.contains(entry.query.at.frame) || corrections.empty()) return;
    entry.query.at = corrections.front();
    corrections.erase(corrections.begin());
  });
}

void set_color(PointSet& points, Rgb color) {
  change_selected(points, "Colour", [&](Entry& entry) { entry.edits.color = color; });
}

void set_group(PointSet& points, const std::string& group) {
  change_selected(points, "Group", [&](Entry& entry) { entry.edits.group = group; });
}

bool rename_point(PointSet& points, int index, const std::string& name) {
  const PointSet::Point& point = points.points().at(index);
  if (name == point.query.id) return true;
  const auto has_name = [&](const PointSet::Point& other) { return other.query.id == name; };
  if (name.empty() || std::ranges::any_of(points.points(), has_name)) return false;
  // The usual colour comes from the name, and must not change with it.
  points.change("Rename", std::array{index}, [&](Entry& entry) {
    entry.query.id = name;
    entry.edits.color = point.color;
  });
  return true;
}

void move_anchor(PointSet& points, int index, int from_frame, const Anchor& to) {
  points.change("Move correction", std::array{index}, [&](Entry& entry) {
    Query& query = entry.query;
    std::erase_if(query.corrections, [&](const Anchor& anchor) {
      return anchor.frame == from_frame || anchor.frame == to.frame;
    });
    if (query.at.frame == from_frame) query.at.frame = to.frame;
    query.place(to);
  });
}

void select_groups(PointSet& points) {
  std::vector<int> selection = points.selection();
  std::set<std::string> groups;
  for (const int index : selection) groups.insert(points.points()[index].edits.group);
  groups.erase("");
  for (int index = 0; index < std::ssize(points.points()); ++index) {
    if (groups.contains(points.points()[index].edits.group)) selection.push_back(index);
  }
  points.select(selection);
}

}  // namespace phaselens::ui
