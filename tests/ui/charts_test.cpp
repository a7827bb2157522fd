#include <QApplication>
#include <QDialog>
#include <QSpinBox>
#include <QTableWidget>
#include <QTest>
#include <QWheelEvent>
#include <QXmlStreamReader>

#include "tests/support/expect_error.h"
#include "tests/support/spans.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/frame_chart.h"
#include "ui/panels/timeline_view.h"
#include "ui/style/theme.h"

namespace phaselens::test {
namespace {

constexpr Nanoseconds kMs = 1'000'000;

int count_pixels(const QImage& image, const QColor& color) {
  int count = 0;
  for (int y = 0; y < image.height(); ++y) {
    for (int x = 0; x < image.width(); ++x) count += image.pixel(x, y) == color.rgb();
  }
  return count;
}

QStringList texts_in_svg(const std::string& path) {
  QXmlStreamReader reader(QByteArray::fromStdString(read_file(path)));
  QStringList texts;
  while (!reader.atEnd()) {
    if (reader.readNext() != QXmlStreamReader::StartElement) continue;
    EXPECT_NE(reader.name(), u"image");
    if (reader.name() == u"text") texts << reader.readElementText();
  }
  EXPECT_FALSE(reader.hasError());
  return texts;
}

class Charts : public Window {
 protected:
  // 40 frames of 10 ms. The host waits for a kernel of 4 ms, or of 8 from frame 20 on, after a copy of 2 µs.
  void show_invented_run() {
    Profile profile;
    profile.device.id = "opencl:0";
    for (int step = 0; step < 40; ++step) {
      const Nanoseconds start = 10 * kMs * step;
      const Nanoseconds end = start + kMs + (step < 20 ? 4 : 8) * kMs;
      profile.steps.push_back({0, step, step, step == 0, start, start + 10 * kMs});
      profile.spans.push_back(on_device(Phase::transfer, start, start + 2000, step));
      profile.spans.push_back(on_device(Phase::kernel, start + kMs, end, step));
      profile.spans.push_back(on_host(Phase::sync, start + kMs, end, step));
    }
    workspace_.log().reset({ui::RunRecord::from({"invented", false, profile})});
    window_.repaint();
  }

  QPoint over_step(double step) const {
    const QRect area = chart_.plot_area();
    const StepRange shown = chart_.shown();
    return {area.left() + qRound((step + 0.5 - shown.first) / shown.count() * area.width()),
            area.center().y()};
  }

  void drag_on(const QWidget& widget, QPoint from, QPoint to, Qt::MouseButton button = Qt::LeftButton) {
    const QPoint offset = widget.mapTo(&window_, QPoint()) - picture_.mapTo(&window_, QPoint());
    drag(from + offset, to + offset, button);
    window_.repaint();
  }

  void export_chart(const char* format, const std::string& path) {
    press("Ctrl+Shift+C");
    QWidget* dialog = QApplication::activeModalWidget();
    ASSERT_NE(dialog, nullptr);
    QTest::keyClicks(dialog->findChild<QWidget*>("chart-format"), format);
    for (const auto& [name, value] : {std::pair{"chart-width", "127"}, {"chart-height", "76"}}) {
      auto* box = dialog->findChild<QSpinBox*>(name);
      box->selectAll();
      QTest::keyClicks(box, value);
    }
    QTest::keyClick(dialog, Qt::Key_Return);
    answer_file_dialog(path);
  }

