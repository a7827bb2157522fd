#include "core/sample/lighting.h"

#include "core/sample/architecture.h"

namespace phaselens::sample {
namespace {

constexpr Vec3 kToSun{-0.64F, 0.6F, -0.48F};
constexpr Vec3 kSunLight{1.3F, 1.13F, 0.88F};
constexpr Vec3 kSkyLight{0.33F, 0.39F, 0.52F};
constexpr Vec3 kBounceLight{0.46F, 0.35F, 0.27F};

// Contact shade ends this many radii from a body's centre.
constexpr float kShadeReach = 2.6F;
constexpr float kCubeRadius = 1.74F;

float penumbra(float distance) { return 0.015F + 0.028F * distance; }

float outer_radius(const Body& body) {
  return largest(body.half) * (body.shape == BodyShape::kCube ? kCubeRadius : 1);
}

// How far the sun's ray from `point` passes outside the body; negative if it goes through.
float clearance(const Body& body, Vec3 point) {
  if (body.shape == BodyShape::kCube) {
    // The shadow is a hexagon, with a pair of sides along each of the cube's axes.
    const Vec3 sun = body.axes.to_local(kToSun);
    const Vec3 s = magnitudes(sun);
    const Vec3 gap =
        magnitudes(cross(body.to_local(point), sun)) - Vec3{s.y + s.z, s.x + s.z, s.x + s.y} * body.half.x;
    const auto across = [](float along) { return std::sqrt(1.0001F - along * along); };
    return largest(gap / Vec3{across(s.x), across(s.y), across(s.z)});
  }
  if (body.half.x == body.half.y) return length(cross(point - body.centre, kToSun)) - body.half.x;
  return (length(cross((point - body.centre) / body.half, unit(kToSun / body.half))) - 1) * body.half.x;
}

float sun_through_arches(Vec3 point) {
  float share = 1;
  for (const float z : {kWallFront, kWallBack}) {
    const float distance = (z - point.z) / kToSun.z;
    if (distance < 0.002F) continue;
    share *= ramp(penumbra(distance), -penumbra(distance), arch_distance(point + kToSun * distance));
  }
  return share;
}

// Boughs out of view dapple the top left of the wall and the near corner of the floor.
float sun_through_boughs(Vec3 point, std::uint32_t seed) {
  const auto nearness = [&](Vec3 target, float radius) {
    return 1 - length(cross(point - target, kToSun)) / radius;
  };
  const float density =
      std::max(nearness({-3.4F, 5.0F, kWallFront}, 3.1F), nearness({-3.3F, 0, -3.9F}, 1.9F));
  if (density <= 0) return 1;
  const Vec3 across{dot(point, {0.6F, 0, -0.8F}), dot(point, {0.48F, 0.8F, 0.36F}), 0};
  const float foliage = noise3(across * 2.2F, seed).x * 0.7F + fractal3(across, 7, 2, 0, seed).y;
  return 1 - 0.85F * ramp(-0.14F, 0.14F, foliage + 1.5F * std::min(density, 0.6F) - 0.72F) *
                 ramp(0, 0.15F, density);
}

float sky_in_corners(Vec3 point, Vec3 normal) {
  const auto corner = [](float distance, float reach) {
    const float closeness = saturate(1 - std::abs(distance) / reach);
    return 1 - 0.5F * closeness * closeness;
  };
  // The open terrace has the whole sky, and the sea's glare too.
  const float openness = 1 + 0.9F * ramp(kWallBack, kParapetFront, point.z);
  if (normal.y < 0.99F)
    return openness * corner(point.y - (point.z > kWallFront - 0.1F ? kTerraceHeight : 0), 0.5F);
  if (point.y < 0.5F * kStepHeight) return corner(point.z - kStepFront, 0.4F);
  if (point.y < 1.5F * kStepHeight) return corner(point.z - kStepFront - kStepDepth, 0.3F);
  const float beyond = std::max({0.0F, kWallFront - point.z, point.z - kWallBack});
  return openness * corner(length({beyond, std::min(0.0F, arch_distance(point)), 0}), 0.7F);
}

// A soft shoulder for the highlights, then a gamma of two.
float to_screen(float light) {
  constexpr float kKnee = 0.6F;
  const float excess = std::max(0.0F, light - kKnee);
  return 255 * std::sqrt(std::min(1.0F, std::min(light, kKnee) + excess / (1 + 1.7F * excess)));
}

}  // namespace

Exposure exposure_in_courtyard(Vec3 point, Vec3 normal, std::uint32_t seed) {
  return {sun_through_arches(point) * sun_through_boughs(point, seed), sky_in_corners(point, normal)};
}

bool may_shade(const Body& blocker, Vec3 point, float radius) {
  const Vec3 offset = blocker.centre - point;
  const float along = dot(offset, kToSun);
  const float squared = dot(offset, offset);
  const float shade = kShadeReach * blocker.half.x + radius;
  const float shadow = outer_radius(blocker) + penumbra(along + radius) + radius;
  return squared < shade * shade || (along > -radius && squared - along * along < shadow * shadow);
}

void shade_by(const Body& blocker, Vec3 point, Vec3 normal, Exposure& exposure) {
  const Vec3 offset = blocker.centre - point;
  const float along = dot(offset, kToSun);
  if (along > 0) exposure.sun *= ramp(-penumbra(along), penumbra(along), clearance(blocker, point));
  const float reach = kShadeReach * blocker.half.x;
  const float squared = dot(offset, offset);
  if (squared >= reach * reach) return;
  const float solid_angle = std::min(1.0F, blocker.half.x * blocker.half.x / squared);
  const float facing = saturate(dot(offset, normal) / std::sqrt(squared));
  exposure.sky *= 1 - 0.95F * solid_angle * facing * saturate(1.6F * (1 - squared / (reach * reach)));
}

Vec3 lit_colour(Vec3 albedo, Vec3 normal, Exposure exposure, float gloss) {
  const Vec3 ambient = mix(kBounceLight, kSkyLight, 0.5F + 0.5F * normal.y) * exposure.sky;
  const Vec3 direct = kSunLight * (exposure.sun * saturate(dot(normal, kToSun)));
  const Vec3 light = albedo * (ambient + direct) + Vec3{gloss, gloss, gloss};
  return {to_screen(light.x), to_screen(light.y), to_screen(light.z)};
}

Vec3 unlit_colour(Vec3 albedo) {
  return Vec3{std::sqrt(saturate(albedo.x)), std::sqrt(saturate(albedo.y)), std::sqrt(saturate(albedo.z))} *
         255;
}

float polish(Vec3 normal, Vec3 view, Exposure exposure) {
  float highlight = saturate(dot(normal, unit(kToSun - view)));
  // The floor keeps the powers clear of denormal numbers, which are slow.
  highlight = std::max(highlight, 0.7F);
  for (int squaring = 0; squaring < 6; ++squaring) highlight *= highlight;
  const float rim = 1 - saturate(-dot(normal, view));
  return 0.3F * highlight * exposure.sun + 0.16F * rim * rim * rim * exposure.sky;
}

}  // namespace phaselens::sample
