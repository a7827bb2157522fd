#include <QTableWidget>
#include <QTest>

#include "tests/support/expect_error.h"
#include "tests/ui/window_fixture.h"
#include "ui/panels/flame_graph.h"
#include "ui/panels/timeline_view.h"

namespace phaselens::test {
namespace {

using HostPage = Window;

TEST_F(HostPage, TablesAndDrawsTheWholeRunOrTheSelectedRange) {
  ui::open_path(workspace_, QString::fromStdString(folder_.write("trace.json", R"([
    {"ph":"X","name":"main","pid":1,"tid":1,"ts":1000,"dur":100000},
    {"ph":"X","name":"early","pid":1,"tid":1,"ts":1000,"dur":60000},
    {"ph":"X","name":"late","pid":1,"tid":1,"ts":61000,"dur":30000}])")));
  ASSERT_TRUE(eventually([&] { return !workspace_.tasks().is_busy(); }));
  press("Ctrl+5");
  auto& table = find<QTableWidget>("host");
  auto& graph = find<ui::FlameGraph>("flame-graph");
  const auto box_of = [&](Label name) {
    const auto box =
        std::ranges::find(graph.boxes(), name, [&](const auto& each) { return graph.node_of(each).name; });
    return box != graph.boxes().end() ? box->area : QRectF();
  };
  ASSERT_TRUE(eventually([&] { return table.rowCount() == 3; }));
  EXPECT_EQ(table.item(0, 0)->text().toStdString(), "early");
  EXPECT_EQ(table.item(2, 2)->text().toStdString(), "100 ms");
  EXPECT_EQ(table.item(2, 3)->text().toStdString(), "10.0 ms");
  EXPECT_NEAR(box_of("late").width() / box_of("main").width(), 0.3, 1e-6);

  click(*graph.viewport(), box_of("late").center().toPoint());
  EXPECT_NEAR(box_of("late").width(), graph.viewport()->width(), 1e-6);
  EXPECT_TRUE(box_of("early").isNull());

  press("Ctrl+2");
  auto& timeline = find<ui::TimelineView>("timeline");
  const auto place_of = [&](Nanoseconds time) {
    const double x = ui::TimelineLayout{timeline.viewport()->size(), timeline.state().shown}.x_of(time);
    return timeline.mapTo(&window_, QPoint(qRound(x), 60));
  };
  QTest::mousePress(window_.windowHandle(), Qt::LeftButton, {}, place_of(70'000'000));
  QTest::mouseMove(window_.windowHandle(), place_of(85'000'000));
  QTest::mouseRelease(window_.windowHandle(), Qt::LeftButton, {}, place_of(85'000'000));
  press("Ctrl+5");
  ASSERT_TRUE(eventually([&] { return table.rowCount() == 2; }));
  EXPECT_EQ(table.item(0, 0)->text().toStdString(), "late");
  EXPECT_TRUE(mentions(text_of("host-range"), {"The selected"}));
  EXPECT_TRUE(box_of("early").isNull());
}

}  // namespace
}  // namespace phaselens::test
