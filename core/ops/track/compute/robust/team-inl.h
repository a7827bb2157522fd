// The robust tracker is written once, as "team code": C over the few names below. A team works on one point.
// On the CPU it is one thread with vector lanes (this file); on a device it is a block of threads, each a
// single lane (cuda/track/team.cuh). Scalars are the same throughout a team, so it never diverges.
//
// clang-format off
//   Lanes                 one float per lane, with arithmetic, smaller, larger, fabs, sqrt, squared and if_less
//   FOR_LANES(i, a, b)    shares out items a to b; the lanes hold the items from i on
//   lane_indices(i)       the numbers of those items
//   LOAD, STORE           move lanes from and to arrays
//   sample_level          interpolates a plane
//   team_sums, team_best  reduce over all lanes, and act as TEAM_SYNC
//   TEAM_SYNC()           comes between a STORE and another lane's LOAD
//   TEAM_LEADER           is true in one thread of the team
// clang-format on
//
// Highway compiles these files once per instruction set, so none has an include guard.

#include <hwy/highway.h>

#include "core/ops/track/compute/pyramid.h"
#include "core/ops/track/compute/robust/deformation.h"

#ifndef TEAM_BEGIN
// The pragma comes last, since GCC 14 drops what follows it in a macro.
#define TEAM_BEGIN                               \
  namespace phaselens::portable::HWY_NAMESPACE { \
  HWY_BEFORE_NAMESPACE();
#define TEAM_END \
  }              \
  HWY_AFTER_NAMESPACE();
#define TEAM_FN HWY_INLINE
#define TEAM_SYNC()
#define TEAM_LEADER true
#define FOR_LANES(i, begin, end) for (int i = (begin); (i) < (end); (i) += kLaneCount)
#define LOAD(address) Lanes(hn::LoadU(Floats(), address))
#define STORE(address, lanes) hn::StoreU(Lanes(lanes).vector, Floats(), address)
#define GLOBAL
#define SHARED_PTR
#define UNROLL _Pragma("GCC unroll 32")
#define KEEP_LOOP _Pragma("GCC unroll 1")
#endif

TEAM_BEGIN

namespace hn = hwy::HWY_NAMESPACE;
using portable::fabs;
using portable::larger;
using portable::smaller;
using portable::sqrt;
using portable::squared;
using std::exp;

using Floats = hn::CappedTag<float, kWidestLanes>;
using Integers = hn::RebindToSigned<Floats>;
constexpr int kLaneCount = static_cast<int>(hn::MaxLanes(Floats()));

struct Lanes {
  Lanes() = default;
  HWY_INLINE Lanes(hn::Vec<Floats> lanes) : vector(lanes) {}
  HWY_INLINE Lanes(float all) : vector(hn::Set(Floats(), all)) {}

  hn::Vec<Floats> vector;
};

HWY_INLINE Lanes operator+(Lanes a, Lanes b) { return hn::Add(a.vector, b.vector); }
HWY_INLINE Lanes operator-(Lanes a, Lanes b) { return hn::Sub(a.vector, b.vector); }
HWY_INLINE Lanes operator*(Lanes a, Lanes b) { return hn::Mul(a.vector, b.vector); }
HWY_INLINE Lanes operator/(Lanes a, Lanes b) { return hn::Div(a.vector, b.vector); }
HWY_INLINE void operator+=(Lanes& a, Lanes b) { a = a + b; }
HWY_INLINE void operator-=(Lanes& a, Lanes b) { a = a - b; }
HWY_INLINE Lanes smaller(Lanes a, Lanes b) { return hn::Min(a.vector, b.vector); }
HWY_INLINE Lanes larger(Lanes a, Lanes b) { return hn::Max(a.vector, b.vector); }
HWY_INLINE Lanes fabs(Lanes a) { return hn::Abs(a.vector); }
HWY_INLINE Lanes sqrt(Lanes a) { return hn::Sqrt(a.vector); }
HWY_INLINE Lanes squared(Lanes a) { return a * a; }

HWY_INLINE Lanes if_less(Lanes a, Lanes b, Lanes then, Lanes otherwise) {
  return hn::IfThenElse(hn::Lt(a.vector, b.vector), then.vector, otherwise.vector);
}

