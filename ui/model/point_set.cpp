#include "ui/model/point_set.h"

#include <unordered_set>

#include "core/base/text.h"
#include "core/ops/track/task/track_drawing.h"

namespace phaselens::ui {
namespace {

QString edit_title(const char* verb, std::size_t count) {
  return QString::fromStdString(verb + (' ' + counted(static_cast<std::int64_t>(count), "point")));
}

}  // namespace

class PointSet::Edit final : public QUndoCommand {
 public:
  Edit(PointSet& points, const QString& title, Changes changes)
      : QUndoCommand(title), points_(points), changes_(std::move(changes)) {}

  void redo() override {
    changes_ = points_.apply(changes_);
    points_.announce_edit();
  }
  void undo() override { redo(); }

 private:
  PointSet& points_;
  Changes changes_;
};

std::vector<Query> PointSet::queries() const {
  std::vector<Query> queries;
  queries.reserve(points_.size());
  for (const Point& point : points_) queries.push_back(point.query);
  return queries;
}

void PointSet::reset(FrameRange frames, std::vector<Query> queries, std::span<const Track> tracks) {
  frames_ = frames;
  next_number_ = 0;
  history_.clear();
  points_.clear();
  Changes changes;
  for (Query& query : queries) changes[++last_serial_] = std::move(query);
  apply(changes);
  for (std::size_t i = 0; i < tracks.size(); ++i) {
    points_[i].is_complete = true;
    for (int frame = frames.begin; frame < frames.end; ++frame) {
      const TrackSample* sample = tracks[i].at(frame);
      if (sample != nullptr) points_[i].track.set(frame, *sample);
      points_[i].is_complete = points_[i].is_complete && sample != nullptr;
    }
  }
  announce_edit();
}

void PointSet::add(std::vector<Query> queries) {
  require_room_for_tracks(points_.size() + queries.size(), frames_);
  std::unordered_set<std::string> taken;
  for (const Point& point : points_) taken.insert(point.query.id);
  Changes changes;
  for (Query& query : queries) {
    const std::string wanted = query.id;
    for (int copy = 2; query.id.empty() || !taken.insert(query.id).second; ++copy) {
      query.id = wanted.empty() ? std::to_string(next_number_++) : wanted + " (" + std::to_string(copy) + ')';
    }
    changes[++last_serial_] = std::move(query);
  }
  push(edit_title("Add", queries.size()), std::move(changes));
}

void PointSet::place(int index, const Anchor& anchor) {
  Query query = points_.at(index).query;
  query.place(anchor);
  push(anchor.frame == query.at.frame ? "Move point" : "Correct track", {{points_[index].key, query}});
}

void PointSet::remove_selected() {
  Changes changes;
  for (const int index : selection()) changes[points_[index].key] = std::nullopt;
  push(edit_title("Remove", changes.size()), changes);
}

void PointSet::remove_all() {
  Changes changes;
  for (const Point& point : points_) changes[point.key] = std::nullopt;
  push("Remove all points", std::move(changes));
}

void PointSet::drop_corrections_of_selected() {
  Changes changes;
  for (const Point& point : points_) {
    if (point.is_selected && !point.query.corrections.empty())
      changes[point.key] = Query{point.query.id, point.query.at};
  }
  push("Remove corrections", std::move(changes));
}

void PointSet::push(const QString& title, Changes changes) {
  if (!changes.empty()) history_.push(new Edit(*this, title, std::move(changes)));
}

PointSet::Changes PointSet::apply(const Changes& changes) {
  Changes inverse;
  std::vector<Point> kept;
  for (Point& point : points_) {
    if (changes.contains(point.key)) {
      inverse[point.key] = std::move(point.query);
    } else {
      point.is_selected = false;
      kept.push_back(std::move(point));
    }
  }
  for (const auto& [key, query] : changes) {
    inverse.try_emplace(key);
    if (!query) continue;
    kept.push_back(make_point(key, *query));
    kept.back().is_selected = changes.size() == 1;
  }
  std::ranges::sort(kept, {}, &Point::key);
  points_ = std::move(kept);
  index_revisions();
  return inverse;
}

void PointSet::announce_edit() {
  emit revised();
  emit rearranged();
  emit selection_changed();
  emit tracks_changed();
  emit edited();
}

// Until its run delivers, a point shows where the user put it.
PointSet::Point PointSet::make_point(std::uint64_t key, const Query& query) {
  Point point{key, ++last_serial_, query, point_color(query.id), Track(frames_)};
  for (const Anchor& anchor : query.corrections) point.track.set(anchor.frame, {anchor.x, anchor.y, 1, 1});
  point.track.set(query.at.frame, {query.at.x, query.at.y, 1, 1});
  return point;
}

void PointSet::index_revisions() {
  index_of_revision_.clear();
  for (std::size_t i = 0; i < points_.size(); ++i) index_of_revision_[points_[i].revision] = i;
}

void PointSet::select(std::span<const int> indices) {
  const std::vector<int> before = selection();
  for (Point& point : points_) point.is_selected = false;
  for (const int index : indices) points_.at(index).is_selected = true;
  if (selection() != before) emit selection_changed();
}

std::vector<int> PointSet::selection() const {
  std::vector<int> indices;
  for (int i = 0; i < std::ssize(points_); ++i) {
    if (points_[i].is_selected) indices.push_back(i);
  }
  return indices;
}

const PointSet::Point* PointSet::focus() const {
  const auto first = std::ranges::find(points_, true, &Point::is_selected);
  return first != points_.end() ? &*first : nullptr;
}

void PointSet::invalidate_tracks() {
  for (Point& point : points_) {
    point.revision = ++last_serial_;
    point.is_outdated = true;
    point.is_complete = false;
  }
  index_revisions();
  emit revised();
}

void PointSet::store(std::span<const KeyedSample> results) {
  for (const KeyedSample& result : results) {
    const auto found = index_of_revision_.find(result.key);
    if (found == index_of_revision_.end()) continue;
    Point& point = points_[found->second];
    if (std::exchange(point.is_outdated, false)) point.track = Track(frames_);
    point.track.set(result.frame, result.sample);
  }
  if (results.empty()) return;
  emit stored(results);
  emit tracks_changed();
}

void PointSet::mark_complete(std::span<const std::uint64_t> revisions) {
  for (const std::uint64_t revision : revisions) {
    const auto found = index_of_revision_.find(revision);
    if (found != index_of_revision_.end()) points_[found->second].is_complete = true;
  }
}

}  // namespace phaselens::ui
