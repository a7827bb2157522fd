#pragma once

#include <cstdint>

#include "core/sample/camera.h"
#include "core/sample/materials.h"

namespace phaselens::sample {

enum class BodyShape : std::uint8_t {
  kLevel,    // A horizontal rectangle.
  kUpright,  // A rectangle facing -z.
  kArcade,   // The same, pierced by the arches.
  kReveal,   // The inside of one arch.
  kEllipsoid,
  kCube,
};

constexpr float kMiss = 1e9F;

struct Body {
  BodyShape shape = BodyShape::kEllipsoid;
  Material material = Material::kStone;
  Vec3 centre;
  Vec3 half;  // Half the extent along each of its axes.
  bool casts_shadow = false;
  Axes axes{};  // Only cubes and true spheres may turn.

  Vec3 to_local(Vec3 point) const { return axes.to_local(point - centre); }
  Vec3 to_world(Vec3 point) const { return centre + axes.to_world(point); }

  // The multiple of `ray` at which it meets the visible side, or kMiss.
  float intersect(Vec3 eye, Vec3 ray) const;
  // Lowers depths[x] and sets ids[x] wherever the body is nearer, for x in [left, right) of pixel row y.
  void draw_row(const Camera& camera, int y, int left, int right, std::uint8_t id, float* depths,
                std::uint8_t* ids) const;
  Vec3 normal(Vec3 point) const;
  // Holds everything that the camera can see of the body.
  PixelBox bounds(const Camera& camera) const;
};

}  // namespace phaselens::sample
