#include "core/run/stage_kind.h"

#include "core/ops/depth/task/depth_kind.h"
#include "core/ops/filter/task/filter_kind.h"
#include "core/ops/model/task/model_kind.h"
#include "core/ops/preprocess/task/preprocess_kind.h"
#include "core/ops/sparse/task/sparse_kind.h"

namespace phaselens {

std::span<const StageKind* const> stage_kinds() {
  static const std::array kinds{&filter_kind(), &depth_kind(), &sparse_kind(), &preprocess_kind(),
                                &model_kind()};
  return kinds;
}

const StageKind* find_stage_kind(std::string_view id) {
  for (const StageKind* kind : stage_kinds()) {
    if (kind->spec.id == id) return kind;
  }
  return nullptr;
}

}  // namespace phaselens
