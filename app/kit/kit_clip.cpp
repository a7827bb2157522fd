#include "app/kit/kit_clip.h"

#include "app/kit/y4m_file.h"
#include "core/base/rgb_frame.h"
#include "core/formats/output_file.h"
#include "core/sample/scene.h"

namespace phaselens {
namespace {

// Staggered lines, as a LiDAR leaves.
bool is_scanned(int x, int y, int frame) { return y % 6 == 3 && (x + y / 6 + frame) % 3 == 0; }

}  // namespace

KitClip::KitClip(const std::string& folder, bool is_small)
    : small(is_small),
      video(folder + (small ? "/small-clip.y4m" : "/clip.y4m")),
      sparse_depth(folder + (small ? "/small-clip-depth.npy" : "/clip-depth.npy")) {}

void write_kit_clip(const KitClip& clip) {
  const Size size = clip.small ? Size{72, 40} : SceneSettings().size;
  const int frames = clip.small ? 4 : 8;
  // So that things move by a pixel or so in the small picture too.
  const int stride = clip.small ? 4 : 1;
  const Scene scene({.size = size});
  ThreadPool pool;
  std::string video = y4m_header(size);
  std::vector<float> scans;
  for (int frame = 0; frame < frames; ++frame) {
    Image<Rgb> picture(size);
    scene.render(frame * stride, picture.view(), pool);
    video += y4m_frame(rgb_frame(std::move(picture)));
    Image<float> metres(size);
    scene.render_depth(frame * stride, metres.view(), pool);
    for (int y = 0; y < size.height; ++y) {
      for (int x = 0; x < size.width; ++x)
        scans.push_back(is_scanned(x, y, frame) ? metres.view().at(x, y) : 0);
    }
  }
  const std::array sides{frames, size.height, size.width};
  write_npy(clip.sparse_depth, {sides.begin(), sides.end()}, scans);
  write_file(clip.video, video);
}

void write_npy(const std::string& path, const Shape& shape, std::span<const float> values) {
  OutputFile file(path);
  file.write(npy_header(shape));
  file.write({reinterpret_cast<const char*>(values.data()), values.size_bytes()});
  file.commit();
}

}  // namespace phaselens
