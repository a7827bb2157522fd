#include "core/formats/plot_csv.h"

#include <fmt/core.h>

#include "core/formats/csv_table.h"

namespace phaselens {

void write_plot_csv(OutputFile& file, const Plot& plot) {
  if (plot.curves.empty()) {
    file.write("bar,part,ms\n");
    for (const Bar& bar : plot.bars) {
      for (const auto& [name, ms] : bar.parts)
        file.write(fmt::format("{},{},{:.6f}\n", csv_text(bar.name), csv_text(name), ms));
    }
    return;
  }
  file.write(fmt::format("curve,{},{}\n", csv_text(plot.x_label), csv_text(plot.y_label)));
  for (const Curve& curve : plot.curves) {
    for (const auto [x, y] : curve.points) file.write(fmt::format("{},{},{}\n", csv_text(curve.name), x, y));
  }
}

}  // namespace phaselens
