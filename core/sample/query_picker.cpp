#include "core/sample/query_picker.h"

#include <array>

#include "core/sample/lighting.h"

namespace phaselens::sample {
namespace {

struct Candidate {
  SceneQuery query{};
  int body = 0;
  float texture = 0;  // From 0 to 1.
  float room = 1e9F;  // Squared distance to the nearest chosen point.
};

// How a point fares over the loop.
struct VisibilityStats {
  float hidden = 0;  // Share of the frames.
  float strain = 0;  // Worst trouble from shadows and from turning away, from 0 to 1.
  bool leaves_picture = false;
};

// The weaker direction's gradient, as in Shi and Tomasi's corner measure, squeezed into 0 to 1.
float texture_at(ImageView<const Rgb> picture, int x, int y) {
  const auto grey = [&](int u, int v) {
    const Rgb pixel = picture.at(u, v);
    return 0.3F * pixel.r + 0.59F * pixel.g + 0.11F * pixel.b;
  };
  float xx = 0;
  float xy = 0;
  float yy = 0;
  for (int v = y - 2; v <= y + 2; ++v) {
    for (int u = x - 2; u <= x + 2; ++u) {
      const float dx = grey(u + 1, v) - grey(u - 1, v);
      const float dy = grey(u, v + 1) - grey(u, v - 1);
      xx += dx * dx;
      xy += dx * dy;
      yy += dy * dy;
    }
  }
  const float weaker = std::sqrt(std::max(0.0F, xx + yy - std::hypot(xx - yy, 2 * xy)) / 50);
  return weaker / (weaker + 16);
}

bool clear_of_silhouettes(ImageView<const std::uint8_t> bodies, int x, int y, int margin) {
  for (int v = -2; v <= 2; ++v) {
    for (int u = -2; u <= 2; ++u) {
      if (bodies.at(x + u * margin / 2, y + v * margin / 2) != bodies.at(x, y)) return false;
    }
  }
  return true;
}

// Best first.
std::vector<Candidate> find_candidates(ImageView<const Rgb> picture, ImageView<const std::uint8_t> bodies) {
  constexpr float kLeastTexture = 0.22F;
  const int longest = std::max(picture.width, picture.height);
  const int margin = std::max(3, longest / 96);
  const int pitch = std::max(1, longest / 240);
  std::vector<Candidate> candidates;
  for (int y = 2 * margin; y < picture.height - 2 * margin; y += pitch) {
    for (int x = 2 * margin; x < picture.width - 2 * margin; x += pitch) {
      if (!clear_of_silhouettes(bodies, x, y, margin)) continue;
      const float texture = texture_at(picture, x, y);
      if (texture > kLeastTexture) candidates.push_back({{0, x + 0.5F, y + 0.5F}, bodies.at(x, y), texture});
    }
  }
  std::ranges::stable_sort(candidates, std::ranges::greater{}, &Candidate::texture);
  return candidates;
}

VisibilityStats visibility_of(const Candidate& candidate, const std::vector<Moment>& moments) {
  const Moment& start = moments.front();
  const SceneQuery& query = candidate.query;
  const Vec3 local = start.bodies[candidate.body].to_local(
      start.camera.eye + start.camera.ray(query.x, query.y) * start.cast(query.x, query.y).depth);
  const Size size = start.camera.size;
  VisibilityStats stats;
  float brightest = 0;
  float darkest = 1;
  for (const Moment& moment : moments) {
    const SceneTruth truth = follow(start, query, moment);
    if (!truth.visible) stats.hidden += 1.0F / moments.size();
    stats.leaves_picture |=
        std::max(std::abs(truth.x / size.width - 0.5F), std::abs(truth.y / size.height - 0.5F)) > 0.45F;
    const Vec3 point = moment.bodies[candidate.body].to_world(local);
    const Vec3 normal = moment.bodies[candidate.body].normal(point);
    Exposure exposure;
    for (int mover = 0; mover < kMovers; ++mover) {
      if (mover != candidate.body) shade_by(moment.bodies[mover], point, normal, exposure);
    }
    brightest = std::max(brightest, exposure.sun);
    darkest = std::min(darkest, exposure.sun);
    if (candidate.body < kMovers) {
      stats.strain = std::max(stats.strain, saturate(1 - dot(normal, unit(moment.camera.eye - point))));
    }
  }
  stats.strain = std::max(stats.strain, 0.8F * (brightest - darkest));
  return stats;
}

class Picker {
 public:
  explicit Picker(std::vector<Candidate> candidates) : candidates_(std::move(candidates)) {}

