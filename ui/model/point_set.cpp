#include "ui/model/point_set.h"

#include <unordered_set>

#include "core/base/text.h"
#include "core/ops/track/task/track_drawing.h"

namespace phaselens::ui {
namespace {

QString edit_title(const char* verb, std::size_t count) {
  return QString::fromStdString(verb + (' ' + counted(static_cast<std::int64_t>(count), "point")));
}

// A step that is its own undoing: it swaps what is for what was.
class Swap final : public QUndoCommand {
 public:
  Swap(const QString& title, std::function<void()> swap) : QUndoCommand(title), swap_(std::move(swap)) {}

  void redo() override { swap_(); }
  void undo() override { swap_(); }

 private:
  std::function<void()> swap_;
};

void lay_edits_over(PointSet::Point& point, Track tracked) {
  point.color = point.edits.color.value_or(point_color(point.query.id));
  point.unedited.reset();
  if (point.edits.changes_samples()) {
    point.track = point.edits.apply(point.unedited.emplace(std::move(tracked)));
  } else {
    point.track = std::move(tracked);
  }
}

bool covers(const Track& track, FrameRange frames) {
  for (int frame = frames.begin; frame < frames.end; ++frame) {
    if (track.at(frame) == nullptr) return false;
  }
  return true;
}

}  // namespace

std::vector<Query> PointSet::queries() const {
  std::vector<Query> queries;
  queries.reserve(points_.size());
  for (const Point& point : points_) queries.push_back(point.query);
  return queries;
}

std::vector<TrackEdits> PointSet::edits() const {
  std::vector<TrackEdits> edits(points_.size());
  std::ranges::transform(points_, edits.begin(), &Point::edits);
  return edits;
}

void PointSet::reset(FrameRange frames, std::vector<Query> queries, std::span<const Track> tracks,
                     std::span<const TrackEdits> edits, LengthScale scale) {
  frames_ = frames;
  next_number_ = 0;
  scale_ = std::move(scale);
  history_.clear();
  points_.clear();
  for (std::size_t i = 0; i < queries.size(); ++i) {
    Point& point = points_.emplace_back(
        make_point(++last_serial_, {std::move(queries[i]), i < edits.size() ? edits[i] : TrackEdits()}));
    if (i >= tracks.size()) continue;
    Track tracked = point.tracked();
    for (int frame = frames.begin; frame < frames.end; ++frame) {
      if (const TrackSample* sample = tracks[i].at(frame)) tracked.set(frame, *sample);
    }
    point.is_complete = covers(tracks[i], frames);
    lay_edits_over(point, std::move(tracked));
  }
  index_revisions();
  announce(Reach::rows);
  select_stretch({});
  emit scale_changed();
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
    changes[++last_serial_] = Entry{std::move(query)};
  }
  push(edit_title("Add", queries.size()), std::move(changes));
}

// Where the user puts a point, it is visible.
void PointSet::place(int index, const Anchor& anchor) {
  const bool is_query = anchor.frame == points_.at(index).query.at.frame;
  change(is_query ? "Move point" : "Correct track", std::array{index}, [&](Entry& entry) {
    const FrameRange frame{anchor.frame, anchor.frame + 1};
    entry.query.place(anchor);
    entry.edits.mark(frame, std::nullopt);
    entry.edits.extent = hull(entry.edits.extent, frame);
  });
}

