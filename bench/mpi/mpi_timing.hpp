// Plans, checks and times one transform over MPI_COMM_WORLD.
#pragma once

#include "bench/timing/timing.hpp"

namespace fftlift::bench {

struct MpiSettings {
  unsigned plan_seconds = 120;  // after which the run stops
  double seconds = 0.5;
  double warm_up_seconds = 3;  // that a plan may spend on the CPU, if it could move to the GPU
  bool transposed = false;
  bool only_transposes = false;  // a 2-D c2c problem stands for the transposition of its matrix
  bool measure = false;
  std::string wisdom_file;  // read before planning and written after
};

struct MpiTiming : Timing {
  double extra_memory = 0;  // the peak while planning and running, over all ranks, as a fraction of one array
};

// Collective. Each time is the slowest rank's.
MpiTiming time_distributed(const Problem& problem, const SharedLibrary& library, const MpiSettings& settings);

}  // namespace fftlift::bench
