#include "core/sample/body.h"

#include "core/sample/architecture.h"

namespace phaselens::sample {
namespace {

// Neighbouring faces overlap by this much, so that rounding opens no cracks between them.
constexpr float kSeam = 1e-3F;

// In the functions that follow, `from` is the eye relative to the body's centre.
inline float hit_level(Vec3 from, Vec3 ray, Vec3 half) {
  if (ray.y >= 0) return kMiss;
  const float t = -from.y / ray.y;
  const Vec3 at = magnitudes(from + ray * t);
  return at.x <= half.x && at.z <= half.z + kSeam ? t : kMiss;
}

inline float hit_upright(Vec3 from, Vec3 ray, Vec3 half) {
  if (ray.z <= 0) return kMiss;
  const float t = -from.z / ray.z;
  const Vec3 at = magnitudes(from + ray * t);
  return at.x <= half.x && at.y <= half.y + kSeam ? t : kMiss;
}

inline float hit_reveal(Vec3 from, Vec3 ray, Vec3 half) {
  const float spring = half.y - kArchRadius;
  float t = ray.x == 0 ? kMiss : (std::copysign(kArchRadius, ray.x) - from.x) / ray.x;
  if (from.y + ray.y * t > spring) {
    const Vec3 flat_from{from.x, from.y - spring, 0};
    const float a = ray.x * ray.x + ray.y * ray.y;
    const float b = dot(flat_from, ray);
    const float discriminant = b * b - a * (dot(flat_from, flat_from) - kArchRadius * kArchRadius);
    if (discriminant <= 0) return kMiss;
    t = (std::sqrt(discriminant) - b) / a;
    if (from.y + ray.y * t < spring - kSeam) return kMiss;
  }
  const Vec3 at = from + ray * t;
  return std::abs(at.z) <= half.z + kSeam && at.y >= -half.y - kSeam ? t : kMiss;
}

inline float hit_ellipsoid(Vec3 from, Vec3 ray, Vec3 half) {
  const Vec3 shrink = Vec3{1, 1, 1} / half;
  from = from * shrink;
  ray = ray * shrink;
  // The cross product keeps its precision for small, distant bodies, unlike the textbook discriminant.
  const Vec3 moment = cross(from, ray);
  const float a = dot(ray, ray);
  const float discriminant = a - dot(moment, moment);
  return discriminant > 0 ? (-dot(from, ray) - std::sqrt(discriminant)) / a : kMiss;
}

inline float hit_cube(Vec3 from, Vec3 ray, Vec3 half) {
  const Vec3 inverse = Vec3{1, 1, 1} / ray;
  const Vec3 middle = from * inverse;
  const Vec3 reach = magnitudes(inverse) * half;
  const float enter = largest((middle + reach) * -1);
  return enter <= -largest(middle - reach) ? enter : kMiss;
}

// Hands `use` the body's own ray test, so that a loop over rays chooses the shape only once.
template <class Use>
auto with_ray_test(const Body& body, Vec3 eye, const Use& use) {
  const Vec3 from = eye - body.centre;
  const Vec3 half = body.half;
  switch (body.shape) {
    case BodyShape::kLevel: return use([=](Vec3 ray) { return hit_level(from, ray, half); });
    case BodyShape::kUpright: return use([=](Vec3 ray) { return hit_upright(from, ray, half); });
    case BodyShape::kArcade:
      return use([=](Vec3 ray) {
        const float t = hit_upright(from, ray, half);
        return t < kMiss && arch_distance(eye + ray * t) >= 0 ? t : kMiss;
      });
    case BodyShape::kReveal: return use([=](Vec3 ray) { return hit_reveal(from, ray, half); });
    case BodyShape::kEllipsoid: return use([=](Vec3 ray) { return hit_ellipsoid(from, ray, half); });
    case BodyShape::kCube: break;
  }
  return use([half, axes = body.axes, local = body.to_local(eye)](Vec3 ray) {
    return hit_cube(local, axes.to_local(ray), half);
  });
}

}  // namespace

float Body::intersect(Vec3 eye, Vec3 ray) const {
  return with_ray_test(*this, eye, [ray](const auto& test) { return test(ray); });
}

void Body::draw_row(const Camera& camera, int y, int left, int right, std::uint8_t id, float* depths,
                    std::uint8_t* ids) const {
  with_ray_test(*this, camera.eye, [&](const auto& test) {
    const Vec3 first = camera.ray(0.5F, y + 0.5F);
    const Vec3 step = camera.axes.x * (1 / camera.focal);
    for (int x = left; x < right; ++x) {
      const float depth = test(first + step * x);
      if (depth < depths[x]) {
        depths[x] = depth;
        ids[x] = id;
      }
    }
  });
}

Vec3 Body::normal(Vec3 point) const {
  switch (shape) {
    case BodyShape::kLevel: return {0, 1, 0};
    case BodyShape::kUpright:
    case BodyShape::kArcade: return {0, 0, -1};
    case BodyShape::kReveal: return unit({centre.x - point.x, std::min(0.0F, kArchSpring - point.y), 0});
    case BodyShape::kEllipsoid: return unit((point - centre) / (half * half));
    case BodyShape::kCube: break;
  }
  // A bevel catches the light, and spares the edges between faces from aliasing.
  static constexpr float kFlat = 0.88F;
  const Vec3 at = to_local(point) / half;
  const auto bevel = [](float value) { return value - std::clamp(value, -kFlat, kFlat); };
  return axes.to_world(unit({bevel(at.x), bevel(at.y), bevel(at.z)}));
}

PixelBox Body::bounds(const Camera& camera) const {
  constexpr float kNearest = 0.5F;
  const Axes frame = shape == BodyShape::kCube ? axes : Axes{};
  const auto corner = [&](int bits) {
    const auto side = [bits](int bit) { return (bits & bit) != 0 ? 1.0F : -1.0F; };
    return centre + frame.to_world(half * Vec3{side(1), side(2), side(4)});
  };
  float left = camera.size.width;
  float top = camera.size.height;
  float right = 0;
  float bottom = 0;
  for (int bits = 0; bits < 8; ++bits) {
    for (const int bit : {1, 2, 4}) {
      // Each edge, from each end, cut off where it passes behind the camera.
      Vec3 end = corner(bits);
      const Vec3 other = corner(bits ^ bit);
      const float depth = dot(end - camera.eye, camera.axes.z);
      const float other_depth = dot(other - camera.eye, camera.axes.z);
      if (std::max(depth, other_depth) <= kNearest) continue;
      if (depth < kNearest) end = mix(end, other, (kNearest - depth) / (other_depth - depth));
      const Vec3 pixel = camera.project(end);
      left = std::min(left, pixel.x);
      top = std::min(top, pixel.y);
      right = std::max(right, pixel.x);
      bottom = std::max(bottom, pixel.y);
    }
  }
  return {std::max(0, floor_int(left) - 1), std::max(0, floor_int(top) - 1),
          std::min(camera.size.width, floor_int(right) + 2),
          std::min(camera.size.height, floor_int(bottom) + 2)};
}

}  // namespace phaselens::sample