  ui::FrameChart& chart_ = find<ui::FrameChart>("wall-share-chart");
};

TEST_F(Charts, ARangesTimingsAndItsChartAreExported) {
  click(on_screen(100, 100));
  settle();
  drag_on(chart_, over_step(19), over_step(10));
  ASSERT_TRUE(eventually([&] { return text_of("warm-frames") == "10 warm frames"; }));

  choose_file("Ctrl+E", folder_ / "range.csv");
  EXPECT_TRUE(mentions(text_of("message"), {"only the selected range, frames 10 to 19"}));
  const PlainCsv timings(folder_ / "range.csv");
  ASSERT_EQ(timings.rows.size(), 10U);
  EXPECT_EQ(timings.text(0, "frame"), "10");
  EXPECT_EQ(text_of("kernel-wall"), ui::duration_text(timings.sum("kernel_ms") / 10).toStdString());

  export_chart("SVG", folder_ / "chart");
  const QStringList texts = texts_in_svg(folder_ / "chart.svg");
  for (const char* text : {"Wall share", "Busy time", "kernel", "frame", "10", "18"})
    EXPECT_TRUE(texts.contains(text)) << text;
  for (const char* text : {"20", "Timeline", "Split by stage"}) EXPECT_FALSE(texts.contains(text)) << text;
  export_chart("PDF", folder_ / "chart.pdf");
  // 127 mm are 360 points.
  EXPECT_TRUE(mentions(read_file(folder_ / "chart.pdf"), {"%PDF-", "/MediaBox [0 0 360"}));
  export_chart("PNG", folder_ / "chart.png");
  const QImage png(QString::fromStdString(folder_ / "chart.png"));
  ASSERT_EQ(png.size(), QSize(1500, 898));
  EXPECT_EQ(png.pixelColor(0, 0), Qt::white);
  EXPECT_GT(count_pixels(png, ui::phase_color(Phase::kernel)), 2000);
  export_chart("", folder_ / "chart.eps");
  EXPECT_TRUE(mentions(text_of("message"), {"chart.eps was not written", ".svg"}));

  click(find<QWidget>("selected-range"), {10, 8});
  EXPECT_EQ(text_of("warm-frames"), "29 warm frames");
}

TEST_F(Charts, TheRangeBecomesTheInAndOutFramesAndBack) {
  click(on_screen(100, 100));
  settle();
  drag_on(chart_, over_step(19), over_step(10));
  press("Ctrl+Shift+I");
  EXPECT_EQ(workspace_.player().range(), (FrameRange{10, 20}));

  workspace_.player().seek(14);
  press("O");
  press("Ctrl+Alt+I");
  EXPECT_EQ(workspace_.log().describe_selection(), "frames 10 to 14");
  EXPECT_TRUE(eventually([&] { return text_of("warm-frames") == "5 warm frames"; }));
}

TEST_F(Charts, TheKernelTableAndEveryExportFollowTheRange) {
  show_invented_run();
  drag_on(chart_, over_step(18), over_step(22));
  press("Ctrl+3");
  const auto& kernels = find<QTableWidget>("kernels");
  ASSERT_TRUE(eventually([&] { return kernels.rowCount() == 2 && kernels.item(0, 1)->text() == "5"; }));
  EXPECT_EQ(kernels.item(0, 2)->text(), "32.0 ms");
  export_chart("SVG", folder_ / "kernels.svg");
  EXPECT_TRUE(texts_in_svg(folder_ / "kernels.svg").contains("32.0 ms"));

  choose_file("Ctrl+Shift+E", folder_ / "spans.csv");
  EXPECT_EQ(PlainCsv(folder_ / "spans.csv").rows.size(), 15U);
  for (const auto& [keys, name] : {std::pair{"Ctrl+J", "summary.json"}, {"Ctrl+Shift+H", "report.html"}}) {
    choose_file(keys, folder_ / name);
    EXPECT_TRUE(mentions(read_file(folder_ / name), {"frames 18 to 22 only"}));
  }
  choose_file("Ctrl+Shift+J", folder_ / "trace.json");
  EXPECT_EQ(Analysis(open_recording(folder_ / "trace.json").runs.at(0).profile).summary().frames, 5);

  workspace_.run_everything();
  EXPECT_FALSE(workspace_.log().selection());
}

TEST_F(Charts, TheFramesChartsZoomAndPanTogether) {
  show_invented_run();
  QWheelEvent wheel(over_step(20), {}, {}, {0, 240}, {}, {}, Qt::NoScrollPhase, false);
  QApplication::sendEvent(&chart_, &wheel);
  window_.repaint();
  EXPECT_EQ(chart_.shown(), (StepRange{11, 30}));
  drag_on(chart_, over_step(20), over_step(25), Qt::RightButton);
  EXPECT_EQ(find<ui::FrameChart>("busy-time-chart").shown(), (StepRange{6, 25}));
  click(chart_, over_step(9));
  EXPECT_EQ(workspace_.player().playhead(), 9);

  drag_on(chart_, over_step(12), over_step(15));
  press("Ctrl+Alt+Z");
  window_.repaint();
  EXPECT_EQ(chart_.shown(), (StepRange{12, 16}));
  QTest::mouseDClick(&chart_, Qt::LeftButton, {}, over_step(13));
  window_.repaint();
  EXPECT_EQ(chart_.shown(), (StepRange{0, 40}));
}

TEST_F(Charts, NeitherAThinTransferNorAKernelIsHidden) {
  show_invented_run();
  auto& busy = find<ui::FrameChart>("busy-time-chart");
  const QImage lines = busy.grab(busy.plot_area()).toImage();
  const int x = lines.width() / 4;
  int green = 0;
  int pink = 0;
  for (int y = 0; y < lines.height(); ++y) {
    const QColor color = lines.pixelColor(x, y);
    green += color.green() > color.red() + 40 && color.green() > color.blue();
    pink += color.red() > color.green() + 30;
  }
  EXPECT_GE(green, 1);
  EXPECT_GE(pink, 1);

  const auto pixels_of = [&](Phase phase) {
    window_.repaint();
    return count_pixels(chart_.grab(chart_.plot_area()).toImage(), ui::phase_color(phase));
  };
  EXPECT_EQ(pixels_of(Phase::transfer), 0);
  press("Ctrl+Shift+B");
  EXPECT_GT(pixels_of(Phase::transfer), chart_.plot_area().width() * 0.9);
  EXPECT_NEAR(pixels_of(Phase::kernel) / (1.0 * chart_.plot_area().width() * chart_.plot_area().height()),
              0.59, 0.02);
}

TEST_F(Charts, ARangeOnTheTimelineGivesItsStatistics) {
  show_invented_run();
  press("Ctrl+2");
  const auto& timeline = find<ui::TimelineView>("timeline");
  ASSERT_TRUE(eventually([&] { return timeline.state().shown.end == 400 * kMs; }));
  const auto over = [&](double ms) {
    const ui::TimelineLayout layout{timeline.viewport()->size(), timeline.state().shown};
    return QPoint(qRound(layout.x_of(static_cast<Nanoseconds>(ms * kMs))), 60);
  };
  drag_on(timeline, over(97), over(127));
  ASSERT_TRUE(eventually([&] { return mentions(text_of("range-statistics"), {"3 kernels"}); }));
  EXPECT_TRUE(mentions(text_of("range-statistics"), {"kernel 12.0 ms (40%)", "transfer 6.00 µs", "9 spans"}));
  export_chart("SVG", folder_ / "timeline.svg");
  EXPECT_TRUE(texts_in_svg(folder_ / "timeline.svg").contains("110 ms"));
}

}  // namespace
}  // namespace phaselens::test
