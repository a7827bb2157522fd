#pragma once

#include <QObject>
#include <QUndoStack>
#include <map>
#include <span>
#include <unordered_map>

#include "core/base/track_edits.h"
#include "core/base/track_measures.h"

namespace phaselens::ui {

// The user's points, their tracks so far, the selection, and the history of edits.
class PointSet : public QObject {
  Q_OBJECT

 public:
  struct Point {
    std::uint64_t key = 0;       // for life, and in the order of creation
    std::uint64_t revision = 0;  // new whenever the track must be made again
    Query query;
    Rgb color;
    Track track;               // with its edits
    bool is_outdated = false;  // the track is an earlier revision's, shown until new samples come
    bool is_complete = false;  // within the range
    bool is_selected = false;
    TrackEdits edits = {};
    std::optional<Track> unedited = {};  // only while the edits change samples

    const Track& tracked() const { return unedited ? *unedited : track; }
  };

  // All of a point that the user decides.
  struct Entry {
    Query query;
    TrackEdits edits = {};

    bool operator==(const Entry&) const = default;
  };
  using Change = std::function<void(Entry&)>;

  const std::vector<Point>& points() const { return points_; }
  std::vector<Query> queries() const;
  std::vector<TrackEdits> edits() const;
  const LengthScale& scale() const { return scale_; }
  QUndoStack& history() { return history_; }

  // Starts over, with no history. Any tracks and edits are those of the queries, in their order.
  void reset(FrameRange frames, std::vector<Query> queries, std::span<const Track> tracks = {},
             std::span<const TrackEdits> edits = {}, LengthScale scale = {});

  // Edits, each one step of the history; point_edits.h has more. A query whose id is empty or taken gets a
  // free one. Adding throws Error if the tracks would not fit in memory.
  void add(std::vector<Query> queries);
  void place(int index, const Anchor& anchor);
  void change(const QString& title, std::span<const int> indices, const Change& how);
  void remove_selected();
  void remove_all();
  void set_scale(LengthScale scale);

  void select(std::span<const int> indices);
  std::vector<int> selection() const;
  // The first selected point, or null.
  const Point* focus() const;
  // The frames of the selected points that edits apply to. Empty if there is no such stretch.
  FrameRange stretch() const { return stretch_; }
  void select_stretch(FrameRange frames);

  void invalidate_tracks();
  // The frames on which tracks are wanted. Samples outside them are kept.
  void set_range(FrameRange range);
  // The keys are the revisions that the points had when the run began.
  void store(std::span<const KeyedSample> results);
  void mark_complete(std::span<const std::uint64_t> revisions);

 signals:
  // Points came or went; indices are no longer valid.
  void rearranged();
  // Some points need tracking, or are gone.
  void anchors_changed();
  // After any edit.
  void edited();
  // Some points have new revisions or edits.
  void revised();
  void stored(std::span<const KeyedSample> results);
  void tracks_changed();
  void selection_changed();
  void stretch_changed();
  void scale_changed();

 private:
  // By key: what each point becomes, or nothing to remove it.
  using Changes = std::map<std::uint64_t, std::optional<Entry>>;
  // In rising order of consequence.
  enum class Reach : std::uint8_t { edits, anchors, rows };

  void push(const QString& title, Changes changes);
  // Turns the changes into those that undo them.
  Reach apply(Changes& changes);
  void announce(Reach reach);
  Point make_point(std::uint64_t key, Entry entry);
  void invalidate(Point& point);
  void index_revisions();

  FrameRange frames_;
  std::vector<Point> points_;
  LengthScale scale_;
  FrameRange stretch_;
  std::unordered_map<std::uint64_t, std::size_t> index_of_revision_;
  std::uint64_t last_serial_ = 0;
  int next_number_ = 0;
  QUndoStack history_;
};

}  // namespace phaselens::ui
