#include "core/media/sample_files.h"

#include <fmt/core.h>

#include <cmath>
#include <fstream>

#include "core/base/error.h"
#include "core/formats/file_names.h"
#include "core/formats/output_folder.h"
#include "core/formats/points_csv.h"
#include "core/formats/recording/saved_file.h"
#include "core/media/png_writer.h"
#include "core/media/video_writer.h"

namespace phaselens {
namespace {

namespace fs = std::filesystem;

// Has a line for each file that a sample wrote in the folder.
constexpr const char* kManifest = ".phaselens-sample";
constexpr float kDepthUnitsPerMetre = 256;
// Sparse depth is scanned in lines, as by a LiDAR, and covers about 5% of the picture.
constexpr int kRowsPerScanLine = 6;
constexpr int kColumnsPerReturn = 3;

void write_points(const Scene& scene, int count, const SampleFiles& files) {
  std::vector<Query> queries;
  std::vector<Track> tracks;
  for (const SceneQuery& query : scene.queries(count)) {
    queries.push_back({std::to_string(queries.size()), {query.frame, query.x, query.y}});
    Track& track = tracks.emplace_back(FrameRange{0, scene.settings().frames});
    for (int frame = 0; frame < scene.settings().frames; ++frame) {
      const SceneTruth truth = scene.locate(query, frame);
      track.set(frame, {truth.x, truth.y, 1, truth.visible});
    }
  }
  OutputFile queries_file(files.queries);
  write_queries_csv(queries_file, queries);
  queries_file.commit();
  OutputFile truth_file(files.truth);
  std::vector<double> seconds(scene.settings().frames);
  for (int frame = 0; frame < std::ssize(seconds); ++frame)
    seconds[frame] = 1.0 * frame / scene.settings().frames_per_second;
  write_tracks_csv(truth_file, queries, pointers_to(tracks), {}, seconds);
  truth_file.commit();
}

void write_depth(const Scene& scene, int frame, const SampleFiles& files, ThreadPool& pool) {
  const Size size = scene.settings().size;
  Image<float> metres(size);
  scene.render_depth(frame, metres.view(), pool);
  Image<std::uint16_t> dense(size);
  Image<std::uint16_t> sparse(size);
  for (int y = 0; y < size.height; ++y) {
    for (int x = 0; x < size.width; ++x) {
      const auto units =
          static_cast<std::uint16_t>(std::lround(metres.view().at(x, y) * kDepthUnitsPerMetre));
      const bool is_scanned = y % kRowsPerScanLine == kRowsPerScanLine / 2 &&
                              (x + y / kRowsPerScanLine + frame) % kColumnsPerReturn == 0;
      dense.view().at(x, y) = units;
      sparse.view().at(x, y) = is_scanned ? units : 0;
    }
  }
  write_file(files.true_depth + '/' + frame_file_name(frame), encode_png(dense.view()));
  write_file(files.sparse_depth + '/' + frame_file_name(frame), encode_png(sparse.view()));
}

// Those of a sample's names that are taken, relative to the folder.
std::vector<fs::path> find_sample_names(const fs::path& folder) {
  const SampleFiles files(folder);
  std::vector<fs::path> names;
  std::error_code ignored;
  for (const fs::path file : {files.video, files.queries, files.truth}) {
    if (fs::exists(file, ignored)) names.push_back(file.filename());
  }
  for (const fs::path maps : {files.sparse_depth, files.true_depth}) {
    for (const fs::path& map : fs::directory_iterator(maps, ignored))
      names.push_back(maps.filename() / map.filename());
  }
  return names;
}

std::string manifest_line(const fs::path& folder, const fs::path& name) {
  return name.string() + ' ' + remember_file(folder / name).fingerprint;
}

// The files of an earlier sample that are still as it wrote them. Throws Error if another is in the way.
std::vector<fs::path> find_earlier_sample(const fs::path& folder, const SampleOptions& options) {
  std::set<std::string> manifest;
  std::ifstream file(folder / kManifest);
  for (std::string line; std::getline(file, line);) manifest.insert(line);
  std::set<std::string> maps;
  for (int frame = 0; options.with_depth && frame < options.scene.frames; ++frame)
    maps.insert(frame_file_name(frame));
  std::vector<fs::path> earlier;
  for (const fs::path& name : find_sample_names(folder)) {
    if (manifest.contains(manifest_line(folder, name))) {
      earlier.push_back(name);
    } else if (!name.has_parent_path() || maps.contains(name.filename())) {
      throw Error(
          fmt::format("{}: the sample would replace this file, which is not as an earlier sample left it. "
                      "Move it away, or choose another folder.",
                      (folder / name).string()));
    }
  }
  return earlier;
}

void render_sample(const SampleFiles& files, const SampleOptions& options) {
  const SceneSettings& settings = options.scene;
  const Scene scene(settings);
  if (options.with_depth) {
    make_folder(files.sparse_depth);
    make_folder(files.true_depth);
  }
  VideoWriter video(
      {files.video, settings.size, settings.frames, 1, static_cast<double>(settings.frames_per_second)},
      settings.frames_per_second);
  ThreadPool pool;
  Image<Rgb> picture(settings.size);
  for (int frame = 0; frame < settings.frames; ++frame) {
    throw_if_stopped(options.stop);
    scene.render(frame, picture.view(), pool);
    video.write(picture.view(), static_cast<double>(frame) / settings.frames_per_second);
    if (options.with_depth) write_depth(scene, frame, files, pool);
    if (options.on_progress) options.on_progress(frame + 1, settings.frames);
  }
  write_points(scene, options.queries, files);
  video.finish();
}

}  // namespace

SampleFiles::SampleFiles(const std::string& folder)
    : video(folder + "/video.mp4"),
      queries(folder + "/queries.csv"),
      truth(folder + "/truth.csv"),
      sparse_depth(folder + "/sparse"),
      true_depth(folder + "/depth_truth") {}

SampleFiles write_sample(const std::string& folder, const SampleOptions& options) {
  const std::vector<fs::path> earlier = find_earlier_sample(folder, options);
  OutputFolder output(folder);
  const fs::path draft = output.working_path();
  render_sample(SampleFiles(draft), options);
  std::string manifest;
  for (const fs::path& name : find_sample_names(draft)) manifest += manifest_line(draft, name) + '\n';
  output.write(kManifest, manifest);
  // A longer sample's last maps would be taken for this one's.
  std::error_code ignored;
  for (const fs::path& name : earlier) fs::remove(folder / name, ignored);
  output.commit();
  return SampleFiles(folder);
}

void write_sample_depth(const std::string& folder, const Progress& progress) {
  const Scene scene({});
  OutputFolder output(folder);
  const SampleFiles files(output.working_path());
  make_folder(files.sparse_depth);
  make_folder(files.true_depth);
  ThreadPool pool;
  for (int frame = 0; frame < scene.settings().frames; ++frame) {
    progress.report(static_cast<double>(frame) / scene.settings().frames);
    write_depth(scene, frame, files, pool);
  }
  output.commit();
}

}  // namespace phaselens
