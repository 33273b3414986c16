// What a GPU that is started and ready would gain for one problem, given who else uses it.
#pragma once

#include "planner/division.hpp"

namespace fftlift {

// All that the planner weighs of a problem that a GPU could take. It is worked out once.
struct Workload {
  Workload(const Problem& problem, int threads, const gpu::Traits& traits);

  // Problems that differ only in direction have one key. cuFFT's kernels depend on the sizes alone.
  std::size_t key, size_key;
  int threads;
  double cpu_seconds;
  GpuWork gpu_work;
  double gpu_alone_seconds;
  std::optional<SharedEstimate> shared;        // where the granted threads should work beside the GPU
  std::optional<SharedEstimate> worth_timing;  // the same, or a near miss that the clock may favour
  Index middle_input, middle_output;           // bytes from element 0 to an element in the middle of each array

  const std::optional<SharedEstimate>& sharing(bool follows_clock) const {
    return follows_clock ? worth_timing : shared;
  }
};

struct Forecast {
  double cpu_seconds = 0;
  double gpu_seconds = 0;  // of a call that goes there, waits included
  double gpu_calls = 0;    // the share of the calls that should
  int most_others = 0;     // how many other processes could do the same before the CPU was as fast

  double saving() const { return gpu_calls * (cpu_seconds - gpu_seconds); }  // for each call
};

Forecast forecast(const Workload& workload, double cpu_seconds, const Conditions& conditions);

}  // namespace fftlift
