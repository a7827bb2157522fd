#include <QAbstractItemView>
#include <QComboBox>
#include <QPushButton>
#include <QScrollArea>
#include <QTest>

#include "app/operators.h"
#include "core/media/rgb_converter.h"
#include "tests/ui/window_fixture.h"
#include "ui/model/plain_message.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

using Finish = Window;

TEST(PlainMessages, NameControlsInPlaceOfOurFlags) {
  const auto plain = [](const char* text) {
    return ui::plain_message(text, built_in_operators()).toStdString();
  };
  EXPECT_EQ(plain("Choose it as Truth (--truth)."), "Choose it as Truth.");
  EXPECT_EQ(plain("Give the points (--queries)."), "Give the points.");
  EXPECT_EQ(plain("Check --truth-scale."), "Check Truth units per m.");
  EXPECT_EQ(plain("Give the true one (--calib)."), "Give the true one (Calibration).");
  EXPECT_EQ(plain("--radius has no effect with --method lattice."),
            "Radius has no effect with Method set to lattice.");
  EXPECT_EQ(plain("run it with `phaselens model --adapter timing`."), "run it with Adapter set to timing.");
  EXPECT_EQ(plain("Pick one, as in --frames 0:1, or not."), "Pick one with the in and out frames, or not.");
  for (const char* same :
       {"Record with nsys profile --export sqlite.", "/a/--model: no such file", "my --model.onnx"})
    EXPECT_EQ(plain(same), same);
}

TEST_F(Finish, ADropdownsHighlightedItemIsReadableInBothThemes) {
  for (int turn = 0; turn < 2; ++turn) {
    auto& box = find<QComboBox>("track.method");
    box.showPopup();
    QAbstractItemView* list = box.view();
    const QImage item =
        list->viewport()->grab(list->visualRect(list->currentIndex()).adjusted(2, 2, -2, -2)).toImage();
    box.hidePopup();
    std::vector<int> greys;
    greys.reserve(item.width() * item.height());
    for (int pixel = 0; pixel < item.width() * item.height(); ++pixel)
      greys.push_back(qGray(item.pixel(pixel % item.width(), pixel / item.width())));
    EXPECT_GT(std::ranges::max(greys) - std::ranges::min(greys), 110) << ui::theme().is_dark;
    press("Ctrl+Shift+D");
  }
}

TEST_F(Finish, ADropdownWithTheFocusTakesLettersButNotOtherShortcuts) {
  const double fitted = picture_.viewport().zoom();
  picture_.zoom_by(2);
  auto& box = find<QComboBox>("track.method");
  box.setFocus();
  press("F");
  EXPECT_TRUE(box.currentText().startsWith('f'));
  EXPECT_GT(picture_.viewport().zoom(), fitted);
  press("Ctrl+2");
  EXPECT_TRUE(find<QWidget>("timeline").isVisible());
  picture_.setFocus();
  press("F");
  EXPECT_LT(picture_.viewport().zoom(), 1.5 * fitted);
}

TEST_F(Finish, FindingsThatDoNotFitAreFoldedAndOpenWithAClick) {
  click(on_screen(100, 100));
  settle();
  ui::RunRecord run = *workspace_.log().shown();
  const std::string filler = QString(" It goes on.").repeated(12).toStdString();
  run.summary.findings = {
      {"a", "First." + filler, filler}, {"b", "Second." + filler, filler}, {"c", "Third." + filler, filler}};
  workspace_.log().reset({run});
  auto& panel = find<QScrollArea>("findings");
  const auto folded = [&] {
    QList<QPushButton*> lines = panel.findChildren<QPushButton*>("folded-finding");
    lines.removeIf([](const QWidget* line) { return !line->isVisible(); });
    return lines;
  };
  const auto fits = [&] { return panel.widget()->height() == panel.viewport()->height(); };
  const auto fits_with_folded = [&](const char* first, const char* last) {
    const QList<QPushButton*> lines = folded();
    return lines.size() == 2 && lines[0]->text().startsWith(first) && lines[1]->text().startsWith(last) &&
           fits();
  };
  ASSERT_TRUE(eventually([&] { return fits_with_folded("Second.", "Third."); }));
  click(*folded().back(), {20, 6});
  EXPECT_TRUE(eventually([&] { return fits_with_folded("First.", "Second."); }));

  press("Alt+3");
  window_.resize(1920, 1080);
  EXPECT_TRUE(eventually([&] { return folded().empty() && fits(); }));
}

TEST_F(Finish, TheFilteredVideoHasEveryFrameFiltered) {
  workspace_.set_stage({settings_of("filter").set("sigma-space", "6").set("sigma-color", "200"), true});
  settle();
  window_.findChild<QAction*>("filter.mp4")->trigger();
  answer_file_dialog(folder_ / "smooth");
  const auto roughness = [](const std::string& path) {
    RgbConverter converter;
    const ImageView<const Rgb> last =
        converter.to_rgb(open_clip(path)->make_reader(1)->read(kFrames - 1, {}));
    int sum = 0;
    for (int x = 1; x < last.width; ++x) sum += std::abs(last.at(x, 100).g - last.at(x - 1, 100).g);
    return sum;
  };
  EXPECT_LT(roughness(folder_ / "smooth.mp4"), 0.8 * roughness(video_));
}

}  // namespace
}  // namespace phaselens::test
