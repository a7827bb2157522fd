#pragma once

#include "core/formats/output_file.h"
#include "core/profile/plot.h"

namespace phaselens {

// A row for each point of a curve, under the axes' labels, or for each part of a bar.
void write_plot_csv(OutputFile& file, const Plot& plot);

}  // namespace phaselens
