// Takes the place of onnx_session.cpp in a build without ONNX Runtime.

#include "core/base/error.h"
#include "core/inference/session.h"

namespace phaselens {

void require_onnx_runtime(const std::string& model_path) {
  throw Error(
      model_path +
      ": this PhaseLens was built without ONNX Runtime. Install micromamba, mamba or conda, or unpack "
      "an ONNX Runtime release and set ONNXRUNTIME_ROOT to its folder; then run ./run build again.");
}

std::shared_ptr<Session> load_session(const ModelFile& model, const SessionOptions& /*options*/) {
  require_onnx_runtime(model.path);
  return nullptr;
}

}  // namespace phaselens
