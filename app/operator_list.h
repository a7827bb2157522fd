#pragma once

#include <array>

#include "core/ops/depth/depth.h"
#include "core/ops/filter/filter.h"
#include "core/ops/model/model.h"
#include "core/ops/preprocess/preprocess.h"
#include "core/ops/sparse/sparse.h"
#include "core/ops/track/track.h"
#include "cuda/depth/device_depth_completer.h"
#include "cuda/filter/device_filter.h"
#include "cuda/preprocess/device_preprocessor.h"
#include "cuda/sparse/device_sparse_convolver.h"
#include "cuda/track/device_tracker.h"

namespace phaselens {

// All but the first may be null.
struct OperatorEntry {
  const Operator& (*describe)() = nullptr;
  void (*add_cpu_methods)(MethodRegistry&) = nullptr;
  void (*add_device_methods)(MethodRegistry&) = nullptr;
  void (*check)(Subject&, bool small, Checklist&) = nullptr;
};

// The one list of operators, in the window's order.
inline constexpr std::array kOperators{
    OperatorEntry{track_operator, add_cpu_track_methods, add_device_track_methods, check_tracking},
    OperatorEntry{filter_operator, add_cpu_filter_methods, add_device_filter_methods, check_filter},
    OperatorEntry{depth_operator, add_cpu_depth_methods, add_device_depth_methods, check_depth},
    OperatorEntry{sparse_operator, add_cpu_sparse_methods, add_device_sparse_methods, check_sparse},
    OperatorEntry{preprocess_operator, add_cpu_preprocess_methods, add_device_preprocess_methods,
                  check_preprocessing},
    OperatorEntry{model_operator},
};

// Taken while compiling, so that a program links only the columns that it uses, and the self-test stays
// small.
template <class Function>
consteval auto operator_column(Function OperatorEntry::* column) {
  std::array<Function, kOperators.size()> functions{};
  for (std::size_t i = 0; i < functions.size(); ++i) functions[i] = kOperators[i].*column;
  return functions;
}

// Those that need no library of pictures or files.
inline MethodRegistry compute_methods() {
  MethodRegistry methods;
  for (const auto& column : {operator_column(&OperatorEntry::add_cpu_methods),
                             operator_column(&OperatorEntry::add_device_methods)}) {
    for (const auto add : column) {
      if (add != nullptr) add(methods);
    }
  }
  return methods;
}

}  // namespace phaselens
