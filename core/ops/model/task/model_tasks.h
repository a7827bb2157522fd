#pragma once

#include "core/inference/model_file.h"
#include "core/run/operator.h"

namespace phaselens {

// One for each way to run a network. They fail if the model does not fit.
std::unique_ptr<StageTask> make_image_task(ModelFile model, const Settings& settings,
                                           const TaskContext& context);
std::unique_ptr<StageTask> make_clip_task(ModelFile model, const Settings& settings,
                                          const TaskContext& context);
std::unique_ptr<StageTask> make_dense_task(ModelFile model, const Settings& settings,
                                           const TaskContext& context);
std::unique_ptr<StageTask> make_features_task(ModelFile model, const Settings& settings,
                                              const TaskContext& context);
std::unique_ptr<StageTask> make_detector_task(ModelFile model, const Settings& settings,
                                              const TaskContext& context);
// `hint` is a sentence on how else it could be run, or empty.
std::unique_ptr<StageTask> make_timing_task(ModelFile model, std::string hint, const TaskContext& context);

// The frames of the context. Throws Error if they have no end.
int require_length(const TaskContext& context);

}  // namespace phaselens
