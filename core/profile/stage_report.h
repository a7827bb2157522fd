#pragma once

#include <map>
#include <string>
#include <vector>

namespace phaselens {

// A number that a stage has measured or counted.
struct Figure {
  std::string key;    // in JSON, with its unit: "rmse_mm"
  std::string label;  // "RMSE"
  double value = 0;
  std::string text;  // "1130 mm"
};

struct StageReport {
  // For the terminal, each led by a word padded to nine columns.
  std::string lines = {};
  // These two go into the summary under the stage's id. The window shows figures beside the timings.
  std::vector<Figure> figures = {};
  std::map<std::string, std::vector<double>> per_frame = {};
  std::vector<std::string> warnings = {};
  // The stage's id, which the assembly fills in.
  std::string stage = {};
};

}  // namespace phaselens