HWY_INLINE Lanes lane_indices(int first) {
  static constexpr float kIndices[kWidestLanes] = {0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15};
  return LOAD(kIndices) + static_cast<float>(first);
}

// What a team works in. A stage needs only one of these.
struct Team {
  float* support_weight = nullptr;
  View* view = nullptr;
  SearchSpace* search = nullptr;
  FlowSpace* flow = nullptr;
};

HWY_INLINE void team_sums(Team /*team*/, const Lanes* parts, float* sums, int count) {
  UNROLL for (int i = 0; i < count; ++i) sums[i] = hn::GetLane(hn::SumOfLanes(Floats(), parts[i].vector));
}

// The highest score that each lane has met, and whose it was.
struct Best {
  Lanes score;
  Lanes index;
};

// Ties go to the lowest index.
HWY_INLINE Winner team_best(Team /*team*/, Best best) {
  const Lanes top = hn::MaxOfLanes(Floats(), best.score.vector);
  const Lanes first = hn::MinOfLanes(Floats(), if_less(best.score, top, 1e9f, best.index).vector);
  return {hn::GetLane(top.vector), static_cast<int>(hn::GetLane(first.vector))};
}

using Level = Plane;

struct Picture {
  Layout layout;
  const Pyramid* luma;
  Level u;
  Level v;
  Point chroma_zoom;  // chroma pixels per working pixel
};

HWY_INLINE Level luma_level(const Picture* picture, int level) { return picture->luma->level(level); }

// For planes that are a single pixel wide or high.
inline Lanes sample_nearest(const Level& level, Lanes x, Lanes y) {
  float values[kLaneCount];
  float rows[kLaneCount];
  STORE(values, x + 0.5f);
  STORE(rows, y + 0.5f);
  for (int i = 0; i < kLaneCount; ++i)
    values[i] = level.at(static_cast<int>(values[i]), static_cast<int>(rows[i]));
  return LOAD(values);
}

// Pixel centres are at +0.5, and the border repeats.
HWY_INLINE Lanes sample_level(const Level& level, Lanes x, Lanes y) {
  const Integers integers;
  x = smaller(if_less(0.5f, x, x - 0.5f, 0.0f), static_cast<float>(level.width - 1));
  y = smaller(if_less(0.5f, y, y - 0.5f, 0.0f), static_cast<float>(level.height - 1));
  if (HWY_UNLIKELY(level.width < 2 || level.height < 2)) return sample_nearest(level, x, y);
  const auto column = hn::Min(hn::ConvertTo(integers, x.vector), hn::Set(integers, level.width - 2));
  const auto row = hn::Min(hn::ConvertTo(integers, y.vector), hn::Set(integers, level.height - 2));
  const auto offset =
      hn::Add(hn::Mul(row, hn::Set(integers, static_cast<std::int32_t>(level.stride))), column);
  // Each gather reads four bytes for two pixels. The spare ones lie between the two rows, so inside the
  // plane.
  const auto upper = hn::GatherOffset(integers, reinterpret_cast<const std::int32_t*>(level.data), offset);
  const auto lower =
      hn::GatherOffset(integers, reinterpret_cast<const std::int32_t*>(level.row(1) - 2), offset);
  const auto byte = hn::Set(integers, 0xFF);
  const Lanes upper_left = hn::ConvertTo(Floats(), hn::And(upper, byte));
  const Lanes upper_right = hn::ConvertTo(Floats(), hn::And(hn::ShiftRight<8>(upper), byte));
  const Lanes lower_left = hn::ConvertTo(Floats(), hn::And(hn::ShiftRight<16>(lower), byte));
  const Lanes lower_right = hn::ConvertTo(Floats(), hn::And(hn::ShiftRight<24>(lower), byte));
  const Lanes across = x - hn::ConvertTo(Floats(), column);
  const Lanes above = upper_left + (upper_right - upper_left) * across;
  const Lanes below = lower_left + (lower_right - lower_left) * across;
  return above + (below - above) * (y - hn::ConvertTo(Floats(), row));
}

TEAM_END
