#include <QApplication>
#include <QComboBox>
#include <QFileDialog>
#include <QLineEdit>
#include <QProgressBar>
#include <QPushButton>
#include <QTest>
#include <QToolButton>

#include "core/ops/model/task/model_spec.h"
#include "tests/support/expect_error.h"
#include "tests/support/networks.h"
#include "tests/support/own_model_hub.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

TEST(OfferedNetwork, IsTheOneNamedOrElseOfTheKindThatTheMethodNames) {
  const StageSpec spec{"stage",
                       "Stage",
                       {{.name = "method",
                         .label = "",
                         .type = ParameterType::choice,
                         .default_value = "plain",
                         .help = "",
                         .choices = {"plain", "features", "own"}},
                        {.name = "network",
                         .label = "",
                         .type = ParameterType::file,
                         .default_value = "",
                         .help = "",
                         .choices = {"resnet18", "dinov2-small"},
                         .applies_when = {"method", {"features", "own"}}}}};
  const auto offered = [&](const char* method, const char* network) {
    return ui::offered_network(Settings(spec).set("method", method).set("network", network),
                               spec.parameters[1]);
  };
  EXPECT_EQ(offered("features", ""), find_pretrained("dinov2-small"));
  EXPECT_EQ(offered("own", "resnet18"), find_pretrained("resnet18"));
  EXPECT_EQ(offered("own", ""), nullptr);
  EXPECT_EQ(offered("features", "mine.onnx"), nullptr);
  EXPECT_EQ(offered("plain", "dinov2-small"), nullptr);
}

TEST_F(Window, LosingMostPointsOffersFeaturesAndThenTheirNetwork) {
  SKIP_WITHOUT_NETWORKS();
  const OwnModelHub empty_cache;
  const std::string other = write_clip(folder_ / "other.mp4", {texture_.size, 0, 0, 7}, kFrames);
  ffmpeg("-i {} -i {} -filter_complex [0]trim=end_frame=2[a];[a][1]concat {}",
         {video_, other, folder_ / "cut.mp4"});
  open(folder_ / "cut.mp4");
  click(on_screen(160, 120));
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"1 of 1 point", "features"}));
  auto& offer = find<QToolButton>("offer");
  ASSERT_EQ(offer.text(), "Use features");
  click(offer, {8, 8});
  settle();
  EXPECT_EQ(find<QComboBox>("track.method").currentText(), "features");
  EXPECT_TRUE(mentions(text_of("message"), {"DINOv2", "has not been downloaded"}));
  EXPECT_EQ(offer.defaultAction(), window_.commands()[ui::Command::get_network]);
  EXPECT_EQ(empty_cache.server.requests(), 0);
}

class GettingANetwork : public Window {
 protected:
  void SetUp() override {
    SKIP_WITHOUT_PRETRAINED("resnet18");
    copy_ = network_.folder();
    Window::SetUp();
    open(write_clip(folder_ / "short.mp4", texture_, 2));
  }

  void TearDown() override {
    workspace_.cancel();
    Window::TearDown();
  }

  QPushButton& button() const { return find<QPushButton>("model.model.get"); }

  void turn_stage_on(const char* network) {
    workspace_.set_stage({Settings(model_spec()).set("model", network), true});
    ASSERT_TRUE(eventually([&] { return button().isVisible(); }));
    settle();
  }

  // Gives the question.
  static std::string answer(const QString& text) {
    auto& question = dynamic_cast<QMessageBox&>(*QApplication::activeModalWidget());
    const std::string asked = question.text().toStdString();
    const QList<QAbstractButton*> buttons = question.buttons();
    (*std::ranges::find(buttons, text, &QAbstractButton::text))->click();
    return asked;
  }

  void expect_it_to_run() {
    settle();
    EXPECT_TRUE(eventually([&] { return !workspace_.player().shown().layers.empty(); }));
    EXPECT_EQ(workspace_.stage(model_spec()).settings.text("model"), "resnet18");
    EXPECT_EQ(workspace_.log().shown()->summary.frames, 2);
    EXPECT_FALSE(button().isVisible());
    EXPECT_FALSE(window_.commands()[ui::Command::get_network]->isEnabled());
  }

  const Pretrained& network_ = *find_pretrained("resnet18");
  std::string copy_;
  std::optional<OwnModelHub> hub_;
};

TEST_F(GettingANetwork, TheButtonGivesSizeAndLicenceFirstAndThenTheStageRuns) {
  hub_.emplace(published_files(network_));
  turn_stage_on("");
  button().click();
  EXPECT_TRUE(mentions(answer("Cancel"), {"ResNet-18", "46.9 MB", "Apache-2.0", hub_->server.address()}));
  settle();
  EXPECT_EQ(hub_->server.requests(), 0);
  button().click();
  answer("Download");
  expect_it_to_run();
}

TEST_F(GettingANetwork, AFailureNamesNoCommandAndAFolderServes) {
  hub_.emplace();
  turn_stage_on("resnet18");
  EXPECT_EQ(text_of("message"), "ResNet-18 (46.9 MB, Apache-2.0) has not been downloaded yet.");
  press("Ctrl+Alt+G");
  answer("Download");
  settle();
  EXPECT_TRUE(mentions(text_of("message"), {"404", "From a folder"}));

  button().click();
  answer("From a folder…");
  auto* name = QApplication::activeModalWidget()->findChild<QLineEdit*>("fileNameEdit");
  name->setText(QString::fromStdString(copy_));
  QTest::keyClick(name, Qt::Key_Return);
  expect_it_to_run();
}

TEST_F(GettingANetwork, ItShowsProgressAndCanBeCancelled) {
  std::map<std::string, FileServer::Reply> files = published_files(network_);
  FileServer::Reply& weights = files.at(hub_path(network_.weights));
  weights.most_bytes = weights.body.size() / 4;
  weights.falls_silent = true;
  hub_.emplace(std::move(files));
  turn_stage_on("");
  button().click();
  answer("Download");
  const auto* bar = find<QWidget>("progress").findChild<QProgressBar*>();
  ASSERT_TRUE(eventually([&] { return bar->isVisible() && bar->value() > bar->maximum() / 5; }));
  EXPECT_FALSE(button().isEnabled());
  press("Esc");
  EXPECT_FALSE(workspace_.tasks().is_busy());
  EXPECT_TRUE(button().isEnabled());
  EXPECT_FALSE(has_pretrained("resnet18"));
}

}  // namespace
}  // namespace phaselens::test
