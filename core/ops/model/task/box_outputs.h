#pragma once

#include "core/inference/model_file.h"
#include "core/inference/tensor.h"
#include "core/ops/model/task/detection.h"

namespace phaselens {

enum class BoxForm : std::uint8_t {
  detr,    // logits [1, Q, classes], and pred_boxes [1, Q, 4] as centres and sizes from 0 to 1
  yolo,    // [1, 4 + classes, N], with centres and sizes in pixels
  listed,  // boxes [N, 4] as corners in pixels, scores [N] and labels [N]
};

// Which of a detector's outputs hold what.
struct BoxOutputs {
  // Nothing if they have none of the forms. `input` is the size that the graph fixes, or empty.
  static std::optional<BoxOutputs> of(const ModelFile& model, Size input);

  std::vector<std::size_t> all() const;
  // Those that score above the least, in the pixels of the network's input. Fails if the tensors do not have
  // the form.
  std::vector<Detection> decode(std::span<const Tensor> outputs, const ModelFile& model, Size input,
                                float least_score) const;

  BoxForm form = BoxForm::yolo;
  std::size_t boxes = 0;
  std::optional<std::size_t> scores = {};
  std::optional<std::size_t> labels = {};
  // Otherwise only its rank suggests a detector, and it may be something else.
  bool is_evident = true;
};

}  // namespace phaselens
