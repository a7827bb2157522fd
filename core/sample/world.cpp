#include "core/sample/world.h"

#include <numbers>

#include "core/sample/architecture.h"

namespace phaselens::sample {
namespace {

constexpr float kTurn = 2 * std::numbers::pi_v<float>;
constexpr Vec3 kUp{0, 1, 0};
constexpr int kFramesForFullMotion = 120;

Body ball(Material material, Vec3 centre, float radius) {
  return {BodyShape::kEllipsoid, material, centre, {radius, radius, radius}, true};
}

// Rolled `distance` from its resting place without slipping.
Body rolled(Material material, Vec3 rest, float radius, Vec3 heading, float distance) {
  Body body = ball(material, rest + kUp * radius + heading * distance, radius);
  body.axes = body.axes.turned(cross(kUp, heading), distance / radius);
  return body;
}

}  // namespace

Hit Moment::cast(float x, float y) const {
  const Vec3 ray = camera.ray(x, y);
  Hit hit;
  for (int index = 0; index < std::ssize(bodies); ++index) {
    const float depth = bodies[index].intersect(camera.eye, ray);
    if (depth < hit.depth) hit = {index, depth};
  }
  return hit;
}

World::World(const SceneSettings& settings) : settings_(settings), seed_(scramble(settings.seed)) {
  build_architecture();
  plant_orange_tree({-4.0F + 0.3F * vary(1), 0, 1.1F}, 0);
  plant_orange_tree({4.75F + 0.3F * vary(2), 0, 1.1F}, 1);
}

float World::vary(int which) const { return jitter(hash_cell(which, 0, 0, seed_)); }

void World::build_architecture() {
  constexpr float kWide = 24;
  constexpr float kSeaLevel = -5;
  constexpr float kHorizon = 120;
  constexpr float kParapetTop = 0.85F;
  const auto level = [&](Material material, float y, float front, float back, float reach) {
    fixed_.push_back(
        {BodyShape::kLevel, material, {0, y, (front + back) / 2}, {reach, 0, (back - front) / 2}});
  };
  const auto upright = [&](BodyShape shape, Material material, float z, float bottom, float top,
                           float reach) {
    fixed_.push_back({shape, material, {0, (bottom + top) / 2, z}, {reach, (top - bottom) / 2, 0}});
  };
  level(Material::kPaving, 0, -8, kStepFront, kWide);
  upright(BodyShape::kUpright, Material::kRiser, kStepFront, 0, kStepHeight, kWide);
  level(Material::kStone, kStepHeight, kStepFront, kStepFront + kStepDepth, kWide);
  upright(BodyShape::kUpright, Material::kRiser, kStepFront + kStepDepth, kStepHeight, kTerraceHeight, kWide);
  level(Material::kStone, kTerraceHeight, kStepFront + kStepDepth, kParapetFront, kWide);
  upright(BodyShape::kArcade, Material::kWall, kWallFront, kTerraceHeight, 12, kWide);
  for (int arch = -3; arch <= 4; ++arch) {
    constexpr float kTop = kArchSpring + kArchRadius;
    fixed_.push_back({BodyShape::kReveal,
                      Material::kWall,
                      {arch * kArchSpacing, (kTerraceHeight + kTop) / 2, (kWallFront + kWallBack) / 2},
                      {kArchRadius, (kTop - kTerraceHeight) / 2, (kWallBack - kWallFront) / 2}});
  }
  upright(BodyShape::kUpright, Material::kStone, kParapetFront, kTerraceHeight, kParapetTop, kWide);
  level(Material::kStone, kParapetTop, kParapetFront, kParapetFront + 0.45F, kWide);
  level(Material::kSea, kSeaLevel, 20, kHorizon + 1, 300);
  upright(BodyShape::kUpright, Material::kSky, kHorizon, kSeaLevel - 1, 45, 300);
}

void World::plant_orange_tree(Vec3 foot, int which) {
  constexpr int kTufts = 44;
  constexpr int kFruits = 22;
  constexpr float kCrown = 0.62F;
  const Vec3 crown = foot + kUp * 2.15F;
  fixed_.push_back({BodyShape::kEllipsoid, Material::kClay, foot + kUp * 0.38F, {0.42F, 0.46F, 0.42F}, true});
  fixed_.push_back({BodyShape::kEllipsoid, Material::kClay, foot + kUp * 0.79F, {0.34F, 0.07F, 0.34F}});
  fixed_.push_back({BodyShape::kEllipsoid, Material::kBark, foot + kUp * 1.2F, {0.042F, 1.1F, 0.042F}, true});
  fixed_.push_back(ball(Material::kLeaves, crown, kCrown));
  // A golden-angle spiral spreads things evenly over the crown.
  const auto scatter = [&](Material material, int count, float distance, float radius) {
    for (int index = 0; index < count; ++index) {
      const std::uint32_t hash = hash_cell(index, which, count, seed_);
      const float y = 1 - (2 * index + 1.0F) / count;
      const float ring = std::sqrt(1 - y * y);
      const Vec3 spiral{ring * std::cos(2.4F * index), y, ring * std::sin(2.4F * index)};
      const Vec3 direction = unit(spiral + jitter3(hash) * 0.35F);
      if (direction.z > 0.55F) continue;
      fixed_.push_back(
          ball(material, crown + direction * distance, radius * (1 + 0.4F * jitter(scramble(hash)))));
      fixed_.back().casts_shadow = false;
    }
  };
  scatter(Material::kLeaves, kTufts, kCrown - 0.09F, 0.18F);
  scatter(Material::kFruit, kFruits, kCrown + 0.06F, 0.052F);
}

Camera World::camera_at(float angle, float reach) const {
  const float phase = angle + 0.5F * vary(3);
  const Vec3 sway{0.7F * std::sin(phase), 0.09F * std::cos(phase), 0.2F * std::cos(phase)};
  const Vec3 eye = Vec3{-1.7F, 1.95F, -8.2F} + sway * reach;
  const Vec3 forward = unit(Vec3{0.1F, 1.45F, 1.0F} + sway * (0.2F * reach) - eye);
  const Vec3 right = unit(cross(kUp, forward));
  // Other shapes of picture crop the view instead of widening it, so the set never runs out.
  const float focal = std::max(0.88F * settings_.size.width, 1.25F * settings_.size.height);
  return {eye, {right, cross(forward, right), forward}, focal, settings_.size};
}

// Their paths are far enough apart that none can touch another, whatever the phases.
std::array<Body, kMovers> World::movers_at(float angle, float reach) const {
  const auto wave = [&](int which, float phase, int cycles = 1) {
    return reach * std::sin(cycles * angle + phase + 0.6F * vary(which));
  };
  const auto place = [&](int which, Vec3 rest) { return rest + Vec3{0.3F * vary(which), 0, 0}; };

  const Body blue =
      rolled(Material::kBlueMosaic, place(10, {-1.25F, 0, -0.1F}), 0.82F, {1, 0, 0}, 0.6F * wave(11, -0.4F));
  const Body coral = rolled(Material::kCoralTerrazzo, place(12, {1.15F, 0, -1.7F}), 0.55F, {1, 0, 0},
                            0.42F * wave(13, 2.6F));

  const Vec3 sun_drift{1.15F * wave(14, 2.0F), 0.14F * wave(15, 0, 2), 0.15F * wave(16, 0.4F)};
  Body sun = ball(Material::kSunMosaic, place(17, {1.35F, 2.3F, 0.7F}) + sun_drift, 0.52F);
  sun.axes = sun.axes.turned(unit({0.3F, 1, 0}), 0.4F * wave(18, 0.5F));

  const Vec3 cube_drift{0.8F * wave(19, -1.2F), 0.16F * wave(20, 0.9F), 0};
  Body cube{BodyShape::kCube,
            Material::kGreenTerrazzo,
            place(21, {0.45F, 2.04F, -0.95F}) + cube_drift,
            {0.3F, 0.3F, 0.3F},
            true};
  cube.axes = cube.axes.turned(kUp, 0.8F + 0.35F * wave(22, 0.3F))
                  .turned(unit({1, 0, 0.45F}), -0.5F + 0.2F * wave(23, 1.8F));

  const Vec3 agate_drift{0.62F * wave(24, -2.0F), 0.2F * wave(25, -0.4F), 0.2F * wave(26, 1.2F)};
  Body agate = ball(Material::kAgate, place(27, {-1.75F, 1.05F, -2.3F}) + agate_drift, 0.33F);
  agate.axes = agate.axes.turned(unit({0, 1, 0.5F}), 0.4F * wave(28, 2.2F));
  return {blue, coral, sun, cube, agate};
}

Moment World::at(int frame) const {
  const int frames = settings_.frames;
  const int remainder = frame % frames;
  const float angle = kTurn * (remainder < 0 ? remainder + frames : remainder) / frames;
  const float reach = std::min(1.0F, static_cast<float>(frames) / kFramesForFullMotion);
  const auto movers = movers_at(angle, reach);
  Moment moment{camera_at(angle, reach), {movers.begin(), movers.end()}};
  moment.bodies.insert(moment.bodies.end(), fixed_.begin(), fixed_.end());
  return moment;
}

SceneTruth follow(const Moment& from, const SceneQuery& query, const Moment& to) {
  const auto in_picture = [size = from.camera.size](float x, float y) {
    return x >= 0 && y >= 0 && x <= size.width && y <= size.height;
  };
  const Hit start = in_picture(query.x, query.y) ? from.cast(query.x, query.y) : Hit{};
  if (start.body < 0) return {query.x, query.y, false};
  if (&from == &to) return {query.x, query.y, true};

  const Vec3 point = from.camera.eye + from.camera.ray(query.x, query.y) * start.depth;
  const Vec3 pixel =
      to.camera.project(to.bodies[start.body].to_world(from.bodies[start.body].to_local(point)));
  // A point that faces away is behind its own body's near side, so one test covers that too.
  constexpr float kTolerance = 2e-4F;
  const bool visible = in_picture(pixel.x, pixel.y) &&
                       std::abs(to.cast(pixel.x, pixel.y).depth - pixel.z) < kTolerance * pixel.z;
  return {pixel.x, pixel.y, visible};
}

}  // namespace phaselens::sample
