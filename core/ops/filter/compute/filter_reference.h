#pragma once

#include "core/ops/filter/compute/picture_filter.h"

// Both filters the plain way, in double precision. Results are [channel, y, x].

namespace phaselens {

std::vector<double> reference_bilateral(const FilterJob& job, const FilterInput& input);

// The quadratic sum that the lattice approximates: W*Z for each channel, and then W*1.
std::vector<double> exact_gaussian_sums(const FilterJob& job, const FilterInput& input);

}  // namespace phaselens