void PointSet::change(const QString& title, std::span<const int> indices, const Change& how) {
  Changes changes;
  for (const int index : indices) {
    const Entry before{points_.at(index).query, points_[index].edits};
    Entry after = before;
    how(after);
    if (after != before) changes[points_[index].key] = std::move(after);
  }
  push(title, std::move(changes));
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

void PointSet::set_scale(LengthScale scale) {
  if (scale == scale_) return;
  history_.push(new Swap("Set scale", [this, other = std::move(scale)]() mutable {
    std::swap(scale_, other);
    emit scale_changed();
  }));
}

void PointSet::push(const QString& title, Changes changes) {
  if (changes.empty()) return;
  history_.push(new Swap(title, [this, other = std::move(changes)]() mutable { announce(apply(other)); }));
}

PointSet::Reach PointSet::apply(Changes& changes) {
  Reach reach = Reach::edits;
  std::vector<Point> added;
  std::unordered_set<std::uint64_t> removed;
  for (auto& [key, entry] : changes) {
    const auto point = std::ranges::lower_bound(points_, key, {}, &Point::key);
    if (point == points_.end() || point->key != key) {
      added.push_back(make_point(key, *std::exchange(entry, std::nullopt)));
      continue;
    }
    std::optional<Entry> next = std::exchange(entry, Entry{point->query, point->edits});
    if (!next) {
      removed.insert(key);
    } else if (next->query.at == point->query.at && next->query.corrections == point->query.corrections) {
      point->query = std::move(next->query);
      point->edits = std::move(next->edits);
      lay_edits_over(*point, point->tracked());
    } else {
      const bool is_selected = point->is_selected;
      *point = make_point(key, *std::move(next));
      point->is_selected = is_selected;
      reach = Reach::anchors;
    }
  }
  if (!added.empty() || !removed.empty()) {
    reach = Reach::rows;
    std::erase_if(points_, [&](const Point& point) { return removed.contains(point.key); });
    std::ranges::move(added, std::back_inserter(points_));
    std::ranges::sort(points_, {}, &Point::key);
  }
  // The selection shows what has changed, unless that is within it already.
  const auto is_changed = [&](const Point& point) { return changes.contains(point.key); };
  const auto is_unnoticed = [&](const Point& point) { return is_changed(point) && !point.is_selected; };
  if (reach == Reach::rows || std::ranges::any_of(points_, is_unnoticed)) {
    for (Point& point : points_)
      point.is_selected = is_changed(point) && (changes.size() == 1 || reach != Reach::rows);
  }
  index_revisions();
  return reach;
}

void PointSet::announce(Reach reach) {
  emit revised();
  if (reach == Reach::rows) emit rearranged();
  emit selection_changed();
  emit tracks_changed();
  if (reach != Reach::edits) emit anchors_changed();
  emit edited();
}

// Until its run delivers, a point shows where the user put it.
PointSet::Point PointSet::make_point(std::uint64_t key, Entry entry) {
  Track tracked(frames_);
  for (const Anchor& anchor : anchors_of(entry.query)) tracked.set(anchor.frame, {anchor.x, anchor.y, 1, 1});
  Point point{key, ++last_serial_, std::move(entry.query), {}, {}};
  point.edits = std::move(entry.edits);
  lay_edits_over(point, std::move(tracked));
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

void PointSet::select_stretch(FrameRange frames) {
  if (std::exchange(stretch_, frames) != frames) emit stretch_changed();
}

void PointSet::invalidate(Point& point) {
  point.revision = ++last_serial_;
  point.is_outdated = true;
  point.is_complete = false;
}

void PointSet::invalidate_tracks() {
  for (Point& point : points_) invalidate(point);
  index_revisions();
  emit revised();
}

void PointSet::set_range(FrameRange range) {
  for (Point& point : points_) {
    const bool is_covered = !point.is_outdated && covers(point.tracked(), range);
    if (point.is_complete && !is_covered) invalidate(point);
    point.is_complete = is_covered;
  }
  index_revisions();
  emit revised();
}

void PointSet::store(std::span<const KeyedSample> results) {
  for (const KeyedSample& result : results) {
    const auto found = index_of_revision_.find(result.key);
    if (found == index_of_revision_.end()) continue;
    Point& point = points_[found->second];
    if (std::exchange(point.is_outdated, false)) lay_edits_over(point, Track(frames_));
    if (point.unedited) point.unedited->set(result.frame, result.sample);
    if (const auto edited = point.edits.apply(result.frame, result.sample))
      point.track.set(result.frame, *edited);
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
