#include "core/sample/baked_layer.h"

#include "core/sample/lighting.h"

namespace phaselens::sample {
namespace {

constexpr std::uint64_t kFilled = 1ULL << 63;

// The home camera, widened to take in all that the moving one sees.
Camera baking_camera(const World& world) {
  constexpr float kTexelsPerPixel = 1.25F;
  constexpr float kLongestFocal = 2200;  // Bounds time and memory for huge pictures.
  Camera camera = world.home_camera();
  const float scale = std::min(kTexelsPerPixel, kLongestFocal / camera.focal);
  camera.focal *= scale;
  camera.size = {static_cast<int>(camera.size.width * scale + 0.24F * camera.focal) + 4,
                 static_cast<int>(camera.size.height * scale + 0.1F * camera.focal) + 4};
  return camera;
}

}  // namespace

BakedLayer::BakedLayer(const World& world, const Moment& moment, int body, ThreadPool& pool)
    : camera_(baking_camera(world)),
      box_(moment.bodies[body].bounds(camera_)),
      width_(std::max(2, box_.right - box_.left)),
      height_(std::max(2, box_.bottom - box_.top)),
      texels_(Size{width_, height_}.area()) {
  std::vector<Body> blockers;
  for (int other = kMovers; other < std::ssize(moment.bodies); ++other) {
    if (other != body && moment.bodies[other].casts_shadow) blockers.push_back(moment.bodies[other]);
  }
  pool.for_ranges(height_, 4, [&](int begin, int end) {
    for (int y = begin; y < end; ++y) {
      for (int x = 0; x < width_; ++x) {
        texels_[y * width_ + x] = bake_texel(moment.bodies[body], blockers, box_.left + x + 0.5F,
                                             box_.top + y + 0.5F, world.seed());
      }
    }
  });
  fill_margins();
}

std::uint64_t BakedLayer::pack(Vec3 colour) {
  const auto byte = [](float value) { return static_cast<std::uint64_t>(std::lrint(value)); };
  return byte(colour.x) | byte(colour.y) << kLane | byte(colour.z) << (2 * kLane);
}

std::uint64_t BakedLayer::bake_texel(const Body& body, const std::vector<Body>& blockers, float x, float y,
                                     std::uint32_t seed) const {
  // Level ground is foreshortened, so a texel covers a long strip of it.
  const int taps = body.shape == BodyShape::kLevel ? 3 : 1;
  Vec3 reflectance;
  Vec3 point;
  int hits = 0;
  for (int tap = 0; tap < taps; ++tap) {
    const Vec3 ray = camera_.ray(x, y + (tap + 0.5F) / taps - 0.5F);
    const float depth = body.intersect(camera_.eye, ray);
    if (depth == kMiss) continue;
    const Vec3 at = camera_.eye + ray * depth;
    reflectance = reflectance + albedo(body.material, at, 1.3F * depth / camera_.focal, seed);
    point = point + at;
    ++hits;
  }
  if (hits == 0) return 0;
  reflectance = reflectance * (1.0F / hits);
  point = point * (1.0F / hits);
  if (is_distant(body.material)) return kFilled | pack(unlit_colour(reflectance)) * 257;

  const Vec3 normal = body.normal(point);
  Exposure exposure = exposure_in_courtyard(point, normal, seed);
  for (const Body& blocker : blockers) {
    if (may_shade(blocker, point, 0)) shade_by(blocker, point, normal, exposure);
  }
  return kFilled | pack(lit_colour(reflectance, normal, exposure)) |
         pack(lit_colour(reflectance, normal, {0, exposure.sky})) << 8;
}

// Filtering, and the slivers that the moving camera sees round a corner, read texels just off the body.
// Those take a close neighbour's colour, and the rest that of any texel in their row or column.
void BakedLayer::fill_margins() {
  const auto spread = [this](int from, int to) {
    if (texels_[to] == 0) texels_[to] = texels_[from];
  };
  // These loops run against the way they copy, so colour moves one texel per pass.
  for (int pass = 0; pass < 2; ++pass) {
    for (int index = 0; index < (height_ - 1) * width_; ++index) spread(index + width_, index);
    for (int index = height_ * width_ - 1; index >= width_; --index) spread(index - width_, index);
  }
  for (int row = 0; row < height_ * width_; row += width_) {
    for (int x = 0; x + 1 < width_; ++x) spread(row + x + 1, row + x);
    for (int x = 1; x < width_; ++x) spread(row + x - 1, row + x);
    for (int x = width_ - 1; x > 0; --x) spread(row + x, row + x - 1);
  }
  for (int index = width_; index < height_ * width_; ++index) spread(index - width_, index);
  for (int index = height_ * width_ - 1; index >= width_; --index) spread(index, index - width_);
}

}  // namespace phaselens::sample
