#pragma once

#include "core/base/progress.h"
#include "core/run/operator.h"

namespace phaselens {

class Runner;
struct Setup;

// What an operator `gives` whose results may be detections. A stage that reads points can start from them.
inline constexpr std::string_view kGivesBoxes = "boxes";

// The centres of side x side cells, over the part of the box that is in the picture.
std::vector<Anchor> anchors_in(const Box& box, Size picture, int side, int frame);

struct BoxSeeding {
  int grid = 1;
  // Frames from one look for new objects to the next; 0 for only the first.
  int interval = 5;
};

// Points on each object that the setup's last stage detects, where it is first seen. A shared pointer must
// own the clip. Throws Error if that stage is no detector, or finds nothing.
std::vector<Query> seed_from_boxes(Runner& runner, const Clip& clip, const Setup& setup,
                                   const BoxSeeding& seeding, const Progress& progress);

}  // namespace phaselens
