#include <QDoubleSpinBox>
#include <QMessageBox>
#include <QPushButton>

#include "tests/support/depth_folders.h"
#include "tests/support/expect_error.h"
#include "tests/ui/window_fixture.h"

namespace phaselens::test {
namespace {

class Opening : public Window {
 protected:
  const Settings& depth() { return workspace_.stage(workspace_.registry().get("depth").spec).settings; }

  // Whether the middle of the picture comes to read out as this.
  bool shows_in_middle(const char* reading) {
    return eventually([&] {
      return std::ranges::any_of(workspace_.player().shown().layers, [&](const ui::Layer& layer) {
        return layer.reading_at({32.5, 24.5}).startsWith(reading);
      });
    });
  }
};

TEST_F(Opening, AKittiFolderShowsItsDepthWithItsPartnersListed) {
  open(write_kitti_drive(folder_));
  EXPECT_TRUE(shows_in_middle("3"));
  EXPECT_EQ(workspace_.player().frames(), 2);
  EXPECT_EQ(find<QPushButton>("depth.truth").text(), "image_02");
  EXPECT_EQ(depth().text("calib"), folder_ / "day/calib_cam_to_cam.txt");
  EXPECT_TRUE(mentions(text_of("cursor"), {"0000000005.png"}));
}

TEST_F(Opening, ATumFolderShowsTheDepthNearestInTime) {
  open(write_tum_recording(folder_));
  EXPECT_TRUE(mentions(last_message(), {"depth in depth", "5000 units"}));
  press("End");
  EXPECT_TRUE(shows_in_middle("3.3"));
  EXPECT_TRUE(mentions(text_of("cursor"), {"1305031102.243211.png"}));
}

TEST_F(Opening, ALoneDepthFileShowsInMetres) {
  choose_file("Ctrl+O", folder_.write("depth.png", depth_png(DepthScene(kRecordingSize).truth, 1000)));
  EXPECT_TRUE(shows_in_middle("3"));
  EXPECT_TRUE(mentions(last_message(), {"no picture", "1000 units"}));
  open(video_);
  EXPECT_EQ(depth().text("sparse"), "");
}

TEST_F(Opening, APictureAndItsDepthComeInEitherOrder) {
  const DepthScene scene(kRecordingSize);
  const std::string map = folder_.write("lidar.png", depth_png(scene.scan(3, 4), 256));
  ui::open_pair(workspace_, map.c_str(), folder_.write("street.png", encode_png(scene.frame.rgb)).c_str());
  EXPECT_TRUE(shows_in_middle("3"));
  EXPECT_EQ(workspace_.title(), "street.png");
  EXPECT_EQ(depth().text("method"), "guided");
}

TEST_F(Opening, TheGreyRangeIsShownAndCanBeSet) {
  open(folder_.write("thermal.png", depth_png(DepthScene(kRecordingSize).truth, 100)));
  EXPECT_TRUE(mentions(text_of("cursor"), {"as black to white"}));
  find<QDoubleSpinBox>("pipeline.white").setValue(2000);
  EXPECT_TRUE(eventually([&] { return text_of("cursor").starts_with("0 to 2000"); }));
}

TEST_F(Opening, PointsThatCanBeReadInTwoWaysBringAQuestion) {
  open(video_);
  ui::load_queries(workspace_, folder_.write("points.csv", "x,y\n0.5,0.25\n").c_str());
  ASSERT_TRUE(eventually([&] { return window_.findChild<QMessageBox*>() != nullptr; }));
  EXPECT_TRUE(points().empty());
  for (QAbstractButton* button : window_.findChild<QMessageBox*>()->buttons()) {
    if (button->text().startsWith("fractions")) button->click();
  }
  ASSERT_TRUE(eventually([&] { return !points().empty(); }));
  EXPECT_EQ(points().front().query.at, (Anchor{0, 160, 60}));
}

}  // namespace
}  // namespace phaselens::test
