#include "ui/model/sample.h"

#include <QFile>
#include <QFileInfo>
#include <QStandardPaths>

#include "core/formats/file_names.h"
#include "core/formats/output_folder.h"
#include "core/formats/point_files.h"
#include "core/media/sample_files.h"
#include "ui/model/partner_files.h"

namespace phaselens::ui {
namespace {

constexpr int kSamplePoints = 10;
constexpr const char* kFourPhasesTitle = "The sample in four phases";

SampleFiles sample_files() { return SampleFiles(sample_folder().toStdString()); }

bool exists(const std::string& path) { return QFileInfo::exists(QString::fromStdString(path)); }

void unpack_sample() {
  const SampleFiles files = sample_files();
  const std::array paths{files.queries, files.truth, files.video};
  if (std::ranges::all_of(paths, exists)) return;
  OutputFolder folder(sample_folder().toStdString());
  for (const std::filesystem::path path : paths) {
    QFile built_in(":/sample/" + QString::fromStdString(path.filename()));
    if (!built_in.open(QIODevice::ReadOnly)) throw Error("This program was built without its sample.");
    folder.write(path.filename(), built_in.readAll().toStdString());
  }
  folder.commit();
}

void render_missing_depth(const Progress& progress) {
  const SampleFiles files = sample_files();
  const std::string last = '/' + frame_file_name(SceneSettings().frames - 1);
  if (!exists(files.sparse_depth + last) || !exists(files.true_depth + last))
    write_sample_depth(sample_folder().toStdString(), progress);
}

const StageSpec& spec_of(const Workspace& workspace, const char* id) {
  return workspace.registry().get(id).spec;
}

void read_sample_then(Workspace& workspace, bool with_depth, const std::function<void(Contents)>& then) {
  emit workspace.messages_outdated();
  const auto read = [&workspace, with_depth, then](const Progress& progress) -> Tasks::Continuation {
    unpack_sample();
    if (with_depth) render_missing_depth(progress);
    const SampleFiles files = sample_files();
    Contents contents{"The sample", open_clip(files.video, {progress.stop})};
    const ClipInfo& clip = contents.clip->info();
    std::vector<Query>& queries = contents.origin.queries =
        read_queries(files.queries, clip, clip.all_frames()).points;
    queries.resize(std::min<std::size_t>(queries.size(), kSamplePoints));
    return [&workspace, with_depth, then, contents, files]() mutable {
      carry_stages_over(workspace, contents);
      const StageSpec& depth = spec_of(workspace, "depth");
      contents.stages.push_back({Settings(depth)
                                     .set("sparse", files.sparse_depth)
                                     .set("truth", files.true_depth)
                                     .set("edges", "30"),
                                 with_depth, workspace.stage(depth).input});
      std::erase_if(contents.origin.warnings,
                    [&](const std::string& warning) { return warning.starts_with(depth.title); });
      then(std::move(contents));
    };
  };
  workspace.tasks().start("Opening the sample", read);
}

// What the user has not changed since goes back to what it was.
void restore_on_closing(Workspace& workspace, const std::vector<StageChoice>& earlier,
                        const std::string& earlier_device) {
  const auto restore = [&workspace, earlier, earlier_device, lent = workspace.stages(),
                        lent_device = workspace.device()](Contents& next) {
    if (workspace.device() == lent_device) next.device = earlier_device;
    // A recording brings its own settings.
    if (next.clip && !next.origin.path.empty()) return;
    if (next.stages.empty()) next.stages = workspace.stages();
    for (StageChoice& stage : next.stages) {
      const auto same = std::ranges::find(lent, stage);
      if (same == lent.end()) continue;
      const StageChoice& before = earlier[same - lent.begin()];
      if (before.settings.files().empty() && stage.settings.files().empty()) stage = before;
    }
  };
  QObject::connect(&workspace, &Workspace::closing, &workspace, restore, Qt::SingleShotConnection);
}

}  // namespace

QString sample_folder() {
  return QStandardPaths::writableLocation(QStandardPaths::GenericCacheLocation) + "/phaselens/sample-2";
}

bool shows_sample(const Workspace& workspace) {
  return workspace.clip() && workspace.clip()->info().path == sample_files().video;
}

void open_sample(Workspace& workspace) {
  read_sample_then(
      workspace, workspace.stage(spec_of(workspace, "depth")).is_on, [&workspace](Contents sample) {
        workspace.adopt(std::move(sample), [&workspace] { workspace.player().set_playing(true); });
      });
}

const DeviceInfo* find_four_phase_device(const Workspace& workspace) {
  const DeviceInfo* found = nullptr;
  for (const DeviceInfo& device : workspace.devices()) {
    if (device.available && device.has_queues() && (found == nullptr || (device.is_gpu && !found->is_gpu)))
      found = &device;
  }
  return found;
}

void show_four_phases(Workspace& workspace, const std::function<void()>& then) {
  if (workspace.title() == kFourPhasesTitle) {
    workspace.run_everything();
    then();
    return;
  }
  const std::string device = find_four_phase_device(workspace)->id;
  read_sample_then(workspace, false, [&workspace, device, then](Contents sample) {
    const std::vector<StageChoice> earlier = workspace.stages();
    for (StageChoice& stage : sample.stages) stage = {stage.settings};
    // The input of a video classifier such as C3D.
    sample.stages.push_back(
        {Settings(spec_of(workspace, "preprocess")).set("size", "128").set("crop-size", "112"), true});
    sample.stages.push_back({Settings(pipeline_spec()).set("prefetch", "0"), true});
    sample.title = kFourPhasesTitle;
    sample.device = device;
    sample.origin.queries.clear();
    workspace.adopt(std::move(sample), [&workspace, earlier, earlier_device = workspace.device(), then] {
      restore_on_closing(workspace, earlier, earlier_device);
      then();
    });
  });
}

void supply_sample_depth(Workspace& workspace) {
  workspace.set_stage_guard([&workspace](const StageChoice& choice, const std::function<void()>& proceed) {
    const bool is_depth = choice.settings.spec().id == "depth";
    const StageChoice& depth = workspace.stage(spec_of(workspace, "depth"));
    const bool starts_depth = choice.is_on && !depth.is_on && (is_depth || choice.input == "depth");
    if (!starts_depth || (is_depth ? choice : depth).settings.text("sparse") != sample_files().sparse_depth)
      return proceed();
    workspace.player().set_playing(false);
    workspace.tasks().start("Rendering the sample's depth, once", [proceed](const Progress& progress) {
      render_missing_depth(progress);
      return proceed;
    });
  });
}

}  // namespace phaselens::ui
