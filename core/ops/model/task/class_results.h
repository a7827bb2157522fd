#pragma once

#include "core/formats/npy_stack.h"
#include "core/ops/model/task/classifier.h"
#include "core/run/operator.h"

namespace phaselens {

// Gathers a classifier's scores, item by item, and writes and reports them. An item is a frame or a clip.
class ClassResults {
 public:
  ClassResults(const Classifier& classifier, const TaskContext& context, int items);

  // Takes each crop's scores, and gives their mean probabilities. An item that comes again counts once.
  std::vector<float> add(int item, int first_frame, std::span<const std::vector<float>> crops);

  // Over all items so far.
  std::vector<float> probabilities() const { return mean_.probabilities(); }
  // Completes the output.
  StageReport finish(const std::string& description);

 private:
  void write_top_five(int frame, std::span<const float> probabilities);

  const Classifier& classifier_;
  Recorder& recorder_;
  std::string path_;
  int items_;
  MeanScores mean_;
  std::vector<bool> is_added_;
  std::optional<NpyStack> array_;
  std::optional<OutputFile> table_;
  bool is_json_ = false;
};

// The crops and, unless there are no probabilities, the top five.
FrameResult show_classes(const Frame& frame, const Classifier& classifier, std::vector<float> probabilities);

}  // namespace phaselens
