// A whole operator in one file, as docs/architecture.md describes, and all that follows from registering it.

#include <fmt/core.h>
#include <gtest/gtest.h>

#include <QAction>
#include <QCheckBox>
#include <QDoubleSpinBox>
#include <QTest>

#include "app/cli/command_line.h"
#include "app/operators.h"
#include "core/formats/output_file.h"
#include "core/media/texture_clip.h"
#include "cuda/machine_devices.h"
#include "tests/support/files.h"
#include "ui/model/exports.h"
#include "ui/model/opening.h"
#include "ui/window/main_window.h"

namespace phaselens::test {
namespace {

// Counts the pixels that are brighter than a level.
struct BrightCounter {
  static constexpr std::string_view kOperator = "bright";
  struct Job {
    int level = 0;

    static std::string_view method_name() { return "count"; }
  };

  int count(const Frame& frame) const {
    const ScopedSpan span(recorder, {Phase::kernel, kOperator, "count_bright"});
    int pixels = 0;
    for (int y = 0; y < frame.y.height; ++y)
      pixels += std::count_if(frame.y.row(y), frame.y.row(y) + frame.y.width,
                              [&](int luma) { return luma > job.level; });
    return pixels;
  }

  Job job;
  Recorder& recorder;
};

class BrightTask final : public StageTask, ForwardStage {
 public:
  BrightTask(const Settings& settings, const TaskContext& context)
      : ForwardStage(context.frames), job_{settings.integer("level")}, context_(context) {}

  Stage& stage() override { return *this; }

  StageReport finish(FrameRange /*frames_done*/) override {
    if (!context_.out.empty()) write_file(context_.out, std::to_string(pixels_));
    return {fmt::format("Bright   {} pixels\n", pixels_), {figure()}};
  }

 private:
  void begin(Backend& backend, Size /*picture*/) override { counter_ = backend.make<BrightCounter>(job_); }
  void launch_frame(const Frame& frame) override { pixels_ = counter_->count(frame); }
  void collect_frame(const Frame& frame) override {
    if (context_.on_result) context_.on_result({.frame = frame.index, .figures = {figure()}});
  }
  void end_run() noexcept override { counter_.reset(); }

  Figure figure() const {
    return {"pixels", "Bright", static_cast<double>(pixels_), std::to_string(pixels_)};
  }

  BrightCounter::Job job_;
  TaskContext context_;
  std::unique_ptr<BrightCounter> counter_;
  int pixels_ = 0;
};

const StageSpec kBrightSpec{"bright",
                            "Count bright pixels",
                            {{.name = "level",
                              .label = "Level",
                              .default_value = "0",
                              .help = "The luma to exceed",
                              .maximum = 255}}};

const Operator kBright{
    .spec = kBrightSpec,
    .help = "Count bright pixels, and time it",
    .out_help = "Writes the last frame's count",
    .outputs = {{"Count as text", ".txt"}},
    .takes = {"picture"},
    .add_methods =
        [](MethodRegistry& methods) {
          methods.add<BrightCounter, CpuContext>(
              "count", [](const BrightCounter::Job& job, ThreadPool&, Recorder& recorder) {
                return std::make_unique<BrightCounter>(job, recorder);
              });
        },
    .make_task = [](const Settings& settings, const TaskContext& context) -> std::unique_ptr<StageTask> {
      return std::make_unique<BrightTask>(settings, context);
    }};

class NewOperator : public testing::Test {
 protected:
  NewOperator() { registry_.add(kBright); }

  int command(std::vector<std::string> arguments) {
    arguments.insert(arguments.end(), {"--device", "cpu"});
    return run_command_line(arguments, registry_, devices_, {});
  }

  const TempFolder folder_;
  const std::string video_ = write_clip(folder_ / "clip.mp4", {{64, 48}}, 3);
  const std::string out_ = folder_ / "count.txt";
  Registry registry_ = built_in_operators();
  const MachineDevices devices_{registry_.methods()};
};

TEST_F(NewOperator, HasACommandThatChainsAndIsRecorded) {
  ASSERT_EQ(command({"bright", video_, "--out", out_}), 0);
  EXPECT_EQ(read_file(out_), "3072");
  EXPECT_EQ(command({"bright", video_, "--level", "256"}), 2);
  ASSERT_EQ(command({"filter", video_, "then", "bright", "--level", "128", "--out", out_, "--record",
                     folder_ / "r.phaselens"}),
            0);
  const std::string count = read_file(out_);
  EXPECT_LT(std::stoi(count), 3072);
  ASSERT_EQ(command({"run", folder_ / "r.phaselens", "--out", folder_ / "again.txt"}), 0);
  EXPECT_EQ(read_file(folder_ / "again.txt"), count);
}

TEST_F(NewOperator, HasControlsAnExportAndIsSaved) {
  ui::Workspace workspace(registry_, devices_, "cpu");
  ui::MainWindow window(workspace);
  window.show();
  const auto eventually = [](const std::function<bool()>& condition) {
    return QTest::qWaitFor(condition, 60'000);
  };
  const auto shows = [&](const std::string& count) {
    const std::vector<ui::Layer>& layers = workspace.player().shown().layers;
    return !layers.empty() && layers[0].result->figures.at(0).text == count &&
           !workspace.engine().is_running();
  };
  ui::open_path(workspace, QString::fromStdString(video_));
  ASSERT_TRUE(eventually([&] { return workspace.clip() != nullptr; }));
  window.findChild<QCheckBox*>("bright")->click();
  EXPECT_TRUE(eventually([&] { return shows("3072"); }));
  window.findChild<QDoubleSpinBox*>("bright.level")->setValue(255);
  EXPECT_TRUE(eventually([&] { return shows("0"); }));
  EXPECT_EQ(workspace.log().shown()->summary.kernels.at(0).name.text(), "count_bright");

  EXPECT_TRUE(window.findChild<QAction*>("bright.txt")->isVisible());
  ui::export_output(workspace, QString::fromStdString(out_), kBright, kBright.outputs.front());
  ASSERT_TRUE(eventually([&] { return !workspace.tasks().is_busy(); }));
  EXPECT_EQ(read_file(out_), "0");

  const QString saved = QString::fromStdString(folder_ / "r.phaselens");
  window.autosaver().keep_in(saved);
  window.autosaver().keep_in({});
  workspace.set_stage({Settings(kBrightSpec), false});
  ui::open_path(workspace, saved);
  EXPECT_TRUE(eventually([&] { return workspace.stage(kBrightSpec).is_on; }));
  EXPECT_EQ(workspace.stage(kBrightSpec).settings.integer("level"), 255);
}

}  // namespace
}  // namespace phaselens::test
