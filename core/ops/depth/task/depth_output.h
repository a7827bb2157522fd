#pragma once

#include "core/formats/output_file.h"
#include "core/formats/output_folder.h"
#include "core/ops/depth/compute/depth_completer.h"
#include "core/ops/depth/task/depth_inputs.h"
#include "core/run/operator.h"

namespace phaselens {

// Where results go: a .png, .npy or .ply file, or else a folder of PNGs. Failures throw Error.
class DepthOutput {
 public:
  DepthOutput(const DepthParams& params, const TaskContext& context, const DepthInputs& inputs);

  bool needs_confidence() const { return writes_confidence_ || ending_ == ".ply"; }
  // A frame may be written again.
  void write(const Frame& frame, const DepthFrame& measured, const DenseDepth& dense);
  // Adds what was written to the report.
  void commit(FrameRange frames_done, StageReport& report);

 private:
  std::string name_of(int frame) const;
  void open_folder(const DepthParams& params);
  std::string encode_as_png(const DepthFrame& measured, ImageView<const float> map);
  void write_to_npy(const Frame& frame, ImageView<const float> map);

  const TaskContext& context_;
  const DepthInputs& inputs_;
  std::string ending_;
  bool writes_confidence_;
  double given_scale_;
  double written_scale_ = 0;
  bool is_clipped_ = false;
  Size npy_size_;
  std::optional<OutputFile> file_;
  std::optional<OutputFolder> folder_;
  std::string only_frame_;  // of a file that holds one
};

}  // namespace phaselens