  // One point on each mover, then fixed points, of which two spend a while behind something.
  void pick_showcase(const World& world) {
    constexpr int kMoments = 20;
    std::vector<Moment> moments;
    moments.reserve(kMoments);
    for (std::int64_t index = 0; index < kMoments; ++index) {
      moments.push_back(world.at(static_cast<int>(index * world.settings().frames / kMoments)));
    }
    const std::vector<Finalist> finalists = shortlist(moments);
    const Size size = world.settings().size;
    const float ample = 0.15F * size.width;
    const auto pick = [&](int mover, float hidden) {
      const Candidate* best = nullptr;
      float best_score = 0;
      for (const auto& [candidate, stats] : finalists) {
        if (std::min(candidate->body, kMovers) != mover || stats.leaves_picture) continue;
        const float off_centre =
            std::hypot(candidate->query.x / size.width - 0.5F, candidate->query.y / size.height - 0.55F);
        const float score = (1 - off_centre) * candidate->texture *
                            std::min(ample, std::sqrt(candidate->room)) * (1 - stats.strain) /
                            (0.1F + std::abs(stats.hidden - hidden));
        if (score <= best_score) continue;
        best = candidate;
        best_score = score;
      }
      if (best != nullptr) choose(best->query);
    };
    for (int mover = 0; mover < kMovers; ++mover) pick(mover, 0);
    for (const float hidden : {0.2F, 0.2F, 0.0F, 0.0F, 0.0F}) pick(kMovers, hidden);
  }

  // Fills the largest gaps, favouring good texture and the movers.
  std::vector<SceneQuery> complete(int count, Size size) {
    const auto merit = [](const Candidate& candidate) {
      return candidate.room * candidate.texture * candidate.texture * (candidate.body < kMovers ? 2 : 1);
    };
    while (std::ssize(chosen_) < count) {
      const auto best = std::ranges::max_element(candidates_, {}, merit);
      if (best == candidates_.end() || best->room == 0) break;
      choose(best->query);
    }
    // When good spots run out, a low-discrepancy sequence supplies the rest.
    for (int index = 1; std::ssize(chosen_) < count; ++index) {
      chosen_.push_back({0, static_cast<float>(std::fmod(index * 0.7548776662, 1) * size.width),
                         static_cast<float>(std::fmod(index * 0.5698402910, 1) * size.height)});
    }
    chosen_.resize(count);
    return chosen_;
  }

 private:
  struct Finalist {
    const Candidate* candidate;
    VisibilityStats stats;
  };

  // Following a point is costly, so only the best of each patch of the picture is followed.
  std::vector<Finalist> shortlist(const std::vector<Moment>& moments) const {
    constexpr int kPatches = 40;
    const Size size = moments.front().camera.size;
    const float patch = static_cast<float>(std::max(size.width, size.height)) / kPatches;
    std::array<std::array<bool, kPatches>, kPatches> taken{};
    std::vector<Finalist> finalists;
    for (const Candidate& candidate : candidates_) {
      bool& seen =
          taken[static_cast<int>(candidate.query.y / patch)][static_cast<int>(candidate.query.x / patch)];
      if (!seen) finalists.push_back({&candidate, visibility_of(candidate, moments)});
      seen = true;
    }
    return finalists;
  }

  void choose(SceneQuery query) {
    chosen_.push_back(query);
    for (Candidate& candidate : candidates_) {
      const float dx = candidate.query.x - query.x;
      const float dy = candidate.query.y - query.y;
      candidate.room = std::min(candidate.room, dx * dx + dy * dy);
    }
  }

  std::vector<Candidate> candidates_;
  std::vector<SceneQuery> chosen_;
};

}  // namespace

std::vector<SceneQuery> pick_queries(const World& world, ImageView<const Rgb> picture,
                                     ImageView<const std::uint8_t> bodies, int count) {
  Picker picker(find_candidates(picture, bodies));
  picker.pick_showcase(world);
  return picker.complete(count, picture.size());
}

}  // namespace phaselens::sample
