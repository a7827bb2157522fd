#pragma once

#include <QObject>
#include <QUndoStack>
#include <map>
#include <span>
#include <unordered_map>

#include "core/base/tracks.h"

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
    Track track;
    bool is_outdated = false;  // the track is an earlier revision's, shown until new samples come
    bool is_complete = false;
    bool is_selected = false;
  };

  const std::vector<Point>& points() const { return points_; }
  std::vector<Query> queries() const;
  QUndoStack& history() { return history_; }

  // Starts over, with no history. Any tracks are those of the queries, in their order.
  void reset(FrameRange frames, std::vector<Query> queries, std::span<const Track> tracks = {});

  // Edits, each one step of the history. A query whose id is empty or taken gets a free one.
  // Adding throws Error if the tracks would not fit in memory.
  void add(std::vector<Query> queries);
  void place(int index, const Anchor& anchor);
  void remove_selected();
  void remove_all();
  void drop_corrections_of_selected();

  void select(std::span<const int> indices);
  std::vector<int> selection() const;
  // The first selected point, or null.
  const Point* focus() const;

  void invalidate_tracks();
  // The keys are the revisions that the points had when the run began.
  void store(std::span<const KeyedSample> results);
  void mark_complete(std::span<const std::uint64_t> revisions);

 signals:
  // Points came or went; indices are no longer valid.
  void rearranged();
  // Some points need tracking.
  void edited();
  // Some points have new revisions.
  void revised();
  void stored(std::span<const KeyedSample> results);
  void tracks_changed();
  void selection_changed();

 private:
  class Edit;
  // By key: what each point becomes, or nothing to remove it.
  using Changes = std::map<std::uint64_t, std::optional<Query>>;

  void push(const QString& title, Changes changes);
  // Gives the changes that undo it.
  Changes apply(const Changes& changes);
  void announce_edit();
  Point make_point(std::uint64_t key, const Query& query);
  void index_revisions();

  FrameRange frames_;
  std::vector<Point> points_;
  std::unordered_map<std::uint64_t, std::size_t> index_of_revision_;
  std::uint64_t last_serial_ = 0;
  int next_number_ = 0;
  QUndoStack history_;
};

}  // namespace phaselens::ui
