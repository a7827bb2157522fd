#pragma once

#include "ui/model/point_set.h"

// What the track editor does to points. Each is one step of the history, or none if it changes nothing.

namespace phaselens::ui {

// These act on the selected points.

// With nothing, the frames go back to the tracker's verdict.
void mark_frames(PointSet& points, FrameRange frames, std::optional<bool> is_visible);
void end_tracks_at(PointSet& points, int last_frame);
void start_tracks_at(PointSet& points, int first_frame);
void restore_whole_tracks(PointSet& points);
void remove_corrections(PointSet& points);
// Where that takes a point's query, its first remaining correction becomes the query. Its only anchor stays.
void remove_anchors_in(PointSet& points, FrameRange frames);
void set_color(PointSet& points, Rgb color);
void set_group(PointSet& points, const std::string& group);

// False if the name is empty, or another point's.
[[nodiscard]] bool rename_point(PointSet& points, int index, const std::string& name);
// The query or correction on that frame gives way to the new anchor.
void move_anchor(PointSet& points, int index, int from_frame, const Anchor& to);

// Adds the points that share a group with a selected one.
void select_groups(PointSet& points);

}  // namespace phaselens::ui
