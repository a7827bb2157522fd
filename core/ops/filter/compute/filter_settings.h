#pragma once

#include <stop_token>

#include "core/ops/filter/compute/filter_rules.h"
#include "core/pipeline/settings.h"

namespace phaselens {

const StageSpec& filter_spec();

enum class FilterMethod : std::uint8_t { bilateral, lattice, opencv };
inline constexpr std::array kFilterMethodNames{"bilateral", "lattice", "opencv"};

struct FilterJob {
  FilterMethod method = FilterMethod::bilateral;
  double sigma_space = 1;
  double sigma_color = 1;
  int radius = 1;
  bool is_normalised = true;
  bool is_transposed = false;
  bool is_table_on_host = false;
  bool with_energy = false;
  // Otherwise the result is in floats. Only for one or three channels.
  bool is_rounded = false;
  // Otherwise a device keeps the result to itself.
  bool is_read_back = true;
  std::string guide_name = {};  // for messages
  // A wide window takes many seconds a frame on the CPU, which therefore looks at this between rows.
  std::stop_token stop = {};

  std::string_view method_name() const { return kFilterMethodNames[static_cast<std::size_t>(method)]; }
};

enum class FilterViewKind : std::uint8_t { result, difference, channel, labels };

// Throws Error if the window would be unreasonably large.
FilterJob filter_job(const Settings& settings);

portable::BilateralPlan plan_bilateral(const FilterJob& job);

}  // namespace phaselens
