// Whether the cores and the GPU should share a problem, and in what proportions.
#pragma once

#include <optional>

#include "planner/cost_model.hpp"
#include "stages/shared.hpp"

namespace fftlift {

// The times are for pinned arrays, on a GPU that nobody else uses.
struct SharedEstimate {
  stages::Division division;
  double seconds = 0;
  double gpu_seconds = 0, cpu_seconds = 0;  // for which each is busy
  double gpu_weighted_seconds = 0;          // of each stage, times the GPU's share of it

  // Were the cores this many times as fast as estimated, and the division balanced anew.
  double seconds_with_cpu_at(double speed) const;
};

// The best division, however it compares with one engine alone. Nothing if there is none.
std::optional<SharedEstimate> estimate_sharing(const Problem& problem, int threads, const Conditions& conditions);

}  // namespace fftlift
