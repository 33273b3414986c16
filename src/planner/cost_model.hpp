// How long one execute should take on each engine. No clock is involved, so estimates repeat.
#pragma once

#include "gpu/runtime/platform.hpp"
#include "problem/decomposition.hpp"

namespace fftlift {

// Less than this never goes to a GPU unasked: a round trip takes longer than the CPU does.
constexpr Index kLeastGpuBytes = 128 * kKiB;

double cpu_seconds(const Problem& problem, int threads, Twiddles twiddles = {});

// What the GPU engine would do for a problem on host arrays, counted from its own program and schedule.
struct GpuWork {
  explicit GpuWork(const Problem& problem);

  struct Crossing {
    Index bytes, run_bytes;
    bool can_be_pinned;
  };

  Crossing up, down;
  bool in_place, is_double;
  Index chunks = 1;
  int launches = 0;
  Index fft_bytes = 0, convolved_bytes = 0, mapped_bytes = 0;  // summed over axes and operations
};

// The circumstances of one execute.
struct Conditions {
  gpu::Traits traits = {};
  bool pinned = true;  // the arrays stay pinned, where their layout allows
  int spare_cores = 15;
  int threads_sharing = 1;  // of this process, each with executes of its own
  bool cpu_reuses_arrays = false;
  bool follows_clock = false;  // planned with FFTW_MEASURE or more
};

struct GpuTimes {
  double latency;    // of an execute that meets no other
  double occupancy;  // for which it keeps the others out
};

GpuTimes gpu_times(const GpuWork& work, const Conditions& conditions);

// For an array that keeps coming back, with CUDA started and cuFFT's plan made.
double gpu_seconds(const Problem& problem, const gpu::Traits& traits);

}  // namespace fftlift
