#pragma once

#include <memory>
#include <unordered_map>

#include "core/profile/attribution.h"

namespace phaselens {

// A profile's spans arranged for drawing, at a cost that depends on the pixels and not on the spans.
class Timeline {
 public:
  // Spans that do not overlap, in order. A lane has one for each level of nesting.
  struct Row {
    std::string lane;  // empty below a lane's first row
    std::vector<const Span*> spans;
  };

  // One span, or several that are too narrow to tell apart, with one of them to stand for the rest.
  struct Block {
    Interval time;
    const Span* span = nullptr;
    std::size_t count = 1;
  };

  struct Place {
    const Span* span = nullptr;
    int row = 0;
  };

  struct Launch {
    Place call;
    Place work;
  };

  explicit Timeline(std::shared_ptr<const Profile> profile);

  const Profile& profile() const { return *profile_; }
  const std::shared_ptr<const Profile>& shared_profile() const { return profile_; }
  const std::vector<Row>& rows() const { return rows_; }
  Interval extent() const { return extent_; }

  std::vector<Block> blocks(int row, Interval shown, Nanoseconds narrowest) const;
  // Null if the span is no part of a launch that has both ends.
  const Launch* launch_of(const Span& span) const;
  // The step whose window holds the time, or null.
  const Step* step_at(Nanoseconds time) const;

 private:
  void add_lane(const std::string& name, std::vector<const Span*> spans);

  std::shared_ptr<const Profile> profile_;
  std::vector<Row> rows_;
  Interval extent_;
  std::unordered_map<std::uint64_t, Launch> launches_;
};

}  // namespace phaselens
